//! Sort keys, and the order that they define.

use std::cmp::Ordering;

use porpoise_types::{DataType, ValueRef};
use porpoise_vector::Chunk;

/// One key of a sort. Text is ordered by the collation of its type.
#[derive(Clone, Debug)]
pub struct SortColumn {
    pub position: usize,
    pub ty: DataType,
    pub descending: bool,
    /// Whether NULLs come before all values, whatever the direction.
    pub nulls_first: bool,
}

impl SortColumn {
    /// As in MySQL, NULL is the lowest value, so it comes last when descending.
    pub fn new(position: usize, ty: DataType, descending: bool) -> SortColumn {
        SortColumn {
            position,
            ty,
            descending,
            nulls_first: !descending,
        }
    }

    #[inline]
    pub(crate) fn compare(&self, a: ValueRef<'_>, b: ValueRef<'_>) -> Ordering {
        let ascending = match (a, b) {
            (ValueRef::Exact(a), ValueRef::Exact(b)) => a.cmp(&b),
            (ValueRef::Real(a), ValueRef::Real(b)) => real_rank(a).cmp(&real_rank(b)),
            (ValueRef::Bytes(a), ValueRef::Bytes(b)) => self.ty.collation().compare(a, b),
            _ => {
                let is_late = |value| matches!(value, ValueRef::Null) != self.nulls_first;
                return is_late(a).cmp(&is_late(b));
            }
        };
        if self.descending {
            ascending.reverse()
        } else {
            ascending
        }
    }
}

/// An integer that orders as the double does, and is the same for both zeros.
#[inline]
pub(crate) fn real_rank(value: f64) -> i64 {
    let magnitude = value.abs().to_bits() as i64;
    if value < 0.0 { -magnitude } else { magnitude }
}

/// Orders two rows, each given as a chunk and a row number.
pub(crate) fn compare_rows(
    keys: &[SortColumn],
    (a, a_row): (&Chunk, usize),
    (b, b_row): (&Chunk, usize),
) -> Ordering {
    let mut orders = keys.iter().map(|key| {
        let (a, b) = (&a.columns()[key.position], &b.columns()[key.position]);
        key.compare(a.get(a_row), b.get(b_row))
    });
    orders.find(|o| o.is_ne()).unwrap_or(Ordering::Equal)
}

/// The row numbers of `chunk` in stable order, found by comparing values.
pub(super) fn comparison_sort(keys: &[SortColumn], chunk: &Chunk) -> Vec<u32> {
    let mut order = porpoise_vector::selection::all(chunk.rows());
    order.sort_by(|&a, &b| compare_rows(keys, (chunk, a as usize), (chunk, b as usize)));
    order
}

/// The input columns that a sort holds, each once, and what it does with them.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    /// Positions in the input. The other two fields count within this list.
    pub held: Vec<usize>,
    pub keys: Vec<SortColumn>,
    pub output: Vec<usize>,
}

impl Layout {
    pub fn new(mut keys: Vec<SortColumn>, mut output: Vec<usize>) -> Layout {
        let mut held = Vec::new();
        let key_positions = keys.iter_mut().map(|key| &mut key.position);
        for position in key_positions.chain(&mut output) {
            let known = held.iter().position(|other| other == position);
            if known.is_none() {
                held.push(*position);
            }
            *position = known.unwrap_or(held.len() - 1);
        }
        Layout { held, keys, output }
    }
}

/// How many leading columns it takes to cover `keys`.
pub(super) fn key_columns(keys: &[SortColumn]) -> usize {
    keys.iter().map(|key| key.position + 1).max().unwrap_or(0)
}
