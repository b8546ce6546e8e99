//! The indexes of a segment, which find rows by key without reading any.
//!
//! An index is its keys in order, each with its row, in blocks; and then a directory, with a
//! Bloom filter and the last key of each block. Most segments are ruled out by their least and
//! greatest key or by the filter, and in the rest a key costs the reading of one block.

mod block;
mod bloom;
mod directory;
mod keys;

use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::Chunk;
use serde::{Deserialize, Serialize};

pub(super) use directory::Directory;
pub use keys::Keys;

use super::{Definition, IndexedColumn};
use crate::format;
use crate::store::Checked;

/// What the catalog says of one index.
#[derive(Serialize, Deserialize)]
pub(super) struct IndexSummary {
    pub columns: Vec<IndexedColumn>,
    #[serde(with = "format::bytes")]
    least: Vec<u8>,
    #[serde(with = "format::bytes")]
    greatest: Vec<u8>,
    pub directory: Checked,
}

/// The file of all the indexes that a segment of these rows needs. `memory` grows to cover it.
pub(super) fn write(
    definition: &Definition,
    rows: &Chunk,
    memory: &mut Reservation,
) -> Result<(Vec<u8>, Vec<IndexSummary>)> {
    let (mut file, mut summaries, before) = (Vec::new(), Vec::new(), memory.bytes());
    for columns in definition.indexes() {
        memory.grow(2 * Keys::expected_bytes(&columns, rows))?;
        let keys = Keys::of_rows(definition, &columns, rows);
        let order = keys.in_order();
        let key = |row: Option<&u32>| row.map_or(Vec::new(), |&row| keys.get(row).to_vec());
        summaries.push(IndexSummary {
            columns,
            least: key(order.first()),
            greatest: key(order.last()),
            directory: directory::write(&keys, &order, &mut file),
        });
        memory.resize(before + file.capacity())?;
    }
    Ok((file, summaries))
}

/// Keys to look for in one segment after another.
pub(super) struct Probe<'a> {
    pub keys: &'a Keys,
    order: Vec<u32>,
}

impl<'a> Probe<'a> {
    pub fn new(keys: &'a Keys) -> Probe<'a> {
        let order = keys.in_order();
        Probe { keys, order }
    }

    /// In order, the numbers of the keys that lie within an index's range.
    pub fn within(&self, index: &IndexSummary) -> &[u32] {
        let start = self
            .order
            .partition_point(|&at| *self.keys.get(at) < *index.least);
        let rest = &self.order[start..];
        &rest[..rest.partition_point(|&at| *self.keys.get(at) <= *index.greatest)]
    }
}
