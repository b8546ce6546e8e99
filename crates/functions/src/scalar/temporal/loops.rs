//! The vectorized loops that these kernels share.

use arrow_buffer::BooleanBuffer;
use porpoise_types::Result;
use porpoise_types::temporal::Date;
use porpoise_vector::{Exact, Flat, NullBuffer};

use crate::declare::Kernel;
use crate::scalar::operands::{holds_for_all, map_each, zip_with};

/// A total kernel from one exact value to another.
pub fn map<A: Exact, R: Exact>(f: impl Fn(A) -> R + Send + Sync + 'static) -> Result<Kernel> {
    Kernel::total(move |batch| {
        let results = map_each(&batch.values(0).exact(), &f);
        Flat::new(results, None)
    })
}

/// A total kernel from a date to a number, or to NULL if the date is partial.
pub fn map_whole_dates<R: Exact>(f: impl Fn(Date) -> R + Send + Sync + 'static) -> Result<Kernel> {
    Kernel::total(move |batch| {
        zip_or_null(&batch.values(0).exact(), &[()], |date, ()| {
            Some(f(Date(date))).filter(|_| !Date(date).is_partial())
        })
    })
}

/// As [`zip_with`], with NULL for `None`. The least `R`, which no result may be, first stands in
/// for NULL, since a loop that also builds a mask does not vectorize.
pub fn zip_or_null<A: Copy, B: Copy, R: Exact>(
    left: &[A],
    right: &[B],
    f: impl Fn(A, B) -> Option<R>,
) -> Flat {
    let mark = R::from_i64(i64::MIN >> (64 - 8 * size_of::<R>()));
    let mut results = zip_with(left, right, move |a, b| f(a, b).unwrap_or(mark));
    if holds_for_all(&results, |result| result != mark) {
        return Flat::new(results, None);
    }
    let valid = BooleanBuffer::collect_bool(results.len(), |row| results[row] != mark);
    for result in results.iter_mut().filter(|result| **result == mark) {
        *result = R::default();
    }
    Flat::new(results, Some(NullBuffer::new(valid)))
}

/// The rows that are NULL.
pub fn null_rows(results: &Flat) -> impl Iterator<Item = usize> {
    let rows = results.nulls().map_or(0, NullBuffer::len);
    (0..rows).filter(|&row| results.is_null(row))
}
