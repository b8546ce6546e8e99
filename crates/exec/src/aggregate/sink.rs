//! The aggregation as a sink, and then as a source.

use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_functions::Context;
use porpoise_functions::aggregate::AggregateCall;
use porpoise_memory::Pool;
use porpoise_types::{DataType, Result};
use porpoise_vector::Chunk;
use rayon::prelude::*;

use super::groups::Groups;
use super::partial::{PARTITIONS, Partial};
use crate::Sizes;
use crate::pipeline::{Feed, InOrder, Sink, SinkInput};

/// Partial results wait for the final phase until they hold this many morsels' worth of groups,
/// and more than twice as many as are merged already. That keeps memory in step with the number
/// of groups, not of rows.
const WAITING_MORSELS: usize = 32;

pub struct HashAggregation {
    key_types: Vec<DataType>,
    aggregates: Vec<AggregateCall>,
    pool: Pool,
    sizes: Sizes,
    arrivals: Mutex<InOrder<Partial>>,
    merged: Mutex<Merged>,
}

#[derive(Default)]
struct Merged {
    /// In morsel order, after everything in `partitions`.
    waiting: Vec<Partial>,
    /// Empty until the first merge.
    partitions: Vec<Groups>,
}

impl HashAggregation {
    pub fn new(
        key_types: Vec<DataType>,
        aggregates: Vec<AggregateCall>,
        pool: Pool,
        sizes: Sizes,
    ) -> Arc<HashAggregation> {
        let (arrivals, merged) = Default::default();
        Arc::new(HashAggregation {
            key_types,
            aggregates,
            pool,
            sizes,
            arrivals,
            merged,
        })
    }

    /// Prepares for the morsels of another pipeline.
    pub fn next_pipeline(&self) {
        self.arrivals.lock().restart();
    }

    /// The final phase, as a source with a morsel for each partition. Few groups make one
    /// partition, and so come out in order of first appearance.
    pub fn no_more_input(self: Arc<Self>, context: Arc<Context>) -> Feed {
        let Merged {
            mut waiting,
            mut partitions,
        } = std::mem::take(&mut *self.merged.lock());
        waiting.extend(self.arrivals.lock().take_ready());
        let few = self.key_types.is_empty() || count_groups(&waiting) <= 4 * self.sizes.chunk_rows;
        if few && partitions.is_empty() && !waiting.iter().any(Partial::is_split) {
            partitions.push(self.groups());
        } else {
            self.partition(&mut waiting, &mut partitions);
        }

        let partitions: Vec<_> = partitions
            .into_iter()
            .map(|part| Mutex::new(Some(part)))
            .collect();
        Feed::computed(partitions.len(), self.sizes.chunk_rows, move |partition| {
            let mut groups = partitions[partition]
                .lock()
                .take()
                .unwrap_or_else(|| self.groups());
            merge(&waiting, partition, &mut groups)?;
            if self.key_types.is_empty() && partition == 0 && groups.len() == 0 {
                groups.assign(&Chunk::new(Vec::new(), 1))?;
            }
            if groups.len() == 0 {
                Ok(Chunk::default())
            } else {
                groups.finish(&context)
            }
        })
    }

    fn groups(&self) -> Groups {
        Groups::new(&self.key_types, &self.aggregates, &self.pool)
    }

    fn partition(&self, waiting: &mut [Partial], partitions: &mut Vec<Groups>) {
        waiting.par_iter_mut().for_each(Partial::split);
        partitions.resize_with(PARTITIONS, || self.groups());
    }

    fn deposit(&self, morsel: usize, partials: Vec<Partial>) -> Result<()> {
        self.arrivals.lock().finish(morsel, partials);
        // A worker that finds another one merging leaves its results to a later turn.
        let Some(mut merged) = self.merged.try_lock() else {
            return Ok(());
        };
        let Merged {
            waiting,
            partitions,
        } = &mut *merged;
        waiting.extend(self.arrivals.lock().take_ready());
        let known: usize = partitions.iter().map(Groups::len).sum();
        let patience = (WAITING_MORSELS * self.sizes.morsel_rows).max(2 * known);
        if self.key_types.is_empty() || count_groups(waiting) <= patience {
            return Ok(());
        }
        let mut waiting = std::mem::take(waiting);
        self.partition(&mut waiting, partitions);
        let numbered = partitions.par_iter_mut().enumerate();
        numbered.try_for_each(|(partition, groups)| merge(&waiting, partition, groups))
    }
}

fn count_groups(partials: &[Partial]) -> usize {
    partials.iter().map(Partial::groups).sum()
}

fn merge(partials: &[Partial], partition: usize, groups: &mut Groups) -> Result<()> {
    let pieces: Vec<_> = partials
        .iter()
        .filter_map(|partial| partial.partition(partition))
        .collect();
    groups.reserve(pieces.iter().map(|piece| piece.keys.rows()).sum());
    pieces.iter().try_for_each(|piece| groups.merge(piece))
}

/// Which columns of a chunk go where in an aggregation.
pub struct Route {
    pub aggregation: Arc<HashAggregation>,
    pub keys: Vec<usize>,
    /// For each aggregate its arguments, or `None` if another route feeds it.
    pub args: Vec<Option<Vec<usize>>>,
}

/// The sink that sends each chunk along several routes.
pub struct Intake(pub Vec<Route>);

impl Sink for Intake {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        let start = |route: &Route| (route.aggregation.groups(), Vec::new());
        Ok(Box::new(Input {
            states: self.0.iter().map(start).collect(),
            intake: self,
        }))
    }
}

struct Input {
    intake: Arc<Intake>,
    /// For each route, the groups being filled and the morsel's finished ones.
    states: Vec<(Groups, Vec<Partial>)>,
}

impl SinkInput for Input {
    fn add_input(&mut self, _morsel: usize, chunk: Chunk) -> Result<()> {
        let flatten = |positions: &Vec<usize>| {
            positions
                .iter()
                .map(|&position| chunk.columns()[position].to_flat())
                .collect()
        };
        for (route, (groups, partials)) in self.intake.0.iter().zip(&mut self.states) {
            let args: Vec<_> = route
                .args
                .iter()
                .map(|args| args.as_ref().map(flatten))
                .collect();
            groups.update(&chunk.project(&route.keys), &args)?;
            // A join can make a morsel any size.
            if groups.len() > route.aggregation.sizes.morsel_rows {
                flush(&route.aggregation, groups, partials)?;
            }
        }
        Ok(())
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        for (route, (groups, partials)) in self.intake.0.iter().zip(&mut self.states) {
            flush(&route.aggregation, groups, partials)?;
            route
                .aggregation
                .deposit(morsel, std::mem::take(partials))?;
        }
        Ok(())
    }
}

fn flush(aggregation: &HashAggregation, groups: &mut Groups, to: &mut Vec<Partial>) -> Result<()> {
    if groups.len() == 0 {
        return Ok(());
    }
    let mut partial = std::mem::replace(groups, aggregation.groups()).into_partial()?;
    // The next morsel is likely to have as many groups.
    groups.reserve(partial.groups());
    if partial.groups() > 4 * aggregation.sizes.chunk_rows {
        partial.split();
    }
    to.push(partial);
    Ok(())
}
