//! LIMIT and OFFSET, over rows that arrive in order.

use porpoise_types::{Collation, Result};
use porpoise_vector::{Chunk, selection};

use crate::keys::find_differences;
use crate::pipeline::ChunkStream;

/// Reads a stream no further than it must. With key columns it counts each key's rows apart,
/// which is what the LIMIT of a correlated subquery becomes. Those rows must come together.
pub struct Limit {
    /// `None` once no further row can be kept, which cancels the input.
    input: Option<ChunkStream>,
    kept: std::ops::Range<u64>,
    keys: Vec<usize>,
    collations: Vec<Collation>,
    /// The key of the last row, and how many rows have had it.
    last_key: Chunk,
    seen: u64,
}

impl Limit {
    pub fn new(
        input: ChunkStream,
        (offset, count): (u64, u64),
        (keys, collations): (Vec<usize>, Vec<Collation>),
    ) -> Limit {
        Limit {
            input: (count > 0).then_some(input),
            kept: offset..offset.saturating_add(count),
            keys,
            collations,
            last_key: Chunk::default(),
            seen: 0,
        }
    }

    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        while let Some(input) = &mut self.input {
            let Some(chunk) = input.next_chunk()? else {
                break;
            };
            let chunk = self.keep(&chunk);
            if self.keys.is_empty() && self.seen >= self.kept.end {
                self.input = None;
            }
            if !chunk.is_empty() {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }

    fn keep(&mut self, chunk: &Chunk) -> Chunk {
        let changes = self.key_changes(&chunk.project(&self.keys));
        let kept = changes.into_iter().map(|is_new| {
            self.seen = if is_new { 1 } else { self.seen + 1 };
            self.kept.contains(&(self.seen - 1))
        });
        chunk.select(&selection::matching(kept))
    }

    /// For each row, whether its key differs from that of the row before.
    fn key_changes(&mut self, keys: &Chunk) -> Vec<bool> {
        let last = keys.rows() - 1;
        let earlier = std::mem::replace(&mut self.last_key, keys.take(&[last as u32]).compact());
        let mut changes = vec![false; keys.rows()];
        let (first, rest) = changes.split_at_mut(1);
        for (position, &collation) in self.collations.iter().enumerate() {
            let column = keys.columns()[position].to_flat();
            if let Some(earlier) = earlier.columns().get(position) {
                find_differences(&earlier.to_flat(), &column.slice(0, 1), collation, first);
            }
            find_differences(
                &column.slice(0, last),
                &column.slice(1, last),
                collation,
                rest,
            );
        }
        changes
    }
}
