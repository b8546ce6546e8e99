//! Taking each row from one of two columns of numbers, without a branch.

use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};

use crate::{Flat, Values, with_width};

/// The rows that one word of a mask stands for.
const WORD: usize = u64::BITS as usize;

impl Flat {
    /// The row of `chosen` where `mask` is set, and otherwise its own.
    pub fn blend(&self, mask: &BooleanBuffer, chosen: &Flat) -> Flat {
        let words: Vec<u64> = mask.bit_chunks().iter_padded().collect();
        let values: Values = match (chosen.values(), self.values()) {
            (Values::Real(chosen), Values::Real(own)) => blend(&words, chosen, own).into(),
            (chosen, own) => with_width!(chosen.width().max(own.width()), T => {
                blend(&words, &chosen.exact::<T>(), &own.exact::<T>()).into()
            }),
        };
        let valid = match (chosen.nulls(), self.nulls()) {
            (None, None) => None,
            (Some(chosen), None) => Some(chosen.inner() | &!mask),
            (None, Some(own)) => Some(own.inner() | mask),
            (Some(chosen), Some(own)) => Some(&(chosen.inner() & mask) | &(own.inner() & &!mask)),
        };
        Flat::new(values, valid.map(NullBuffer::new))
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn blend<T: Copy>(words: &[u64], chosen: &[T], own: &[T]) -> Vec<T> {
    let mut results = own.to_vec();
    let halves = words
        .iter()
        .flat_map(|&word| [word as u32, (word >> 32) as u32]);
    let blocks = results.chunks_mut(WORD / 2).zip(chosen.chunks(WORD / 2));
    for ((results, chosen), bits) in blocks.zip(halves) {
        for (at, (result, &chosen)) in results.iter_mut().zip(chosen).enumerate() {
            *result = std::hint::select_unpredictable(bits >> at & 1 == 1, chosen, *result);
        }
    }
    results
}

/// A bit for each byte, set unless that is zero.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn pack(bytes: &[i8]) -> BooleanBuffer {
    // Multiplying by this gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut ones = vec![0_u8; bytes.len().next_multiple_of(8)];
    for (one, &byte) in ones.iter_mut().zip(bytes) {
        *one = u8::from(byte != 0);
    }
    let eights = ones.as_chunks::<8>().0.iter();
    let packed = eights.map(|&eight| (u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) as u8);
    BooleanBuffer::new(
        Buffer::from_vec(packed.collect::<Vec<u8>>()),
        0,
        bytes.len(),
    )
}
