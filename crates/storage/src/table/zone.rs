//! What a column of a segment is summarized by.

use porpoise_types::Value;
use porpoise_vector::{Column, Values, selection};

/// Longer strings are not worth copying into a zone.
const MAX_BOUND_BYTES: usize = 64;

pub(super) fn null_count(column: &Column) -> usize {
    match column.base().nulls() {
        Some(_) => column.to_flat().nulls().map_or(0, |it| it.null_count()),
        None => 0,
    }
}

/// A dictionary's unused entries count too, which can only widen the bounds.
pub(super) fn bounds(column: &Column) -> Option<(Value, Value)> {
    let base = column.base();
    let present = match base.nulls() {
        Some(nulls) => base.values().take(&selection::matching(nulls.iter())),
        None => base.values().clone(),
    };
    match &present {
        Values::Real(reals) => {
            let least = reals.iter().copied().reduce(f64::min)?;
            let greatest = reals.iter().copied().reduce(f64::max)?;
            Some((Value::Real(least), Value::Real(greatest)))
        }
        Values::Bytes(strings) => {
            let first = strings.iter().next()?;
            let (mut least, mut greatest) = (first, first);
            for text in strings.iter() {
                // The first byte settles most comparisons without a call.
                if text.first() <= least.first() && text < least {
                    least = text;
                } else if text.first() >= greatest.first() && text > greatest {
                    greatest = text;
                }
            }
            let are_short = least.len().max(greatest.len()) <= MAX_BOUND_BYTES;
            are_short.then(|| (Value::bytes(least), Value::bytes(greatest)))
        }
        _ => {
            let (least, greatest) = present.bounds()?;
            Some((Value::Exact(least), Value::Exact(greatest)))
        }
    }
}
