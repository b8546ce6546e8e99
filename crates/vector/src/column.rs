//! A column in one of its three encodings.

use std::sync::Arc;

use arrow_buffer::ScalarBuffer;
use porpoise_types::{Lane, ValueRef};

use crate::values::gather;
use crate::{Extent, Flat, Values, with_width};

#[derive(Clone, Debug)]
pub enum Column {
    /// The single row of `value`, `rows` times.
    Constant {
        value: Arc<Flat>,
        rows: usize,
    },
    Flat(Flat),
    Dictionary(Dictionary),
}

/// Rows as positions in a list of entries. NULL is an entry like any other, and entries may
/// repeat or go unused. Chunks that share the `Arc` let work on the entries be done once.
#[derive(Clone, Debug)]
pub struct Dictionary {
    pub codes: ScalarBuffer<u32>,
    pub entries: Arc<Flat>,
}

impl Column {
    pub fn constant(lane: Lane, value: ValueRef<'_>, rows: usize) -> Column {
        Column::Constant {
            value: Arc::new(Flat::from_values(lane, [value])),
            rows,
        }
    }

    pub fn dictionary(codes: impl Into<ScalarBuffer<u32>>, entries: Arc<Flat>) -> Column {
        Column::Dictionary(Dictionary {
            codes: codes.into(),
            entries,
        })
    }

    pub fn len(&self) -> usize {
        match self {
            Column::Constant { rows, .. } => *rows,
            Column::Flat(flat) => flat.len(),
            Column::Dictionary(dictionary) => dictionary.codes.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The values that the rows are drawn from.
    pub fn base(&self) -> &Flat {
        match self {
            Column::Constant { value, .. } => value,
            Column::Flat(flat) => flat,
            Column::Dictionary(dictionary) => &dictionary.entries,
        }
    }

    pub fn lane(&self) -> Lane {
        self.base().values().lane()
    }

    #[inline]
    pub fn get(&self, row: usize) -> ValueRef<'_> {
        match self {
            Column::Constant { value, .. } => value.get(0),
            Column::Flat(flat) => flat.get(row),
            Column::Dictionary(Dictionary { codes, entries }) => entries.get(codes[row] as usize),
        }
    }

    pub fn to_flat(&self) -> Flat {
        match self {
            Column::Constant { value, rows } => value.repeat(*rows),
            Column::Flat(flat) => flat.clone(),
            Column::Dictionary(Dictionary { codes, entries }) => entries.take(codes),
        }
    }

    /// The given rows, in that order and in the same encoding; they may repeat.
    pub fn take(&self, rows: &[u32]) -> Column {
        match self {
            Column::Constant { value, .. } => Column::Constant {
                value: value.clone(),
                rows: rows.len(),
            },
            Column::Flat(flat) => Column::Flat(flat.take(rows)),
            Column::Dictionary(Dictionary { codes, entries }) => {
                Column::dictionary(gather(codes, rows), entries.clone())
            }
        }
    }

    pub fn slice(&self, start: usize, rows: usize) -> Column {
        match self {
            Column::Constant { value, .. } => Column::Constant {
                value: value.clone(),
                rows,
            },
            Column::Flat(flat) => Column::Flat(flat.slice(start, rows)),
            Column::Dictionary(Dictionary { codes, entries }) => {
                Column::dictionary(codes.slice(start, rows), entries.clone())
            }
        }
    }

    /// The sum of the lengths of its rows' strings, if it has any.
    pub fn text_bytes(&self) -> usize {
        let Values::Bytes(strings) = self.base().values() else {
            return 0;
        };
        match self {
            Column::Constant { rows, .. } => strings.text_bytes() * rows,
            Column::Flat(_) => strings.text_bytes(),
            Column::Dictionary(Dictionary { codes, .. }) => {
                let extents = &strings.extents()[..];
                let length = |code: usize| Extent::length(extents[code]);
                // Flags and identifiers mostly have one length.
                if extents.len() < codes.len()
                    && (1..extents.len()).all(|it| length(it) == length(0))
                {
                    return length(0) * codes.len();
                }
                codes.iter().map(|&code| length(code as usize)).sum()
            }
        }
    }

    /// What it takes once it is flat, as it may become when joined to others.
    pub fn flat_bytes(&self) -> usize {
        let item = with_width!(self.base().values().width(), T => size_of::<T>());
        item * self.len() + self.text_bytes()
    }

    /// The memory that this column adds to what it shares with others.
    pub fn bytes(&self) -> usize {
        match self {
            Column::Constant { value, .. } => value.bytes(),
            Column::Flat(flat) => flat.bytes(),
            Column::Dictionary(dictionary) => dictionary.codes.len() * size_of::<u32>(),
        }
    }
}

impl From<Flat> for Column {
    fn from(flat: Flat) -> Column {
        Column::Flat(flat)
    }
}
