//! Integers packed into a fixed number of bits each, lowest bit first.
//!
//! Bits past the end of the data read as zeros.

use std::mem::MaybeUninit;
use std::ops::Range;

/// The value at `index`, for a width up to 32.
#[inline]
pub fn get(data: &[u8], width: usize, index: usize) -> u32 {
    let bit = index * width;
    let word = u64::from_le_bytes(load(data, bit / 8));
    (word >> (bit % 8) & ((1 << width) - 1)) as u32
}

/// The value at `index`, for a width up to 64.
#[inline]
pub fn get_wide(data: &[u8], width: usize, index: usize) -> u64 {
    let bit = index * width;
    if width <= 56 {
        return u64::from_le_bytes(load(data, bit / 8)) >> (bit % 8) & ((1 << width) - 1);
    }
    let word = u128::from_le_bytes(load(data, bit / 8));
    (word >> (bit % 8) & ((1 << width) - 1)) as u64
}

#[inline]
pub fn load<const N: usize>(data: &[u8], at: usize) -> [u8; N] {
    match data.get(at..at + N).and_then(<[u8]>::as_array) {
        Some(&word) => word,
        None => load_end(data, at),
    }
}

#[cold]
fn load_end<const N: usize>(data: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|offset| data.get(at + offset).copied().unwrap_or(0))
}

/// Values are written in blocks of this many, so output needs that much room to spare.
pub const BLOCK: usize = 32;

/// Unpacks values of one width, up to 32.
#[derive(Clone, Copy)]
pub struct Unpacker {
    width: usize,
    #[cfg(target_arch = "x86_64")]
    vector: Option<avx2::Shuffle>,
}

impl Unpacker {
    #[inline(always)]
    pub fn new(width: usize) -> Unpacker {
        Unpacker {
            width,
            #[cfg(target_arch = "x86_64")]
            vector: avx2::Shuffle::new(width),
        }
    }

    /// Writes the values in `range` to the start of `out`, and perhaps part of a block after.
    #[inline(always)]
    pub fn unpack(&self, data: &[u8], range: Range<usize>, out: &mut [MaybeUninit<u32>]) {
        let scalar = |offsets: Range<usize>, out: &mut [MaybeUninit<u32>]| {
            for offset in offsets {
                out[offset].write(get(data, self.width, range.start + offset));
            }
        };
        #[cfg(target_arch = "x86_64")]
        if let Some(shuffle) = &self.vector {
            let head = (range.start.wrapping_neg() % 8).min(range.len());
            scalar(0..head, out);
            let groups = data.get(range.start.div_ceil(8) * self.width..);
            let done = shuffle.unpack(
                groups.unwrap_or_default(),
                range.len() - head,
                &mut out[head..],
            );
            return scalar(head + done..range.len(), out);
        }
        scalar(0..range.len(), out);
    }
}

/// Eight values fill a whole number of bytes, so one shuffle and one shift unpack any such group.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::MaybeUninit;

    use super::BLOCK;

    /// Wider values could straddle five bytes, and a lane has four.
    const MAX_WIDTH: usize = 25;

    /// Exists only if the processor has AVX2.
    #[derive(Clone, Copy)]
    pub struct Shuffle {
        width: usize,
        /// For each value of a group, the four bytes that hold it and the bit where it starts.
        sources: [u32; 8],
        shifts: [u32; 8],
    }

    impl Shuffle {
        #[inline(always)]
        pub fn new(width: usize) -> Option<Shuffle> {
            // A shuffle stays within its half of the register, so each half is loaded by itself.
            let bits: [u32; 8] =
                std::array::from_fn(|at| (at * width - at / 4 * (width / 2 * 8)) as u32);
            (width <= MAX_WIDTH && is_x86_feature_detected!("avx2")).then(|| Shuffle {
                width,
                sources: bits.map(|bit| bit / 8 * 0x0101_0101 + 0x0302_0100),
                shifts: bits.map(|bit| bit % 8),
            })
        }

        /// Writes blocks until it has `count` values or nears the end of `data`, and says how
        /// many values that was.
        #[inline(always)]
        pub fn unpack(&self, mut data: &[u8], count: usize, out: &mut [MaybeUninit<u32>]) -> usize {
            let mut done = 0;
            while done < count && data.len() >= 4 * self.width + 16 {
                let block = &mut out[done..done + BLOCK];
                // SAFETY: there is AVX2, since `self` exists. The last load ends before byte
                // `4 * width + 16`, and the last store at the end of the block.
                unsafe {
                    let sources = _mm256_loadu_si256(self.sources.as_ptr().cast());
                    let shifts = _mm256_loadu_si256(self.shifts.as_ptr().cast());
                    let mask = _mm256_set1_epi32((1 << self.width) - 1);
                    for group in 0..BLOCK / 8 {
                        let low = data.as_ptr().add(group * self.width);
                        let bytes = _mm256_loadu2_m128i(low.add(self.width / 2).cast(), low.cast());
                        let words = _mm256_shuffle_epi8(bytes, sources);
                        let values = _mm256_and_si256(_mm256_srlv_epi32(words, shifts), mask);
                        _mm256_storeu_si256(block.as_mut_ptr().add(8 * group).cast(), values);
                    }
                }
                data = &data[4 * self.width..];
                done += BLOCK;
            }
            done
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_unpacks_as_it_would_bit_by_bit() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in 1..=32 {
            let data: Vec<u8> = (0..20 * width).map(|_| random.u8(..)).collect();
            let bit = |at: usize| u32::from(data[at / 8] >> (at % 8) & 1);
            let value = |index: usize| (0..width).map(|at| bit(index * width + at) << at).sum();
            for start in 0..20 {
                let range = start..random.usize(start..=160);
                let mut out = vec![MaybeUninit::new(0); range.len() + BLOCK];
                Unpacker::new(width).unpack(&data, range.clone(), &mut out);
                // SAFETY: they were all initialized above.
                let out = unsafe { out[..range.len()].assume_init_ref() };
                assert_eq!(out, range.map(value).collect::<Vec<u32>>(), "{width} bits");
            }
        }
    }
}
