//! Loops for casts to integers, and the reading of an argument as one.

use porpoise_types::{Code, DataType, Error, Lane, Result};
use porpoise_vector::{Flat, Values, Width};

use super::Pair;
use crate::declare::{Call, Function, Kernel, Param};
use crate::scalar::arithmetic::out_of_range;
use crate::scalar::operands::{holds_for_all, map_each};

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
    "A cast to SIGNED that fails on a double out of range, and lets text wrap around in silence.",
    &[],
);

fn argument_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let arg = &call.args()[0];
    if arg.ty.lane() != Lane::Real {
        let mut pair = Pair::of(call);
        pair.unsaid.push(Code::INTERNAL);
        if super::reads_text_column(call) {
            pair.unsaid.push(Code::TRUNCATED_WRONG_VALUE);
        }
        return pair.kernel(call);
    }
    let overflow: Error = arg.error(|text| out_of_range(&DataType::BIGINT, text));
    Kernel::fallible(move |batch| {
        let results = round_doubles(batch.values(0).reals());
        results.map(Flat::from).ok_or_else(|| overflow.clone())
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
