//! What lies between the partial and the final phase.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use porpoise_functions::Context;
use porpoise_functions::aggregate::AggregateCall;
use porpoise_memory::{Mutex, Reservation};
use porpoise_types::{DataType, Result};
use porpoise_vector::Chunk;

use super::groups::Groups;
use super::ladder::{Batch, Ladder, Partial};
use super::results::Results;
use crate::pipeline::Feed;
use crate::spill::{Kept, Partitioner, Partitions, Stash, pieces};
use crate::{Engine, Sizes, parallel};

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
    engine: Engine,
    ladder: Mutex<Ladder>,
    /// How many groups the workers have flushed in all.
    flushed: AtomicUsize,
}

/// The partial results of one morsel.
#[derive(Default)]
pub(super) struct Partials {
    ladder: Mutex<Ladder>,
    flushes: usize,
}

impl HashAggregation {
    pub fn new(
        key_types: Vec<DataType>,
        aggregates: Vec<AggregateCall>,
        stash: Arc<Stash>,
        context: Arc<Context>,
        engine: Engine,
        sizes: Sizes,
    ) -> Arc<HashAggregation> {
        let state_widths = aggregates
            .iter()
            .map(|it| it.accumulator().into_states().len())
            .collect();
        Arc::new(HashAggregation {
            key_types,
            aggregates,
            state_widths,
            stash,
            context,
            sizes,
            engine,
            ladder: Mutex::default(),
            flushed: AtomicUsize::new(0),
        })
    }

    /// Prepares for the morsels of another pipeline.
    pub fn next_pipeline(&self) {
        self.ladder.lock().restart();
    }

    pub(super) fn groups(&self) -> Groups {
        Groups::new(&self.key_types, &self.aggregates, self.stash.pool())
    }

    /// Whether its aggregates take their rows in any order.
    pub(super) fn is_symmetric(&self) -> bool {
        self.aggregates.iter().all(AggregateCall::is_symmetric)
    }

    /// Few groups come out in another order than many. So until they are known to be many, what
    /// is flushed must not depend on which worker had which morsel.
    pub(super) fn has_many_groups(&self) -> bool {
        !self.is_few(self.flushed.load(Relaxed))
    }

    /// What a worker carries cannot be spilled.
    pub(super) fn welcomes_carrying(&self) -> bool {
        self.has_many_groups() && self.engine.has_memory_to_spare()
    }

    /// Puts a worker's groups in the stash. Each of the `shares` takes those before its number
    /// that the earlier ones have left.
    pub(super) fn flush<'a>(
        &self,
        groups: Groups,
        shares: impl Iterator<Item = (usize, &'a mut Partials)>,
    ) -> Result<()> {
        self.flushed.fetch_add(groups.len(), Relaxed);
        let (chunk, mut memory) = groups.into_partial()?;
        let (mut made, mut start) = (Vec::new(), 0);
        for (end, partials) in shares {
            let rows = std::mem::replace(&mut start, end)..end;
            if !rows.is_empty() {
                made.push((self.keep(&chunk, rows, &mut memory)?, partials));
            }
        }
        drop((chunk, memory));
        made.into_iter().try_for_each(|(partial, partials)| {
            partials.flushes += 1;
            self.climb(&partials.ladder, (0, partials.flushes - 1), vec![partial])
        })
    }

    /// Some `rows` of `groups`, for which `memory` is reserved.
    fn keep(
        &self,
        groups: &Chunk,
        rows: Range<usize>,
        memory: &mut Reservation,
    ) -> Result<Partial> {
        let (stash, count) = (&self.stash, rows.len());
        if !self.is_few(count) {
            let share = groups.slice(rows.start, count);
            return PARTITIONER.split(&share, stash).map(Partial::Split);
        }
        let whole = match count == groups.rows() {
            true => stash.adopt(groups.clone(), memory.split(memory.bytes()), count),
            // A slice would keep all the others in memory.
            false => stash.keep(&groups.take(&Vec::from_iter(rows.start as u32..rows.end as u32))),
        };
        Ok(Partial::Whole(vec![whole?]))
    }

    fn is_few(&self, groups: usize) -> bool {
        self.key_types.is_empty() || groups <= FEW_CHUNKS * self.sizes.chunk_rows
    }

    pub(super) fn deposit(&self, morsel: usize, partials: Partials) -> Result<()> {
        let partials = partials.ladder.into_inner().take_all().partials;
        self.climb(&self.ladder, (0, morsel), partials)
    }

    /// Keeps both groups and pieces from piling up. The lock is held only to file them.
    fn climb(
        &self,
        ladder: &Mutex<Ladder>,
        place: (usize, usize),
        partials: Vec<Partial>,
    ) -> Result<()> {
        let patience = WAITING_MORSELS * self.sizes.morsel_rows;
        let merges = |batch: &Batch| batch.groups > patience && !self.key_types.is_empty();
        let most_splits = pieces::most_small(&self.stash, PARTITIONER.count());
        let is_full = |batch: &Batch| merges(batch) || batch.splits >= most_splits;
        let batches = ladder.lock().put(place, partials, is_full);
        for (number, batch) in batches {
            let merges = merges(&batch);
            let partitions = self.engine.install(|| -> Result<Partitions> {
                let mut partitions = self.split_in_parallel(batch.partials)?;
                if merges {
                    self.merge_early(&mut partitions)?;
                }
                Ok(partitions)
            })?;
            self.climb(
                ladder,
                (place.0 + 1, number),
                vec![Partial::Split(partitions)],
            )?;
        }
        Ok(())
    }

    /// Merges each partition into one piece, if that at least halves the first of them.
    fn merge_early(&self, partitions: &mut Partitions) -> Result<()> {
        let fits =
            |it: &&mut Vec<Kept>| it.len() > 1 && pieces::flat_bytes(it) <= self.sizes.work_bytes;
        let halve = |partition: &mut Vec<Kept>| {
            let before = pieces::count_rows(partition);
            let (chunk, memory) = self.merge(std::mem::take(partition))?.into_partial()?;
            let is_halved = chunk.rows() * 2 <= before;
            partition.push(self.stash.adopt(chunk, memory, self.sizes.chunk_rows)?);
            Ok(is_halved)
        };
        let mut candidates = partitions.0.iter_mut().filter(fits);
        if candidates.next().map(halve).transpose()? == Some(true) {
            parallel::map(candidates, halve)?;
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
        groups.reserve(pieces::count_rows(&partition), self.sizes.work_bytes / 2)?;
        for piece in pieces::replay(partition) {
            groups.merge(&piece?, &self.state_widths)?;
        }
        Ok(groups)
    }

    /// The final phase, as a source with a morsel for each partition. Few groups make one
    /// partition, and so come out in order of first appearance. So do those of each partition, if
    /// they must be `ordered`.
    pub fn no_more_input(self: Arc<Self>, ordered: bool) -> Result<Feed> {
        let waiting = self.ladder.lock().take_all();
        let (partitioner, partitions) = if !self.has_many_groups() {
            let wholes = waiting
                .partials
                .into_iter()
                .flat_map(|partial| match partial {
                    Partial::Whole(whole) => whole,
                    Partial::Split(split) => split.0.concat(),
                });
            (Partitioner::WHOLE, vec![wholes.collect()])
        } else {
            (PARTITIONER, self.split_in_parallel(waiting.partials)?.0)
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
            for partitions in parallel::map(batches.drain(..turn), |it| self.split(it))? {
                whole.append(partitions, &self.stash)?;
            }
        }
        Ok(whole)
    }
}
