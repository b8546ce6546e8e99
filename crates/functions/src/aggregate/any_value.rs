//! ANY_VALUE.

use porpoise_types::{DataType, Lane, Result};
use porpoise_vector::{Column, Flat, selection};

use super::rows::{bytes_of, grow};
use super::{Accumulator, AggregateFunction, expect_one_argument};
use crate::Context;
use crate::declare::Binding;

pub const ANY_VALUE: AggregateFunction = AggregateFunction {
    name: "any_value",
    returns: result_type,
    accumulator: |call| Box::new(First::new(call.ty.lane())),
    nullable: true,
    description: "The value in the first row, even if it is NULL.",
};

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    expect_one_argument(call)?;
    Ok(call.arg_type(0).clone())
}

/// The origin of a group that has had no row: a NULL, which precedes all kept values.
const NO_ROW: u32 = 0;

/// Keeps, of each batch, the rows that were the first of their groups.
struct First {
    lane: Lane,
    pieces: Vec<Flat>,
    /// For each group, the position of its value among the pieces laid end to end.
    origins: Vec<u32>,
    kept_rows: u32,
    kept_bytes: usize,
}

impl First {
    fn new(lane: Lane) -> First {
        First {
            lane,
            pieces: vec![Flat::all_null(lane, 1)],
            origins: Vec::new(),
            kept_rows: 0,
            kept_bytes: 0,
        }
    }

    fn keep_first(&mut self, rows: impl Iterator<Item = (u32, u32)>, values: &Flat) {
        if self.kept_rows as usize == self.origins.len() {
            return;
        }
        let mut firsts = Vec::new();
        for (row, group) in rows {
            let origin = &mut self.origins[group as usize];
            if *origin == NO_ROW {
                self.kept_rows += 1;
                *origin = self.kept_rows;
                firsts.push(row);
            }
        }
        if !firsts.is_empty() {
            let piece = Column::from(values.take(&firsts)).compact().to_flat();
            self.kept_bytes += piece.bytes();
            self.pieces.push(piece);
        }
    }

    fn column(&self) -> Flat {
        Flat::concat(self.lane, &self.pieces).take(&self.origins)
    }
}

impl Accumulator for First {
    fn grow(&mut self, groups: usize) {
        grow(&mut self.origins, groups, NO_ROW);
    }

    fn update(&mut self, groups: &[u32], args: &[Flat]) -> Result<()> {
        self.keep_first((0..).zip(groups.iter().copied()), &args[0]);
        Ok(())
    }

    fn merge(&mut self, groups: &[u32], states: &[Flat]) -> Result<()> {
        let rows = selection::true_rows(&states[1].clone().into()).into_iter();
        self.keep_first(rows.map(|row| (row, groups[row as usize])), &states[0]);
        Ok(())
    }

    fn into_states(self: Box<Self>) -> Vec<Flat> {
        let had_row: Vec<i8> = self
            .origins
            .iter()
            .map(|&origin| i8::from(origin != NO_ROW))
            .collect();
        vec![self.column(), had_row.into()]
    }

    fn finish(self: Box<Self>, _: &Context) -> Result<Flat> {
        Ok(self.column())
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.origins) + bytes_of(&self.pieces) + self.kept_bytes
    }
}
