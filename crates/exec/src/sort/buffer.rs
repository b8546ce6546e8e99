//! The first round of a sort: turning input into sorted runs.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;
use rayon::prelude::*;

use super::batch::{Batch, Run};
use super::columns::held_bytes;
use super::key::{Layout, SortColumn};
use super::ranges::SortedRanges;
use crate::Sizes;

/// Wide rows end a run before it has a morsel's worth of them.
const RUN_BYTES: usize = 32 << 20;

/// A stable sort of the rows of numbered morsels. Threads may add different morsels at once.
pub struct SortBuffer {
    layout: Layout,
    limit: usize,
    memory: Pool,
    sizes: Sizes,
    morsels: Mutex<BTreeMap<usize, Vec<Part>>>,
}

/// Rows that are neighbours in scan order.
enum Part {
    Sorted(Run),
    Unsorted(Batch, Reservation),
}

impl SortBuffer {
    /// Gives the `output` columns of the input, for the first `limit` rows if there is one. It
    /// holds up to `limit` rows of every run; [`TopN`](super::TopN) needs less.
    pub fn new(
        keys: Vec<SortColumn>,
        output: Vec<usize>,
        limit: Option<usize>,
        memory: Pool,
        sizes: Sizes,
    ) -> SortBuffer {
        SortBuffer {
            layout: Layout::new(keys, output),
            limit: limit.unwrap_or(usize::MAX),
            memory,
            sizes,
            morsels: Mutex::default(),
        }
    }

    pub fn add_input(&self, morsel: usize, chunk: &Chunk) -> Result<()> {
        if chunk.is_empty() {
            return Ok(());
        }
        let (mut batch, mut memory) = self
            .take_unsorted(morsel)
            .unwrap_or_else(|| (Batch::default(), self.memory.reservation()));
        let mut chunk = chunk.project(&self.layout.held);
        // A full chunk is soon copied into a run. A sparse one could pin much more than it holds.
        if chunk.rows() < self.sizes.chunk_rows / 2 {
            memory.grow(chunk.bytes())?;
            chunk = chunk.compact();
        }
        batch.push(chunk);
        memory.resize(batch.bytes())?;

        let part = if self.fills(&batch, 1) {
            Part::Sorted(self.sort(&batch)?)
        } else {
            Part::Unsorted(batch, memory)
        };
        self.push(morsel, part);
        Ok(())
    }

    /// Sorts the rest of a morsel while it is still in the cache, unless it is too small a run.
    pub fn end_morsel(&self, morsel: usize) -> Result<()> {
        let Some((batch, mut memory)) = self.take_unsorted(morsel) else {
            return Ok(());
        };
        let part = if self.fills(&batch, 4) {
            Part::Sorted(self.sort(&batch)?)
        } else {
            memory.grow(batch.bytes())?;
            let chunk = Chunk::concat(batch.chunks()).compact();
            memory.resize(held_bytes(&chunk))?;
            Part::Unsorted(Batch::from_iter([chunk]), memory)
        };
        self.push(morsel, part);
        Ok(())
    }

    /// Hands over all rows, and leaves the buffer empty.
    pub fn no_more_input(&self) -> Result<SortedRanges> {
        let runs = self.take_parts()?.into_par_iter().map(|part| match part {
            Part::Sorted(run) => Ok(run),
            Part::Unsorted(batch, _memory) => self.sort(&batch),
        });
        let runs = runs.collect::<Result<_>>()?;
        let (layout, memory) = (self.layout.clone(), self.memory.clone());
        SortedRanges::new(runs, layout, self.limit, memory, self.sizes)
    }

    /// The parts in scan order, with unsorted neighbours put together.
    fn take_parts(&self) -> Result<Vec<Part>> {
        let morsels = std::mem::take(&mut *self.morsels.lock());
        let mut parts = Vec::new();
        for part in morsels.into_values().flatten() {
            match (parts.last_mut(), part) {
                (Some(Part::Unsorted(batch, memory)), Part::Unsorted(next, next_memory))
                    if !self.fills(batch, 2) =>
                {
                    let bytes = next_memory.bytes();
                    drop(next_memory);
                    memory.grow(bytes)?;
                    next.chunks().iter().for_each(|c| batch.push(c.clone()));
                }
                (_, part) => parts.push(part),
            }
        }
        Ok(parts)
    }

    /// Whether `times` such batches would make a full run.
    fn fills(&self, batch: &Batch, times: usize) -> bool {
        batch.rows() * times >= self.sizes.morsel_rows || batch.bytes() * times >= RUN_BYTES
    }

    fn sort(&self, batch: &Batch) -> Result<Run> {
        batch.to_run(&self.layout.keys, self.limit, &self.memory)
    }

    fn take_unsorted(&self, morsel: usize) -> Option<(Batch, Reservation)> {
        let mut morsels = self.morsels.lock();
        let parts = morsels.get_mut(&morsel)?;
        match parts.pop()? {
            Part::Unsorted(batch, memory) => Some((batch, memory)),
            sorted => {
                parts.push(sorted);
                None
            }
        }
    }

    fn push(&self, morsel: usize, part: Part) {
        self.morsels.lock().entry(morsel).or_default().push(part);
    }
}
