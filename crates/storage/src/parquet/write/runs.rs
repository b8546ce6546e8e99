//! The hybrid of run-length encoding and bit packing, for codes and definition levels.

use arrow_buffer::BooleanBuffer;
use multiversion::multiversion;

use crate::parquet::encoding::varint;

/// Repeats are looked for in blocks of this many codes. Shorter runs would slow readers down.
const BLOCK: usize = 32;
const GROUP: usize = 8;

/// Appends the width of the codes, of which there are at most 2^16 different ones, and then them.
#[multiversion(targets("x86_64+avx2+bmi2"))]
pub fn write_codes(out: &mut Vec<u8>, codes: &[u32], entries: usize) {
    let width = entries.next_power_of_two().ilog2().max(1) as usize;
    out.push(width as u8);
    let (mut written, mut at) = (0, 0);
    while let Some(&code) = codes.get(at) {
        let mut end = at;
        for block in codes[at..].chunks(BLOCK) {
            if block.iter().fold(0, |bits, other| bits | other ^ code) != 0 {
                break;
            }
            end += block.len();
        }
        if end == at {
            at += BLOCK;
            continue;
        }
        packed(out, &codes[written..at], width);
        repeated(out, code, end - at, width);
        (written, at) = (end, end);
    }
    packed(out, &codes[written..], width);
}

/// Appends the length of the levels of `rows` rows, and then them.
pub fn write_levels(out: &mut Vec<u8>, valid: Option<BooleanBuffer>, rows: usize) {
    let start = out.len();
    out.extend([0; 4]);
    match valid.as_ref().map(|valid| (valid, valid.count_set_bits())) {
        Some((_, 0)) => repeated(out, 0, rows, 1),
        Some((valid, count)) if count < rows => {
            let groups = rows.div_ceil(GROUP);
            varint::write_unsigned(out, (groups << 1 | 1) as u64);
            let words = valid.bit_chunks();
            out.extend(words.iter_padded().flat_map(u64::to_le_bytes).take(groups));
        }
        _ => repeated(out, 1, rows, 1),
    }
    let length = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
}

fn repeated(out: &mut Vec<u8>, code: u32, count: usize, width: usize) {
    varint::write_unsigned(out, (count << 1) as u64);
    out.extend_from_slice(&code.to_le_bytes()[..width.div_ceil(8)]);
}

/// A partial group is padded, so it may come only at the end of a page.
#[inline(always)]
fn packed(out: &mut Vec<u8>, codes: &[u32], width: usize) {
    if codes.is_empty() {
        return;
    }
    let count = codes.len().div_ceil(GROUP);
    varint::write_unsigned(out, (count << 1 | 1) as u64);
    let (groups, rest) = codes.as_chunks::<GROUP>();
    let last = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));

    // A group takes `width` bytes. It is written as 16, and the next overwrites the excess.
    let start = out.len();
    out.resize(start + count * width + size_of::<u128>(), 0);
    let target = &mut out[start..];
    for (at, group) in groups.iter().enumerate() {
        target[at * width..][..16].copy_from_slice(&pack(group, width));
    }
    target[groups.len() * width..][..16].copy_from_slice(&pack(&last, width));
    out.truncate(start + count * width);
}

#[inline(always)]
fn pack(&[a, b, c, d, e, f, g, h]: &[u32; GROUP], width: usize) -> [u8; 16] {
    let pair = |low: u32, high: u32| u64::from(low | high << width);
    let quad = |low: u64, high: u64| u128::from(low | high << (2 * width));
    let (low, high) = (quad(pair(a, b), pair(c, d)), quad(pair(e, f), pair(g, h)));
    (low | high << (4 * width)).to_le_bytes()
}
