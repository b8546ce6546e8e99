//! Loops for casts to integers, and the reading of an argument as one.

use porpoise_types::decimal::NumberText;
use porpoise_types::{Code, DataType, Lane, Result};
use porpoise_vector::{Flat, Values, Width};

use super::{Pair, TextOrigin};
use crate::declare::{Batch, Call, Function, Kernel, Param};
use crate::scalar::arithmetic::out_of_range;
use crate::scalar::operands::{holds_for_all, map_each};
use crate::scalar::warning::incorrect_value;

/// The first double past the range of BIGINT.
const BEYOND_BIGINT: f64 = -(i64::MIN as f64);

/// [`Param::Int`] says where it stands in for a cast.
pub const AS_INTEGER: Function = Function::new(
    "as_integer",
    &[Param::Any],
    |_| Ok(DataType::BIGINT),
    argument_kernel,
)
.internal()
.doc(
    "A cast to SIGNED that fails on a double out of range, and clamps the text of a column.",
    &[],
);

fn argument_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let arg = &call.args()[0];
    let is_quiet = TextOrigin::is_lenient(arg);
    if arg.as_column().is_some() && matches!(arg.ty, DataType::Text(_)) {
        return Kernel::fallible(move |batch| column_integers(batch, is_quiet));
    }
    if arg.ty.lane() != Lane::Real {
        // `INTERNAL` is the number of the warning about a complement.
        let unsaid: &[Code] = match is_quiet {
            true => &[Code::INTERNAL, Code::TRUNCATED_WRONG_VALUE],
            false => &[Code::INTERNAL],
        };
        return Pair {
            unsaid,
            ..Pair::of(call)
        }
        .kernel(call);
    }
    let overflow = arg.error(|text| out_of_range(&DataType::BIGINT, text));
    Kernel::fallible(move |batch| {
        let results = round_doubles(batch.values(0).reals());
        results.map(Flat::from).ok_or_else(|| overflow.clone())
    })
}

/// The integers that a column's texts start with, clamped to the range of BIGINT.
fn column_integers(batch: &Batch<'_>, is_quiet: bool) -> Result<Flat> {
    let texts = batch.texts(0);
    batch.numbers(|row| {
        let text = texts.get(row);
        let number = NumberText::scan(text);
        let sign = if number.negative { -1 } else { 1 };
        let value = number.whole.iter().try_fold(0_i64, |value, digit| {
            value
                .checked_mul(10)?
                .checked_add(sign * i64::from(digit - b'0'))
        });
        let is_whole =
            number.text.iter().skip(1).all(u8::is_ascii_digit) && !number.whole.is_empty();
        if !is_quiet && (value.is_none() || number.truncated || !is_whole) {
            let warning = incorrect_value("Truncated incorrect INTEGER", text);
            batch.context.warn(warning);
        }
        Ok(value.or(Some(if number.negative { i64::MIN } else { i64::MAX })))
    })
}

/// The loop for a pair, if it is from integers or doubles to integers.
pub fn kernel(pair: &Pair) -> Option<Result<Kernel>> {
    let DataType::Int(to) = pair.to else {
        return None;
    };
    let reread = move |values: Values| match values.width() {
        _ if to.unsigned => as_unsigned(values),
        Width::I128 | Width::I256 => values.exact::<i64>().into_owned().into(),
        _ => values,
    };
    Some(match pair.from {
        DataType::Int(_) | DataType::Bit(_) | DataType::Set(_) => {
            Kernel::total(move |batch| reread(batch.values(0).clone()).into())
        }
        DataType::Float(_) | DataType::Double(_) => {
            let pair = pair.clone();
            Kernel::fallible(move |batch| match round_doubles(batch.values(0).reals()) {
                Some(results) => Ok(reread(results).into()),
                None => pair.convert_rows(batch),
            })
        }
        _ => return None,
    })
}

/// Reads the low 64 bits of each integer as an unsigned number.
pub fn as_unsigned(values: Values) -> Values {
    if !values
        .bounds()
        .is_some_and(|(least, _)| least.is_negative())
    {
        return values;
    }
    map_each(&values.exact::<i64>(), |bits| i128::from(bits as u64)).into()
}

/// `None` if any is beyond the range of BIGINT.
fn round_doubles(values: &[f64]) -> Option<Values> {
    let fits = |value: f64| (-BEYOND_BIGINT..BEYOND_BIGINT).contains(&value);
    holds_for_all(values, fits)
        .then(|| map_each(values, |value| value.round_ties_even() as i64).into())
}
