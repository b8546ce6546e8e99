//! Numbering distinct keys.

use porpoise_memory::{Pool, Reservation};
use porpoise_types::{Collation, DataType, Lane, Result};
use porpoise_vector::{Chunk, Flat, selection};

use super::codes::Codes;
use crate::keys;
use crate::rows::RowContainer;

const EMPTY: u32 = u32::MAX;
/// What a group takes beside its key, on average: its word and its share of the slots.
pub const GROUP_BYTES: usize = 24;

/// Gives each distinct key a group number, counting from zero in order of first appearance.
pub struct GroupTable {
    collations: Vec<Collation>,
    /// Open addressing with linear probing, at most half full. A slot holds a group number.
    slots: Vec<u32>,
    /// For each group its key, if `words_are_keys`, or else the key's hash.
    words: Vec<u64>,
    words_are_keys: bool,
    /// Each group's key as it was first spelled.
    keys: RowContainer,
    memory: Reservation,
}

impl GroupTable {
    pub fn new(key_types: &[DataType], pool: &Pool) -> GroupTable {
        GroupTable {
            collations: key_types.iter().map(DataType::collation).collect(),
            slots: Vec::new(),
            words: Vec::new(),
            words_are_keys: matches!(key_types, [ty] if fits_word(ty)),
            keys: RowContainer::new(&key_types.iter().map(DataType::lane).collect::<Vec<_>>()),
            memory: pool.reservation(),
        }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn bytes(&self) -> usize {
        self.memory.bytes()
    }

    /// Like [`bytes`](Self::bytes), whatever room was [reserved](Self::reserve) ahead.
    pub fn weight(&self) -> usize {
        self.len() * GROUP_BYTES + self.keys.bytes()
    }

    pub fn keys(&self) -> Chunk {
        self.keys.to_chunk()
    }

    /// A hash of each group's key, the same in every table.
    pub fn hashes(&self) -> Vec<i64> {
        let hash = |&word: &u64| {
            if self.words_are_keys {
                keys::mix(word)
            } else {
                word
            }
        };
        self.words.iter().map(|word| hash(word) as i64).collect()
    }

    /// Makes room for `groups` in all, apart from their keys.
    pub fn reserve(&mut self, groups: usize) -> Result<()> {
        if groups * 2 <= self.slots.len() {
            return Ok(());
        }
        let count = (groups * 2).next_power_of_two();
        // Each slot takes four bytes, and every other one may come to have a word.
        self.memory.grow((count - self.slots.len()) * 8)?;
        self.words.reserve_exact(count / 2 - self.len());
        self.slots = vec![EMPTY; count];
        for (group, &word) in (0..).zip(&self.words) {
            let mut slot = keys::mix(word) as usize & (count - 1);
            while self.slots[slot] != EMPTY {
                slot = (slot + 1) & (count - 1);
            }
            self.slots[slot] = group;
        }
        Ok(())
    }

    /// The group of each row. `hashes` may give the keys' [`hashes`](Self::hashes).
    pub fn assign(&mut self, keys: &Chunk, hashes: Option<&[i64]>) -> Result<Vec<u32>> {
        if keys.columns().is_empty() && self.len() == 1 {
            return Ok(vec![0; keys.rows()]);
        }
        match hashes.is_none().then(|| Codes::of(keys)).flatten() {
            Some(mut codes) => {
                let groups = self.assign_each(&keys.select(&codes.first_rows()), None)?;
                Ok(selection::compose(&groups, codes.codes))
            }
            None => self.assign_each(keys, hashes),
        }
    }

    /// Finds groups by their words alone, and then checks the keys a column at a time.
    fn assign_each(&mut self, keys: &Chunk, hashes: Option<&[i64]>) -> Result<Vec<u32>> {
        self.reserve(self.len() + keys.rows())?;
        let words = match (keys.columns(), hashes) {
            ([only], _) if self.words_are_keys => keys::words(&only.to_flat(), Collation::Binary),
            (_, Some(hashes)) => hashes.iter().map(|&hash| hash as u64).collect(),
            (columns, None) => keys::hash_rows(columns, &self.collations, keys.rows()),
        };
        let (mut new_rows, mut groups) = (Vec::new(), Vec::with_capacity(words.len()));
        for (row, &word) in (0..).zip(&words) {
            let slot = self.find(word, |_| true);
            if self.slots[slot] == EMPTY {
                self.add(slot, word);
                new_rows.push(row);
            }
            groups.push(self.slots[slot]);
        }
        self.store(keys, &new_rows)?;

        // The word that stands for NULL is also some value's.
        let certain = self.words_are_keys && !self.keys.may_hold_nulls();
        let has_nulls = keys
            .columns()
            .iter()
            .any(|column| column.base().nulls().is_some());
        if (!certain || has_nulls) && new_rows.len() < keys.rows() {
            for row in self.differences(keys, &groups) {
                groups[row as usize] =
                    self.resolve_collision(&keys.take(&[row]), words[row as usize])?;
            }
        }
        Ok(groups)
    }

    fn resolve_collision(&mut self, key: &Chunk, word: u64) -> Result<u32> {
        let slot = self.find(word, |group| self.differences(key, &[group]).is_empty());
        if self.slots[slot] == EMPTY {
            self.add(slot, word);
            self.store(key, &[0])?;
        }
        Ok(self.slots[slot])
    }

    /// The rows whose keys are not those of their `groups`.
    fn differences(&self, keys: &Chunk, groups: &[u32]) -> Vec<u32> {
        let mut different = vec![false; groups.len()];
        for (position, (column, &collation)) in
            keys.columns().iter().zip(&self.collations).enumerate()
        {
            let known: Flat = self.keys.extract(position, groups);
            keys::find_differences(&known, &column.to_flat(), collation, &mut different);
        }
        selection::matching(different.into_iter())
    }

    /// The slot of the first group with this word that `accepts`, or else where it would go.
    #[inline]
    fn find(&self, word: u64, accepts: impl Fn(u32) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = keys::mix(word) as usize & mask;
        loop {
            let group = self.slots[slot];
            if group == EMPTY || (self.words[group as usize] == word && accepts(group)) {
                return slot;
            }
            slot = (slot + 1) & mask;
        }
    }

    #[inline]
    fn add(&mut self, slot: usize, word: u64) {
        self.slots[slot] = self.words.len() as u32;
        self.words.push(word);
    }

    fn store(&mut self, keys: &Chunk, rows: &[u32]) -> Result<()> {
        if !rows.is_empty() {
            let new = [keys.select(rows)];
            self.memory.grow(self.keys.cost_of(&new))?;
            self.keys.store(&new, false);
        }
        Ok(())
    }
}

/// Whether the low 64 bits tell all of a type's values apart.
fn fits_word(ty: &DataType) -> bool {
    match ty {
        DataType::Decimal(ty) => ty.precision.saturating_sub(ty.scale) + ty.held <= 18,
        _ => ty.lane() != Lane::Bytes,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::sync::Arc;

    use porpoise_types::Value;
    use porpoise_vector::{Column, NullBuffer, Strings};

    use super::*;
    use crate::testing::rows_of;

    fn table(key_types: &[DataType]) -> GroupTable {
        GroupTable::new(key_types, &Pool::root(usize::MAX))
    }

    #[test]
    fn spellings_of_one_key_share_a_group_across_encodings() {
        let mut table = table(&[DataType::varchar(9, Collation::DEFAULT)]);
        let entries = Arc::new(Flat::from(Strings::from_iter(["b", "A", "a"])));
        let coded = Chunk::new(vec![Column::dictionary(vec![2, 0, 1], entries)], 3);
        assert_eq!(table.assign(&coded, None).unwrap(), [0, 1, 0]);

        let plain = Chunk::new(
            vec![Flat::from(Strings::from_iter(["á", "c", "B"])).into()],
            3,
        );
        assert_eq!(table.assign(&plain, None).unwrap(), [0, 2, 1]);
        assert_eq!(
            rows_of(&table.keys()),
            ["a", "b", "c"].map(|key| [Value::bytes(key)])
        );
    }

    #[test]
    fn keys_with_one_hash_stay_apart() {
        let mut table = table(&[DataType::varchar(9, Collation::DEFAULT)]);
        let keys = Chunk::new(
            vec![Flat::from(Strings::from_iter(["a", "b", "B", "c"])).into()],
            4,
        );
        for _ in 0..2 {
            assert_eq!(table.assign(&keys, Some(&[7; 4])).unwrap(), [0, 1, 1, 2]);
        }
    }

    #[test]
    fn agrees_with_a_hash_map() {
        let mut random = fastrand::Rng::with_seed(7);
        for (columns, range, nulls) in [(1, 5, 0), (1, 9000, 9), (2, 4, 0), (3, 30, 9)] {
            let mut table = table(&vec![DataType::BIGINT; columns]);
            let mut expected = HashMap::new();
            for _ in 0..20 {
                let column = |_| {
                    let values: Vec<i64> = (0..200).map(|_| random.i64(-range..range)).collect();
                    let valid: NullBuffer = (0..200).map(|_| random.u8(..100) >= nulls).collect();
                    Flat::new(values, Some(valid)).into()
                };
                let keys = Chunk::new((0..columns).map(column).collect(), 200);
                for (row, group) in table.assign(&keys, None).unwrap().into_iter().enumerate() {
                    let key: Vec<_> = keys
                        .columns()
                        .iter()
                        .map(|c| c.get(row).to_value())
                        .collect();
                    let next = expected.len() as u32;
                    assert_eq!(group, *expected.entry(key).or_insert(next));
                }
            }
        }
    }
}
