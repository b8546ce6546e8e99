//! A set of groups with their aggregates' states. Both phases use it.

use porpoise_functions::Context;
use porpoise_functions::aggregate::{Accumulator, AggregateCall};
use porpoise_memory::{Pool, Reservation};
use porpoise_types::{DataType, Result};
use porpoise_vector::{Chunk, Column, Flat};

use super::GroupTable;
use super::partial::{Partial, Piece};

pub struct Groups {
    table: GroupTable,
    /// Each group's key as it was first spelled.
    keys: Vec<Chunk>,
    key_bytes: usize,
    accumulators: Vec<Box<dyn Accumulator>>,
    memory: Reservation,
}

impl Groups {
    pub fn new(key_types: &[DataType], aggregates: &[AggregateCall], pool: &Pool) -> Groups {
        Groups {
            table: GroupTable::new(key_types),
            keys: Vec::new(),
            key_bytes: 0,
            accumulators: aggregates.iter().map(AggregateCall::accumulator).collect(),
            memory: pool.reservation(),
        }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn reserve(&mut self, groups: usize) {
        self.table.reserve(groups);
    }

    /// Adds rows to the aggregates for which `args` has columns.
    pub fn update(&mut self, keys: &Chunk, args: &[Option<Vec<Flat>>]) -> Result<()> {
        let groups = self.assign(keys)?;
        for (accumulator, args) in self.accumulators.iter_mut().zip(args) {
            if let Some(args) = args {
                accumulator.update(&groups, args)?;
            }
        }
        Ok(())
    }

    pub fn merge(&mut self, piece: &Piece) -> Result<()> {
        let groups = self.assign(&piece.keys)?;
        for (accumulator, states) in self.accumulators.iter_mut().zip(&piece.states) {
            accumulator.merge(&groups, states)?;
        }
        Ok(())
    }

    /// The group of each row, with a state ready for it in every accumulator.
    pub fn assign(&mut self, keys: &Chunk) -> Result<Vec<u32>> {
        let assignment = self.table.assign(keys);
        if !assignment.new_rows.is_empty() {
            let new_keys = keys.select(&assignment.new_rows).compact();
            self.key_bytes += new_keys.bytes();
            self.keys.push(new_keys);
            let groups = self.len();
            self.accumulators
                .iter_mut()
                .for_each(|accumulator| accumulator.grow(groups));
        }
        let states: usize = self
            .accumulators
            .iter()
            .map(|accumulator| accumulator.bytes())
            .sum();
        self.memory
            .resize(self.table.bytes() + self.key_bytes + states)?;
        Ok(assignment.groups)
    }

    pub fn into_partial(self) -> Result<Partial> {
        let states = self
            .accumulators
            .into_iter()
            .map(Accumulator::into_states)
            .collect();
        let piece = Piece {
            keys: Chunk::concat(&self.keys),
            states,
        };
        Partial::new(piece, self.table.hashes(), self.memory)
    }

    /// The keys and then the results.
    pub fn finish(self, context: &Context) -> Result<Chunk> {
        let mut chunk = Chunk::concat(&self.keys);
        for accumulator in self.accumulators {
            chunk.push(Column::from(accumulator.finish(context)?));
        }
        Ok(chunk)
    }
}
