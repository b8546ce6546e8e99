//! Copying the slices of a key range end to end, as each is read.
//!
//! A slice keeps its whole run in memory, even once that is spilled. So a range never holds on to
//! its slices, which would leave nothing to reclaim.

use std::collections::HashMap;
use std::iter::repeat_n;
use std::sync::Arc;

use arrow_buffer::{Buffer, MutableBuffer, NullBufferBuilder, ScalarBuffer};
use porpoise_types::{Lane, ValueRef};
use porpoise_vector::{
    Chunk, Column, Dictionary, Exact, Flat, FlatBuilder, StringsBuilder, Values, Width, with_width,
};

/// Text stays coded while that takes at most one look-up for this many rows.
const ROWS_PER_LOOKUP: usize = 8;
const SPARE_BYTES: usize = 1 << 10;

pub(super) struct Pile {
    columns: Vec<Growing>,
    rows: usize,
    /// No more rows or bytes than these are expected.
    room: (usize, usize),
}

enum Growing {
    Coded(Coded),
    Plain(Items, NullBufferBuilder),
}

enum Items {
    Exact(Width, MutableBuffer),
    Real(Vec<f64>),
    Text(StringsBuilder),
}

/// Each slice brings a dictionary of its own, and they mostly hold the same few strings.
struct Coded {
    codes: Vec<u32>,
    entries: FlatBuilder,
    known: HashMap<Vec<u8>, u32, foldhash::fast::RandomState>,
    null: Option<u32>,
    lookups_left: usize,
}

impl Pile {
    pub fn with_room(rows: usize, bytes: usize) -> Pile {
        Pile {
            columns: Vec::new(),
            rows: 0,
            room: (rows, bytes),
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Appends a slice, which has rows.
    pub fn push(&mut self, slice: &Chunk) {
        if self.rows == 0 {
            let start = |column| Growing::like(column, self.room);
            self.columns = slice.columns().iter().map(start).collect();
        }
        for (growing, column) in self.columns.iter_mut().zip(slice.columns()) {
            growing.push(column, self.room);
        }
        self.rows += slice.rows();
    }

    pub fn finish(self) -> Chunk {
        let columns = self.columns.into_iter().map(Growing::finish);
        Chunk::new(columns.collect(), self.rows)
    }
}

impl Growing {
    fn like(column: &Column, room: (usize, usize)) -> Growing {
        match column {
            Column::Dictionary(_) if column.lane() == Lane::Bytes => Growing::Coded(Coded {
                codes: Vec::with_capacity(room.0),
                entries: FlatBuilder::new(Lane::Bytes),
                known: HashMap::default(),
                null: None,
                lookups_left: room.0 / ROWS_PER_LOOKUP,
            }),
            _ => Growing::plain(column, room),
        }
    }

    fn plain(sample: &Column, (rows, bytes): (usize, usize)) -> Growing {
        let items = match sample.lane() {
            Lane::Exact => {
                let width = sample.base().values().width();
                let item = with_width!(width, T => size_of::<T>());
                Items::Exact(width, MutableBuffer::new(rows * item))
            }
            Lane::Real => Items::Real(Vec::with_capacity(rows)),
            Lane::Bytes => {
                let text = (sample.text_bytes() / sample.len() + 2) * rows;
                Items::Text(StringsBuilder::with_capacity(rows, text.min(bytes)))
            }
        };
        Growing::Plain(items, NullBufferBuilder::new(rows))
    }

    fn push(&mut self, column: &Column, room: (usize, usize)) {
        match self {
            Growing::Coded(coded) if coded.affords(column) => {
                coded.push(column);
            }
            Growing::Coded(_) => {
                let coded = std::mem::replace(self, Growing::plain(column, room));
                self.push(&coded.finish(), room);
                self.push(column, room);
            }
            Growing::Plain(items, nulls) => {
                let flat = column.to_flat();
                match flat.nulls() {
                    Some(mask) => nulls.append_buffer(mask),
                    None => nulls.append_n_non_nulls(flat.len()),
                }
                items.extend(flat.values());
            }
        }
    }

    fn finish(self) -> Column {
        match self {
            Growing::Coded(it) => Column::dictionary(it.codes, Arc::new(it.entries.finish())),
            Growing::Plain(items, mut nulls) => Flat::new(items.finish(), nulls.finish()).into(),
        }
    }
}

impl Items {
    fn extend(&mut self, values: &Values) {
        match self {
            Items::Exact(width, _) if values.width() > *width => {
                let wider = Items::Exact(values.width(), MutableBuffer::new(0));
                let narrow = std::mem::replace(self, wider).finish();
                self.extend(&narrow);
                self.extend(values);
            }
            Items::Exact(width, items) => {
                with_width!(*width, T => items.extend_from_slice(&values.exact::<T>()));
            }
            Items::Real(items) => items.extend_from_slice(values.reals()),
            Items::Text(items) => items.extend(values.strings()),
        }
    }

    fn finish(self) -> Values {
        match self {
            Items::Exact(width, items) => with_width!(width, T => {
                <T as Exact>::wrap(ScalarBuffer::from(Buffer::from(items)))
            }),
            Items::Real(items) => items.into(),
            Items::Text(items) => items.finish().into(),
        }
    }
}

impl Coded {
    /// Entries that the rows do not use are copied too, so they must not outweigh the rows.
    fn affords(&self, column: &Column) -> bool {
        let base = column.base();
        let excess = base.bytes().saturating_sub(SPARE_BYTES);
        base.len() <= self.lookups_left && (excess == 0 || excess <= column.flat_bytes())
    }

    fn push(&mut self, column: &Column) {
        let base = column.base();
        self.lookups_left -= base.len();
        let ours: Vec<u32> = (0..base.len()).map(|at| self.code(base.get(at))).collect();
        match column {
            Column::Dictionary(Dictionary { codes, .. }) => {
                self.codes.extend(codes.iter().map(|&it| ours[it as usize]));
            }
            Column::Constant { rows, .. } => self.codes.extend(repeat_n(ours[0], *rows)),
            Column::Flat(_) => self.codes.extend(ours),
        }
    }

    fn code(&mut self, value: ValueRef<'_>) -> u32 {
        let next = self.known.len() as u32 + u32::from(self.null.is_some());
        let code = match value {
            ValueRef::Bytes(text) => match self.known.get(text) {
                Some(&code) => code,
                None => *self.known.entry(text.to_vec()).or_insert(next),
            },
            _ => *self.null.get_or_insert(next),
        };
        if code == next {
            self.entries.push(value);
        }
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{random_chunk, rows_of};

    #[test]
    fn slices_in_any_encoding_come_back_end_to_end() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let mut pile = Pile::with_room(random.usize(..3000), 1000);
            let mut expected = Vec::new();
            for rows in [40, 1, 25, 60] {
                let slice = random_chunk(&mut random, rows);
                pile.push(&slice);
                expected.extend(rows_of(&slice));
            }
            assert_eq!(rows_of(&pile.finish()), expected);
        }
    }
}
