//! An immutable run of a table's rows.

use porpoise_exec::source::Zone;
use porpoise_memory::{Pool, Reservation};
use porpoise_types::{Result, Value};
use porpoise_vector::{Chunk, Column, Flat, Values, selection};

/// Longer strings are not worth copying into a zone.
const MAX_BOUND_BYTES: usize = 256;

#[derive(Debug)]
pub(super) struct Block {
    pub chunk: Chunk,
    /// One for each column.
    pub zones: Vec<Zone>,
    _memory: Reservation,
}

impl Block {
    /// Copies the rows of `parts`, of which there is at least one, into buffers of its own.
    pub fn new(parts: &[Chunk], pool: &Pool) -> Result<Block> {
        let mut memory = pool.reservation();
        memory.grow(parts.iter().map(Chunk::bytes).sum())?;
        let rows = parts.iter().map(Chunk::rows).sum();
        let width = parts[0].columns().len();
        let columns: Vec<Column> = (0..width).map(|at| join(parts, at)).collect();
        memory.resize(columns.iter().map(owned_bytes).sum())?;
        Ok(Block {
            zones: columns.iter().map(zone).collect(),
            chunk: Chunk::new(columns, rows),
            _memory: memory,
        })
    }
}

fn join(parts: &[Chunk], at: usize) -> Column {
    let pieces: Vec<Column> = parts
        .iter()
        .map(|part| part.columns()[at].clone())
        .collect();
    match Column::concat(pieces[0].lane(), &pieces) {
        Column::Flat(flat) => {
            Flat::new(flat.values().clone().narrowed(), flat.nulls().cloned()).into()
        }
        encoded => encoded,
    }
}

/// A block outlives whatever it shared a dictionary with, so the entries count too.
fn owned_bytes(column: &Column) -> usize {
    match column {
        Column::Dictionary(dictionary) => column.bytes() + dictionary.entries.bytes(),
        _ => column.bytes(),
    }
}

fn zone(column: &Column) -> Zone {
    let flat = column.to_flat();
    let present = match flat.nulls() {
        Some(nulls) => flat.values().take(&selection::matching(nulls.iter())),
        None => flat.values().clone(),
    };
    Zone {
        rows: 0..flat.len(),
        bounds: bounds(&present),
        null_count: Some(flat.len() - present.len()),
    }
}

fn bounds(values: &Values) -> Option<(Value, Value)> {
    match values {
        Values::Real(reals) => {
            let least = reals.iter().copied().reduce(f64::min)?;
            let greatest = reals.iter().copied().reduce(f64::max)?;
            Some((Value::Real(least), Value::Real(greatest)))
        }
        Values::Bytes(strings) => {
            let (least, greatest) = (strings.iter().min()?, strings.iter().max()?);
            let are_short = least.len().max(greatest.len()) <= MAX_BOUND_BYTES;
            are_short.then(|| (Value::bytes(least), Value::bytes(greatest)))
        }
        _ => {
            let (least, greatest) = values.bounds()?;
            Some((Value::Exact(least), Value::Exact(greatest)))
        }
    }
}
