//! What lies between the partial and the final phase.

use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_functions::Context;
use porpoise_functions::aggregate::AggregateCall;
use porpoise_types::{DataType, Result};
use rayon::prelude::*;

use super::group_table::GROUP_BYTES;
use super::groups::Groups;
use super::results::Results;
use crate::Sizes;
use crate::pipeline::{Feed, InOrder};
use crate::spill::{Kept, Partitioner, Partitions, Stash, pieces};

const PARTITIONER: Partitioner = Partitioner::first(6);
/// Up to this many chunks' worth of groups are not worth partitioning.
const FEW_CHUNKS: usize = 4;
/// Partial results are merged early once they hold this many morsels' worth of groups. That
/// keeps their size in step with the number of groups, not of rows.
const WAITING_MORSELS: usize = 32;
/// How many batches a worker splits before their pieces are put in place.
const SPLITS_PER_TURN: usize = 16;

pub struct HashAggregation {
    pub(super) key_types: Vec<DataType>,
    aggregates: Vec<AggregateCall>,
    /// How many columns each aggregate's state has.
    pub(super) state_widths: Vec<usize>,
    pub(super) stash: Arc<Stash>,
    pub(super) context: Arc<Context>,
    pub(super) sizes: Sizes,
    arrivals: Mutex<InOrder<Partial>>,
    waiting: Mutex<Partials>,
}

/// The groups of a morsel, or of part of one.
enum Partial {
    Whole(Vec<Kept>),
    Split(Partitions),
}

/// In scan order.
#[derive(Default)]
pub(super) struct Partials {
    list: Vec<Partial>,
    groups: usize,
    /// How many of the list are split.
    splits: usize,
    /// How many groups were left when they were last merged early.
    after_merging: usize,
}

impl Partials {
    fn push(&mut self, partial: Partial) {
        self.groups += partial.groups();
        self.splits += usize::from(matches!(partial, Partial::Split(_)));
        self.list.push(partial);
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

    /// Empties a worker's groups, which are those of one of so many `routes`, into the stash.
    pub(super) fn flush(
        &self,
        groups: &mut Groups,
        partials: &mut Partials,
        routes: usize,
    ) -> Result<()> {
        let count = groups.len();
        if count == 0 {
            return Ok(());
        }
        let (chunk, memory) = std::mem::replace(groups, self.groups()).into_partial()?;
        // The next morsel is likely to have as many groups.
        groups.reserve(count.min(self.sizes.work_bytes / routes / GROUP_BYTES))?;
        let partial = if self.is_few(count) {
            Partial::Whole(vec![self.stash.adopt(chunk, memory, count)?])
        } else {
            let partitions = PARTITIONER.split(&chunk, &self.stash)?;
            drop((chunk, memory));
            Partial::Split(partitions)
        };
        self.add(partials, partial)
    }

    fn is_few(&self, groups: usize) -> bool {
        self.key_types.is_empty() || groups <= FEW_CHUNKS * self.sizes.chunk_rows
    }

    pub(super) fn deposit(&self, morsel: usize, partials: Partials) -> Result<()> {
        self.arrivals.lock().finish(morsel, partials.list);
        // A worker that finds another one merging leaves its results to a later turn.
        match self.waiting.try_lock() {
            Some(mut waiting) => self.add_arrivals(&mut waiting),
            None => Ok(()),
        }
    }

    /// They are added one by one, so what gets merged does not depend on how many are ready.
    fn add_arrivals(&self, waiting: &mut Partials) -> Result<()> {
        let ready = self.arrivals.lock().take_ready();
        ready.into_iter().try_for_each(|it| self.add(waiting, it))
    }

    /// Keeps both the groups and the pieces of `partials` from piling up.
    fn add(&self, partials: &mut Partials, partial: Partial) -> Result<()> {
        partials.push(partial);
        let patience = (WAITING_MORSELS * self.sizes.morsel_rows).max(2 * partials.after_merging);
        let merges = partials.groups > patience && !self.key_types.is_empty();
        if !merges && partials.splits < pieces::most_small(&self.stash, PARTITIONER.count()) {
            return Ok(());
        }
        let Partials {
            list,
            after_merging,
            ..
        } = std::mem::take(partials);
        let mut partitions = Partitions::default();
        for partial in self.batched(list) {
            partitions.append(self.split(partial)?, &self.stash)?;
        }
        if merges {
            self.merge_early(&mut partitions)?;
        }
        partials.push(Partial::Split(partitions));
        partials.after_merging = if merges {
            partials.groups
        } else {
            after_merging
        };
        Ok(())
    }

    /// Merges each partition into one piece, for as long as that at least halves them.
    fn merge_early(&self, partitions: &mut Partitions) -> Result<()> {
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
        Ok(())
    }

    /// Puts small neighbours together, so that splitting them gives pieces of a useful size.
    fn batched(&self, partials: Vec<Partial>) -> Vec<Partial> {
        let (mut batched, mut groups, mut bytes) = (Vec::new(), 0, 0);
        for partial in partials {
            let size = match &partial {
                Partial::Whole(whole) => (partial.groups(), pieces::flat_bytes(whole)),
                Partial::Split(_) => (0, 0),
            };
            (groups, bytes) = (groups + size.0, bytes + size.1);
            match (batched.last_mut(), partial) {
                (Some(Partial::Whole(batch)), Partial::Whole(more))
                    if groups <= self.sizes.morsel_rows / 2
                        && bytes <= self.sizes.work_bytes / 2 =>
                {
                    batch.extend(more)
                }
                (_, partial) => {
                    (groups, bytes) = size;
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

    pub(super) fn merge(&self, partition: Vec<Kept>) -> Result<Groups> {
        let mut groups = self.groups();
        groups.reserve(pieces::count_rows(&partition).min(2 * self.sizes.morsel_rows))?;
        for piece in pieces::replay(partition) {
            groups.merge(&piece?, &self.state_widths)?;
        }
        Ok(groups)
    }

    /// The final phase, as a source with a morsel for each partition. Few groups make one
    /// partition, and so come out in order of first appearance. So do those of each partition, if
    /// they must be `ordered`.
    pub fn no_more_input(self: Arc<Self>, ordered: bool) -> Result<Feed> {
        let mut waiting = std::mem::take(&mut *self.waiting.lock());
        self.add_arrivals(&mut waiting)?;
        let (partitioner, partitions) = if self.is_few(waiting.groups) && waiting.splits == 0 {
            let wholes = waiting.list.into_iter().flat_map(|partial| match partial {
                Partial::Whole(whole) => whole,
                Partial::Split(split) => split.0.concat(),
            });
            (Partitioner::WHOLE, vec![wholes.collect()])
        } else {
            (PARTITIONER, self.split_in_parallel(waiting.list)?.0)
        };

        let partitions: Vec<Mutex<Vec<Kept>>> = partitions.into_iter().map(Mutex::new).collect();
        let (morsels, chunk_rows) = (partitions.len(), self.sizes.chunk_rows);
        Ok(Feed::generated(morsels, chunk_rows, move |partition| {
            let pieces = std::mem::take(&mut *partitions[partition].lock());
            Results::new(self.clone(), pieces, partitioner, ordered)
        }))
    }

    fn split_in_parallel(&self, partials: Vec<Partial>) -> Result<Partitions> {
        let (mut batches, mut whole) = (self.batched(partials), Partitions::default());
        while !batches.is_empty() {
            let turn = batches
                .len()
                .min(SPLITS_PER_TURN * rayon::current_num_threads());
            let split = batches.par_drain(..turn).map(|it| self.split(it));
            for partitions in split.collect::<Result<Vec<_>>>()? {
                whole.append(partitions, &self.stash)?;
            }
        }
        Ok(whole)
    }
}
