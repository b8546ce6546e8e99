//! AUTO_INCREMENT.
//!
//! InnoDB claims numbers in batches and drops those that a statement leaves unused. The gaps
//! show in later rows, so the batches here have the same sizes.

use std::ops::Range;

use porpoise_storage::table::Counter;
use porpoise_types::DataType;
use porpoise_vector::{Column, Flat, NullBuffer, Values};

use crate::variables::SystemVariables;

const MAX_BATCH: i128 = 65_535;

/// How one statement numbers its rows.
#[derive(Debug, Default)]
pub(super) struct Numbering {
    zero_is_a_value: bool,
    step: i128,
    offset: i128,
    /// Counts down from the first claim on. Unknown for the rows of a query.
    expected_rows: Option<usize>,
    claimed: Range<i128>,
    last_batch: i128,
    first_generated: Option<u64>,
    last_given: u64,
}

impl Numbering {
    pub fn new(system: &SystemVariables, expected_rows: Option<usize>) -> Numbering {
        let (step, offset) = (
            system.auto_increment_increment,
            system.auto_increment_offset,
        );
        Numbering {
            zero_is_a_value: system.modes.has("NO_AUTO_VALUE_ON_ZERO"),
            step: step.max(1).into(),
            offset: if offset > step { 0 } else { offset.into() },
            expected_rows,
            ..Numbering::default()
        }
    }

    pub fn first_generated(&self) -> Option<u64> {
        self.first_generated
    }

    /// What the client is told.
    pub fn insert_id(&self) -> u64 {
        self.first_generated.unwrap_or(self.last_given)
    }

    /// The column with NULL in every row that asks for a number.
    pub fn asking_as_null(&self, column: &Column) -> Flat {
        let flat = column.to_flat();
        if self.zero_is_a_value {
            return flat;
        }
        let nonzero: NullBuffer = flat
            .values()
            .exact::<i128>()
            .iter()
            .map(|&it| it != 0)
            .collect();
        flat.with_nulls(Some(&nonzero))
    }

    /// Numbers the NULL rows. One that will be `passed_over` leaves its number to the next.
    pub fn fill(
        &mut self,
        asked: &Flat,
        passed_over: &[bool],
        counter: &Counter,
        ty: &DataType,
    ) -> Column {
        let last = match ty {
            DataType::Int(int) => int.range().1,
            _ => u64::MAX.into(),
        };
        let (mut numbers, mut unclaimed) =
            (asked.values().exact::<i128>().into_owned(), counter.get());
        for (row, number) in numbers.iter_mut().enumerate() {
            if asked.is_null(row) {
                // Once numbers run out the last one repeats, which a unique key then refuses.
                *number = self.next(&mut unclaimed).min(last);
                if !passed_over[row] {
                    self.claimed.start += 1;
                    self.first_generated.get_or_insert(*number as u64);
                }
            } else {
                unclaimed = unclaimed.max(*number + 1);
                self.claimed.start = self.claimed.start.max(*number + 1);
                self.last_given = *number as u64;
            }
            if let (Some(rows), true) = (&mut self.expected_rows, self.last_batch > 0) {
                *rows = rows.saturating_sub(1);
            }
        }
        counter.set(unclaimed);
        Flat::from(Values::from(numbers).narrowed()).into()
    }

    /// Makes `claimed` start with the next number, and gives that.
    fn next(&mut self, unclaimed: &mut i128) -> i128 {
        self.claimed.start = self.aligned(self.claimed.start);
        if self.claimed.is_empty() {
            self.last_batch = match self.expected_rows {
                Some(rows) => rows.max(1) as i128,
                None => (self.last_batch * 2).clamp(1, MAX_BATCH),
            };
            let start = self.aligned(*unclaimed);
            self.claimed = start..start + self.last_batch * self.step;
            *unclaimed = self.claimed.end;
        }
        self.claimed.start
    }

    /// The first number from `least` on that `auto_increment_increment` and its offset allow.
    fn aligned(&self, least: i128) -> i128 {
        least + (self.offset - least).rem_euclid(self.step)
    }
}
