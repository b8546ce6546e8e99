//! The final phase of one partition.

use std::sync::Arc;

use porpoise_memory::Reservation;
use porpoise_types::{DataType, Result};
use porpoise_vector::{Chunk, Flat};

use super::HashAggregation;
use crate::sort::{SortBuffer, SortColumn, SortedRanges};
use crate::spill::{Kept, Partitioner, Partitions, pieces};

/// The finished groups of a partition, in as many parts as it takes to fit them in memory.
///
/// Cutting scrambles the groups. If their order could show in the answer, the rows get a last
/// column that numbers them, and the groups are sorted back by their first rows.
pub(super) struct Results {
    aggregation: Arc<HashAggregation>,
    ordered: bool,
    /// The parts to do, last first, each with the partitioner that made it. That is `None` if
    /// cutting did not help, because the pieces repeat a few groups.
    pending: Vec<(Vec<Kept>, Option<Partitioner>)>,
    /// Takes the finished parts, once the rows are numbered.
    sorter: Option<SortBuffer>,
    sorted: Option<Box<dyn Iterator<Item = Result<Chunk>> + Send>>,
    /// For the chunk given last.
    memory: Option<Reservation>,
}

impl Iterator for Results {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        self.memory = None;
        if let Some((part, partitioner)) = self.pending.pop() {
            return Some(self.work_on(part, partitioner));
        }
        if let Some(sorter) = self.sorter.take() {
            match sorter.no_more_input() {
                Ok(ranges) => self.sorted = Some(Box::new(read_in_order(ranges))),
                Err(error) => return Some(Err(error)),
            }
        }
        self.sorted.as_mut()?.next()
    }
}

impl Results {
    pub fn new(
        aggregation: Arc<HashAggregation>,
        pieces: Vec<Kept>,
        partitioner: Partitioner,
        ordered: bool,
    ) -> Results {
        Results {
            aggregation,
            ordered,
            pending: vec![(pieces, Some(partitioner))],
            sorter: None,
            sorted: None,
            memory: None,
        }
    }

    fn work_on(&mut self, part: Vec<Kept>, partitioner: Option<Partitioner>) -> Result<Chunk> {
        let aggregation = &*self.aggregation;
        let has_keys = !aggregation.key_types.is_empty();
        let parts = pieces::flat_bytes(&part).div_ceil(aggregation.sizes.work_bytes);
        let too_large = partitioner.filter(|_| parts > 1 && has_keys);
        if let Some(finer) = too_large.and_then(|it| it.refine(2 * parts)) {
            let mut parts = self.cut(part, finer)?.0;
            parts.retain(|part| !part.is_empty());
            let helped = (parts.len() > 1).then_some(finer);
            self.pending
                .extend(parts.into_iter().rev().map(|part| (part, helped)));
            return Ok(Chunk::default());
        }
        if let Some(sorter) = &self.sorter {
            let (chunk, _memory) = self.merge_numbered(part)?;
            sorter.add_input(0, &chunk)?;
            sorter.end_morsel(0)?;
            return Ok(Chunk::default());
        }

        let mut groups = aggregation.merge(part)?;
        if !has_keys {
            groups.assign(&Chunk::new(Vec::new(), 1), None)?;
        }
        let (chunk, memory) = groups.finish(&aggregation.context)?;
        self.memory = Some(memory);
        Ok(chunk)
    }

    fn cut(&mut self, part: Vec<Kept>, finer: Partitioner) -> Result<Partitions> {
        let HashAggregation { stash, sizes, .. } = &*self.aggregation;
        if !self.ordered || self.sorter.is_some() {
            return finer.split_all(part, stash, sizes.work_bytes / 2);
        }
        let width = self.aggregation.key_types.len() + self.aggregation.state_widths.len();
        let keys = vec![SortColumn::new(width, DataType::BIGINT, false)];
        let output = (0..width).collect();
        self.sorter = Some(SortBuffer::new(keys, output, None, stash.clone(), *sizes));

        let (mut partitions, mut next) = (Partitions::default(), 0);
        for batch in pieces::batches(part, sizes.work_bytes / 2) {
            let (mut whole, mut memory) = pieces::concat(batch, stash)?;
            memory.grow(whole.rows() * size_of::<i64>())?;
            let numbers = next..next + whole.rows() as i64;
            next = numbers.end;
            whole.push(Flat::from(Vec::from_iter(numbers)).into());
            partitions.append(finer.split(&whole, stash)?, stash)?;
        }
        Ok(partitions)
    }

    /// The finished groups, each with the number of its first row.
    fn merge_numbered(&self, part: Vec<Kept>) -> Result<(Chunk, [Reservation; 2])> {
        let aggregation = &*self.aggregation;
        let (mut groups, mut firsts) = (aggregation.groups(), Vec::new());
        let mut for_firsts = aggregation.stash.pool().reservation();
        for piece in pieces::replay(part) {
            let piece = piece?;
            let last = piece.columns().len() - 1;
            let partial = piece.project(&Vec::from_iter(0..last));
            let assigned = groups.merge(&partial, &aggregation.state_widths)?;
            for_firsts.resize(2 * groups.len() * size_of::<i64>())?;
            firsts.resize(groups.len(), i64::MAX);
            let numbers = piece.columns()[last].to_flat();
            for (group, &number) in assigned.into_iter().zip(&*numbers.values().exact::<i64>()) {
                firsts[group as usize] = number.min(firsts[group as usize]);
            }
        }
        let (mut chunk, memory) = groups.finish(&aggregation.context)?;
        chunk.push(Flat::from(firsts).into());
        Ok((chunk, [memory, for_firsts]))
    }
}

fn read_in_order(sorted: SortedRanges) -> impl Iterator<Item = Result<Chunk>> + Send {
    (0..sorted.ranges()).flat_map(move |range| {
        let (chunks, error) = match sorted.read(range) {
            Ok(chunks) => (chunks, None),
            Err(error) => (Vec::new(), Some(Err(error))),
        };
        pieces::replay(chunks).chain(error)
    })
}
