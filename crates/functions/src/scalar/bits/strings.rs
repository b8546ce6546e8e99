//! Bit operators on binary strings, whose first byte is the most significant.

use porpoise_types::{Code, Error, Result};
use porpoise_vector::Flat;

use super::{Combination, Direction};
use crate::declare::{Batch, Kernel, Written, map_text};

pub fn combine(combination: Combination) -> Result<Kernel> {
    Kernel::fallible(move |batch| match combination {
        Combination::And => combine_bytes(batch, |a, b| a & b),
        Combination::Or => combine_bytes(batch, |a, b| a | b),
        Combination::Xor => combine_bytes(batch, |a, b| a ^ b),
    })
}

fn combine_bytes(batch: &Batch<'_>, f: impl Fn(u8, u8) -> u8) -> Result<Flat> {
    let (lefts, rights) = (batch.texts(0), batch.texts(1));
    batch.strings(lefts.text_bytes(), |row, out| {
        let (left, right) = (lefts.get(row), rights.get(row));
        if left.len() != right.len() {
            let message = "Binary operands of bitwise operators must be of equal length";
            return Err(Error::new(Code::BITWISE_OPERAND_SIZES, message));
        }
        out.extend(left.iter().zip(right).map(|(&a, &b)| f(a, b)));
        Ok(Written::Text)
    })
}

pub fn shift(direction: Direction) -> Result<Kernel> {
    Kernel::fallible(move |batch| {
        let (texts, counts) = (batch.texts(0), batch.counts(1));
        batch.strings(texts.text_bytes(), |row, out| {
            let text = texts.get(row);
            let count = (counts[row] as u64).min(8 * text.len() as u64) as usize;
            let (bytes, bits) = (count / 8, count % 8);
            // An index that has wrapped around lies outside the string, like one that is too high.
            let byte = |index: usize| text.get(index).copied().unwrap_or(0);
            let pair = |first: usize| u16::from_be_bytes([first, first.wrapping_add(1)].map(byte));
            out.extend((0..text.len()).map(|index| match direction {
                Direction::Left => (pair(index + bytes) >> (8 - bits)) as u8,
                Direction::Right => (pair(index.wrapping_sub(bytes + 1)) >> bits) as u8,
            }));
            Ok(Written::Text)
        })
    })
}

pub fn invert(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    batch.strings(texts.text_bytes(), |row, out| {
        out.extend(texts.get(row).iter().map(|byte| !byte));
        Ok(Written::Text)
    })
}

pub fn count() -> Result<Kernel> {
    map_text(|text| {
        let counts = text.iter().map(|byte| i64::from(byte.count_ones()));
        counts.sum::<i64>()
    })
}
