//! What lies between the partial and the final phase, and the final phase itself.

use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_functions::Context;
use porpoise_functions::aggregate::AggregateCall;
use porpoise_memory::Reservation;
use porpoise_types::{DataType, Result};
use porpoise_vector::Chunk;
use rayon::prelude::*;

use super::groups::Groups;
use crate::Sizes;
use crate::pipeline::{Feed, InOrder};
use crate::spill::{Kept, Partitioner, Partitions, Stash, pieces};

const PARTITIONER: Partitioner = Partitioner::first(6);
/// Up to this many chunks' worth of groups are not worth partitioning.
const FEW_CHUNKS: usize = 4;
/// Partial results are merged early once they hold this many morsels' worth of groups. That
/// keeps their size in step with the number of groups, not of rows.
const WAITING_MORSELS: usize = 32;

pub struct HashAggregation {
    key_types: Vec<DataType>,
    aggregates: Vec<AggregateCall>,
    /// How many columns each aggregate's state has.
    state_widths: Vec<usize>,
    stash: Arc<Stash>,
    context: Arc<Context>,
    sizes: Sizes,
    arrivals: Mutex<InOrder<Partial>>,
    waiting: Mutex<Waiting>,
}

/// The groups of a morsel, or of part of one.
pub enum Partial {
    Whole(Vec<Kept>),
    Split(Partitions),
}

#[derive(Default)]
struct Waiting {
    /// In morsel order.
    partials: Vec<Partial>,
    groups: usize,
    /// How many groups were left when they were last merged early.
    after_merging: usize,
}

impl Waiting {
    fn extend(&mut self, partials: Vec<Partial>) {
        self.groups += partials.iter().map(Partial::groups).sum::<usize>();
        self.partials.extend(partials);
    }
}

impl Partial {
    fn groups(&self) -> usize {
        match self {
            Partial::Whole(whole) => pieces::count_rows(whole),
            Partial::Split(split) => split.0.iter().map(|it| pieces::count_rows(it)).sum(),
        }
    }
}

impl HashAggregation {
    pub fn new(
        key_types: Vec<DataType>,
        aggregates: Vec<AggregateCall>,
        stash: Arc<Stash>,
        context: Arc<Context>,
        sizes: Sizes,
    ) -> Arc<HashAggregation> {
        let state_widths = aggregates
            .iter()
            .map(|it| it.accumulator().into_states().len())
            .collect();
        let (arrivals, waiting) = Default::default();
        Arc::new(HashAggregation {
            key_types,
            aggregates,
            state_widths,
            stash,
            context,
            sizes,
            arrivals,
            waiting,
        })
    }

    /// Prepares for the morsels of another pipeline.
    pub fn next_pipeline(&self) {
        self.arrivals.lock().restart();
    }

    pub(super) fn groups(&self) -> Groups {
        Groups::new(&self.key_types, &self.aggregates, self.stash.pool())
    }

    /// Whether a worker's groups must be flushed before their morsel ends, as a join can make a
    /// morsel any size.
    pub(super) fn is_full(&self, groups: &Groups) -> bool {
        groups.len() > self.sizes.morsel_rows
            || (groups.bytes() > self.sizes.work_bytes && !self.key_types.is_empty())
    }

    /// Empties a worker's groups into the stash.
    pub(super) fn flush(&self, groups: &mut Groups) -> Result<Option<Partial>> {
        let count = groups.len();
        if count == 0 {
            return Ok(None);
        }
        let (chunk, memory) = std::mem::replace(groups, self.groups()).into_partial()?;
        // The next morsel is likely to have as many groups.
        groups.reserve(count)?;
        Ok(Some(if self.is_few(count) {
            Partial::Whole(vec![self.stash.adopt(chunk, memory, count)?])
        } else {
            Partial::Split(PARTITIONER.split(&chunk, &self.stash)?)
        }))
    }

    fn is_few(&self, groups: usize) -> bool {
        self.key_types.is_empty() || groups <= FEW_CHUNKS * self.sizes.chunk_rows
    }

    pub(super) fn deposit(&self, morsel: usize, partials: Vec<Partial>) -> Result<()> {
        self.arrivals.lock().finish(morsel, partials);
        // A worker that finds another one merging leaves its results to a later turn.
        let Some(mut waiting) = self.waiting.try_lock() else {
            return Ok(());
        };
        waiting.extend(self.arrivals.lock().take_ready());
        let patience = (WAITING_MORSELS * self.sizes.morsel_rows).max(2 * waiting.after_merging);
        if waiting.groups > patience && !self.key_types.is_empty() {
            let partials = std::mem::take(&mut *waiting).partials;
            waiting.extend(vec![Partial::Split(self.merge_early(partials)?)]);
            waiting.after_merging = waiting.groups;
        }
        Ok(())
    }

    /// Merges each partition into one piece, for as long as that at least halves them.
    fn merge_early(&self, partials: Vec<Partial>) -> Result<Partitions> {
        let split = self
            .batched(partials)
            .into_iter()
            .map(|partial| self.split(partial));
        let mut partitions = concatenate(split.collect::<Result<_>>()?);
        for partition in partitions
            .0
            .iter_mut()
            .filter(|partition| partition.len() > 1)
        {
            if pieces::flat_bytes(partition) > self.sizes.work_bytes {
                break;
            }
            let before = pieces::count_rows(partition);
            let (chunk, memory) = self.merge(std::mem::take(partition))?.into_partial()?;
            let after = chunk.rows();
            partition.push(self.stash.adopt(chunk, memory, self.sizes.chunk_rows)?);
            if after * 2 > before {
                break;
            }
        }
        Ok(partitions)
    }

    /// Puts small neighbours together, so that splitting them gives pieces of a useful size.
    fn batched(&self, partials: Vec<Partial>) -> Vec<Partial> {
        let (mut batched, mut groups) = (Vec::new(), 0);
        for partial in partials {
            groups += partial.groups();
            match (batched.last_mut(), partial) {
                (Some(Partial::Whole(batch)), Partial::Whole(more))
                    if groups <= self.sizes.morsel_rows / 2 =>
                {
                    batch.extend(more)
                }
                (_, partial) => {
                    groups = partial.groups();
                    batched.push(partial);
                }
            }
        }
        batched
    }

    fn split(&self, partial: Partial) -> Result<Partitions> {
        match partial {
            Partial::Whole(whole) => {
                PARTITIONER.split_all(whole, &self.stash, self.sizes.work_bytes / 2)
            }
            Partial::Split(partitions) => Ok(partitions),
        }
    }

    fn merge(&self, partition: Vec<Kept>) -> Result<Groups> {
        let mut groups = self.groups();
        groups.reserve(pieces::count_rows(&partition).min(2 * self.sizes.morsel_rows))?;
        for piece in pieces::replay(partition) {
            self.context.control.check()?;
            groups.merge(&piece?, &self.state_widths)?;
        }
        Ok(groups)
    }

    /// The final phase, as a source with a morsel for each partition. Few groups make one
    /// partition, and so come out in order of first appearance.
    pub fn no_more_input(self: Arc<Self>) -> Result<Feed> {
        let mut waiting = std::mem::take(&mut *self.waiting.lock());
        waiting.extend(self.arrivals.lock().take_ready());
        let (partitioner, partitions) = if self.is_few(waiting.groups) && waiting.after_merging == 0
        {
            let wholes = waiting
                .partials
                .into_iter()
                .flat_map(|partial| match partial {
                    Partial::Whole(whole) => whole,
                    Partial::Split(split) => split.0.concat(),
                });
            (Partitioner::WHOLE, vec![wholes.collect()])
        } else {
            let split = self
                .batched(waiting.partials)
                .into_par_iter()
                .map(|it| self.split(it));
            (PARTITIONER, concatenate(split.collect::<Result<_>>()?).0)
        };

        let partitions: Vec<Mutex<Vec<Kept>>> = partitions.into_iter().map(Mutex::new).collect();
        Ok(Feed::generated(
            partitions.len(),
            self.sizes.chunk_rows,
            move |partition| {
                let pieces = std::mem::take(&mut *partitions[partition].lock());
                let pending = vec![(pieces, Some(partitioner))];
                Results {
                    aggregation: self.clone(),
                    pending,
                    memory: None,
                }
            },
        ))
    }
}

fn concatenate(all: Vec<Partitions>) -> Partitions {
    let mut whole = Partitions::default();
    all.into_iter()
        .for_each(|partitions| whole.append(partitions));
    whole
}

/// The finished groups of one partition, in as many parts as it takes to fit them in memory.
struct Results {
    aggregation: Arc<HashAggregation>,
    /// The parts to do, last first, each with the partitioner that made it. That is `None` if
    /// cutting did not help, because the pieces repeat a few groups.
    pending: Vec<(Vec<Kept>, Option<Partitioner>)>,
    /// For the chunk given last.
    memory: Option<Reservation>,
}

impl Iterator for Results {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        self.memory = None;
        let (part, partitioner) = self.pending.pop()?;
        Some(self.work_on(part, partitioner))
    }
}

impl Results {
    fn work_on(&mut self, part: Vec<Kept>, partitioner: Option<Partitioner>) -> Result<Chunk> {
        let HashAggregation {
            key_types,
            stash,
            context,
            sizes,
            ..
        } = &*self.aggregation;
        let parts = pieces::flat_bytes(&part).div_ceil(sizes.work_bytes);
        let too_large = parts > 1 && !key_types.is_empty();
        if let Some(finer) = partitioner
            .filter(|_| too_large)
            .and_then(|it| it.refine(2 * parts))
        {
            let mut parts = finer.split_all(part, stash, sizes.work_bytes / 2)?.0;
            parts.retain(|part| !part.is_empty());
            let helped = (parts.len() > 1).then_some(finer);
            self.pending
                .extend(parts.into_iter().rev().map(|part| (part, helped)));
            return Ok(Chunk::default());
        }

        let mut groups = self.aggregation.merge(part)?;
        if key_types.is_empty() {
            groups.assign(&Chunk::new(Vec::new(), 1), None)?;
        }
        let (chunk, memory) = groups.finish(context)?;
        self.memory = Some(memory);
        Ok(chunk)
    }
}
