//! Exact running sums, which start at 64 bits a group and widen when one overflows.

use porpoise_types::{DataType, DecimalType, Result, decimal, i256};
use porpoise_vector::{Exact, Values, Width};

use super::rows::{bytes_of, grow};
use crate::scalar::arithmetic::{magnitude_bits, out_of_range};

/// Up to this many groups, a batch is summed on its own before it joins the totals.
const FEW_GROUPS: usize = 64;
/// Neighbouring rows add to different partial sums, so that none waits for another's store.
const STRIPES: usize = 4;

pub enum Totals {
    I64(Vec<i64>),
    I128(Vec<i128>),
    I256(Vec<i256>),
}

macro_rules! with_totals {
    ($totals:expr, $items:ident => $body:expr) => {
        match $totals {
            Totals::I64($items) => $body,
            Totals::I128($items) => $body,
            Totals::I256($items) => $body,
        }
    };
}

impl Default for Totals {
    fn default() -> Totals {
        Totals::I64(Vec::new())
    }
}

impl Totals {
    pub fn grow(&mut self, groups: usize) {
        with_totals!(self, items => grow(items, groups, Default::default()));
    }

    pub fn bytes(&self) -> usize {
        with_totals!(self, items => bytes_of(items))
    }

    pub fn into_values(self) -> Values {
        with_totals!(self, items => items.into())
    }

    /// Adds each value to the total of its group.
    pub fn add(&mut self, groups: &[u32], values: &Values) -> Result<()> {
        let count = with_totals!(self, items => items.len());
        match sum_batch(count, groups, values) {
            Some(sums) => self.add_rows(&EACH_GROUP[..count], &sums),
            None => self.add_rows(groups, values),
        }
    }

    fn add_rows(&mut self, groups: &[u32], values: &Values) -> Result<()> {
        // Values held wider than they need must not widen every total.
        let values = match (&*self, values.width()) {
            (Totals::I64(_), Width::I128) | (_, Width::I256) => values.clone().narrowed(),
            _ => values.clone(),
        };
        let mut done = 0;
        loop {
            let (groups, values) = (&groups[done..], values.slice(done, groups.len() - done));
            let added = match (&mut *self, &values) {
                (Totals::I64(totals), Values::I32(items)) => {
                    add_while_fits(totals, groups, items, |sum, item| {
                        sum.checked_add(item.into())
                    })
                }
                (Totals::I64(totals), _) if values.width() <= Width::I64 => {
                    add_while_fits(totals, groups, &values.exact(), i64::checked_add)
                }
                (Totals::I128(totals), _) if values.width() <= Width::I128 => {
                    add_while_fits(totals, groups, &values.exact(), i128::checked_add)
                }
                (Totals::I256(totals), _) => {
                    add_while_fits(totals, groups, &values.exact(), add_decimals)
                }
                _ => 0,
            };
            if added == groups.len() {
                return Ok(());
            }
            done += added;
            self.widen()?;
        }
    }

    pub fn cascade(&mut self, linked: &[bool]) -> Result<()> {
        let mut next = 1;
        while let Some(overflowing) = match self {
            Totals::I64(totals) => cascade_while_fits(totals, linked, next, i64::checked_add),
            Totals::I128(totals) => cascade_while_fits(totals, linked, next, i128::checked_add),
            Totals::I256(totals) => cascade_while_fits(totals, linked, next, add_decimals),
        } {
            next = overflowing;
            self.widen()?;
        }
        Ok(())
    }

    fn widen(&mut self) -> Result<()> {
        *self = match self {
            Totals::I64(items) => Totals::I128(items.iter().map(|&item| item.into()).collect()),
            Totals::I128(items) => Totals::I256(items.iter().map(|&item| item.widen()).collect()),
            Totals::I256(_) => {
                let ty = DataType::decimal(DecimalType::MAX_PRECISION, 0);
                return Err(out_of_range(&ty, "sum"));
            }
        };
        Ok(())
    }
}

/// Adds one to the count of each row's group. A count cannot overflow.
pub fn count_rows(counts: &mut [i64], groups: &[u32]) {
    match counts {
        [only] => *only += groups.len() as i64,
        _ if counts.len() <= FEW_GROUPS => {
            let batch = striped_sums(groups, groups, |_| 1);
            counts
                .iter_mut()
                .zip(batch)
                .for_each(|(count, rows)| *count += rows);
        }
        _ => groups.iter().for_each(|&group| counts[group as usize] += 1),
    }
}

static EACH_GROUP: [u32; FEW_GROUPS] = {
    let mut groups = [0; FEW_GROUPS];
    let mut group = 0;
    while group < FEW_GROUPS {
        groups[group] = group as u32;
        group += 1;
    }
    groups
};

/// The batch's sum for each of `count` groups, if they are few and no sum can overflow.
fn sum_batch(count: usize, groups: &[u32], values: &Values) -> Option<Values> {
    if count > FEW_GROUPS {
        return None;
    }
    let row_bits = groups.len().next_power_of_two().ilog2();
    let value_bits = match values.width() {
        Width::I8 | Width::I32 => i32::BITS,
        _ => magnitude_bits(values),
    };
    if value_bits + row_bits < i64::BITS {
        return Some(match values {
            Values::I8(items) => small_sums(count, groups, items),
            Values::I32(items) => small_sums(count, groups, items),
            _ => small_sums(count, groups, &values.exact::<i64>()),
        });
    }
    (count == 1 && value_bits < i64::BITS).then(|| {
        let sum: i128 = values
            .exact::<i64>()
            .iter()
            .map(|&item| i128::from(item))
            .sum();
        vec![sum].into()
    })
}

fn small_sums<T: Copy + Into<i64>>(count: usize, groups: &[u32], items: &[T]) -> Values {
    match count {
        1 => vec![sum_all(items)].into(),
        _ => striped_sums(groups, items, T::into)[..count]
            .to_vec()
            .into(),
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn sum_all<T: Copy + Into<i64>>(items: &[T]) -> i64 {
    let mut sum = 0;
    for &item in items {
        sum += item.into();
    }
    sum
}

fn striped_sums<T: Copy>(
    groups: &[u32],
    items: &[T],
    term: impl Fn(T) -> i64,
) -> [i64; FEW_GROUPS] {
    let mut stripes = [[0; FEW_GROUPS]; STRIPES];
    // The remainder changes no group, and spares a bounds check.
    let slot = |group: u32| group as usize % FEW_GROUPS;
    let (groups, last_groups) = groups.as_chunks::<STRIPES>();
    let (items, last_items) = items.as_chunks::<STRIPES>();
    for (groups, items) in groups.iter().zip(items) {
        for ((stripe, &group), &item) in stripes.iter_mut().zip(groups).zip(items) {
            stripe[slot(group)] += term(item);
        }
    }
    for (&group, &item) in last_groups.iter().zip(last_items) {
        stripes[0][slot(group)] += term(item);
    }
    std::array::from_fn(|group| stripes.iter().map(|stripe| stripe[group]).sum())
}

/// Adds rows until one would overflow, and returns how many it added.
fn add_while_fits<T: Copy, V: Copy>(
    totals: &mut [T],
    groups: &[u32],
    items: &[V],
    add: impl Fn(T, V) -> Option<T>,
) -> usize {
    for (row, (&group, &item)) in groups.iter().zip(items).enumerate() {
        let total = &mut totals[group as usize];
        let Some(sum) = add(*total, item) else {
            return row;
        };
        *total = sum;
    }
    groups.len()
}

/// Goes on from group `first`, and returns the group that would overflow, if one does.
fn cascade_while_fits<T: Copy>(
    totals: &mut [T],
    linked: &[bool],
    first: usize,
    add: impl Fn(T, T) -> Option<T>,
) -> Option<usize> {
    for group in (first..totals.len()).filter(|&group| linked[group]) {
        let Some(sum) = add(totals[group - 1], totals[group]) else {
            return Some(group);
        };
        totals[group] = sum;
    }
    None
}

fn add_decimals(total: i256, item: i256) -> Option<i256> {
    total
        .checked_add(item)
        .filter(|&sum| decimal::fits(sum, decimal::MAX_DIGITS))
}
