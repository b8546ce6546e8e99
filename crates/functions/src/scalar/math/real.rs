//! Kernels for functions of doubles, one for each way of dealing with a result that is no number.

use porpoise_types::{Code, Error, Result};
use porpoise_vector::{Flat, NullBuffer};

use crate::declare::{Batch, Call, Kernel};
use crate::scalar::arithmetic::overflow;
use crate::scalar::operands::{holds_for_all, map_each, zip_with};

pub trait Unary: Fn(f64) -> f64 + Copy + Send + Sync + 'static {}

impl<F: Fn(f64) -> f64 + Copy + Send + Sync + 'static> Unary for F {}

fn apply(batch: &Batch<'_>, f: impl Unary) -> Vec<f64> {
    map_each(batch.values(0).reals(), f)
}

fn apply_to_pairs(batch: &Batch<'_>, f: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    zip_with(batch.values(0).reals(), batch.values(1).reals(), f)
}

/// For a function that is NULL outside its domain, if it has such arguments at all.
pub fn quiet(f: impl Unary) -> Result<Kernel> {
    Kernel::total(move |batch| null_unless_finite(apply(batch, f)))
}

/// For a function whose result may be too large, which is an error.
pub fn checked(call: &Call<'_>, f: impl Unary) -> Result<Kernel> {
    fail_unless_finite(call, move |batch| apply(batch, f))
}

pub fn power(call: &mut Call<'_>) -> Result<Kernel> {
    fail_unless_finite(call, |batch| apply_to_pairs(batch, f64::powf))
}

pub fn arc_tangent(call: &mut Call<'_>) -> Result<Kernel> {
    match call.args().len() {
        1 => quiet(f64::atan),
        _ => Kernel::total(|batch| apply_to_pairs(batch, f64::atan2).into()),
    }
}

pub fn logarithm(f: impl Unary) -> Result<Kernel> {
    Kernel::fallible(move |batch| Ok(check_logarithms(batch, apply(batch, f))))
}

/// LOG, whose first argument of two is the base.
pub fn any_logarithm(call: &mut Call<'_>) -> Result<Kernel> {
    if call.args().len() == 1 {
        return logarithm(f64::ln);
    }
    Kernel::fallible(|batch| {
        let results = apply_to_pairs(batch, |base, value| match base > 0.0 {
            true => value.ln() / base.ln(),
            false => f64::NAN,
        });
        Ok(check_logarithms(batch, results))
    })
}

fn check_logarithms(batch: &Batch<'_>, results: Vec<f64>) -> Flat {
    let results = null_unless_finite(results);
    for _ in 0..results.nulls().map_or(0, NullBuffer::null_count) {
        let message = "Invalid argument for logarithm";
        batch
            .context
            .warn(Error::new(Code::INVALID_LOGARITHM, message));
    }
    results
}

fn null_unless_finite(results: Vec<f64>) -> Flat {
    if holds_for_all(&results, f64::is_finite) {
        return results.into();
    }
    let nulls: NullBuffer = results.iter().map(|result| result.is_finite()).collect();
    let harmless = |result: f64| if result.is_finite() { result } else { 0.0 };
    Flat::new(map_each(&results, harmless), Some(nulls))
}

fn fail_unless_finite(
    call: &Call<'_>,
    compute: impl Fn(&Batch<'_>) -> Vec<f64> + Send + Sync + 'static,
) -> Result<Kernel> {
    let overflow = overflow(call);
    Kernel::fallible(move |batch| {
        let results = compute(batch);
        match holds_for_all(&results, f64::is_finite) {
            true => Ok(results.into()),
            false => Err(overflow.clone()),
        }
    })
}
