//! Integers packed into a fixed number of bits each, lowest bit first.
//!
//! Bits past the end of the data read as zeros.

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
    let word = u128::from_le_bytes(load(data, bit / 8));
    (word >> (bit % 8) & ((1 << width) - 1)) as u64
}

#[inline]
fn load<const N: usize>(data: &[u8], at: usize) -> [u8; N] {
    match data.get(at..at + N).and_then(<[u8]>::as_array) {
        Some(&word) => word,
        None => load_end(data, at),
    }
}

#[cold]
fn load_end<const N: usize>(data: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|offset| data.get(at + offset).copied().unwrap_or(0))
}

/// Appends the values in `range`, for a width up to 32.
#[inline]
pub fn unpack(data: &[u8], width: usize, range: Range<usize>, out: &mut Vec<u32>) {
    #[cfg(target_arch = "x86_64")]
    let range = if avx2::suits(width) {
        let aligned = range.start.next_multiple_of(8).min(range.end);
        out.extend((range.start..aligned).map(|index| get(data, width, index)));
        let groups = data.get(aligned / 8 * width..).unwrap_or_default();
        // SAFETY: `suits` found AVX2.
        let done = unsafe { avx2::unpack(groups, width, range.end - aligned, out) };
        aligned + done..range.end
    } else {
        range
    };
    out.extend(range.map(|index| get(data, width, index)));
}

/// Eight values fill a whole number of bytes, so one shuffle and one shift unpack any such group.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    /// Wider values could straddle five bytes, and a lane has four.
    const MAX_WIDTH: usize = 25;

    #[inline]
    pub fn suits(width: usize) -> bool {
        (1..=MAX_WIDTH).contains(&width) && is_x86_feature_detected!("avx2")
    }

    /// Appends up to `count` values, and says how many. It stops short of the end of `data`.
    #[target_feature(enable = "avx2")]
    pub fn unpack(data: &[u8], width: usize, count: usize, out: &mut Vec<u32>) -> usize {
        // A shuffle stays within its half of the register, so each half is loaded by itself.
        let upper = width / 2;
        let (low, high) = (width as i32, (4 * width % 8) as i32);
        let bits = _mm256_add_epi32(
            _mm256_mullo_epi32(
                _mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3),
                _mm256_set1_epi32(low),
            ),
            _mm256_setr_epi32(0, 0, 0, 0, high, high, high, high),
        );
        let sources = _mm256_add_epi32(
            _mm256_mullo_epi32(_mm256_srli_epi32::<3>(bits), _mm256_set1_epi32(0x0101_0101)),
            _mm256_set1_epi32(0x0302_0100),
        );
        let shifts = _mm256_and_si256(bits, _mm256_set1_epi32(7));
        let mask = _mm256_set1_epi32((1 << width) - 1);

        let mut groups = count.div_ceil(8);
        if groups * width + upper + 16 > data.len() {
            groups = data.len().saturating_sub(upper + 16) / width;
        }
        out.reserve(8 * groups);
        let target = out.spare_capacity_mut().as_mut_ptr().cast::<__m256i>();
        for group in 0..groups {
            // SAFETY: `groups` was limited so that both loads lie in `data`, and room was
            // reserved for eight values from each group.
            unsafe {
                let start = data.as_ptr().add(group * width);
                let bytes = _mm256_loadu2_m128i(start.add(upper).cast(), start.cast());
                let values = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, sources), shifts);
                _mm256_storeu_si256(target.add(group), _mm256_and_si256(values, mask));
            }
        }
        let done = count.min(8 * groups);
        // SAFETY: at least that many values were just written.
        unsafe { out.set_len(out.len() + done) };
        done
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
                let mut out = Vec::new();
                unpack(&data, width, range.clone(), &mut out);
                assert_eq!(out, range.map(value).collect::<Vec<u32>>(), "{width} bits");
            }
        }
    }
}
