//! Finding the distinct values of a column. Values are the same only if their bits are.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use porpoise_vector::{Extent, Strings, Values, Width};

/// Enough rows to hold many pairs of equal values, if a dictionary would pay.
const SAMPLE: usize = 2048;
const ROWS_PER_SAMPLED: usize = 8;
/// Integers this close together are looked up by their value.
const MAX_TABLE: u64 = 1 << 16;
const UNSEEN: u32 = u32::MAX;

pub struct Numbering {
    /// The row where each distinct value first occurs.
    pub firsts: Vec<u32>,
    /// For each row, the position of its value in `firsts`.
    pub codes: Vec<u32>,
}

/// False if a sample shows far more than `limit` distinct values.
pub fn may_be_within(values: &Values, limit: usize) -> bool {
    let count = values.len();
    if count < SAMPLE * ROWS_PER_SAMPLED {
        return true;
    }
    // Rows at regular steps would miss the repeats of sorted or periodic values.
    let scatter = |at| (FixedState::default().hash_one(at) % count as u64) as u32;
    let mut rows: Vec<u32> = (0..SAMPLE).map(scatter).collect();
    rows.sort_unstable();
    rows.dedup();
    let twins_of_a_row = (count / limit.max(1)).saturating_sub(1);
    let expected_repeats = rows.len().pow(2) / 2 * twins_of_a_row / count;
    let least_repeats = (expected_repeats / 2).min(rows.len() / 4);
    number(&values.take(&rows), rows.len() - least_repeats).is_some()
}

/// `None` if there are no distinct values, or more than `limit`.
pub fn number(values: &Values, limit: usize) -> Option<Numbering> {
    if limit == 0 || values.is_empty() {
        return None;
    }
    match values {
        Values::I8(items) => integers(items, values, limit),
        Values::I32(items) => integers(items, values, limit),
        Values::I64(items) => integers(items, values, limit),
        Values::I128(items) => by_hash(items.iter(), limit),
        Values::I256(items) => by_hash(items.iter(), limit),
        Values::Real(reals) => by_hash(reals.iter().map(|real| real.to_bits()), limit),
        Values::Bytes(strings) => texts(strings, limit),
    }
}

fn integers<T: Copy + Into<i64>>(items: &[T], values: &Values, limit: usize) -> Option<Numbering> {
    debug_assert!(values.width() <= Width::I64);
    let (least, greatest) = values.bounds()?;
    let (least, greatest) = (least.as_i128() as i64, greatest.as_i128() as i64);
    let offsets = items
        .iter()
        .map(|&item| item.into().wrapping_sub(least) as u64);
    let span = greatest.abs_diff(least);
    if span >= MAX_TABLE.min(8 * items.len() as u64) {
        return by_hash(offsets, limit);
    }
    let mut table = vec![UNSEEN; span as usize + 1];
    assign(offsets, limit, |offset, next| {
        let slot = &mut table[offset as usize];
        if *slot == UNSEEN {
            *slot = next;
        }
        *slot
    })
}

fn texts(strings: &Strings, limit: usize) -> Option<Numbering> {
    let (extents, data) = (strings.extents().iter(), strings.data().as_slice());
    let lengths = extents
        .clone()
        .fold(0, |bits, &extent| bits | Extent::length(extent));
    if lengths >= size_of::<u64>() {
        return by_hash(strings.iter(), limit);
    }
    let key = |&extent: &u64| head(data, extent) | Extent::length(extent) as u64;
    by_hash(extents.map(key), limit)
}

/// The first eight bytes of a string, padded with zeros, as a number that keeps their order.
#[inline]
pub fn head(data: &[u8], extent: u64) -> u64 {
    let rest = &data[Extent::start(extent)..];
    let word = rest
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
    let padding = u64::MAX.unbounded_shr(8 * Extent::length(extent) as u32);
    u64::from_be_bytes(word) & !padding
}

fn by_hash<K: Hash + Eq>(
    keys: impl ExactSizeIterator<Item = K>,
    limit: usize,
) -> Option<Numbering> {
    let mut seen = HashMap::default();
    assign(keys, limit, |key, next| *seen.entry(key).or_insert(next))
}

/// `look_up` gives the code of a key, which for a new one is the code that it is offered.
#[inline]
fn assign<K>(
    keys: impl ExactSizeIterator<Item = K>,
    limit: usize,
    mut look_up: impl FnMut(K, u32) -> u32,
) -> Option<Numbering> {
    let (mut firsts, mut codes) = (Vec::new(), vec![0; keys.len()]);
    for (row, (code, key)) in codes.iter_mut().zip(keys).enumerate() {
        let next = firsts.len() as u32;
        *code = look_up(key, next);
        if *code == next {
            if firsts.len() == limit {
                return None;
            }
            firsts.push(row as u32);
        }
    }
    Some(Numbering { firsts, codes })
}
