//! Putting neighbouring segments together, without their deleted rows.
//!
//! A writer merges the smallest segments at the end of a table, so that each has more than twice
//! the rows of the next. Larger ones are merged in the background once enough have gathered.
//! Either way a row is copied only when that at least doubles its segment.

use std::ops::Range;
use std::sync::{Arc, Weak};

use porpoise_types::Result;
use porpoise_vector::Chunk;
use roaring::RoaringBitmap;

use super::{Part, Segment, Table};

/// A writer adds to a segment of at most this many bytes.
const SMALL_BYTES: usize = 64 << 10;
/// How many segments gather before a table that is being written has them merged.
const GATHERED: usize = 16;
/// A segment is rewritten once this share of its rows is deleted.
const DELETED_SHARE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    Due,
    /// Writes have paused, so a merge is worth it for fewer segments.
    Idle,
}

/// A finished merge, which can be applied to any version that has its sources.
pub struct Merge {
    /// Each segment, with the rows that were left out of it.
    sources: Vec<(u64, Arc<RoaringBitmap>)>,
    /// Weak, so that it keeps no file alive.
    result: Weak<Segment>,
}

impl Table {
    /// Adds the last rows of a write.
    pub(super) fn append_tail(&mut self, mut pieces: Vec<Chunk>) -> Result<()> {
        let small_rows = self.workshop.limits.small_rows;
        let mut rows: usize = pieces.iter().map(Chunk::rows).sum();
        let mut bytes: usize = pieces.iter().map(Chunk::flat_bytes).sum();
        while let Some(last) = self.parts.pop_if(|last| {
            last.rows() <= 2 * rows
                && last.segment.summary.rows + rows <= small_rows
                && last.segment.summary.decoded_bytes() + bytes <= SMALL_BYTES
        }) {
            (rows, bytes) = (rows + last.rows(), bytes + last.bytes());
            pieces.insert(0, self.decode(&last)?);
        }
        let segment = self.write_segment(pieces, rows <= small_rows)?;
        self.parts.extend(segment.map(Part::whole));
        Ok(())
    }

    pub(super) fn write_segment(
        &self,
        pieces: Vec<Chunk>,
        may_be_held: bool,
    ) -> Result<Option<Arc<Segment>>> {
        if pieces.is_empty() {
            return Ok(None);
        }
        let bytes = pieces.iter().map(Chunk::flat_bytes).sum();
        let copy = self.workshop.memory.reserve(bytes)?;
        let rows = Chunk::concat(&pieces);
        drop((pieces, copy));
        Ok(Some(Arc::new(Segment::write(self, &rows, may_be_held)?)))
    }

    /// The rows of a part that are not deleted.
    fn decode(&self, part: &Part) -> Result<Chunk> {
        let (segment, pool) = (&part.segment, &self.workshop.memory);
        let _memory = pool.reserve(segment.summary.decoded_bytes())?;
        let fields = self.definition.fields.iter().enumerate();
        let columns = fields.map(|(at, field)| segment.decode(at, &field.ty, pool));
        let all = Chunk::new(columns.collect::<Result<_>>()?, segment.summary.rows);
        Ok(match part.present(0..all.rows()) {
            Some(present) => all.take(&present).compact(),
            None => all,
        })
    }

    /// The first parts that are worth merging.
    pub(crate) fn next_merge(&self, urgency: Urgency) -> Option<Range<usize>> {
        let is_crowded = self.workshop.blobs.is_crowded();
        let mut count = self.parts.len();
        if urgency == Urgency::Due && !is_crowded {
            // The next write may replace the last few, and the merge would then be in vain.
            let sizes = self.parts.iter().rev().scan(0, |rows, part| {
                *rows += part.rows();
                Some(*rows)
            });
            count -= sizes
                .take_while(|&rows| rows < self.workshop.limits.small_rows)
                .count();
        }
        (0..count).find_map(|start| self.merge_from(start..count, urgency, is_crowded))
    }

    /// Does what the background thread cannot: it sees neither a temporary table, nor the parts
    /// that a long transaction piles up.
    pub(super) fn merge_backlog(&mut self) -> Result<()> {
        let is_backlog = |parts: &Range<usize>| self.is_temporary() || parts.len() >= 2 * GATHERED;
        if let Some(parts) = self.next_merge(Urgency::Due).filter(is_backlog) {
            let (_, segment) = self.merge(parts.clone())?;
            self.parts.splice(parts, segment.map(Part::whole));
        }
        Ok(())
    }

    fn merge_from(
        &self,
        among: Range<usize>,
        urgency: Urgency,
        is_crowded: bool,
    ) -> Option<Range<usize>> {
        let start = among.start;
        let (limits, first) = (self.workshop.limits, &self.parts[start]);
        let (mut rows, mut bytes, mut end) = (0, 0, start);
        for part in &self.parts[among.clone()] {
            (rows, bytes) = (rows + part.rows(), bytes + part.bytes());
            if end > start && (rows > limits.rows || bytes > limits.bytes) {
                break;
            }
            end += 1;
        }
        let run = &self.parts[start..end];
        // If the next part does not fit, the run cannot grow any further.
        let is_ripe = end < among.end || run.len() >= GATHERED || urgency == Urgency::Idle;
        let doubles = 2 * first.rows() <= run.iter().map(Part::rows).sum();
        let is_sparse = first.deleted.len() as usize * DELETED_SHARE > first.segment.summary.rows;
        let is_worth_it = match first.segment.is_held() {
            true => is_crowded,
            false => is_sparse,
        };
        let all_are_held = run.iter().all(|part| part.segment.is_held());
        if doubles && is_ripe && (run.len() >= GATHERED || !all_are_held) {
            return Some(start..end);
        }
        is_worth_it.then_some(start..start + 1)
    }

    /// Writes the rows of some parts as one segment.
    pub(crate) fn merge(&self, parts: Range<usize>) -> Result<(Merge, Option<Arc<Segment>>)> {
        let parts = &self.parts[parts];
        let _memory = (self.workshop.memory).reserve(parts.iter().map(Part::bytes).sum())?;
        let pieces = parts.iter().map(|part| self.decode(part));
        let segment = self.write_segment(pieces.collect::<Result<_>>()?, false)?;
        let source = |part: &Part| (part.segment.id, part.deleted.clone());
        let merge = Merge {
            sources: parts.iter().map(source).collect(),
            result: segment.as_ref().map_or_else(Weak::new, Arc::downgrade),
        };
        Ok((merge, segment))
    }

    /// This version with a merge applied and noted for writers, if it still has the sources.
    pub(crate) fn with_merge(
        &self,
        merge: Merge,
        _keep_alive: Option<Arc<Segment>>,
    ) -> Option<Table> {
        let mut table = self.clone();
        table.apply(&merge)?;
        table.merges.push(Arc::new(merge));
        Some(table)
    }

    /// This version, which a writer made, with the merges that `latest` has had meanwhile.
    pub(crate) fn compacted_like(&self, latest: &Table) -> Table {
        let mut table = self.clone();
        table.merges.clear();
        for merge in &latest.merges {
            table.apply(merge);
        }
        table
    }

    /// Rows that have been deleted since the merge read its sources are deleted from its result.
    fn apply(&mut self, merge: &Merge) -> Option<()> {
        let segment = merge.result.upgrade()?;
        let ids = merge.sources.iter().map(|source| source.0);
        let is_first = |part: &Part| part.segment.id == merge.sources[0].0;
        let start = self.parts.iter().position(is_first)?;
        let range = start..start + merge.sources.len();
        let parts = self.parts.get(range.clone())?;
        let indexes = self.definition.indexes();
        let fits = parts.iter().map(|part| part.segment.id).eq(ids)
            && indexes.iter().all(|index| segment.has_index(index));
        fits.then_some(())?;

        let (mut deleted, mut offset) = (RoaringBitmap::new(), 0);
        for (part, (_, left_out)) in parts.iter().zip(&merge.sources) {
            let since = &*part.deleted - &**left_out;
            deleted.extend(
                since
                    .iter()
                    .map(|row| offset + row - left_out.rank(row) as u32),
            );
            offset += (part.segment.summary.rows - left_out.len() as usize) as u32;
        }
        let deleted = Arc::new(deleted);
        self.parts.splice(range, [Part { segment, deleted }]);
        Some(())
    }
}
