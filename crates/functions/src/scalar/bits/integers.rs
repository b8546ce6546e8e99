//! Bit operators on integers, of which a negative one is its two's complement.

use std::ops::{BitAnd, BitOr, BitXor};

use porpoise_types::Result;
use porpoise_vector::{Exact, Flat, Values, Width};

use super::{Combination, Direction};
use crate::declare::{Batch, Call, Kernel};
use crate::scalar::cast::as_unsigned;
use crate::scalar::operands::{Operands, map_each, zip_with};

pub fn combine(combination: Combination, call: &mut Call<'_>) -> Result<Kernel> {
    let operands = Operands::take(call);
    Kernel::total(move |batch| {
        let [left, right] = operands.of(batch);
        // The bits that a narrow value lacks are all its sign, and so are those of the result.
        let results = match left.width().max(right.width()) {
            Width::I8 | Width::I32 => combine_in::<i32>(combination, left, right),
            _ => combine_in::<i64>(combination, left, right),
        };
        as_unsigned(results).into()
    })
}

fn combine_in<T>(combination: Combination, left: &Values, right: &Values) -> Values
where
    T: Exact + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>,
{
    let (left, right) = (left.exact::<T>(), right.exact::<T>());
    Values::from(match combination {
        Combination::And => zip_with(&left, &right, T::bitand),
        Combination::Or => zip_with(&left, &right, T::bitor),
        Combination::Xor => zip_with(&left, &right, T::bitxor),
    })
}

pub fn shift(direction: Direction, call: &mut Call<'_>) -> Result<Kernel> {
    let operands = Operands::take(call);
    Kernel::total(move |batch| {
        let [values, counts] = operands.of(batch).map(Values::exact::<i64>);
        let places = |count: i64| (count as u64).min(u64::BITS.into()) as u32;
        let results = match direction {
            Direction::Left => zip_with(&values, &counts, |value, count| {
                value.unbounded_shl(places(count))
            }),
            Direction::Right => zip_with(&values, &counts, |value, count| {
                (value as u64).unbounded_shr(places(count)) as i64
            }),
        };
        as_unsigned(results.into()).into()
    })
}

pub fn invert(batch: &Batch<'_>) -> Flat {
    let results = map_each(&batch.values(0).exact::<i64>(), |value| !value);
    as_unsigned(results.into()).into()
}

pub fn count(batch: &Batch<'_>) -> Flat {
    let values = batch.values(0).exact::<i64>();
    map_each(&values, |value| value.count_ones() as i32).into()
}
