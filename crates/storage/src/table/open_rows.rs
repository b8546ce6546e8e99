//! The rows that a writer has yet to put in a segment, with hash indexes on their keys.

use std::mem::replace;

use foldhash::HashMap;
use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::{Chunk, selection};
use roaring::RoaringBitmap;

use super::{Definition, IndexedColumn, Keys};

/// What a column of a chunk takes however few rows it has.
const COLUMN_OVERHEAD: usize = 256;
/// A row's share of a growing hash table, and its link.
const LINK_BYTES: usize = 40;
const END: u32 = u32::MAX;
const UNLINKED: u32 = u32::MAX - 1;

pub(super) struct OpenRows {
    /// Each with the number of its first row.
    chunks: Vec<(u32, Chunk)>,
    is_live: Vec<bool>,
    pub indexes: Vec<OpenIndex>,
    pub bytes: usize,
    memory: Reservation,
}

/// Rows whose keys have the same hash form a chain. Dead ones drop out when it is next walked.
pub(super) struct OpenIndex {
    pub columns: Vec<IndexedColumn>,
    pub keys: Keys,
    heads: HashMap<u64, u32>,
    next: Vec<u32>,
}

impl OpenRows {
    pub fn new(definition: &Definition, pool: &Pool) -> OpenRows {
        let index = |columns| OpenIndex {
            columns,
            keys: Keys::default(),
            heads: HashMap::default(),
            next: Vec::new(),
        };
        OpenRows {
            chunks: Vec::new(),
            is_live: Vec::new(),
            indexes: definition.indexes().into_iter().map(index).collect(),
            bytes: 0,
            memory: pool.reservation(),
        }
    }

    pub fn len(&self) -> usize {
        self.is_live.len()
    }

    /// Adds rows, none of which is live yet. `keys` has theirs for each index.
    pub fn push(&mut self, rows: &Chunk, keys: &[Keys]) -> Result<()> {
        let bytes = rows.flat_bytes() + COLUMN_OVERHEAD * rows.columns().len();
        let index_bytes = self
            .indexes
            .iter()
            .map(|index| Keys::expected_bytes(&index.columns, rows) + LINK_BYTES * rows.rows());
        let bytes = bytes.max(index_bytes.clone().sum());
        self.memory.grow(bytes + index_bytes.sum::<usize>())?;
        self.bytes += bytes;
        self.chunks.push((self.len() as u32, rows.compact()));
        self.is_live.resize(self.len() + rows.rows(), false);
        for (index, keys) in self.indexes.iter_mut().zip(keys) {
            index.keys.append(keys);
            index.next.resize(self.is_live.len(), UNLINKED);
        }
        Ok(())
    }

    pub fn is_live(&self, row: u32) -> bool {
        self.is_live[row as usize]
    }

    #[inline]
    pub fn set_live(&mut self, row: u32, is_live: bool) {
        self.is_live[row as usize] = is_live;
        for index in &mut self.indexes {
            if is_live && index.next[row as usize] == UNLINKED && !index.keys.has_null(row) {
                let head = index.heads.insert(index.keys.hash(row), row);
                index.next[row as usize] = head.unwrap_or(END);
            }
        }
    }

    /// Gives `found` each live row that has key number `at` of `keys`.
    #[inline]
    pub fn find(&mut self, index: usize, keys: &Keys, at: u32, mut found: impl FnMut(u32)) {
        let index = &mut self.indexes[index];
        let Some(head) = index.heads.get_mut(&keys.hash(at)) else {
            return;
        };
        let (mut previous, mut row) = (None, *head);
        while row != END {
            let following = index.next[row as usize];
            if self.is_live[row as usize] {
                if index.keys.get(row) == keys.get(at) {
                    found(row);
                }
                previous = Some(row as usize);
            } else {
                *previous.map_or(&mut *head, |at| &mut index.next[at]) = following;
                index.next[row as usize] = UNLINKED;
            }
            row = following;
        }
    }

    /// Some columns of these rows, which ascend, in pieces.
    pub fn take(&self, mut rows: &[u32], columns: &[usize]) -> Vec<Chunk> {
        let mut pieces = Vec::new();
        while let Some(&first) = rows.first() {
            let (start, chunk) = &self.chunks[self.chunks.partition_point(|it| it.0 <= first) - 1];
            let count = rows.partition_point(|row| ((row - start) as usize) < chunk.rows());
            let within: Vec<u32> = rows[..count].iter().map(|row| row - start).collect();
            pieces.push(chunk.project(columns).take(&within));
            rows = &rows[count..];
        }
        pieces
    }

    /// Makes every row live, though not in the indexes, and says which were not.
    pub fn revive_all(&mut self) -> RoaringBitmap {
        let rows = (0..).zip(&mut self.is_live);
        let dead = rows.filter_map(|(row, is_live)| (!replace(is_live, true)).then_some(row));
        dead.collect()
    }

    /// The live rows in pieces, and the memory that they take.
    pub fn finish(mut self) -> Result<(Vec<Chunk>, Reservation)> {
        let pieces = self.chunks.into_iter().map(|(start, chunk)| {
            let is_live = &self.is_live[start as usize..][..chunk.rows()];
            chunk.select(&selection::matching(is_live.iter().copied()))
        });
        let pieces = pieces.filter(|piece| !piece.is_empty()).collect();
        drop(self.indexes);
        self.memory.resize(self.bytes)?;
        Ok((pieces, self.memory))
    }
}
