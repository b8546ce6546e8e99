//! Selections: ascending lists of row numbers.

use std::borrow::Cow;

use arrow_buffer::BooleanBuffer;

use crate::blend::pack;
use crate::{Column, Dictionary, Exact, Flat, NullBuffer, Values, with_width};

pub fn all(rows: usize) -> Vec<u32> {
    (0..rows as u32).collect()
}

/// The positions at which `keep` yields true. It does not branch on them, so its speed does not
/// depend on how predictable they are.
#[inline]
pub fn matching(keep: impl ExactSizeIterator<Item = bool>) -> Vec<u32> {
    let mut selection = vec![0; keep.len()];
    let mut count = 0;
    for (row, keep) in keep.enumerate() {
        selection[count] = row as u32;
        count += usize::from(keep);
    }
    selection.truncate(count);
    selection
}

/// Turns `inner`, which numbers the rows of `outer`, into a selection of the original rows.
pub fn compose(outer: &[u32], mut inner: Vec<u32>) -> Vec<u32> {
    for row in &mut inner {
        *row = outer[*row as usize];
    }
    inner
}

/// The rows where a numeric column is true: neither zero nor NULL.
pub fn true_rows(condition: &Column) -> Vec<u32> {
    match condition {
        Column::Constant { value, rows } if truth(value)[0] != 0 => all(*rows),
        Column::Constant { .. } => Vec::new(),
        Column::Dictionary(Dictionary { codes, entries }) if is_mask(entries) => {
            let mask = truth(entries);
            matching(codes.iter().map(|&code| mask[code as usize] != 0))
        }
        _ => matching(truth(&condition.to_flat()).iter().map(|&value| value != 0)),
    }
}

/// The same rows as a bit for each.
pub fn true_bits(condition: &Flat) -> BooleanBuffer {
    let bits = pack(&truth(&condition.values().clone().into()));
    match condition.nulls() {
        Some(nulls) => &bits & nulls.inner(),
        None => bits,
    }
}

fn is_mask(flat: &Flat) -> bool {
    matches!(flat.values(), Values::I8(_)) && flat.nulls().is_none()
}

/// A byte for each row of a numeric column, which is nonzero where the row is true.
pub fn truth(flat: &Flat) -> Cow<'_, [i8]> {
    let values = flat.values();
    let mut mask = match values {
        Values::I8(items) => Cow::Borrowed(&items[..]),
        Values::Real(items) => items.iter().map(|&item| i8::from(item != 0.0)).collect(),
        _ => with_width!(values.width(), T => {
            values.exact::<T>().iter().map(|&item| i8::from(item != T::from_i64(0))).collect()
        }),
    };
    if let Some(nulls) = flat.nulls() {
        for (value, valid) in mask.to_mut().iter_mut().zip(nulls) {
            *value *= i8::from(valid);
        }
    }
    mask
}

/// Overwrites the items of the rows that are NULL.
pub fn fill_nulls<T: Copy>(items: &mut [T], nulls: Option<&NullBuffer>, filler: T) {
    if let Some(nulls) = nulls {
        (!nulls.inner())
            .set_indices()
            .for_each(|row| items[row] = filler);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_buffer::NullBuffer;

    use super::*;

    #[test]
    fn zero_and_null_are_not_true() {
        let nulls = NullBuffer::from(vec![true, true, false, true]);
        let flat = Flat::new(vec![256_i64, 0, 7, -1], Some(nulls));
        assert_eq!(true_rows(&flat.clone().into()), [0, 3]);
        assert_eq!(
            true_rows(&Column::dictionary(vec![2, 3, 1, 0], Arc::new(flat))),
            [1, 3]
        );
    }
}
