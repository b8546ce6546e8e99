//! LIMIT and OFFSET, over rows that arrive in order.

use porpoise_memory::{Pool, Reservation};
use porpoise_types::{DataType, Result};
use porpoise_vector::{Chunk, selection};

use crate::aggregate::GroupTable;
use crate::pipeline::ChunkStream;

/// Reads a stream no further than it must. With key columns it counts each key's rows apart,
/// which is what the LIMIT of a correlated subquery becomes.
pub struct Limit {
    /// `None` once no further row can be kept, which cancels the input.
    input: Option<ChunkStream>,
    kept: std::ops::Range<u64>,
    keys: Vec<usize>,
    groups: GroupTable,
    seen: Vec<u64>,
    memory: Reservation,
}

impl Limit {
    pub fn new(
        input: ChunkStream,
        (offset, count): (u64, u64),
        (keys, key_types): (Vec<usize>, &[DataType]),
        pool: &Pool,
    ) -> Limit {
        Limit {
            input: (count > 0).then_some(input),
            kept: offset..offset.saturating_add(count),
            keys,
            groups: GroupTable::new(key_types, pool),
            seen: Vec::new(),
            memory: pool.reservation(),
        }
    }

    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        while let Some(input) = &mut self.input {
            let Some(chunk) = input.next_chunk()? else {
                break;
            };
            let chunk = self.keep(&chunk)?;
            if self.keys.is_empty() && self.seen[0] >= self.kept.end {
                self.input = None;
            }
            if !chunk.is_empty() {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }

    fn keep(&mut self, chunk: &Chunk) -> Result<Chunk> {
        let groups = self.groups.assign(&chunk.project(&self.keys), None)?;
        self.memory
            .resize(2 * self.groups.len() * size_of::<u64>())?;
        self.seen.resize(self.groups.len(), 0);
        let kept = groups.iter().map(|&group| {
            self.seen[group as usize] += 1;
            self.kept.contains(&(self.seen[group as usize] - 1))
        });
        Ok(chunk.select(&selection::matching(kept)))
    }
}
