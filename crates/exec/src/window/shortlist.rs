//! Dropping rows that cannot be among the first few of their partitions, before they are sorted.
//!
//! Each morsel is judged alone, so no worker waits for another, and the same rows stay each time.

use porpoise_memory::{Pool, Reservation};
use porpoise_types::{DataType, Result, i256};
use porpoise_vector::{Chunk, Flat, Values, Width, selection};

use crate::Sizes;
use crate::aggregate::GroupTable;
use crate::operators::{Projector, Refill};
use crate::pipeline::{Next, Operator};
use crate::plan::Shortlist;
use crate::sort::real_rank;

/// A morsel is no longer judged once over one row in this many may have to stay.
const LEAST_ROWS_PER_PLACE: usize = 4;

pub struct Shortlisting {
    child: Box<dyn Operator>,
    /// Gives the partition's keys, and then the key of the order.
    keys: Projector,
    leaders: Leaders,
    refill: Refill,
}

/// The best scores of each partition so far. A lower score is a better one.
struct Leaders {
    plan: Shortlist,
    partitions: GroupTable,
    /// For each partition, as many as there are places, ascending.
    scores: Vec<i64>,
    memory: Reservation,
    sizes: Sizes,
}

impl Shortlisting {
    pub fn new(
        child: Box<dyn Operator>,
        plan: &Shortlist,
        keys: Projector,
        pool: &Pool,
        sizes: Sizes,
    ) -> Shortlisting {
        Shortlisting {
            child,
            keys,
            leaders: Leaders::new(plan.clone(), pool, sizes),
            refill: Refill::new(sizes.chunk_rows),
        }
    }

    fn reset(&mut self) {
        let old = &self.leaders;
        self.leaders = Leaders::new(old.plan.clone(), old.memory.pool(), old.sizes);
        self.refill.reset();
    }
}

impl Operator for Shortlisting {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.reset();
        self.child.open(morsel)
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        self.refill.next(chunk, |part| {
            let next = self.child.next(part)?;
            if next == Next::Ready && !self.leaders.is_full() {
                let keys = self.keys.project(part.clone())?;
                *part = part.select(&self.leaders.judge(keys)?);
            }
            Ok(next)
        })
    }

    fn close(&mut self) {
        self.reset();
        self.child.close();
    }
}

impl Leaders {
    fn new(plan: Shortlist, pool: &Pool, sizes: Sizes) -> Leaders {
        let types: Vec<DataType> = plan.partition.iter().map(|it| it.ty.clone()).collect();
        Leaders {
            plan,
            partitions: GroupTable::new(&types, pool),
            scores: Vec::new(),
            memory: pool.reservation(),
            sizes,
        }
    }

    fn is_full(&self) -> bool {
        self.scores.len() * LEAST_ROWS_PER_PLACE > self.sizes.morsel_rows || self.is_too_heavy()
    }

    fn is_too_heavy(&self) -> bool {
        self.partitions.weight() + self.score_bytes() > self.sizes.work_bytes / 2
    }

    /// Their list may be half empty.
    fn score_bytes(&self) -> usize {
        2 * self.partitions.len() * self.plan.places * size_of::<i64>()
    }

    /// The rows that those so far, these included, do not keep from a place.
    fn judge(&mut self, keys: Chunk) -> Result<Vec<u32>> {
        let (places, width) = (self.plan.places, self.plan.partition.len());
        let scores = scores(&keys.columns()[width].to_flat(), self.plan.descends);
        let groups = self
            .partitions
            .assign(&keys.project(&Vec::from_iter(0..width)), None)?;
        if self.is_too_heavy() {
            return Ok(selection::all(keys.rows()));
        }
        self.memory.resize(self.score_bytes())?;
        self.scores.resize(self.partitions.len() * places, i64::MAX);

        // Rows in the order of time often come best last, and each would displace the one before.
        let rows = groups.iter().zip(&scores);
        match scores.last() < scores.first() {
            true => rows.clone().rev().for_each(|it| self.enter(it)),
            false => rows.clone().for_each(|it| self.enter(it)),
        }
        let worst = |group: u32| self.scores[(group as usize + 1) * places - 1];
        Ok(selection::matching(
            rows.map(|(&group, &score)| score <= worst(group)),
        ))
    }

    #[inline]
    fn enter(&mut self, (&group, &score): (&u32, &i64)) {
        let places = self.plan.places;
        let best = &mut self.scores[group as usize * places..][..places];
        if score >= best[places - 1] {
            return;
        }
        let place = best.partition_point(|&it| it < score);
        if !(self.plan.is_dense && best[place] == score) {
            best.copy_within(place..places - 1, place + 1);
            best[place] = score;
        }
    }
}

/// Numbers that never contradict the order of the keys, though different keys may share one.
fn scores(keys: &Flat, descends: bool) -> Vec<i64> {
    let clamped = |&key: &i256| key.clamp(i64::MIN.into(), i64::MAX.into()).as_i128() as i64;
    let mut scores: Vec<i64> = match keys.values() {
        Values::Real(reals) => reals.iter().map(|&it| real_rank(it)).collect(),
        narrow if narrow.width() <= Width::I64 => narrow.exact().into_owned(),
        wide => wide.exact().iter().map(clamped).collect(),
    };
    selection::fill_nulls(&mut scores, keys.nulls(), i64::MIN);
    if descends {
        scores.iter_mut().for_each(|score| *score = !*score);
    }
    scores
}
