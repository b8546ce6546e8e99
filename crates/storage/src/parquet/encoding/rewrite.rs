//! The delta and split encodings, rewritten a page at a time in the plain one.

use porpoise_memory::Reservation;
use porpoise_types::{Error, Result};

use super::{Encoding, bits, varint};
use crate::parquet::error::corrupt;
use crate::parquet::leaf::Layout;

/// `data` holds at most `count` values.
pub fn as_plain(
    mut data: &[u8],
    encoding: Encoding,
    layout: Layout,
    count: usize,
    claim: &mut Reservation,
) -> Result<Vec<u8>> {
    let mut integers = |data: &mut &[u8]| {
        claim.grow(count * size_of::<i64>())?;
        deltas(data, count).ok_or_else(malformed)
    };
    match (encoding, layout, layout.width()) {
        (Encoding::DELTA_BINARY_PACKED, Layout::Word32, _) => {
            let words = integers(&mut data)?.into_iter();
            let words: Vec<_> = words.map(|word| (word as i32).to_le_bytes()).collect();
            Ok(words.into_flattened())
        }
        (Encoding::DELTA_BINARY_PACKED, Layout::Word64, _) => {
            let words = integers(&mut data)?.into_iter();
            let words: Vec<_> = words.map(i64::to_le_bytes).collect();
            Ok(words.into_flattened())
        }
        (Encoding::DELTA_LENGTH_BYTE_ARRAY, Layout::Varying, _) => {
            let lengths = integers(&mut data)?;
            strings(lengths.iter().map(|&length| (0, length)), data, None, claim)
        }
        (Encoding::DELTA_BYTE_ARRAY, Layout::Varying | Layout::Fixed(_), width) => {
            let (shared, own) = (integers(&mut data)?, integers(&mut data)?);
            let lengths = shared.iter().copied().zip(own.iter().copied());
            strings(lengths, data, width, claim)
        }
        (Encoding::BYTE_STREAM_SPLIT, _, Some(width @ 1..)) => {
            claim.grow(data.len())?;
            interleave(data, width).ok_or_else(malformed)
        }
        _ => Err(encoding.unsupported()),
    }
}

fn malformed() -> Error {
    corrupt("a page's values are not validly encoded")
}

/// Reads at most `limit` integers, stored as blocks of bit-packed differences.
fn deltas(data: &mut &[u8], limit: usize) -> Option<Vec<i64>> {
    let mut size = || Some(u32::try_from(varint::unsigned(data)?).ok()? as usize);
    let (block_length, miniblocks, count) = (size()?, size()?, size()?);
    let length = block_length.checked_div(miniblocks)?;
    if length == 0 || !length.is_multiple_of(8) || count > limit {
        return None;
    }
    let mut value = varint::signed(data)?;
    let mut values = Vec::with_capacity(count);
    values.extend((count > 0).then_some(value));
    while values.len() < count {
        let least = varint::signed(data)?;
        for &width in data.split_off(..miniblocks)? {
            let (width, wanted) = (usize::from(width), length.min(count - values.len()));
            if wanted == 0 {
                break;
            }
            if width > 64 || wanted * width > 8 * data.len() {
                return None;
            }
            let packed = *data;
            values.extend((0..wanted).map(|index| {
                let delta = least.wrapping_add_unsigned(bits::get_wide(packed, width, index));
                value = value.wrapping_add(delta);
                value
            }));
            *data = packed.get(length / 8 * width..).unwrap_or_default();
        }
    }
    Some(values)
}

/// Builds strings from how much each shares with the one before and how much `suffixes` adds.
fn strings(
    lengths: impl Iterator<Item = (i64, i64)> + Clone,
    mut suffixes: &[u8],
    width: Option<usize>,
    claim: &mut Reservation,
) -> Result<Vec<u8>> {
    let lengths = lengths.map(|(shared, own)| (shared as u32 as usize, own as u32 as usize));
    let (mut total, mut added, mut previous) = (0, 0, 0);
    for (shared, own) in lengths.clone() {
        added += own;
        if shared > previous || added > suffixes.len() || width.is_some_and(|n| n != shared + own) {
            return Err(malformed());
        }
        previous = shared + own;
        total += previous + 4;
    }
    claim.grow(total)?;

    let mut out = Vec::with_capacity(total);
    let mut previous_start = 0;
    for (shared, own) in lengths {
        if width.is_none() {
            out.extend_from_slice(&((shared + own) as u32).to_le_bytes());
        }
        let start = out.len();
        out.extend_from_within(previous_start..previous_start + shared);
        out.extend_from_slice(suffixes.split_off(..own).ok_or_else(malformed)?);
        previous_start = start;
    }
    Ok(out)
}

/// Joins `width` streams, of which the first has every value's first byte, and so on.
fn interleave(data: &[u8], width: usize) -> Option<Vec<u8>> {
    if data.is_empty() || !data.len().is_multiple_of(width) {
        return None;
    }
    let mut out = vec![0; data.len()];
    for (at, stream) in data.chunks_exact(data.len() / width).enumerate() {
        for (value, &byte) in out.chunks_exact_mut(width).zip(stream) {
            value[at] = byte;
        }
    }
    Some(out)
}
