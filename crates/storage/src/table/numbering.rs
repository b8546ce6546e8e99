//! AUTO_INCREMENT.
//!
//! InnoDB claims numbers in batches and drops those that a statement leaves unused. The gaps
//! show in later rows, so the batches here have the same sizes.

use std::ops::Range;

use porpoise_vector::{Column, Flat, Values};

const MAX_BATCH: i128 = 65_535;

/// How one statement numbers its rows.
#[derive(Debug, Default)]
pub struct Numbering {
    zero_is_a_value: bool,
    /// Counts down from the first claim on. Unknown for the rows of a query.
    expected_rows: Option<usize>,
    claimed: Range<i128>,
    last_batch: i128,
    first_generated: Option<u64>,
    last_given: u64,
}

impl Numbering {
    pub fn new(expected_rows: Option<usize>, zero_is_a_value: bool) -> Numbering {
        Numbering {
            expected_rows,
            zero_is_a_value,
            ..Numbering::default()
        }
    }

    /// What `LAST_INSERT_ID()` becomes.
    pub fn first_generated(&self) -> Option<u64> {
        self.first_generated
    }

    /// What the client is told.
    pub fn insert_id(&self) -> u64 {
        self.first_generated.unwrap_or(self.last_given)
    }

    /// Numbers the rows that ask for it. `counter` is the table's first unclaimed number.
    pub(super) fn fill(&mut self, column: &Column, counter: &mut i128, last: u64) -> Column {
        let flat = column.to_flat();
        let mut numbers = flat.values().exact::<i128>().into_owned();
        for (row, number) in numbers.iter_mut().enumerate() {
            if flat.is_null(row) || (*number == 0 && !self.zero_is_a_value) {
                // Once numbers run out the last one repeats, which a unique key then refuses.
                *number = self.generate(counter).min(last.into());
                self.first_generated.get_or_insert(*number as u64);
            } else {
                *counter = (*number + 1).max(*counter);
                self.claimed.start = (*number + 1).max(self.claimed.start);
                self.last_given = *number as u64;
            }
            if let (Some(rows), Some(_)) = (&mut self.expected_rows, self.first_generated) {
                *rows = rows.saturating_sub(1);
            }
        }
        Flat::from(Values::from(numbers).narrowed()).into()
    }

    fn generate(&mut self, counter: &mut i128) -> i128 {
        if self.claimed.is_empty() {
            self.last_batch = match self.expected_rows {
                Some(rows) => rows.max(1) as i128,
                None => (self.last_batch * 2).clamp(1, MAX_BATCH),
            };
            self.claimed = *counter..*counter + self.last_batch;
            *counter = self.claimed.end;
        }
        self.claimed.start += 1;
        self.claimed.start - 1
    }
}
