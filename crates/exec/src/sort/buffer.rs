//! The first round of a sort: turning input into sorted runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use porpoise_memory::{Mutex, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::batch::Batch;
use super::columns::weight;
use super::key::{Layout, SortColumn};
use super::merge;
use super::ranges::SortedRanges;
use super::run::{BLOCKS_PER_UNIT, LEAST_BLOCK_ROWS, Run};
use super::task::Task;
use crate::spill::{Content, Kept, Stash};
use crate::{Sizes, parallel};

/// The units of work that a run may weigh. Fewer runs make a spilled sort read less twice.
const RUN_UNITS: usize = 2;

/// A stable sort of the rows of numbered morsels. Threads may add different morsels at once.
pub struct SortBuffer {
    held: Vec<usize>,
    output: Vec<usize>,
    task: Task,
    morsels: Mutex<BTreeMap<usize, Morsel>>,
}

#[derive(Default)]
struct Morsel {
    parts: Vec<Part>,
    /// The rows after `parts`. Only these cannot be spilled.
    open: Option<(Batch, Reservation)>,
}

/// Rows that are neighbours in scan order.
enum Part {
    Sorted(Run),
    Unsorted(Leftovers),
}

/// Morsels too small to be runs by themselves.
struct Leftovers {
    chunks: Vec<Kept>,
    rows: usize,
    weight: usize,
}

impl SortBuffer {
    /// Gives the `output` columns of the input, for the first `limit` rows if there is one. It
    /// holds up to `limit` rows of every run; [`TopN`](super::TopN) needs less.
    pub fn new(
        keys: Vec<SortColumn>,
        output: Vec<usize>,
        limit: Option<usize>,
        stash: Arc<Stash>,
        sizes: Sizes,
    ) -> SortBuffer {
        let task = Task {
            keys,
            limit: limit.unwrap_or(usize::MAX),
            stash,
            sizes,
            content: Content::Rows,
        };
        SortBuffer::for_task(task, output)
    }

    pub(super) fn for_task(task: Task, output: Vec<usize>) -> SortBuffer {
        let Layout { held, keys, output } = Layout::new(task.keys, output);
        SortBuffer {
            held,
            output,
            task: Task { keys, ..task },
            morsels: Mutex::default(),
        }
    }

    pub fn add_input(&self, morsel: usize, chunk: &Chunk) -> Result<()> {
        if chunk.is_empty() || self.task.limit == 0 {
            return Ok(());
        }
        self.add(morsel, chunk.project(&self.held))
    }

    /// Sorts the rest of a morsel while it is still in the cache, unless it is too small a run.
    pub fn end_morsel(&self, morsel: usize) -> Result<()> {
        let Some((batch, _memory)) = self.with(morsel, |it| it.open.take()) else {
            return Ok(());
        };
        let (rows, weight) = (batch.rows(), batch.weight());
        let part = if self.fills(rows, weight, 4) || self.with(morsel, |it| !it.parts.is_empty()) {
            Part::Sorted(self.sort(&batch)?)
        } else {
            let Task { stash, content, .. } = &self.task;
            let memory = stash.pool().reserve(2 * weight)?;
            let whole = Chunk::concat(batch.chunks()).compact();
            let chunks = vec![stash.adopt_as(*content, whole, memory, rows)?];
            Part::Unsorted(Leftovers {
                chunks,
                rows,
                weight,
            })
        };
        self.with(morsel, |it| it.parts.push(part));
        Ok(())
    }

    /// Hands over all rows, and leaves the buffer empty.
    pub fn no_more_input(&self) -> Result<SortedRanges> {
        self.no_more_input_in_groups(0)
    }

    /// The same, for a reader of [whole groups](SortedRanges::whole_groups) of the first keys.
    pub fn no_more_input_in_groups(&self, group_keys: usize) -> Result<SortedRanges> {
        let numbers: Vec<usize> = self.morsels.lock().keys().copied().collect();
        numbers.into_iter().try_for_each(|it| self.end_morsel(it))?;
        let runs = parallel::map(self.take_parts(), |part| match part {
            Part::Sorted(run) => Ok(run),
            Part::Unsorted(leftovers) => self.sort_kept(leftovers.chunks),
        })?;
        let runs = merge::reduce(runs, &self.task)?;
        let sorted =
            SortedRanges::in_groups(runs, group_keys, self.output.clone(), self.task.clone())?;
        self.task.pool().release_unused();
        Ok(sorted)
    }

    fn add(&self, morsel: usize, mut chunk: Chunk) -> Result<()> {
        let (rows, sizes) = (chunk.rows(), self.task.sizes);
        let weight = weight(&chunk);
        if rows > 1 && weight > sizes.work_bytes / 4 {
            self.add(morsel, chunk.slice(0, rows / 2))?;
            return self.add(morsel, chunk.slice(rows / 2, rows - rows / 2));
        }
        let open = self.with(morsel, |it| it.open.take());
        let (mut batch, mut memory) =
            open.unwrap_or_else(|| (Batch::default(), self.task.pool().reservation()));
        memory.grow(weight)?;
        // A full chunk is soon copied into a run. A sparse one could pin much more than it holds.
        if rows < sizes.chunk_rows / 2 {
            chunk = chunk.compact();
        }
        batch.push(chunk);

        if self.fills(batch.rows(), batch.weight(), 1) {
            let run = self.sort(&batch)?;
            self.with(morsel, |it| it.parts.push(Part::Sorted(run)));
        } else {
            self.with(morsel, |it| it.open = Some((batch, memory)));
        }
        Ok(())
    }

    /// The parts in scan order, with unsorted neighbours put together.
    fn take_parts(&self) -> Vec<Part> {
        let morsels = std::mem::take(&mut *self.morsels.lock());
        let mut parts = Vec::new();
        for part in morsels.into_values().flat_map(|morsel| morsel.parts) {
            match (parts.last_mut(), part) {
                (Some(Part::Unsorted(earlier)), Part::Unsorted(next))
                    if !self.fills(earlier.rows, earlier.weight, 2) =>
                {
                    earlier.chunks.extend(next.chunks);
                    earlier.rows += next.rows;
                    earlier.weight += next.weight;
                }
                (_, part) => parts.push(part),
            }
        }
        parts
    }

    /// Whether `times` as much would make a full run.
    fn fills(&self, rows: usize, weight: usize, times: usize) -> bool {
        let sizes = self.task.sizes;
        rows >= LEAST_BLOCK_ROWS
            && (rows * times >= sizes.morsel_rows || weight * times >= RUN_UNITS * sizes.work_bytes)
    }

    fn sort(&self, batch: &Batch) -> Result<Run> {
        let task = &self.task;
        task.pool().control().check()?;
        let piece = batch.to_piece(&task.keys, task.limit, BLOCKS_PER_UNIT, task)?;
        Ok(Run::from_iter([piece]))
    }

    fn sort_kept(&self, chunks: Vec<Kept>) -> Result<Run> {
        let mut parts = Vec::new();
        for kept in chunks {
            parts.extend(kept.load()?);
        }
        self.sort(&parts.iter().map(|part| part.chunk.clone()).collect())
    }

    fn with<R>(&self, morsel: usize, change: impl FnOnce(&mut Morsel) -> R) -> R {
        change(self.morsels.lock().entry(morsel).or_default())
    }
}
