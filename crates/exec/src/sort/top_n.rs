//! The first rows of a sort, in memory proportional to their number.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_memory::Pool;
use porpoise_types::{DataType, Result};
use porpoise_vector::{Chunk, Column, Flat};
use rayon::prelude::*;

use super::batch::Run;
use super::key::{Layout, SortColumn, compare_rows};
use super::ranges::SortedRanges;
use super::{SortBuffer, threshold};
use crate::Sizes;

/// Gives what a [`SortBuffer`] with a limit gives. It collects candidates, and whenever it has
/// twice the limit, keeps the better half. The last of those is the threshold that further rows
/// must beat.
pub struct TopN {
    /// Candidates have one more column than it holds, their chunk's place in scan order. That is
    /// the last key, so it does not matter in what order threads bring them.
    layout: Layout,
    limit: usize,
    memory: Pool,
    sizes: Sizes,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    candidates: Vec<Run>,
    rows: usize,
    threshold: Option<Arc<Chunk>>,
    /// How many chunks each unfinished morsel has brought.
    arrivals: BTreeMap<usize, i64>,
}

impl TopN {
    pub fn new(
        keys: Vec<SortColumn>,
        output: Vec<usize>,
        limit: usize,
        memory: Pool,
        sizes: Sizes,
    ) -> TopN {
        let mut layout = Layout::new(keys, output);
        layout.keys.push(SortColumn {
            position: layout.held.len(),
            ty: DataType::BIGINT,
            descending: false,
        });
        TopN {
            layout,
            limit,
            memory,
            sizes,
            state: Mutex::default(),
        }
    }

    pub fn add_input(&self, morsel: usize, chunk: &Chunk) -> Result<()> {
        if self.limit == 0 {
            return Ok(());
        }
        let (place, threshold) = self.arrive(morsel);
        let mut columns = chunk.project(&self.layout.held).into_columns();
        columns.push(Column::Constant {
            value: Arc::new(Flat::from(vec![place])),
            rows: chunk.rows(),
        });
        let mut chunk = Chunk::new(columns, chunk.rows());
        if let Some(threshold) = threshold {
            let rows = threshold::rows_before(&self.layout.keys, &chunk, &threshold);
            if rows.is_empty() {
                return Ok(());
            }
            chunk = chunk.select(&rows);
        }
        match self.add_candidates(self.keep(&chunk)?) {
            Some(too_many) => self.prune(too_many),
            None => Ok(()),
        }
    }

    pub fn end_morsel(&self, morsel: usize) {
        self.state.lock().arrivals.remove(&morsel);
    }

    pub fn no_more_input(&self) -> Result<SortedRanges> {
        let state = std::mem::take(&mut *self.state.lock());
        self.sort(state.candidates, self.layout.output.clone())
    }

    /// The place in scan order of a morsel's next chunk, and the threshold for it.
    fn arrive(&self, morsel: usize) -> (i64, Option<Arc<Chunk>>) {
        let mut state = self.state.lock();
        let arrivals = state.arrivals.entry(morsel).or_default();
        *arrivals += 1;
        (((morsel as i64) << 32) + *arrivals, state.threshold.clone())
    }

    fn keep(&self, chunk: &Chunk) -> Result<Run> {
        let mut memory = self.memory.reservation();
        memory.grow(chunk.bytes())?;
        Run::new(chunk.compact(), memory)
    }

    /// Takes all candidates out if it is time to prune them, which needs no lock.
    fn add_candidates(&self, rows: Run) -> Option<Vec<Run>> {
        let mut state = self.state.lock();
        state.rows += rows.chunk().rows();
        state.candidates.push(rows);
        (state.rows / 2 >= self.limit).then(|| {
            state.rows = 0;
            std::mem::take(&mut state.candidates)
        })
    }

    fn prune(&self, candidates: Vec<Run>) -> Result<()> {
        let sorted = self.sort(candidates, (0..=self.layout.held.len()).collect())?;
        let ranges = (0..sorted.ranges()).into_par_iter();
        let best = ranges.map(|range| self.keep(sorted.read(range)?.chunk()));
        let best: Vec<Run> = best.collect::<Result<_>>()?;
        let last_row = |chunk: &Chunk| Arc::new(chunk.take(&[chunk.rows() as u32 - 1]).compact());
        let thresholds = best.last().map(Run::chunk).map(last_row).into_iter();

        let mut state = self.state.lock();
        state.threshold = thresholds
            .chain(state.threshold.take())
            .min_by(|a, b| compare_rows(&self.layout.keys, (a, 0), (b, 0)));
        state.rows += self.limit;
        state.candidates.extend(best);
        Ok(())
    }

    fn sort(&self, candidates: Vec<Run>, output: Vec<usize>) -> Result<SortedRanges> {
        let (keys, memory) = (self.layout.keys.clone(), self.memory.clone());
        let buffer = SortBuffer::new(keys, output, Some(self.limit), memory, self.sizes);
        // As morsels that never end, they are left for all threads to sort.
        for (morsel, rows) in candidates.into_iter().enumerate() {
            buffer.add_input(morsel, rows.chunk())?;
        }
        buffer.no_more_input()
    }
}
