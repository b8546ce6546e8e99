//! ROUND: half away from zero for exact numbers, and half to even for doubles.

use porpoise_types::{
    DataType, DecimalType, IntSize, IntType, Lane, Result, Value, ValueRef, decimal, i256,
};
use porpoise_vector::Values;

use super::sign::convert_number;
use super::{Digits, overflow};
use crate::Expr;
use crate::declare::{Binding, Call, Kernel, map_values};
use crate::scalar::constant::quiet_value;
use crate::scalar::operands::zip_with;

/// More places than this, on either side of the point, change no result.
const MAX_PLACES: i128 = 400;

pub fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    convert_number(call)?;
    if call.args.len() == 1 {
        call.args
            .push(Expr::literal(Value::int(0), DataType::BIGINT));
    }
    let constant = quiet_value(&call.args[1], call.settings);
    if let Some(value) = &constant {
        call.args[1] = Expr::literal(value.clone(), call.arg_type(1).clone());
    }
    let places = constant.map(|value| places(value.as_ref()));
    match *call.arg_type(0) {
        DataType::Int(int) => Ok(DataType::Int(IntType::new(IntSize::Big, int.unsigned))),
        DataType::Decimal(from) => {
            let ty = rounded_type(from, places);
            // A cast rounds in the same way. Its type is the widest, so that it clamps nothing.
            if places.is_some_and(|places| places >= 0) && ty.held < from.held {
                call.cast_arg(0, &DataType::decimal(decimal::MAX_DIGITS, ty.scale))?;
            }
            Ok(DataType::Decimal(ty))
        }
        _ => Ok(DataType::DOUBLE),
    }
}

fn rounded_type(from: DecimalType, places: Option<i32>) -> DecimalType {
    let Some(places) = places else {
        return DecimalType::new(from.precision, from.scale);
    };
    let scale = places.clamp(0, from.scale.into()) as u8;
    let carry = u8::from(places < from.scale.into());
    let precision = from.precision - from.scale + carry + scale;
    DecimalType::new(precision.min(DecimalType::MAX_PRECISION), scale)
}

fn places(value: ValueRef<'_>) -> i32 {
    match value {
        ValueRef::Exact(places) => places.as_i128().clamp(-MAX_PLACES, MAX_PLACES) as i32,
        _ => 0,
    }
}

pub fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let (to, overflow) = (call.result_type().clone(), overflow(call));
    let held = Digits::of(call.arg_type(0)).held;
    let constant = call.args()[1]
        .as_literal()
        .map(|value| places(value.as_ref()));
    match constant {
        Some(places @ 0..) if to.lane() == Lane::Real => {
            call.take_constant(1);
            let unit = [power_of_ten(places)];
            Kernel::total(move |batch| {
                Values::from(zip_with(batch.values(0).reals(), &unit, round_fraction)).into()
            })
        }
        Some(0..) if held == Digits::of(&to).held => {
            call.take_constant(1);
            Kernel::total(|batch| batch.args[0].clone())
        }
        _ => map_values(call.result_type(), move |args, _| {
            let places = places(args[1]);
            let rounded = match args[0] {
                ValueRef::Exact(value) => round_exact(value, held, places, &to).map(Value::Exact),
                ValueRef::Real(value) => round_real(value, places).map(Value::Real),
                _ => Some(Value::Null),
            };
            rounded.ok_or_else(|| overflow.clone())
        }),
    }
}

fn round_exact(value: i256, held: u8, places: i32, to: &DataType) -> Option<i256> {
    let scale = i32::from(Digits::of(to).scale);
    let places = places.clamp(-i32::from(decimal::MAX_DIGITS), scale);
    let units = decimal::rescale(value, (i32::from(held) - places) as u8, 0)?;
    let rounded = decimal::rescale(units, 0, (scale - places) as u8)?;
    match to {
        DataType::Int(int) => {
            let (least, greatest) = int.range();
            (least..=greatest)
                .contains(&rounded.to_i128()?)
                .then_some(rounded)
        }
        _ => Some(rounded),
    }
}

/// The double nearest to a power of ten, which `powi` does not always give.
fn power_of_ten(exponent: i32) -> f64 {
    let exact = u8::try_from(exponent)
        .ok()
        .and_then(decimal::exact_f64_pow10);
    exact.unwrap_or_else(|| format!("1e{exponent}").parse().unwrap_or(f64::INFINITY))
}

#[inline]
fn round_fraction(value: f64, unit: f64) -> f64 {
    let scaled = value * unit;
    if scaled.is_finite() {
        scaled.round_ties_even() / unit
    } else {
        value
    }
}

fn round_real(value: f64, places: i32) -> Option<f64> {
    let unit = power_of_ten(places.abs());
    match places {
        0.. => Some(round_fraction(value, unit)),
        _ if unit.is_infinite() => Some(0.0),
        _ => Some((value / unit).round_ties_even() * unit).filter(|rounded| rounded.is_finite()),
    }
}
