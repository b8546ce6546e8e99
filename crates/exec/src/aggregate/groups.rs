//! A set of groups with their aggregates' states. Both phases use it.

use porpoise_functions::Context;
use porpoise_functions::aggregate::{Accumulator, AggregateCall};
use porpoise_memory::{Pool, Reservation};
use porpoise_types::{DataType, Result};
use porpoise_vector::{Chunk, Column, Flat};

use super::GroupTable;

/// What a state is taken to need, until its accumulator can say.
const STATE_BYTES: usize = 8;

pub struct Groups {
    table: GroupTable,
    accumulators: Vec<Box<dyn Accumulator>>,
    /// For the accumulators.
    memory: Reservation,
}

impl Groups {
    pub fn new(key_types: &[DataType], aggregates: &[AggregateCall], pool: &Pool) -> Groups {
        Groups {
            table: GroupTable::new(key_types, pool),
            accumulators: aggregates.iter().map(AggregateCall::accumulator).collect(),
            memory: pool.reservation(),
        }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// About what they take. It depends on nothing but the chunks that were added.
    pub fn weight(&self) -> usize {
        self.table.weight() + self.memory.bytes()
    }

    pub fn reserve(&mut self, groups: usize, bytes: usize) -> Result<()> {
        self.table.reserve(groups, bytes)
    }

    /// Adds rows to the aggregates for which `args` has columns. Gives the group of each row.
    pub fn update(&mut self, keys: &Chunk, args: &[Option<Vec<Flat>>]) -> Result<Vec<u32>> {
        let groups = self.assign(keys, None)?;
        for (accumulator, args) in self.accumulators.iter_mut().zip(args) {
            if let Some(args) = args {
                accumulator.update(&groups, args)?;
            }
        }
        self.settle()?;
        Ok(groups)
    }

    /// Adds rows that [`into_partial`](Self::into_partial) gave. `widths` says how many columns
    /// of state each aggregate has. Gives the group of each row.
    pub fn merge(&mut self, partial: &Chunk, widths: &[usize]) -> Result<Vec<u32>> {
        let (front, states) = partial
            .columns()
            .split_at(partial.columns().len() - widths.iter().sum::<usize>());
        let (hashes, keys) = (
            front[0].to_flat(),
            Chunk::new(front[1..].to_vec(), partial.rows()),
        );
        let groups = self.assign(&keys, Some(&hashes.values().exact()))?;
        let mut states = states.iter().map(Column::to_flat);
        for (accumulator, &width) in self.accumulators.iter_mut().zip(widths) {
            accumulator.merge(&groups, &states.by_ref().take(width).collect::<Vec<_>>())?;
        }
        self.settle()?;
        Ok(groups)
    }

    /// The group of each row, with a state ready for it in every accumulator.
    pub fn assign(&mut self, keys: &Chunk, hashes: Option<&[i64]>) -> Result<Vec<u32>> {
        let groups = self.table.assign(keys, hashes)?;
        let count = self.len();
        let least = count * self.accumulators.len() * STATE_BYTES;
        self.memory.resize(least.max(self.memory.bytes()))?;
        self.accumulators
            .iter_mut()
            .for_each(|accumulator| accumulator.grow(count));
        Ok(groups)
    }

    fn settle(&mut self) -> Result<()> {
        self.memory.resize(
            self.accumulators
                .iter()
                .map(|accumulator| accumulator.bytes())
                .sum(),
        )
    }

    /// The groups as plain columns: the hash, the keys and then the states.
    pub fn into_partial(self) -> Result<(Chunk, Reservation)> {
        let hashes = Flat::from(self.table.hashes());
        self.into_chunk(Some(hashes), |accumulator| Ok(accumulator.into_states()))
    }

    /// The keys and then the results.
    pub fn finish(self, context: &Context) -> Result<(Chunk, Reservation)> {
        self.into_chunk(None, |accumulator| Ok(vec![accumulator.finish(context)?]))
    }

    fn into_chunk(
        mut self,
        first: Option<Flat>,
        columns_of: impl Fn(Box<dyn Accumulator>) -> Result<Vec<Flat>>,
    ) -> Result<(Chunk, Reservation)> {
        let rows = self.len();
        self.memory.grow(self.table.copy_bytes())?;
        let mut columns: Vec<Column> = first.into_iter().map(Column::from).collect();
        columns.extend(self.table.keys().into_columns());
        drop(self.table);
        for accumulator in self.accumulators {
            columns.extend(columns_of(accumulator)?.into_iter().map(Column::from));
        }
        let chunk = Chunk::new(columns, rows);
        self.memory.resize(chunk.held_bytes())?;
        Ok((chunk, self.memory))
    }
}
