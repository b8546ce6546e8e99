//! A Bloom filter in which each key sets one bit in each word of one 32-byte block.

/// A new key is tried against every segment whose range holds it, so false alarms must be rare:
/// with this many bits, about one in 5,000.
const BITS_PER_KEY: usize = 24;
const BLOCK_BYTES: usize = 32;

pub(super) fn build(hashes: impl ExactSizeIterator<Item = u64>) -> Vec<u8> {
    let blocks = (hashes.len() * BITS_PER_KEY / (8 * BLOCK_BYTES)) + 1;
    let mut filter = vec![[0; BLOCK_BYTES]; blocks];
    for hash in hashes {
        let words = filter[block_of(hash, blocks)].as_chunks_mut().0;
        for (word, bit) in words.iter_mut().zip(bits_of(hash)) {
            *word = (u32::from_le_bytes(*word) | bit).to_le_bytes();
        }
    }
    filter.into_flattened()
}

#[inline]
pub(super) fn may_hold(filter: &[u8], hash: u64) -> bool {
    let blocks = filter.as_chunks::<BLOCK_BYTES>().0;
    blocks
        .get(block_of(hash, blocks.len()))
        .is_none_or(|block| {
            let words = block.as_chunks().0.iter().zip(bits_of(hash));
            words.fold(0, |missing, (&word, bit)| {
                missing | bit & !u32::from_le_bytes(word)
            }) == 0
        })
}

/// The top 24 bits of the hash choose the block, and the other 40 the eight bits.
#[inline]
fn block_of(hash: u64, blocks: usize) -> usize {
    (((hash >> 40) * blocks as u64) >> 24) as usize
}

#[inline]
fn bits_of(hash: u64) -> [u32; 8] {
    std::array::from_fn(|word| 1 << (hash >> (5 * word) & 31))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_its_keys_and_few_others() {
        let mut random = fastrand::Rng::with_seed(4);
        let hashes: Vec<u64> = (0..20_000).map(|_| random.u64(..)).collect();
        let filter = build(hashes.iter().copied());
        assert!(hashes.iter().all(|&hash| may_hold(&filter, hash)));
        let others = (0..200_000).filter(|_| may_hold(&filter, random.u64(..)));
        assert!(others.count() < 80);
    }
}
