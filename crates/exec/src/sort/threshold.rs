//! The row that further rows must beat to be among the first of a sort.

use std::cmp::{self, Ordering};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use porpoise_memory::Mutex;
use porpoise_types::{Value, ValueRef};
use porpoise_vector::{Chunk, Column, Exact, Flat, Values, Width, selection, with_width};

use super::key::{SortColumn, compare_rows, real_rank};

/// A top-N tightens it as it runs, and shares it with the scans that feed it.
#[derive(Debug)]
pub struct Threshold {
    /// There is at least one.
    keys: Vec<SortColumn>,
    row: Mutex<Option<Arc<Chunk>>>,
    moves: AtomicUsize,
}

/// A worker's copy of a threshold's [bound](Threshold::bound), which spares it the lock.
#[derive(Clone, Default)]
pub struct LastSeen {
    moves: usize,
    bound: Option<Value>,
}

impl Threshold {
    pub(super) fn new(keys: Vec<SortColumn>) -> Threshold {
        let (row, moves) = Default::default();
        Threshold { keys, row, moves }
    }

    pub fn first_key(&self) -> &SortColumn {
        &self.keys[0]
    }

    /// No row is wanted whose first key sorts after this value, once there is one.
    pub fn bound(&self) -> Option<Value> {
        let row = self.row()?;
        Some(row.columns()[self.first_key().position].get(0).to_value())
    }

    /// The rows that may be wanted, going by a `column` of their first key.
    pub fn select(&self, column: &Column, seen: &mut LastSeen) -> Vec<u32> {
        let moves = self.moves.load(Acquire);
        if moves != seen.moves {
            (seen.moves, seen.bound) = (moves, self.bound());
        }
        let Some(bound) = &seen.bound else {
            return selection::all(column.len());
        };
        let orders = compare_column(self.first_key(), column, bound.as_ref());
        if all_after(&orders) {
            return Vec::new();
        }
        selection::matching(orders.iter().map(|order| order.is_le()))
    }

    /// The rows of `chunk` that beat it.
    pub(super) fn filter(&self, chunk: Chunk) -> Chunk {
        match self.row() {
            Some(row) => chunk.select(&rows_before(&self.keys, &chunk, &row)),
            None => chunk,
        }
    }

    /// Moves it to the only row of `chunk`, unless another thread has found a better one.
    pub(super) fn tighten(&self, chunk: Chunk) {
        let mut row = self.row.lock();
        let is_worse = |old: &Arc<Chunk>| compare_rows(&self.keys, (old, 0), (&chunk, 0)).is_gt();
        if row.as_ref().is_none_or(is_worse) {
            *row = Some(Arc::new(chunk));
            self.moves.fetch_add(1, Release);
        }
    }

    fn row(&self) -> Option<Arc<Chunk>> {
        self.row.lock().clone()
    }
}

/// It usually holds, so it does not stop early and can be vectorized.
fn all_after(orders: &[Ordering]) -> bool {
    orders.iter().fold(true, |all, order| all & order.is_gt())
}

/// The rows of `chunk` that come before the only row of `threshold`. Each key is looked at only
/// for the rows that tie on those before it.
fn rows_before(keys: &[SortColumn], chunk: &Chunk, threshold: &Chunk) -> Vec<u32> {
    let mut before = Vec::new();
    // `None` stands for every row.
    let mut tied: Option<Vec<u32>> = None;
    for key in keys {
        let column = &chunk.columns()[key.position];
        let bound = threshold.columns()[key.position].get(0);
        let orders = match &tied {
            Some(rows) => compare_column(key, &column.take(rows), bound),
            None => compare_column(key, column, bound),
        };
        if all_after(&orders) {
            break;
        }
        let rows_that = |wanted| {
            let rows = selection::matching(orders.iter().map(|&order| order == wanted));
            match &tied {
                Some(outer) => selection::compose(outer, rows),
                None => rows,
            }
        };
        before.extend(rows_that(Ordering::Less));
        tied = Some(rows_that(Ordering::Equal));
    }
    before.sort();
    before
}

fn compare_column(key: &SortColumn, column: &Column, bound: ValueRef<'_>) -> Vec<Ordering> {
    match column {
        Column::Constant { value, rows } => vec![key.compare(value.get(0), bound); *rows],
        Column::Dictionary(dictionary) if dictionary.entries.len() < column.len() => {
            let orders = compare_flat(key, &dictionary.entries, bound);
            let codes = dictionary.codes.iter();
            codes.map(|&code| orders[code as usize]).collect()
        }
        _ => compare_flat(key, &column.to_flat(), bound),
    }
}

fn compare_flat(key: &SortColumn, flat: &Flat, bound: ValueRef<'_>) -> Vec<Ordering> {
    let mut orders = compare_values(key, flat.values(), &bound);
    let reversed = match bound {
        ValueRef::Null => !key.nulls_first,
        _ => key.descending,
    };
    if reversed {
        orders.iter_mut().for_each(|order| *order = order.reverse());
    }
    if let Some(nulls) = flat.nulls() {
        let null_order = key.compare(ValueRef::Null, bound);
        for row in (!nulls.inner()).set_indices() {
            orders[row] = null_order;
        }
    }
    orders
}

/// How each value compares with `bound` in ascending order.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn compare_values(key: &SortColumn, values: &Values, bound: &ValueRef) -> Vec<cmp::Ordering> {
    let mut orders = vec![Ordering::Greater; values.len()];
    match *bound {
        ValueRef::Null => {}
        ValueRef::Exact(bound) => with_width!(values.width().max(Width::of(bound)), T => {
            let bound = T::from_i256(bound);
            for (order, value) in orders.iter_mut().zip(values.exact::<T>().iter()) {
                *order = value.cmp(&bound);
            }
        }),
        ValueRef::Real(bound) => {
            let bound = real_rank(bound);
            for (order, &value) in orders.iter_mut().zip(values.reals()) {
                *order = real_rank(value).cmp(&bound);
            }
        }
        ValueRef::Bytes(bound) => {
            let collation = key.ty.collation();
            for (order, text) in orders.iter_mut().zip(values.strings().iter()) {
                *order = collation.compare(text, bound);
            }
        }
    }
    orders
}
