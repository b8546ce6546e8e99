//! The start of text keys as numbers.
//!
//! They are read in one sweep, and usually decide the order. The later rounds of a sort, which
//! visit rows at random, then find them in the cache, as they would not find the text.

use porpoise_vector::{Extent, NullBuffer, Strings};

use super::word::{equal_bytes, read_word};

/// Two words, less a byte for the length, which tells a zero byte from the end of a key.
const HEAD_BYTES: usize = 15;

/// Two words for each key, from where the keys start to differ, and what follows those if any key
/// is longer. The keys of NULLs are empty.
pub fn split(keys: &Strings, nulls: Option<&NullBuffer>) -> ([Vec<u64>; 2], Option<Strings>) {
    let (extents, data) = (&keys.extents()[..], keys.data().as_slice());
    let shared = match nulls {
        Some(nulls) => common_prefix(data, nulls.valid_indices().map(|row| extents[row])),
        None => common_prefix(data, extents.iter().copied()),
    };
    let after = |extent: u64, skipped: usize| {
        let skipped = skipped.min(Extent::length(extent));
        (
            Extent::start(extent) + skipped,
            Extent::length(extent) - skipped,
        )
    };

    let mut longest = 0;
    let words = extents.iter().map(|&extent| {
        let (start, length) = after(extent, shared);
        longest = longest.max(length);
        let length = length.min(HEAD_BYTES);
        let head = read_head(data, start) & !(u128::MAX >> (8 * length));
        ((head >> 64) as u64, head as u64 | length as u64)
    });
    let (high, low) = words.unzip();

    let tails = (longest > HEAD_BYTES).then(|| {
        let tails = extents.iter().map(|&it| after(it, shared + HEAD_BYTES));
        let tails = tails.map(|(start, length)| Extent::pack(start, length));
        Strings::new(tails.collect::<Vec<u64>>(), keys.data().clone())
    });
    ([high, low], tails)
}

fn common_prefix(data: &[u8], mut extents: impl Iterator<Item = u64>) -> usize {
    let Some(first) = extents.next() else {
        return 0;
    };
    let shared = extents.try_fold(Extent::length(first), |shared, other| {
        let most = shared.min(Extent::length(other));
        let shared = equal_bytes(data, Extent::start(first), Extent::start(other), most);
        (shared > 0).then_some(shared)
    });
    shared.unwrap_or(0)
}

#[inline]
fn read_head(data: &[u8], at: usize) -> u128 {
    match data[at..].first_chunk() {
        Some(&bytes) => u128::from_be_bytes(bytes),
        None => {
            let low = read_word(data, data.len().min(at + 8));
            u128::from(read_word(data, at)) << 64 | u128::from(low)
        }
    }
}
