//! Hashing the rows of one chunk after another.

use std::sync::Arc;

use porpoise_memory::{Pool, Reservation};
use porpoise_types::{Collation, Result};
use porpoise_vector::{Chunk, Column, Dictionary, Flat};

use super::{absorb, words};

/// Gives what [`hash_rows`](super::hash_rows) does, but hashes a dictionary's entries only once.
pub struct RowHasher(Vec<ColumnHasher>);

struct ColumnHasher {
    collation: Collation,
    entries: Option<Arc<Flat>>,
    rows_seen: usize,
    /// Those of the entries, once as many rows have come.
    words: Vec<u64>,
    memory: Reservation,
}

impl RowHasher {
    pub fn new(collations: &[Collation], pool: &Pool) -> RowHasher {
        let column = |&collation| ColumnHasher {
            collation,
            entries: None,
            rows_seen: 0,
            words: Vec::new(),
            memory: pool.reservation(),
        };
        RowHasher(collations.iter().map(column).collect())
    }

    pub fn hash(&mut self, keys: &Chunk) -> Result<Vec<u64>> {
        let mut hashes = vec![0; keys.rows()];
        for (hasher, column) in self.0.iter_mut().zip(keys.columns()) {
            match column {
                Column::Dictionary(it) if hasher.learn(it)? => {
                    let known = it.codes.iter().map(|&code| hasher.words[code as usize]);
                    absorb(&mut hashes, known);
                }
                _ => absorb(&mut hashes, words(&column.to_flat(), hasher.collation)),
            }
        }
        Ok(hashes)
    }
}

impl ColumnHasher {
    /// Whether it now has the words of the column's entries.
    fn learn(&mut self, Dictionary { codes, entries }: &Dictionary) -> Result<bool> {
        if !self
            .entries
            .as_ref()
            .is_some_and(|it| Arc::ptr_eq(it, entries))
        {
            (self.entries, self.rows_seen, self.words) = (Some(entries.clone()), 0, Vec::new());
        }
        self.rows_seen += codes.len();
        if self.words.is_empty() && self.rows_seen >= entries.len() {
            self.memory.resize(entries.len() * size_of::<u64>())?;
            self.words = words(entries, self.collation);
        }
        Ok(!self.words.is_empty())
    }
}
