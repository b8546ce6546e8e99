//! The first rows of a sort, in memory proportional to their number.

use std::collections::BTreeMap;
use std::sync::Arc;

use porpoise_memory::Mutex;
use porpoise_types::{DataType, Result};
use porpoise_vector::{Chunk, Column, Flat};

use super::key::{Layout, SortColumn};
use super::ranges::SortedRanges;
use super::task::Task;
use super::{SortBuffer, Threshold};
use crate::spill::{Content, Kept, Stash};
use crate::{Sizes, parallel};

/// Gives what a [`SortBuffer`] with a limit gives. It collects candidates, and whenever it has
/// twice the limit, keeps the better half. The last of those is the threshold that further rows
/// must beat.
pub struct TopN {
    /// Candidates have one more column than it holds, their chunk's place in scan order. That is
    /// the last key, so it does not matter in what order threads bring them.
    layout: Layout,
    task: Task,
    threshold: Arc<Threshold>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    candidates: Vec<Kept>,
    rows: usize,
    /// How many chunks each unfinished morsel has brought.
    arrivals: BTreeMap<usize, i64>,
}

impl TopN {
    pub fn new(
        keys: Vec<SortColumn>,
        output: Vec<usize>,
        limit: usize,
        stash: Arc<Stash>,
        sizes: Sizes,
    ) -> TopN {
        let mut layout = Layout::new(keys, output);
        layout
            .keys
            .push(SortColumn::new(layout.held.len(), DataType::BIGINT, false));
        TopN {
            threshold: Arc::new(Threshold::new(layout.keys.clone())),
            task: Task {
                keys: layout.keys.clone(),
                limit,
                stash,
                sizes,
                content: Content::Rows,
            },
            layout,
            state: Mutex::default(),
        }
    }

    pub fn threshold(&self) -> &Arc<Threshold> {
        &self.threshold
    }

    pub fn add_input(&self, morsel: usize, chunk: &Chunk) -> Result<()> {
        if self.task.limit == 0 {
            return Ok(());
        }
        let place = self.arrive(morsel);
        let mut columns = chunk.project(&self.layout.held).into_columns();
        columns.push(Column::Constant {
            value: Arc::new(Flat::from(vec![place])),
            rows: chunk.rows(),
        });
        let chunk = self.threshold.filter(Chunk::new(columns, chunk.rows()));
        if chunk.is_empty() {
            return Ok(());
        }
        match self.add_candidates(self.task.stash.keep(&chunk)?) {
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

    /// The place in scan order of a morsel's next chunk.
    fn arrive(&self, morsel: usize) -> i64 {
        let mut state = self.state.lock();
        let arrivals = state.arrivals.entry(morsel).or_default();
        *arrivals += 1;
        ((morsel as i64) << 32) + *arrivals
    }

    /// Takes all candidates out if it is time to prune them, which needs no lock.
    fn add_candidates(&self, rows: Kept) -> Option<Vec<Kept>> {
        let mut state = self.state.lock();
        state.rows += rows.rows();
        state.candidates.push(rows);
        (state.rows / 2 >= self.task.limit).then(|| {
            state.rows = 0;
            std::mem::take(&mut state.candidates)
        })
    }

    fn prune(&self, candidates: Vec<Kept>) -> Result<()> {
        let sorted = self.sort(candidates, (0..=self.layout.held.len()).collect())?;
        let best = parallel::map(0..sorted.ranges(), |it| sorted.read(it))?.concat();
        if let Some(last) = best.last() {
            for row in last.load_rows(last.rows() - 1..last.rows())? {
                self.threshold.tighten(row.chunk.compact());
            }
        }

        let mut state = self.state.lock();
        state.rows += self.task.limit;
        state.candidates.extend(best);
        Ok(())
    }

    fn sort(&self, candidates: Vec<Kept>, output: Vec<usize>) -> Result<SortedRanges> {
        let buffer = SortBuffer::for_task(self.task.clone(), output);
        let per_morsel = self.task.sizes.morsel_rows / self.task.sizes.chunk_rows;
        let mut candidates = candidates.into_iter();
        let morsels =
            std::iter::repeat_with(|| Vec::from_iter(candidates.by_ref().take(per_morsel)));
        let morsels = morsels.take_while(|it| !it.is_empty()).enumerate();
        parallel::map(morsels, |(morsel, candidates)| {
            for candidate in candidates {
                for part in candidate.load()? {
                    buffer.add_input(morsel, &part.chunk)?;
                }
            }
            buffer.end_morsel(morsel)
        })?;
        buffer.no_more_input()
    }
}
