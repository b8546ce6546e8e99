//! The sink for `ORDER BY`.

use std::collections::VecDeque;
use std::sync::Arc;

use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::{SortBuffer, SortColumn, SortedRanges, Threshold, TopN};
use crate::Sizes;
use crate::pipeline::{Feed, Next, Operator, Sink, SinkInput};
use crate::spill::{Kept, Stash};

pub struct OrderBy {
    sorter: Sorter,
}

enum Sorter {
    All(SortBuffer),
    First(TopN),
}

impl OrderBy {
    /// Emits the input columns at the positions `output`, and at most `limit` rows.
    pub fn new(
        keys: Vec<SortColumn>,
        output: Vec<usize>,
        limit: Option<usize>,
        stash: Arc<Stash>,
        sizes: Sizes,
    ) -> OrderBy {
        OrderBy {
            sorter: match limit {
                Some(limit) => Sorter::First(TopN::new(keys, output, limit, stash, sizes)),
                None => Sorter::All(SortBuffer::new(keys, output, None, stash, sizes)),
            },
        }
    }

    /// What its input may leave out, if it has a limit.
    pub fn threshold(&self) -> Option<Arc<Threshold>> {
        match &self.sorter {
            Sorter::All(_) => None,
            Sorter::First(top) => Some(top.threshold().clone()),
        }
    }

    /// Call it inside [`Engine::install`](crate::Engine::install). Only without a limit are the
    /// ranges cut between groups of the first keys.
    pub fn sorted(&self, group_keys: usize) -> Result<SortedRanges> {
        match &self.sorter {
            Sorter::All(buffer) => buffer.no_more_input_in_groups(group_keys),
            Sorter::First(top) => top.no_more_input(),
        }
    }

    /// A feed whose morsels, in number order, are the [sorted](Self::sorted) rows.
    pub fn no_more_input(&self) -> Result<Feed> {
        let sorted = Arc::new(self.sorted(0)?);
        Ok(Feed::new(sorted.ranges(), move || {
            Ok(Box::new(RangeReader {
                sorted: sorted.clone(),
                rest: VecDeque::new(),
            }))
        }))
    }
}

impl Sink for OrderBy {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        Ok(Box::new(self))
    }
}

impl SinkInput for Arc<OrderBy> {
    fn add_input(&mut self, morsel: usize, chunk: Chunk) -> Result<()> {
        match &self.sorter {
            Sorter::All(buffer) => buffer.add_input(morsel, &chunk),
            Sorter::First(top) => top.add_input(morsel, &chunk),
        }
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        match &self.sorter {
            Sorter::All(buffer) => buffer.end_morsel(morsel)?,
            Sorter::First(top) => top.end_morsel(morsel),
        }
        Ok(())
    }
}

/// What is left of its range stays in the stash, so a reader that waits pins nothing.
struct RangeReader {
    sorted: Arc<SortedRanges>,
    rest: VecDeque<Kept>,
}

impl Operator for RangeReader {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.rest = self.sorted.read(morsel)?.into();
        Ok(())
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        let Some(kept) = self.rest.pop_front() else {
            return Ok(Next::Done);
        };
        // It is a single block, and so comes back whole.
        *chunk = kept.load()?.remove(0).chunk;
        Ok(Next::Ready)
    }

    fn close(&mut self) {
        self.rest.clear();
    }
}
