//! The sink for `ORDER BY`.

use std::sync::Arc;

use porpoise_memory::Pool;
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::{Run, SortBuffer, SortColumn, SortedRanges, TopN};
use crate::Sizes;
use crate::pipeline::{Feed, Next, Operator, Sink, SinkInput};

pub struct OrderBy {
    sorter: Sorter,
    chunk_rows: usize,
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
        memory: Pool,
        sizes: Sizes,
    ) -> OrderBy {
        OrderBy {
            sorter: match limit {
                Some(limit) => Sorter::First(TopN::new(keys, output, limit, memory, sizes)),
                None => Sorter::All(SortBuffer::new(keys, output, None, memory, sizes)),
            },
            chunk_rows: sizes.chunk_rows,
        }
    }

    /// A feed whose morsels, in number order, are the sorted rows. Call it inside
    /// [`Engine::install`](crate::Engine::install).
    pub fn no_more_input(&self) -> Result<Feed> {
        let sorted = Arc::new(match &self.sorter {
            Sorter::All(buffer) => buffer.no_more_input()?,
            Sorter::First(top) => top.no_more_input()?,
        });
        let chunk_rows = self.chunk_rows;
        Ok(Feed::new(sorted.ranges(), move || {
            Ok(Box::new(RangeReader {
                sorted: sorted.clone(),
                chunk_rows,
                range: None,
                emitted: 0,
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

/// Holds a range, and so its reservation, until its last row is out.
struct RangeReader {
    sorted: Arc<SortedRanges>,
    chunk_rows: usize,
    range: Option<Run>,
    emitted: usize,
}

impl Operator for RangeReader {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.range = Some(self.sorted.read(morsel)?);
        self.emitted = 0;
        Ok(())
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        let range = self.range.as_ref().map(Run::chunk);
        let Some(range) = range.filter(|range| self.emitted < range.rows()) else {
            self.close();
            return Ok(Next::Done);
        };
        let rows = self.chunk_rows.min(range.rows() - self.emitted);
        *chunk = range.slice(self.emitted, rows);
        self.emitted += rows;
        Ok(Next::Ready)
    }

    fn close(&mut self) {
        self.range = None;
    }
}
