//! Loops for casts from integers and decimals.

use porpoise_types::{DataType, DecimalType, Result, decimal, i256};
use porpoise_vector::{Values, Width};

use super::Pair;
use crate::declare::Kernel;
use crate::scalar::arithmetic::{Rounding, scale_up};
use crate::scalar::operands::map_each;

/// The loop for a pair, if it is one of numbers.
pub fn kernel(pair: &Pair) -> Option<Result<Kernel>> {
    let from = as_decimal(&pair.from)?;
    let to = match pair.to {
        DataType::Double(_) => {
            return Some(Kernel::total(move |batch| {
                to_doubles(batch.values(0), from.held).into()
            }));
        }
        DataType::Decimal(to) => to,
        // Any number of 18 digits is a BIGINT.
        DataType::Int(to) if !to.unsigned => DecimalType::new(18, 0),
        _ => return None,
    };
    let digits = (whole_digits(to) + to.held).min(decimal::MAX_DIGITS);
    let carry = u8::from(to.held < from.held);
    if whole_digits(from) + carry + to.held <= digits {
        return Some(Kernel::total(move |batch| {
            rescale(batch.values(0), from.held, to.held).into()
        }));
    }
    let pair = pair.clone();
    Some(Kernel::fallible(move |batch| {
        let fits = |value| {
            decimal::rescale(value, from.held, to.held)
                .is_some_and(|value| decimal::fits(value, digits))
        };
        match batch.values(0).bounds() {
            Some((least, greatest)) if fits(least) && fits(greatest) => {
                Ok(rescale(batch.values(0), from.held, to.held).into())
            }
            _ => pair.convert_rows(batch),
        }
    }))
}

/// The decimal type that holds a type's values in the same way, if they are plain numbers.
fn as_decimal(ty: &DataType) -> Option<DecimalType> {
    let digits = match ty {
        DataType::Decimal(ty) => return Some(*ty),
        DataType::Int(ty) => ty.digits,
        DataType::Year => 4,
        DataType::Enum(_) => 5,
        DataType::Bit(_) | DataType::Set(_) => 20,
        _ => return None,
    };
    Some(DecimalType::new(digits, 0))
}

fn whole_digits(ty: DecimalType) -> u8 {
    ty.precision.saturating_sub(ty.scale)
}

/// The greatest magnitude among the values.
fn magnitude(values: &Values) -> i256 {
    let (least, greatest) = values.bounds().unwrap_or_default();
    least.wrapping_abs().max(greatest)
}

/// Changes the digits held after the point.
fn rescale(values: &Values, from: u8, to: u8) -> Values {
    if to <= from {
        return Rounding::Nearest.drop_digits(values, from - to);
    }
    let Some(scaled) = scale_up(values, to - from) else {
        // Only the slot of a NULL can be too large for its type.
        let scaled = |&value| decimal::rescale(value, from, to).unwrap_or_default();
        let items = values.exact::<i256>();
        return items.iter().map(scaled).collect::<Vec<_>>().into();
    };
    scaled.into_owned()
}

fn to_doubles(values: &Values, held: u8) -> Vec<f64> {
    // Dividing two doubles that are exact rounds only once.
    let is_exact = || magnitude(values) <= i256::from(1_i64 << f64::MANTISSA_DIGITS);
    match (values, decimal::exact_f64_pow10(held)) {
        (Values::I32(items), Some(unit)) => map_each(items, move |item| f64::from(item) / unit),
        (_, Some(unit)) if is_exact() || (held == 0 && values.width() <= Width::I64) => {
            map_each(&values.exact::<i64>(), move |item| item as f64 / unit)
        }
        _ => values
            .exact::<i256>()
            .iter()
            .map(|&item| decimal::to_f64(item, held))
            .collect(),
    }
}
