//! The sorted slices of a key range, laid end to end in reserved memory.

use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::batch::Batch;
use super::columns::weight;
use super::key::{SortColumn, compare_rows};
use super::pile::Pile;
use super::run::LEAST_BLOCK_ROWS;

pub(super) struct Slices {
    pile: Pile,
    /// The rows at which all slices but the first start.
    seams: Vec<usize>,
    weight: usize,
    memory: Reservation,
}

impl Slices {
    pub fn with_room(rows: usize, bytes: usize, pool: &Pool) -> Result<Slices> {
        Ok(Slices {
            memory: pool.reserve(bytes)?,
            pile: Pile::with_room(rows, bytes),
            seams: Vec::new(),
            weight: 0,
        })
    }

    /// Whether they weigh more than `bytes`, and are rows enough to make a run.
    pub fn exceeds(&self, bytes: usize) -> bool {
        self.weight > bytes && self.pile.rows() >= LEAST_BLOCK_ROWS
    }

    pub fn push(&mut self, slice: &Chunk) -> Result<()> {
        self.weight += weight(slice);
        self.memory.resize(self.weight.max(self.memory.bytes()))?;
        self.seams
            .extend(Some(self.pile.rows()).filter(|&rows| rows > 0));
        self.pile.push(slice);
        Ok(())
    }

    /// The rows, and those of `keys` by which they are yet to be sorted: with presorted input or a
    /// repeated key, the slices are in order as they stand.
    pub fn finish(self, keys: &[SortColumn]) -> (Batch, &[SortColumn], Reservation) {
        let rows = self.pile.finish();
        let follows = |&seam: &usize| compare_rows(keys, (&rows, seam - 1), (&rows, seam)).is_le();
        let keys = if self.seams.iter().all(follows) {
            &[]
        } else {
            keys
        };
        (Batch::from_iter([rows]), keys, self.memory)
    }
}
