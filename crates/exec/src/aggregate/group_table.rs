//! Numbering distinct keys.

use porpoise_types::{Collation, DataType, Lane};
use porpoise_vector::{Chunk, Column, Flat, StringsBuilder, selection};

use super::codes::Codes;
use crate::keys;

const EMPTY: u32 = u32::MAX;

/// Gives each distinct key a group number, counting from zero in order of first appearance.
pub struct GroupTable {
    collations: Vec<Collation>,
    /// Open addressing with linear probing, at most half full. A slot holds a group number.
    slots: Vec<u32>,
    /// For each group its key, if that fits a word, or else the hash of `serialized`.
    words: Vec<u64>,
    serialized: Option<StringsBuilder>,
    /// With keys of one word, NULL's group is in no slot.
    null_group: Option<u32>,
}

pub struct Assignment {
    /// The group of each row.
    pub groups: Vec<u32>,
    /// The rows that began a new group.
    pub new_rows: Vec<u32>,
}

impl GroupTable {
    pub fn new(key_types: &[DataType]) -> GroupTable {
        let one_word = matches!(key_types, [ty] if fits_word(ty));
        GroupTable {
            collations: key_types.iter().map(DataType::collation).collect(),
            slots: Vec::new(),
            words: Vec::new(),
            serialized: (!one_word).then(StringsBuilder::default),
            null_group: None,
        }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn bytes(&self) -> usize {
        let serialized = self.serialized.as_ref().map_or(0, StringsBuilder::bytes);
        self.slots.len() * size_of::<u32>() + self.words.capacity() * size_of::<u64>() + serialized
    }

    /// A hash of each group's key, the same in every table. Slots use its low bits.
    pub fn hashes(&self) -> impl Iterator<Item = u64> {
        self.words.iter().map(|&word| keys::mix(word))
    }

    /// Makes room for `groups` in all.
    pub fn reserve(&mut self, groups: usize) {
        if groups * 2 <= self.slots.len() {
            return;
        }
        let mut slots = vec![EMPTY; (groups * 2).next_power_of_two()];
        let mask = slots.len() - 1;
        for (group, hash) in (0..).zip(self.hashes()) {
            if Some(group) != self.null_group {
                let mut slot = hash as usize & mask;
                while slots[slot] != EMPTY {
                    slot = (slot + 1) & mask;
                }
                slots[slot] = group;
            }
        }
        self.slots = slots;
    }

    pub fn assign(&mut self, keys: &Chunk) -> Assignment {
        let Some(mut codes) = Codes::of(keys) else {
            return self.assign_each(keys);
        };
        let first_rows = codes.first_rows();
        let Assignment { groups, new_rows } = self.assign_each(&keys.select(&first_rows));
        Assignment {
            groups: selection::compose(&groups, codes.codes),
            new_rows: selection::compose(&first_rows, new_rows),
        }
    }

    fn assign_each(&mut self, keys: &Chunk) -> Assignment {
        self.reserve(self.len() + keys.rows());
        let columns: Vec<Flat> = keys.columns().iter().map(Column::to_flat).collect();
        let mut new_rows = Vec::new();
        let groups = match self.serialized.take() {
            None => self.assign_words(&columns[0], &mut new_rows),
            Some(mut known) => {
                let keys = keys::serialize(&columns, &self.collations, keys.rows());
                let groups = (0..).zip(keys.iter()).map(|(row, key)| {
                    let same = |group| known.get(group) == key;
                    let group = self.find_or_add(keys::hash_bytes(key), same);
                    if group as usize == known.len() {
                        known.push(key);
                        new_rows.push(row);
                    }
                    group
                });
                let groups = groups.collect();
                self.serialized = Some(known);
                groups
            }
        };
        Assignment { groups, new_rows }
    }

    fn assign_words(&mut self, column: &Flat, new_rows: &mut Vec<u32>) -> Vec<u32> {
        let values = column.values();
        let words: Vec<u64> = match values.lane() {
            Lane::Real => values
                .reals()
                .iter()
                .map(|&value| keys::real_word(value))
                .collect(),
            _ => values
                .exact::<i64>()
                .iter()
                .map(|&value| value as u64)
                .collect(),
        };
        let groups = words.iter().enumerate().map(|(row, &word)| {
            let known = self.len();
            let group = match column.is_null(row) {
                true => self.null_group(),
                false => self.find_or_add(word, |_| true),
            };
            if group as usize == known {
                new_rows.push(row as u32);
            }
            group
        });
        groups.collect()
    }

    fn null_group(&mut self) -> u32 {
        *self.null_group.get_or_insert_with(|| {
            self.words.push(0);
            self.words.len() as u32 - 1
        })
    }

    #[inline]
    fn find_or_add(&mut self, word: u64, same: impl Fn(usize) -> bool) -> u32 {
        let mask = self.slots.len() - 1;
        let mut slot = keys::mix(word) as usize & mask;
        loop {
            let group = self.slots[slot];
            if group == EMPTY {
                self.slots[slot] = self.words.len() as u32;
                self.words.push(word);
                return self.slots[slot];
            }
            if self.words[group as usize] == word && same(group as usize) {
                return group;
            }
            slot = (slot + 1) & mask;
        }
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

    use porpoise_vector::{NullBuffer, Strings};

    use super::*;

    #[test]
    fn spellings_of_one_key_share_a_group_across_encodings() {
        let mut table = GroupTable::new(&[DataType::varchar(9, Collation::DEFAULT)]);
        let entries = Arc::new(Flat::from(Strings::from_iter(["b", "A", "a"])));
        let coded = table.assign(&Chunk::new(
            vec![Column::dictionary(vec![2, 0, 1], entries)],
            3,
        ));
        assert_eq!((coded.groups, coded.new_rows), (vec![0, 1, 0], vec![0, 1]));

        let flat = Flat::from(Strings::from_iter(["á", "c", "B"]));
        let plain = table.assign(&Chunk::new(vec![flat.into()], 3));
        assert_eq!((plain.groups, plain.new_rows), (vec![0, 2, 1], vec![1]));
    }

    #[test]
    fn agrees_with_a_hash_map() {
        let mut random = fastrand::Rng::with_seed(7);
        for (columns, range, nulls) in [(1, 5, 0), (1, 9000, 9), (2, 4, 0), (3, 30, 9)] {
            let mut table = GroupTable::new(&vec![DataType::BIGINT; columns]);
            let mut expected = HashMap::new();
            for _ in 0..20 {
                let column = |_| {
                    let values: Vec<i64> = (0..200).map(|_| random.i64(-range..range)).collect();
                    let valid: NullBuffer = (0..200).map(|_| random.u8(..100) >= nulls).collect();
                    Flat::new(values, Some(valid)).into()
                };
                let keys = Chunk::new((0..columns).map(column).collect(), 200);
                for (row, group) in table.assign(&keys).groups.into_iter().enumerate() {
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
