//! An immutable run of a table's rows: a Parquet file of one row group, and a file of indexes.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use porpoise_exec::source::Zone;
use porpoise_memory::{Pool, Reservation};
use porpoise_types::{DataType, Error, Result};
use porpoise_vector::{Chunk, Column};
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Cached};
use super::index::{self, Directory, IndexSummary, Keys, Probe};
use super::{IndexedColumn, Table, zone};
use crate::format::StoredValue;
use crate::parquet::segment::{ColumnDecoder, ColumnPlace, encode};
use crate::store::{Blob, Checked};

pub struct Segment {
    pub id: u64,
    pub summary: Summary,
    data: Blob,
    keys: Option<Blob>,
    cache: Arc<Cache>,
    /// When each column was last wanted and not in the cache, or zero.
    last_missed: Vec<AtomicU64>,
}

/// What the catalog says of a segment. With it, no footer has to be read.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub rows: usize,
    data: Checked,
    keys: Option<Checked>,
    columns: Vec<ColumnSummary>,
    indexes: Vec<IndexSummary>,
}

#[derive(Serialize, Deserialize)]
struct ColumnSummary {
    place: ColumnPlace,
    crc: u32,
    decoded_bytes: usize,
    nulls: usize,
    bounds: Option<(StoredValue, StoredValue)>,
}

/// A column of a segment, ready to be read from front to back.
pub(super) enum ColumnReader {
    Decoded(Arc<Cached<Column>>),
    Encoded(Box<(ColumnDecoder, Reservation)>),
}

impl Summary {
    pub fn decoded_bytes(&self) -> usize {
        self.columns.iter().map(|it| it.decoded_bytes).sum()
    }
}

impl Segment {
    /// Encodes and stores `rows`, of which there is at least one.
    pub(super) fn write(table: &Table, rows: &Chunk, may_be_held: bool) -> Result<Segment> {
        let (workshop, definition) = (&table.workshop, &table.definition);
        let sizes: Vec<usize> = rows.columns().iter().map(Column::flat_bytes).collect();
        let scratch = 3 * sizes.iter().max().unwrap_or(&0);
        let mut memory = workshop
            .memory
            .reserve(sizes.iter().sum::<usize>() / 2 + scratch)?;
        let encoded = encode(&definition.fields, rows)?;
        memory.resize(encoded.bytes.capacity())?;
        let (keys, indexes) = index::write(definition, rows, &mut memory)?;

        let places = encoded.columns.into_iter().zip(rows.columns()).zip(sizes);
        let columns = places.map(|((place, column), decoded_bytes)| ColumnSummary {
            crc: Checked::within(&encoded.bytes, place.bytes.clone()).crc,
            place,
            decoded_bytes,
            nulls: zone::null_count(column),
            bounds: zone::bounds(column).map(|(low, high)| (StoredValue(low), StoredValue(high))),
        });
        let whole = |bytes: &[u8]| Checked::within(bytes, 0..bytes.len() as u64);
        let summary = Summary {
            rows: rows.rows(),
            data: whole(&encoded.bytes),
            keys: (!indexes.is_empty()).then(|| whole(&keys)),
            columns: columns.collect(),
            indexes,
        };

        let blobs = &workshop.blobs;
        let is_held = may_be_held && blobs.can_hold(encoded.bytes.len() + keys.len());
        let mut contents = [&encoded.bytes, &keys].into_iter();
        let store = |name, _| match (contents.next().map_or(&[][..], |it| it), is_held) {
            (bytes, true) => blobs.hold(name, bytes),
            (bytes, false) => blobs.write(name, bytes, table.lifetime),
        };
        let segment = Segment::stored(blobs.new_id(), summary, workshop.cache.clone(), store)?;
        // Being written counts as a first use, so that its first scan keeps what it decodes.
        for missed in &segment.last_missed {
            missed.store(segment.cache.now(), Relaxed);
        }
        Ok(segment)
    }

    /// `blob` gives the file of this name and size: first the rows, then any indexes.
    pub fn stored(
        id: u64,
        summary: Summary,
        cache: Arc<Cache>,
        mut blob: impl FnMut(String, u64) -> Result<Blob>,
    ) -> Result<Segment> {
        let mut file = |kind, whole: &Checked| blob(format!("{id}.{kind}"), whole.bytes.end);
        Ok(Segment {
            id,
            data: file("parquet", &summary.data)?,
            keys: summary
                .keys
                .as_ref()
                .map(|it| file("keys", it))
                .transpose()?,
            last_missed: summary.columns.iter().map(|_| 0.into()).collect(),
            summary,
            cache,
        })
    }

    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        [&self.data].into_iter().chain(&self.keys)
    }

    pub(super) fn is_held(&self) -> bool {
        self.data.held().is_some()
    }

    pub(super) fn verify(&self, memory: &Pool) -> Result<()> {
        let wholes = [&self.summary.data].into_iter().chain(&self.summary.keys);
        self.blobs().zip(wholes).try_for_each(|(blob, whole)| {
            let _memory = memory.reserve(whole.size())?;
            blob.read(whole).map(drop)
        })
    }

    pub(super) fn zone(&self, column: usize) -> Zone {
        let ColumnSummary { bounds, nulls, .. } = &self.summary.columns[column];
        Zone {
            rows: 0..self.summary.rows,
            bounds: bounds
                .as_ref()
                .map(|(low, high)| (low.0.clone(), high.0.clone())),
            null_count: Some(*nulls),
        }
    }

    /// A column enters the cache when it is wanted a second time. Until then, and if there is no
    /// room, only the rows that are asked for are decoded.
    pub(super) fn column(&self, column: usize, ty: &DataType, pool: &Pool) -> Result<ColumnReader> {
        let (slot, bytes) = (
            (self.id, column),
            self.summary.columns[column].decoded_bytes,
        );
        let wanted = || self.last_missed[column].swap(self.cache.now(), Relaxed);
        if let Some(cached) = self.cache.get(slot) {
            return Ok(ColumnReader::Decoded(cached));
        }
        let wanted = wanted();
        if wanted == 0 || !self.cache.admits(bytes, wanted) {
            let decoder = self.decoder(column, ty, pool)?;
            return Ok(ColumnReader::Encoded(Box::new(decoder)));
        }
        let cached = self.cache.load(slot, bytes, || {
            let decoded = Chunk::new(vec![self.decode(column, ty, pool)?], self.summary.rows);
            Ok((decoded.columns()[0].clone(), decoded.held_bytes()))
        });
        cached.map(ColumnReader::Decoded)
    }

    /// A whole column, past the cache. The caller has reserved its size.
    pub(super) fn decode(&self, column: usize, ty: &DataType, pool: &Pool) -> Result<Column> {
        let (decoder, _memory) = self.decoder(column, ty, pool)?;
        decoder.read_all()
    }

    fn decoder(
        &self,
        at: usize,
        ty: &DataType,
        pool: &Pool,
    ) -> Result<(ColumnDecoder, Reservation)> {
        let ColumnSummary { place, crc, .. } = &self.summary.columns[at];
        let part = Checked {
            bytes: place.bytes.clone(),
            crc: *crc,
        };
        let memory = pool.reserve(part.size())?;
        let decoder =
            ColumnDecoder::new(self.data.read(&part)?, place, ty, self.summary.rows, pool);
        Ok((decoder?, memory))
    }

    pub(super) fn has_index(&self, columns: &[IndexedColumn]) -> bool {
        self.summary.indexes.iter().any(|it| it.columns == columns)
    }

    /// Gives `found` each probed key's number with each row that has that key, deleted or not.
    pub(super) fn find(
        &self,
        columns: &[IndexedColumn],
        probe: &Probe<'_>,
        found: &mut dyn FnMut(u32, u32),
    ) -> Result<()> {
        let indexes = &self.summary.indexes;
        let position = indexes.iter().position(|index| index.columns == columns);
        let (Some(position), Some(file)) = (position, &self.keys) else {
            return Err(Error::internal("a segment lacks an index"));
        };
        let index = &indexes[position];
        let candidates = probe.within(index);
        if candidates.is_empty() {
            return Ok(());
        }
        let slot = (self.id, self.summary.columns.len() + position);
        let load = || Directory::read(file, index);
        let directory = match self.cache.get(slot) {
            Some(directory) => directory,
            None => self.cache.load(slot, 2 * index.directory.size(), load)?,
        };
        let keys: &Keys = probe.keys;
        directory.value.find(file, keys, candidates, found)
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        self.cache.forget(self.id);
    }
}

impl ColumnReader {
    /// As [`BlockReader::read`](porpoise_exec::source::BlockReader::read).
    pub fn read(&mut self, rows: Range<usize>, selection: Option<&[u32]>) -> Result<Column> {
        match self {
            ColumnReader::Encoded(encoded) => encoded.0.read(rows, selection),
            ColumnReader::Decoded(cached) => {
                let column = cached.value.slice(rows.start, rows.len());
                Ok(match selection {
                    Some(selection) if selection.len() < rows.len() => column.take(selection),
                    _ => column,
                })
            }
        }
    }
}
