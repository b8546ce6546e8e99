//! A summary of a join's build keys, with which scans drop rows early.

use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::{Column, Flat, Width, selection};

use crate::keys::mix;

/// An exact bitmap may be this large, or take this many bits for each key.
const EXACT_BITS: u64 = 1 << 23;
const EXACT_BITS_PER_KEY: u64 = 512;
const BLOOM_BITS_PER_KEY: usize = 16;
/// Between steps, the query can be cancelled.
const KEYS_PER_STEP: usize = 1 << 16;

/// Passes every value that is a key, and few others.
pub struct JoinFilter {
    least: i64,
    greatest: i64,
    bits: Vec<u64>,
    /// Whether `bits` has a bit for each value in the range, or is a Bloom filter.
    exact: bool,
    _memory: Reservation,
}

impl JoinFilter {
    /// `None` unless the keys are integers of up to 64 bits.
    pub fn new(keys: &Flat, pool: &Pool) -> Result<Option<JoinFilter>> {
        let bounds = keys
            .values()
            .bounds()
            .filter(|_| keys.values().width() <= Width::I64);
        let Some((least, greatest)) = bounds else {
            return Ok(None);
        };
        let (least, greatest) = (least.as_i128() as i64, greatest.as_i128() as i64);
        let span = greatest.abs_diff(least);
        let exact = span < EXACT_BITS.max(EXACT_BITS_PER_KEY * keys.len() as u64);
        // One bit past the range stays clear, for values outside it to land on.
        let words = match exact {
            true => (span as usize + 2).div_ceil(64),
            false => (keys.len() * BLOOM_BITS_PER_KEY)
                .div_ceil(64)
                .next_power_of_two(),
        };
        let mut memory = pool.reservation();
        memory.grow(words * size_of::<u64>())?;

        let mut filter = JoinFilter {
            least,
            greatest,
            bits: vec![0; words],
            exact,
            _memory: memory,
        };
        for keys in keys.values().exact::<i64>().chunks(KEYS_PER_STEP) {
            pool.control().check()?;
            for &key in keys {
                let (word, mask) = if exact {
                    filter.exact_bit(key)
                } else {
                    filter.bloom_bits(key)
                };
                filter.bits[word] |= mask;
            }
        }
        Ok(Some(filter))
    }

    /// Whether a key may lie between the two, inclusive.
    pub fn overlaps(&self, least: i128, greatest: i128) -> bool {
        least <= self.greatest.into() && greatest >= self.least.into()
    }

    /// The rows that may be keys. A NULL may pass; the join drops it.
    pub fn select(&self, column: &Column) -> Vec<u32> {
        let column = column.to_flat();
        let passes = |(word, mask): (usize, u64)| self.bits[word] & mask == mask;
        // A wider value is judged by its low bits, which at worst lets it pass.
        let values = column.values().exact::<i64>();
        if self.exact {
            selection::matching(values.iter().map(|&value| passes(self.exact_bit(value))))
        } else {
            selection::matching(values.iter().map(|&value| passes(self.bloom_bits(value))))
        }
    }

    #[inline]
    fn exact_bit(&self, value: i64) -> (usize, u64) {
        let outside = self.greatest.wrapping_sub(self.least) as u64 + 1;
        let bit = (value.wrapping_sub(self.least) as u64).min(outside);
        (bit as usize / 64, 1 << (bit % 64))
    }

    /// Four bits within one word, so that a test costs one cache miss.
    #[inline]
    fn bloom_bits(&self, value: i64) -> (usize, u64) {
        let hash = mix(value as u64);
        let mask = [40, 46, 52, 58]
            .iter()
            .fold(0, |mask, shift| mask | 1 << (hash >> shift & 63));
        (hash as usize & (self.bits.len() - 1), mask)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter(keys: Vec<i64>) -> JoinFilter {
        JoinFilter::new(&keys.into(), &Pool::root(usize::MAX))
            .unwrap()
            .unwrap()
    }

    #[test]
    fn dense_keys_are_filtered_exactly() {
        let values = Flat::from(vec![i64::MIN, -4, -3, 0, 60, 61, i64::MAX]);
        assert_eq!(filter(vec![60, -3]).select(&values.into()), [2, 4]);
    }

    #[test]
    fn sparse_keys_all_pass_and_few_others_do() {
        let keys: Vec<i64> = (-500..500).map(|key| key << 50).collect();
        let others: Vec<i64> = keys.iter().map(|key| key + 1).collect();
        let filter = filter(keys.clone());
        assert_eq!(filter.select(&Flat::from(keys).into()).len(), 1000);
        assert!(filter.select(&Flat::from(others).into()).len() < 30);
    }
}
