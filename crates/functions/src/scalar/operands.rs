//! The two sides of an operator, either of which may be a constant.

use porpoise_vector::{Flat, Values};

use crate::declare::{Batch, Call};

/// Keeps each constant side as an array of one value, which [`zip_with`] pairs with every row.
pub struct Operands {
    pub constants: [Option<Values>; 2],
}

impl Operands {
    pub fn take(call: &mut Call<'_>) -> Operands {
        let constants = [0, 1].map(|side| {
            let value = call.take_constant(side)?.as_ref();
            let flat = Flat::from_values(call.arg_type(side).lane(), [value]);
            Some(flat.values().clone())
        });
        Operands { constants }
    }

    pub fn of<'a>(&'a self, batch: &Batch<'a>) -> [&'a Values; 2] {
        match &self.constants {
            [Some(left), Some(right)] => [left, right],
            [Some(left), None] => [left, batch.values(0)],
            [None, Some(right)] => [batch.values(0), right],
            [None, None] => [batch.values(0), batch.values(1)],
        }
    }
}

/// The number of rows that two sides of these lengths make.
pub fn paired_rows(left: usize, right: usize) -> usize {
    if left == 1 { right } else { left }
}

/// Where a side of `length` values has its value for `row`.
#[inline]
pub fn position(length: usize, row: usize) -> usize {
    if length == 1 { 0 } else { row }
}

/// Applies `f` to each pair of values. A side with one value lends it to every row.
// The loops are spelled out because `collect` is not inlined, and so would miss AVX2.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn zip_with<A, B, R, F>(left: &[A], right: &[B], f: F) -> Vec<R>
where
    A: Copy,
    B: Copy,
    R: Copy + Default,
    F: Fn(A, B) -> R,
{
    let mut results = vec![R::default(); paired_rows(left.len(), right.len())];
    match (left, right) {
        (_, &[right]) => {
            for (result, &left) in results.iter_mut().zip(left) {
                *result = f(left, right);
            }
        }
        (&[left], _) => {
            for (result, &right) in results.iter_mut().zip(right) {
                *result = f(left, right);
            }
        }
        _ => {
            for ((result, &left), &right) in results.iter_mut().zip(left).zip(right) {
                *result = f(left, right);
            }
        }
    }
    results
}

/// Applies `f` to each value.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn map_each<A, R, F>(values: &[A], f: F) -> Vec<R>
where
    A: Copy,
    R: Copy + Default,
    F: Fn(A) -> R,
{
    let mut results = vec![R::default(); values.len()];
    for (result, &value) in results.iter_mut().zip(values) {
        *result = f(value);
    }
    results
}

/// Whether `test` holds for every value. It never stops early, and so vectorizes.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn holds_for_all<A: Copy, F: Fn(A) -> bool>(values: &[A], test: F) -> bool {
    let mut failures = 0_u64;
    for &value in values {
        failures |= u64::from(!test(value));
    }
    failures == 0
}
