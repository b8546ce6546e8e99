//! COUNT.

use porpoise_types::{DataType, Result};
use porpoise_vector::{Flat, NullBuffer};

use super::rows::{bytes_of, cascade, grow};
use super::totals::count_rows;
use super::{Accumulator, AggregateFunction};
use crate::Context;

pub const COUNT: AggregateFunction = AggregateFunction {
    name: "count",
    returns: |_| Ok(DataType::BIGINT),
    accumulator: |_| Box::new(Count::default()),
    nullable: false,
    description: "The number of rows in which no argument is NULL. `COUNT(*)` has no arguments.",
};

#[derive(Default)]
pub struct Count {
    pub counts: Vec<i64>,
}

impl Accumulator for Count {
    fn grow(&mut self, groups: usize) {
        grow(&mut self.counts, groups, 0);
    }

    fn update(&mut self, groups: &[u32], args: &[Flat]) -> Result<()> {
        let masks = args.iter().map(Flat::nulls);
        let nulls = masks.fold(None, |all, mask| NullBuffer::union(all.as_ref(), mask));
        match (nulls, &mut self.counts[..]) {
            (None, counts) => count_rows(counts, groups),
            (Some(nulls), [only]) => *only += (nulls.len() - nulls.null_count()) as i64,
            (Some(nulls), counts) => {
                let groups: Vec<u32> = nulls.valid_indices().map(|row| groups[row]).collect();
                count_rows(counts, &groups);
            }
        }
        Ok(())
    }

    fn merge(&mut self, groups: &[u32], states: &[Flat]) -> Result<()> {
        for (&group, count) in groups.iter().zip(states[0].values().exact::<i64>().iter()) {
            self.counts[group as usize] += count;
        }
        Ok(())
    }

    fn cascade(&mut self, linked: &[bool]) -> Result<()> {
        cascade(&mut self.counts, linked, |earlier, own| *own += earlier);
        Ok(())
    }

    fn into_states(self: Box<Self>) -> Vec<Flat> {
        vec![self.counts.into()]
    }

    fn finish(self: Box<Self>, _: &Context) -> Result<Flat> {
        Ok(self.counts.into())
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.counts)
    }
}
