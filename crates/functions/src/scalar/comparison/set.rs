//! Looking values up among the constants of an IN list.

use foldhash::HashSet;
use porpoise_types::{Collation, Error, Lane, Result, Value, i256};
use porpoise_vector::{Flat, Values, Width};

use super::kernel::Test;
use crate::declare::{Call, Kernel};

/// Up to this many numbers, a SIMD comparison with each beats hashing.
const FEW_NUMBERS: usize = 12;
/// Up to this many strings, comparing with each beats making a collation key.
const FEW_STRINGS: usize = 3;

pub fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let items = (1..call.args().len()).map(|index| call.take_constant(index));
    let items: Option<Vec<&Value>> = items.collect();
    let items = items.ok_or_else(|| Error::internal("an item of IN is not a literal"))?;
    let (lane, collation) = (call.arg_type(0).lane(), call.arg_type(0).collation());
    let all = || Flat::from_values(lane, items.iter().map(|item| item.as_ref()));
    match lane {
        Lane::Exact | Lane::Real if items.len() <= FEW_NUMBERS => {
            compare_with_each(&items, lane, collation)
        }
        Lane::Bytes if items.len() <= FEW_STRINGS => compare_with_each(&items, lane, collation),
        Lane::Exact => exact_set(all().values()),
        Lane::Real => real_set(all().values()),
        Lane::Bytes => string_set(all().values(), collation),
    }
}

fn compare_with_each(items: &[&Value], lane: Lane, collation: Collation) -> Result<Kernel> {
    let single = |item: &&Value| Flat::from_values(lane, [item.as_ref()]);
    let items: Vec<Flat> = items.iter().map(single).collect();
    Kernel::total(move |batch| {
        let mut found = vec![0_i8; batch.rows];
        for item in &items {
            let equal = Test::EQUAL.apply(batch.values(0), item.values(), collation);
            found
                .iter_mut()
                .zip(equal)
                .for_each(|(found, equal)| *found |= equal);
        }
        found.into()
    })
}

fn test_each<T>(values: impl Iterator<Item = T>, mut is_found: impl FnMut(T) -> bool) -> Flat {
    values
        .map(|value| i8::from(is_found(value)))
        .collect::<Vec<_>>()
        .into()
}

fn exact_set(items: &Values) -> Result<Kernel> {
    let narrow = |value: i256| i64::try_from(value.to_i128()?).ok();
    let items = items.exact::<i256>();
    let small: HashSet<i64> = items.iter().copied().filter_map(narrow).collect();
    let large: HashSet<i256> = items
        .iter()
        .copied()
        .filter(|&item| narrow(item).is_none())
        .collect();
    Kernel::total(move |batch| match batch.values(0) {
        values if values.width() <= Width::I64 => {
            test_each(values.exact::<i64>().iter(), |value| small.contains(value))
        }
        values => test_each(values.exact::<i256>().iter(), |value| {
            match narrow(*value) {
                Some(value) => small.contains(&value),
                None => large.contains(value),
            }
        }),
    })
}

fn real_set(items: &Values) -> Result<Kernel> {
    // Adding zero turns -0 into 0, which it equals.
    let key = |value: &f64| (value + 0.0).to_bits();
    let keys: HashSet<u64> = items.reals().iter().map(key).collect();
    Kernel::total(move |batch| {
        test_each(batch.values(0).reals().iter(), |value| {
            keys.contains(&key(value))
        })
    })
}

fn string_set(items: &Values, collation: Collation) -> Result<Kernel> {
    let key_of = |text| {
        let mut key = Vec::new();
        collation.append_key(text, &mut key);
        key
    };
    let keys: HashSet<Vec<u8>> = items.strings().iter().map(key_of).collect();
    Kernel::total(move |batch| {
        let mut key = Vec::new();
        test_each(batch.values(0).strings().iter(), |text| {
            key.clear();
            collation.append_key(text, &mut key);
            keys.contains(&key)
        })
    })
}
