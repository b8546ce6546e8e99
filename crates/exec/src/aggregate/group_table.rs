//! Numbering distinct keys.

use porpoise_memory::Pool;
use porpoise_types::{Collation, DataType, Lane, Result};
use porpoise_vector::{Chunk, Column, Width, selection};

use super::slots::{Numbered, Slots};
use super::spellings::Spellings;
use crate::keys::{self, KeyMemo, NULL_WORD, RowHasher};

/// What a group takes beside its key, on average: its word and its share of the slots.
const GROUP_BYTES: usize = 24;

/// Gives each distinct key a group number, counting from zero in order of first appearance.
pub struct GroupTable {
    memo: KeyMemo,
    groups: Hashed,
}

struct Hashed {
    collations: Vec<Collation>,
    hasher: RowHasher,
    /// A group's word is its key, if `words_are_keys`, or else the key's hash.
    slots: Slots,
    words_are_keys: bool,
    /// Whether different keys may have had the same word.
    may_collide: bool,
    keys: Spellings,
}

impl GroupTable {
    pub fn new(key_types: &[DataType], pool: &Pool) -> GroupTable {
        let words_are_keys = matches!(key_types, [ty] if fits_word(ty));
        let lanes: Vec<Lane> = key_types.iter().map(DataType::lane).collect();
        let collations: Vec<Collation> = key_types.iter().map(DataType::collation).collect();
        GroupTable {
            memo: KeyMemo::new(pool),
            groups: Hashed {
                hasher: RowHasher::new(&collations, pool),
                collations,
                slots: Slots::new(words_are_keys, pool),
                words_are_keys,
                may_collide: !words_are_keys,
                keys: Spellings::new(&lanes, pool),
            },
        }
    }

    pub fn len(&self) -> usize {
        self.groups.slots.words().len()
    }

    /// About what it takes, whatever room was [reserved](Self::reserve) ahead and however its keys
    /// were encoded. Their buffers may be half empty.
    pub fn weight(&self) -> usize {
        self.len() * GROUP_BYTES + self.groups.keys.weight() * 3 / 2
    }

    /// What a copy of its keys and their hashes takes at most.
    pub fn copy_bytes(&self) -> usize {
        self.len() * size_of::<u64>() + self.groups.keys.flat_bytes()
    }

    pub fn keys(&self) -> Chunk {
        self.groups.keys.to_chunk()
    }

    /// A hash of each group's key, the same in every table.
    pub fn hashes(&self) -> Vec<i64> {
        let hash = |&word: &u64| match self.groups.words_are_keys {
            true => keys::mix(word) as i64,
            false => word as i64,
        };
        self.groups.slots.words().iter().map(hash).collect()
    }

    /// Makes room for `groups` in all: up to `bytes` for their slots, and as much for their keys.
    pub fn reserve(&mut self, groups: usize, bytes: usize) -> Result<()> {
        let groups = groups.min(bytes / GROUP_BYTES);
        self.groups.keys.expect(groups, bytes / 2);
        self.groups.slots.reserve(groups)
    }

    /// The group of each row. `hashes` may give the keys' [`hashes`](Self::hashes).
    pub fn assign(&mut self, keys: &Chunk, hashes: Option<&[i64]>) -> Result<Vec<u32>> {
        if keys.columns().is_empty() && self.len() == 1 {
            Ok(vec![0; keys.rows()])
        } else if hashes.is_some() || self.groups.words_are_keys {
            self.groups.assign(keys, hashes)
        } else {
            self.memo.answers(keys, |new| self.groups.assign(new, None))
        }
    }
}

impl Hashed {
    /// Finds groups by their words alone, and then checks the keys a column at a time.
    fn assign(&mut self, keys: &Chunk, hashes: Option<&[i64]>) -> Result<Vec<u32>> {
        let words = match (keys.columns(), hashes) {
            ([only], _) if self.words_are_keys => self.own_words(only),
            (_, Some(hashes)) => hashes.iter().map(|&hash| hash as u64).collect(),
            (_, None) => self.hasher.hash(keys)?,
        };
        let Numbered {
            mut groups,
            new_rows,
        } = self.slots.number(&words)?;
        if !new_rows.is_empty() {
            self.keys.store(&keys.select(&new_rows))?;
        }
        if self.may_collide && new_rows.len() < keys.rows() {
            for row in self.misplaced(keys, &groups, &new_rows) {
                groups[row as usize] =
                    self.resolve_collision(&keys.take(&[row]), words[row as usize])?;
            }
        }
        Ok(groups)
    }

    /// The rows whose keys are not those of their `groups`. A row that began one needs no check,
    /// and is worth leaving out if there are many such.
    fn misplaced(&self, keys: &Chunk, groups: &[u32], new_rows: &[u32]) -> Vec<u32> {
        if new_rows.len() < keys.rows() / 3 {
            return self.keys.differences(keys, groups, &self.collations);
        }
        let mut is_old = vec![1; keys.rows()];
        new_rows.iter().for_each(|&row| is_old[row as usize] = 0);
        let old_rows = selection::nonzero(&is_old);
        let (keys, groups) = (
            keys.take(&old_rows),
            selection::compose(groups, old_rows.clone()),
        );
        let different = self.keys.differences(&keys, &groups, &self.collations);
        selection::compose(&old_rows, different)
    }

    fn own_words(&mut self, key: &Column) -> Vec<u64> {
        let key = key.to_flat();
        let words = keys::words(&key, Collation::Binary);
        if key.values().width() >= Width::I64 {
            let nulls = key.nulls().map_or(0, |nulls| nulls.null_count());
            self.may_collide |= words.iter().filter(|&&word| word == NULL_WORD).count() > nulls;
        }
        words
    }

    fn resolve_collision(&mut self, key: &Chunk, word: u64) -> Result<u32> {
        let next = self.slots.words().len() as u32;
        let is_same = |group| {
            self.keys
                .differences(key, &[group], &self.collations)
                .is_empty()
        };
        let group = self.slots.number_among(word, is_same)?;
        if group == next {
            self.keys.store(key)?;
        }
        Ok(group)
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
    use porpoise_vector::{Flat, NullBuffer, Strings};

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
    fn null_is_not_the_value_that_has_its_word() {
        let mut table = table(&[DataType::BIGINT]);
        let mut assign = |column: Flat| {
            table
                .assign(&Chunk::new(vec![column.into()], 2), None)
                .unwrap()
        };
        let twin = Flat::from(vec![NULL_WORD as i64, 1]);
        assert_eq!(assign(Flat::all_null(Lane::Exact, 2)), [0, 0]);
        assert_eq!(assign(twin.clone()), [2, 1]);
        assert_eq!(assign(twin), [2, 1]);
        assert_eq!(assign(Flat::all_null(Lane::Exact, 2)), [0, 0]);
    }

    #[test]
    fn codes_give_way_to_text_column_by_column() {
        let mut random = fastrand::Rng::with_seed(8);
        let entries = |words: [&str; 4]| Arc::new(Flat::from(Strings::from_iter(words)));
        let lists = [
            ["a", "b", "A", "c"],
            ["d", "B", "a", "e"],
            ["f", "g", "C", "h"],
        ]
        .map(entries);
        for _ in 0..50 {
            let mut table = table(&vec![DataType::varchar(9, Collation::DEFAULT); 2]);
            let (mut firsts, mut current) = (Vec::<Vec<Value>>::new(), [0, 0]);
            for _ in 0..12 {
                current[random.usize(..2)] += usize::from(random.u8(..4) == 0);
                let column = |list: usize| {
                    let codes: Vec<u32> = (0..5).map(|_| random.u32(..4)).collect();
                    Column::dictionary(codes, lists[list % 3].clone())
                };
                let keys = Chunk::new(current.map(column).into(), 5);
                let folded = |key: &[Value]| {
                    [0, 1].map(|at| key[at].as_bytes().unwrap().to_ascii_lowercase())
                };
                for (key, group) in rows_of(&keys)
                    .into_iter()
                    .zip(table.assign(&keys, None).unwrap())
                {
                    let known = firsts
                        .iter()
                        .position(|first| folded(first) == folded(&key));
                    assert_eq!(group as usize, known.unwrap_or(firsts.len()));
                    firsts.extend(known.is_none().then_some(key));
                }
            }
            assert_eq!(rows_of(&table.keys()), firsts);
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
