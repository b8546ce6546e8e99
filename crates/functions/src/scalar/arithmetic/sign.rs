//! Negation and ABS.

use porpoise_types::{DataType, DecimalType, Lane, Result, Value};
use porpoise_vector::{Flat, Values, Width, with_width};

use super::binary::first_outside;
use super::integers::magnitude_bits;
use super::{Digits, overflow, real_type};
use crate::Expr;
use crate::declare::{Binding, Call, Kernel, Param};
use crate::scalar::constant::quiet_value;

/// Converts the first argument as the numeric functions do, which read a date as a double.
pub fn convert_number(call: &mut Binding<'_>) -> Result<()> {
    let mut ty = Param::Number
        .convert(Expr::null(call.arg_type(0).clone()), call.settings)?
        .ty;
    if call.arg_type(0).is_temporal() {
        ty = DataType::Double(real_type([&ty], 0));
    }
    call.cast_arg(0, &ty)
}

pub fn abs_type(call: &mut Binding<'_>) -> Result<DataType> {
    convert_number(call)?;
    Ok(match call.arg_type(0) {
        ty @ DataType::Int(int) => Digits::of(ty).int_type(int.unsigned),
        ty @ DataType::Decimal(_) => ty.clone(),
        ty => DataType::Double(real_type([ty], 0)),
    })
}

pub fn negate_type(call: &mut Binding<'_>) -> Result<DataType> {
    let ty = abs_type(call)?;
    let digits = Digits::of(&ty);
    // MySQL makes a decimal of a constant that is negative, or whose negation is no BIGINT.
    let is_awkward = |value: Value| {
        !value
            .as_i128()
            .is_none_or(|value| (0..=1 << 63).contains(&value))
    };
    Ok(match ty {
        DataType::Int(_) if quiet_value(&call.args[0], call.settings).is_some_and(is_awkward) => {
            DataType::decimal(digits.whole, 0)
        }
        DataType::Int(_) => digits.int_type(false),
        DataType::Decimal(ty) => DataType::Decimal(DecimalType {
            unsigned: false,
            ..ty
        }),
        ty => ty,
    })
}

#[derive(Clone, Copy)]
pub enum Change {
    Negate,
    Abs,
}

pub fn kernel(change: Change, call: &mut Call<'_>) -> Result<Kernel> {
    let int = match *call.result_type() {
        DataType::Int(int) if u32::from(int.digits) > i64::MAX.ilog10() => int,
        _ => return Kernel::total(move |batch| apply(change, batch.values(0)).into()),
    };
    let overflow = overflow(call);
    Kernel::fallible(move |batch| {
        let results = apply(change, batch.values(0));
        match first_outside(&results, int) {
            Some(_) => Err(overflow.clone()),
            None => Ok(Flat::from(results)),
        }
    })
}

fn apply(change: Change, values: &Values) -> Values {
    if values.lane() == Lane::Real {
        let reals = values.reals().iter();
        return Values::from(match change {
            Change::Negate => reals.map(|real| -real).collect::<Vec<_>>(),
            Change::Abs => reals.map(|real| real.abs()).collect(),
        });
    }
    // The negation of a width's least value needs the next width.
    let width = match magnitude_bits(values) {
        ..31 => Width::I32,
        31..63 => Width::I64,
        63..127 => Width::I128,
        _ => Width::I256,
    };
    with_width!(width, T => {
        let items = values.exact::<T>();
        Values::from(match change {
            Change::Negate => items.iter().map(|item| item.wrapping_neg()).collect::<Vec<_>>(),
            Change::Abs => items.iter().map(|item| item.wrapping_abs()).collect(),
        })
    })
}
