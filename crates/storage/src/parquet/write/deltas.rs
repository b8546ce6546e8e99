//! Integers as bit-packed differences, which is both quicker and smaller than compressing them.

use multiversion::multiversion;
use porpoise_vector::{Values, Width};

use crate::parquet::encoding::varint;
use crate::parquet::leaf::Layout;

const MINIBLOCK: usize = 32;
const MINIBLOCKS: usize = 4;
const BLOCK: usize = MINIBLOCK * MINIBLOCKS;
/// The most that a miniblock takes, and a word more.
const ROOM: usize = (MINIBLOCK + 1) * size_of::<u64>();

/// Whether the values are integers that gain from [`write()`]. No difference between them may
/// overflow, since readers disagree on what that means.
pub fn suit(values: &Values, layout: Layout) -> bool {
    let (width, span_bits) = match layout {
        Layout::Word32 => (Width::I32, 30),
        Layout::Word64 => (Width::I64, 54),
        _ => return false,
    };
    values.len() >= MINIBLOCK
        && values.bounds().is_some_and(|(least, greatest)| {
            Width::of(least).max(Width::of(greatest)) <= width
                && (greatest - least).as_i128() < 1 << span_bits
        })
}

#[multiversion(targets("x86_64+avx2+bmi2"))]
pub fn write(out: &mut Vec<u8>, values: &[i64]) {
    for size in [BLOCK, MINIBLOCKS, values.len()] {
        varint::write_unsigned(out, size as u64);
    }
    varint::write_signed(out, values[0]);
    for (block, before) in values[1..].chunks(BLOCK).zip(values.chunks(BLOCK)) {
        let deltas = block
            .iter()
            .zip(before)
            .map(|(value, before)| value - before);
        let least = deltas.clone().fold(i64::MAX, i64::min);
        let mut excesses = [[0; MINIBLOCK]; MINIBLOCKS];
        for (excess, delta) in excesses.as_flattened_mut().iter_mut().zip(deltas) {
            *excess = (delta - least) as u64;
        }
        let mut widths = [0; MINIBLOCKS];
        for (width, miniblock) in widths.iter_mut().zip(&excesses) {
            let bits = miniblock.iter().fold(0, |bits, excess| bits | excess);
            *width = (u64::BITS - bits.leading_zeros()) as u8;
        }
        varint::write_signed(out, least);
        out.extend(widths);
        for (miniblock, width) in excesses.iter().zip(widths) {
            pack(out, miniblock, width.into());
        }
    }
}

/// Each step stores a whole word, and moves on by the bytes that are complete.
#[inline(always)]
fn pack(out: &mut Vec<u8>, miniblock: &[u64; MINIBLOCK], width: usize) {
    let mut bytes = [0; ROOM];
    let (mut word, mut bits, mut at) = (0, 0, 0);
    for value in miniblock {
        word |= value << bits;
        bits += width;
        bytes[at..at + 8].copy_from_slice(&u64::to_le_bytes(word));
        at += bits / 8;
        word >>= bits / 8 * 8;
        bits %= 8;
    }
    out.extend_from_slice(&bytes[..at]);
}
