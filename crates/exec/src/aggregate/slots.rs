//! Numbering distinct words.

use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::selection;

use crate::keys::{NULL_WORD, mix};

const EMPTY: u32 = u32::MAX;

/// Gives each word a group number, counting from zero in order of first appearance.
///
/// While the words lie close together, their low bits are their slots. Otherwise it is open
/// addressing with linear probing, at most half full, and a slot keeps more bits of the word's hash
/// above the group number. So a word is seldom fetched only to be found different.
pub struct Slots {
    /// A power of two, and one more in which a dense table keeps [`NULL_WORD`].
    slots: Vec<u32>,
    words: Vec<u64>,
    /// The least and the greatest word but [`NULL_WORD`], unless the words are known to be scattered.
    bounds: Option<(i64, i64)>,
    is_dense: bool,
    memory: Reservation,
}

/// The group of each row, and the rows that began one.
pub struct Numbered {
    pub groups: Vec<u32>,
    pub new_rows: Vec<u32>,
}

impl Slots {
    pub fn new(may_be_dense: bool, pool: &Pool) -> Slots {
        Slots {
            slots: vec![EMPTY],
            words: Vec::new(),
            bounds: may_be_dense.then_some((i64::MAX, i64::MIN)),
            is_dense: false,
            memory: pool.reservation(),
        }
    }

    /// The word of each group.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Makes room for `groups` in all.
    pub fn reserve(&mut self, groups: usize) -> Result<()> {
        let span = self.bounds.map_or(u64::MAX, |(least, greatest)| {
            greatest.max(least).abs_diff(least)
        });
        let hashed = (groups * 2).next_power_of_two().max(2);
        let mut count = self.count().max(hashed);
        if (count as u64..2 * hashed as u64).contains(&span) {
            count *= 2;
        }
        let is_dense = span < count as u64;
        if (count, is_dense) == (self.count(), self.is_dense) {
            return Ok(());
        }
        // Each slot takes four bytes, and every other one may come to have a word.
        self.memory.resize(count * 8)?;
        self.words.reserve_exact(count / 2 - self.words.len());
        (self.slots, self.is_dense) = (vec![EMPTY; count + 1], is_dense);
        for group in 0..self.words.len() {
            let word = self.words[group];
            let (slot, tag) = match is_dense {
                true => (dense_slot(word, count), 0),
                false => self.find(word, |_| false),
            };
            self.slots[slot] = tag | group as u32;
        }
        Ok(())
    }

    pub fn number(&mut self, words: &[u64]) -> Result<Numbered> {
        self.bounds = self.bounds.map(|bounds| widened(bounds, words));
        self.reserve(self.words.len() + words.len())?;
        Ok(match self.is_dense {
            true => self.number_dense(words),
            false => self.number_hashed(words),
        })
    }

    /// The first group with this word that `accepts`, or else a new one.
    pub fn number_among(&mut self, word: u64, accepts: impl Fn(u32) -> bool) -> Result<u32> {
        self.bounds = None;
        self.reserve(self.words.len() + 1)?;
        let (slot, tag) = self.find(word, accepts);
        if self.slots[slot] == EMPTY {
            self.slots[slot] = tag | self.words.len() as u32;
            self.words.push(word);
        }
        Ok(self.slots[slot] ^ tag)
    }

    fn count(&self) -> usize {
        self.slots.len() - 1
    }

    fn number_dense(&mut self, words: &[u64]) -> Numbered {
        let (count, slots) = (self.count(), &mut self.slots[..]);
        let known = words.iter().map(|&word| slots[dense_slot(word, count)]);
        let mut groups: Vec<u32> = known.collect();
        let mut new_rows = selection::matching(groups.iter().map(|&group| group == EMPTY));
        let (first, mut added) = (self.words.len() as u32, 0);
        // A branch on whether the word is new would be mispredicted.
        for at in 0..new_rows.len() {
            let row = new_rows[at];
            let slot = &mut slots[dense_slot(words[row as usize], count)];
            let is_new = *slot == EMPTY;
            *slot = (*slot).min(first + added as u32);
            (groups[row as usize], new_rows[added]) = (*slot, row);
            added += usize::from(is_new);
        }
        new_rows.truncate(added);
        self.words
            .extend(new_rows.iter().map(|&row| words[row as usize]));
        Numbered { groups, new_rows }
    }

    /// Passes without branches let the cache misses overlap, and settle most of the known words.
    fn number_hashed(&mut self, words: &[u64]) -> Numbered {
        let mask = self.count() as u32 - 1;
        let guess = |&word: &u64| {
            let hash = mix(word) as u32;
            let group = self.slots[(hash & mask) as usize] ^ (hash & !mask);
            std::hint::select_unpredictable((group as usize) < self.words.len(), group, 0)
        };
        let mut groups: Vec<u32> = words.iter().map(guess).collect();
        let is_wrong = |(&group, word)| self.words.get(group as usize) != Some(word);
        let mut new_rows = selection::matching(groups.iter().zip(words).map(is_wrong));
        self.add_missing(words, &mut groups, &mut new_rows);
        Numbered { groups, new_rows }
    }

    /// Finds the groups of `rows`, and keeps the rows that begin one. Each word is first written
    /// down as the next group's, so that an empty slot is a match like any other, and no branch
    /// depends on whether the word is new.
    fn add_missing(&mut self, words: &[u64], groups: &mut [u32], rows: &mut Vec<u32>) {
        let (first, mask) = (self.words.len(), self.count() - 1);
        self.words.resize(first + rows.len(), 0);
        let (slots, known, mut next) = (&mut self.slots[..=mask], &mut self.words[..], first);
        for at in 0..rows.len() {
            let (row, word) = (rows[at], words[rows[at] as usize]);
            known[next] = word;
            let hash = mix(word) as u32;
            let (mut slot, tag) = (hash as usize & mask, hash & !(mask as u32));
            let group = loop {
                let held = slots[slot];
                let group = std::hint::select_unpredictable(held == EMPTY, next as u32, held ^ tag);
                if known.get(group as usize) == Some(&word) {
                    break group;
                }
                slot = (slot + 1) & mask;
            };
            (slots[slot], groups[row as usize], rows[next - first]) = (tag | group, group, row);
            next += usize::from(group as usize == next);
        }
        self.words.truncate(next);
        rows.truncate(next - first);
    }

    /// The slot of the first group with this word that `accepts`, or else where it would go, and
    /// the bits that go above the group's number.
    #[inline]
    fn find(&self, word: u64, accepts: impl Fn(u32) -> bool) -> (usize, u32) {
        let (hash, mask) = (mix(word) as u32, self.count() as u32 - 1);
        let (mut slot, tag) = (hash & mask, hash & !mask);
        loop {
            let held = self.slots[slot as usize];
            let group = held ^ tag;
            if held == EMPTY || (self.words.get(group as usize) == Some(&word) && accepts(group)) {
                return (slot as usize, tag);
            }
            slot = (slot + 1) & mask;
        }
    }
}

#[inline]
fn dense_slot(word: u64, count: usize) -> usize {
    std::hint::select_unpredictable(word == NULL_WORD, count, word as usize & (count - 1))
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn widened(bounds: (i64, i64), words: &[u64]) -> (i64, i64) {
    let (mut least, mut greatest) = bounds;
    for &word in words {
        least = least.min(if word == NULL_WORD {
            i64::MAX
        } else {
            word as i64
        });
        greatest = greatest.max(if word == NULL_WORD {
            i64::MIN
        } else {
            word as i64
        });
    }
    (least, greatest)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn numbers_last_through_changes_between_dense_and_hashed() {
        let mut random = fastrand::Rng::with_seed(9);
        let mut slots = Slots::new(true, &Pool::root(usize::MAX));
        let (mut expected, mut layouts) = (HashMap::new(), Vec::new());
        let ranges = [[40; 8], [3000; 8], [3000; 8], [i64::MAX; 8]];
        for &range in ranges.as_flattened() {
            let mut words: Vec<u64> = (0..150).map(|_| random.i64(-range..range) as u64).collect();
            words[random.usize(..150)] = NULL_WORD;
            let Numbered { groups, new_rows } = slots.number(&words).unwrap();
            for ((row, word), group) in (0..).zip(words).zip(groups) {
                let next = expected.len() as u32;
                assert_eq!(group, *expected.entry(word).or_insert(next));
                assert_eq!(new_rows.contains(&row), group == next);
            }
            layouts.push(slots.is_dense);
        }
        layouts.dedup();
        assert_eq!(layouts, [true, false, true, false]);
    }
}
