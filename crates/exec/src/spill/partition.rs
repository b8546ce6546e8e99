//! Cutting rows into partitions by a hash, for joins and aggregation.

use std::sync::Arc;

use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::{Kept, Stash, pieces};

/// The pieces of each partition, in the order of their rows.
#[derive(Clone, Debug, Default)]
pub struct Partitions(pub Vec<Vec<Kept>>);

impl Partitions {
    /// Adds rows that come after those so far.
    pub fn append(&mut self, later: Partitions, stash: &Arc<Stash>) -> Result<()> {
        let count = self.0.len().max(later.0.len());
        self.0.resize_with(count, Vec::new);
        let mut pairs = self.0.iter_mut().zip(later.0);
        pairs.try_for_each(|(list, more)| pieces::extend(list, more, count, stash))
    }
}

/// Partitions chunks whose first column is a 64-bit hash, by some of its bits. They count from
/// the top, since hash tables use the bottom ones.
#[derive(Clone, Copy, Debug)]
pub struct Partitioner {
    skipped_bits: u32,
    bits: u32,
}

impl Partitioner {
    /// More partitions at once would make the pieces too small to write well.
    const MAX_BITS: u32 = 7;
    const USABLE_BITS: u32 = 40;

    /// The whole input as one partition, to be refined.
    pub const WHOLE: Partitioner = Partitioner::first(0);

    /// Cuts one of this one's partitions into about `parts`, unless the hash has no bits left.
    pub fn refine(self, parts: usize) -> Option<Partitioner> {
        let skipped_bits = self.skipped_bits + self.bits;
        let bits = Partitioner::for_parts(parts).bits;
        (skipped_bits + bits <= Self::USABLE_BITS).then_some(Partitioner { skipped_bits, bits })
    }

    pub fn for_parts(parts: usize) -> Partitioner {
        Partitioner::first(parts.next_power_of_two().ilog2().clamp(1, Self::MAX_BITS))
    }

    pub const fn first(bits: u32) -> Partitioner {
        Partitioner {
            skipped_bits: 0,
            bits,
        }
    }

    pub const fn count(self) -> usize {
        1 << self.bits
    }

    pub fn split(self, chunk: &Chunk, stash: &Arc<Stash>) -> Result<Partitions> {
        let mut memory = stash
            .pool()
            .reserve(chunk.flat_bytes() + chunk.rows() * size_of::<u32>())?;
        let expected = chunk.rows() / self.count();
        let mut rows = vec![Vec::new(); self.count()];
        rows.iter_mut()
            .for_each(|rows| rows.reserve(expected + expected / 4));
        let hashes = chunk.columns()[0].to_flat();
        for (row, &hash) in (0..).zip(hashes.values().exact::<i64>().iter()) {
            rows[((hash as u64) << self.skipped_bits >> (64 - self.bits)) as usize].push(row);
        }

        // A column at a time, so that its scattered reads stay in the cache.
        let mut pieces: Vec<Chunk> = rows.iter().map(|it| Chunk::new(vec![], it.len())).collect();
        for column in chunk.columns() {
            let filled = pieces
                .iter_mut()
                .zip(&rows)
                .filter(|(_, rows)| !rows.is_empty());
            filled.for_each(|(piece, rows)| piece.push(column.take(rows).compact()));
        }
        memory.resize(pieces.iter().map(Stash::cost_of).sum())?;
        let keep = |piece: Chunk| {
            let (rows, memory) = (piece.rows(), memory.split(Stash::cost_of(&piece)));
            (rows > 0)
                .then(|| stash.adopt(piece, memory, rows))
                .into_iter()
                .collect()
        };
        Ok(Partitions(
            pieces.into_iter().map(keep).collect::<Result<_>>()?,
        ))
    }

    /// Splits the pieces of a partition further, `batch_bytes` at a time.
    pub fn split_all(
        self,
        pieces: Vec<Kept>,
        stash: &Arc<Stash>,
        batch_bytes: usize,
    ) -> Result<Partitions> {
        let mut partitions = Partitions(vec![Vec::new(); self.count()]);
        for batch in pieces::batches(pieces, batch_bytes) {
            let (whole, _memory) = pieces::concat(batch, stash)?;
            partitions.append(self.split(&whole, stash)?, stash)?;
        }
        Ok(partitions)
    }
}
