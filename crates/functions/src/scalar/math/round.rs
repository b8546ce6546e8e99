//! ROUND, TRUNCATE, FLOOR and CEILING.

use std::sync::LazyLock;

use porpoise_types::{DataType, DecimalType, Lane, Result, Value, decimal, i256};
use porpoise_vector::{Flat, Values};

use crate::Expr;
use crate::declare::{Batch, Binding, Call, Kernel};
use crate::scalar::arithmetic::{
    Digits, Integer, Rounding, convert_number, first_outside, integer_result, magnitude_bits,
    overflow, scale_up,
};
use crate::scalar::constant::typing_value;
use crate::scalar::operands::{holds_for_all, map_each};

/// More places than this, on either side of the point, change no result.
const MAX_PLACES: i32 = 400;
/// Any number of this many digits is a BIGINT.
const BIGINT_DIGITS: u8 = 18;

/// Types FLOOR or CEILING.
pub fn whole_type(call: &mut Binding<'_>) -> Result<DataType> {
    convert_number(call)?;
    Ok(match *call.arg_type(0) {
        DataType::Int(int) => integer_result(int.unsigned),
        DataType::Decimal(from) => match from.precision - from.scale + u8::from(from.scale > 0) {
            ..=BIGINT_DIGITS => integer_result(false),
            digits => DataType::decimal(digits.min(DecimalType::MAX_PRECISION), 0),
        },
        _ => DataType::DOUBLE,
    })
}

/// Types ROUND or TRUNCATE.
pub fn places_type(rounding: Rounding, call: &mut Binding<'_>) -> Result<DataType> {
    convert_number(call)?;
    if call.args.len() == 1 {
        call.args
            .push(Expr::literal(Value::int(0), DataType::BIGINT));
    }
    let from = match *call.arg_type(0) {
        DataType::Int(int) => return Ok(integer_result(int.unsigned)),
        DataType::Decimal(from) => from,
        _ => return Ok(DataType::DOUBLE),
    };
    if from.held < from.scale {
        call.cast_arg(0, &DataType::Decimal(from).stored())?;
    }
    let Some(places) = typing_value(&call.args[1], call.settings).map(|it| places_of(&it)) else {
        return Ok(DataType::decimal(from.precision, from.scale));
    };
    let scale = places.clamp(0, from.scale.into()) as u8;
    let carry = u8::from(rounding == Rounding::Nearest && places < from.scale.into());
    let precision = from.precision - from.scale + carry + scale;
    let precision = precision.clamp(1, DecimalType::MAX_PRECISION);
    Ok(DataType::decimal(precision, scale))
}

fn places_of(value: &Value) -> i32 {
    let places = value.as_i128().unwrap_or(0);
    places.clamp((-MAX_PLACES).into(), MAX_PLACES.into()) as i32
}

pub fn kernel(rounding: Rounding, call: &mut Call<'_>) -> Result<Kernel> {
    let places = match call.args().len() {
        1 => Some(0),
        _ if call.fast_paths => call.constant(1).map(places_of),
        _ => None,
    };
    match call.result_type().lane() {
        Lane::Real => real_kernel(rounding, places, call),
        _ => exact_kernel(rounding, places, call),
    }
}

/// The places of each row.
fn row_places(batch: &Batch<'_>) -> Vec<i32> {
    let limit = i64::from(MAX_PLACES);
    map_each(&batch.counts(1), |count| count.clamp(-limit, limit) as i32)
}

/// An argument's digits after the point, and those of the result.
#[derive(Clone, Copy)]
struct ExactRounding {
    rounding: Rounding,
    held: u8,
    scale: u8,
}

fn exact_kernel(rounding: Rounding, places: Option<i32>, call: &mut Call<'_>) -> Result<Kernel> {
    let (from, to) = (Digits::of(call.arg_type(0)), call.result_type().clone());
    let exact = ExactRounding {
        rounding,
        held: from.held,
        scale: Digits::of(&to).scale,
    };
    // With more places, the zeros that replace the digits might not fit.
    let places = places.filter(|&places| places >= -i32::from(BIGINT_DIGITS));
    if places.is_some() {
        call.take_constant(1);
    }
    // Dividing by hidden digits can give more whole digits than a type declares.
    let fits = matches!(to, DataType::Decimal(_)) || from.held == from.scale;
    if fits && places.is_some_and(|places| places >= exact.scale.into()) {
        let dropped = exact.held - exact.scale;
        return Kernel::total(move |batch| rounding.drop_digits(batch.values(0), dropped).into());
    }
    let overflow = overflow(call);
    Kernel::fallible(move |batch| {
        let results = match places {
            Some(places) => exact.round_all(batch.values(0), places),
            None => Some(exact.round_each(batch.values(0), &row_places(batch))),
        };
        let results = results.filter(|results| match to {
            DataType::Int(int) => first_outside(results, int).is_none(),
            _ => true,
        });
        results.map(Flat::from).ok_or_else(|| overflow.clone())
    })
}

impl ExactRounding {
    /// The digits to drop, and the zeros to append after that.
    fn shifts(self, places: i32) -> (i32, i32) {
        let places = places.min(self.scale.into());
        (
            i32::from(self.held) - places,
            i32::from(self.scale) - places,
        )
    }

    fn round_all(self, values: &Values, places: i32) -> Option<Values> {
        let (dropped, zeros) = self.shifts(places);
        let units = self.rounding.drop_digits(values, dropped as u8);
        Some(scale_up(&units, zeros as u8)?.into_owned())
    }

    fn round_each(self, values: &Values, places: &[i32]) -> Values {
        match magnitude_bits(values) {
            ..=60 => self.round_rows::<i64>(values, places, BIGINT_DIGITS),
            _ => self
                .round_rows::<i256>(values, places, decimal::MAX_DIGITS)
                .narrowed(),
        }
    }

    /// Dropping more than `most` digits leaves nothing of any value.
    fn round_rows<T: Integer>(self, values: &Values, places: &[i32], most: u8) -> Values {
        let power = |digits: i32| T::from_i256(decimal::pow10(digits as u8));
        let round = |(&value, &places): (&T, &i32)| match self.shifts(places) {
            (dropped, _) if dropped > most.into() => T::default(),
            (dropped, zeros) => self.rounding.divide(value, power(dropped)) * power(zeros),
        };
        let items = values.exact::<T>();
        Values::from(items.iter().zip(places).map(round).collect::<Vec<T>>())
    }
}

fn real_kernel(rounding: Rounding, places: Option<i32>, call: &mut Call<'_>) -> Result<Kernel> {
    if let Some(places @ 0..) = places {
        call.take_constant(1);
        let unit = power_of_ten(places);
        return Kernel::total(move |batch| {
            let values = batch.values(0).reals();
            Flat::from(match rounding {
                Rounding::Down => map_each(values, f64::floor),
                Rounding::Up => map_each(values, f64::ceil),
                Rounding::Nearest => {
                    map_each(values, move |x| to_fraction(x, unit, f64::round_ties_even))
                }
                Rounding::TowardZero => map_each(values, move |x| to_fraction(x, unit, f64::trunc)),
            })
        });
    }
    let overflow = overflow(call);
    let to_whole = match rounding {
        Rounding::Nearest => f64::round_ties_even,
        _ => f64::trunc,
    };
    Kernel::fallible(move |batch| {
        let rows = batch.values(0).reals().iter().zip(row_places(batch));
        let results = rows.map(|(&value, places)| match power_of_ten(places.abs()) {
            unit if places >= 0 => to_fraction(value, unit, to_whole),
            unit if unit.is_finite() => to_whole(value / unit) * unit,
            _ => 0.0,
        });
        let results: Vec<f64> = results.collect();
        match holds_for_all(&results, f64::is_finite) {
            true => Ok(results.into()),
            false => Err(overflow.clone()),
        }
    })
}

/// The double nearest to a power of ten, which `powi` does not always give.
pub fn power_of_ten(exponent: i32) -> f64 {
    static POWERS: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let power = |exponent| format!("1e{exponent}").parse().unwrap_or(f64::INFINITY);
        (0..=MAX_PLACES).map(power).collect()
    });
    POWERS[exponent as usize]
}

#[inline]
pub fn to_fraction(value: f64, unit: f64, to_whole: impl Fn(f64) -> f64) -> f64 {
    let scaled = value * unit;
    if scaled.is_finite() {
        to_whole(scaled) / unit
    } else {
        value
    }
}
