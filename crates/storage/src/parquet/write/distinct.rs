//! Finding the distinct values of a column. Values are the same only if their bits are.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use porpoise_vector::{Extent, Strings, Values};

use crate::parquet::encoding::bits::load;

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
    let least_repeats = (expected_repeats * 3 / 4).min(rows.len() / 4);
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
    let (least, greatest) = values.bounds()?;
    let (least, greatest) = (least.as_i128() as i64, greatest.as_i128() as i64);
    let offsets = items
        .iter()
        .map(|&item| item.into().wrapping_sub(least) as u64);
    let span = greatest.abs_diff(least);
    if span >= MAX_TABLE.min(8 * items.len() as u64) {
        return by_hash(offsets, limit);
    }
    by_table(offsets, span as usize + 1, limit)
}

fn texts(strings: &Strings, limit: usize) -> Option<Numbering> {
    let (extents, data) = (strings.extents().iter(), strings.data().as_slice());
    let lengths = extents
        .clone()
        .fold(0, |bits, &extent| bits | Extent::length(extent));
    // A short string and its length make a key of fixed size, which compares without branching.
    let length = |extent: u64| Extent::length(extent) as u64;
    match lengths {
        ..2 => by_table(
            extents.map(|&extent| head(data, extent) >> 55 | length(extent)),
            512,
            limit,
        ),
        2..8 => by_hash(
            extents.map(|&extent| head(data, extent) | length(extent)),
            limit,
        ),
        8..32 => by_hash(extents.map(|&extent| wide_key(data, extent)), limit),
        _ => by_hash(strings.iter(), limit),
    }
}

/// For a string of fewer than 32 bytes.
#[inline(always)]
fn wide_key(data: &[u8], extent: u64) -> (u64, u64, u64, u64) {
    static MASKS: [[u8; 32]; 2] = [[0xFF; 32], [0; 32]];
    let (start, length) = (Extent::start(extent), Extent::length(extent) % 32);
    let mask = &MASKS.as_flattened()[32 - length..][..32];
    let word = |at| u64::from_ne_bytes(load(data, start + at)) & u64::from_ne_bytes(load(mask, at));
    let last = word(24).to_be() | length as u64;
    (word(0), word(8), word(16), last)
}

/// The first eight bytes of a string, padded with zeros, as a number that keeps their order.
#[inline]
pub fn head(data: &[u8], extent: u64) -> u64 {
    let padding = u64::MAX.unbounded_shr(8 * Extent::length(extent) as u32);
    u64::from_be_bytes(load(data, Extent::start(extent))) & !padding
}

fn by_table(
    offsets: impl ExactSizeIterator<Item = u64>,
    size: usize,
    limit: usize,
) -> Option<Numbering> {
    let mut table = vec![UNSEEN; size];
    assign(offsets, limit, |offset, next| {
        let slot = &mut table[offset as usize];
        if *slot == UNSEEN {
            *slot = next;
        }
        *slot
    })
}

fn by_hash<K: Hash + Eq>(
    keys: impl ExactSizeIterator<Item = K>,
    limit: usize,
) -> Option<Numbering> {
    // Most keys are found, and `get` is quicker at that than `entry`.
    let mut seen = HashMap::default();
    assign(keys, limit, |key, next| match seen.get(&key) {
        Some(&code) => code,
        None => *seen.entry(key).or_insert(next),
    })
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
