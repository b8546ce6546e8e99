//! Zones from a chunk's statistics and its page index, as far as they can be trusted.
//!
//! Writers may shorten strings, but only outwards, so such bounds still hold.

use std::ops::Range;

use parquet::basic::{ColumnOrder, SortOrder};
use parquet::data_type::AsBytes;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::page_index::column_index::{ColumnIndexMetaData, PrimitiveColumnIndex};
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};
use porpoise_exec::source::Zone;
use porpoise_types::{Result, Value, ValueRef};

use crate::parquet::convert::convert;
use crate::parquet::encoding::Stored;
use crate::parquet::error::corrupt;
use crate::parquet::leaf::{Layout, Leaf, Meaning};
use crate::parquet::page::Input;

/// The statistics of one column chunk.
pub struct Summaries<'a> {
    pub chunk: &'a ColumnChunkMetaData,
    pub rows: usize,
    pub leaf: Leaf,
    pub order: ColumnOrder,
}

/// What a file claims of some rows.
#[derive(Default)]
struct Claims<'a> {
    extremes: Option<(&'a [u8], &'a [u8])>,
    /// Whether the extremes are in the fields that predate sort orders.
    legacy: bool,
    nulls: Option<u64>,
    nans: Option<u64>,
}

impl Summaries<'_> {
    pub fn of_chunk(&self) -> Zone {
        let claims = self.chunk.statistics().map(|stats| Claims {
            extremes: stats.min_bytes_opt().zip(stats.max_bytes_opt()),
            legacy: stats.is_min_max_deprecated(),
            nulls: stats.null_count_opt(),
            nans: stats.nan_count_opt(),
        });
        self.zone(0..self.rows, claims.unwrap_or_default())
    }

    /// Empty if the chunk has no page index.
    pub fn of_pages(&self, input: &Input) -> Result<Vec<Zone>> {
        let ranges = self.chunk.column_index_range();
        let Some((extremes, offsets)) = ranges.zip(self.chunk.offset_index_range()) else {
            return Ok(Vec::new());
        };
        let mut claim = input.memory.reservation();
        claim.grow(input.file.length(&extremes)? + input.file.length(&offsets)?)?;
        let damaged = |error| corrupt(format!("its page index is damaged ({error})"));
        let offsets = decode_offset_index(&input.file.read(offsets)?).map_err(damaged)?;
        let index = decode_column_index(&input.file.read(extremes)?, self.chunk.column_type())
            .map_err(damaged)?;

        let pages = offsets.page_locations().iter();
        let starts = pages.map(|page| page.first_row_index as usize);
        let edges: Vec<usize> = starts.chain([self.rows]).collect();
        if edges[0] != 0 || !edges.is_sorted() || edges.len() as u64 != index.num_pages() + 1 {
            return Err(corrupt("its page index does not match its rows"));
        }
        let count = |counts: Option<&Vec<i64>>, page: usize| (*counts?.get(page)?).try_into().ok();
        let zone = |(page, edges): (usize, &[usize])| {
            let claims = Claims {
                extremes: page_extremes(&index, page),
                legacy: false,
                nulls: count(index.null_counts(), page),
                nans: count(index.nan_counts(), page),
            };
            self.zone(edges[0]..edges[1], claims)
        };
        Ok(edges.windows(2).enumerate().map(zone).collect())
    }

    fn zone(&self, rows: Range<usize>, claims: Claims<'_>) -> Zone {
        let extremes = claims.extremes.filter(|_| self.is_ordered(claims.legacy));
        let bounds = extremes.and_then(|(least, greatest)| self.bounds(least, greatest));
        let nulls = match self.chunk.column_descr().max_def_level() {
            0 => Some(0),
            _ => claims.nulls,
        };
        let nulls = match self.leaf.meaning {
            Meaning::Null => Some(rows.len() as u64),
            // NaN and infinity are NULLs too, and only finite bounds rule out the latter.
            meaning if meaning.makes_nulls() => {
                let both = nulls.zip(claims.nans).filter(|_| bounds.is_some());
                both.map(|(nulls, nans)| nulls.saturating_add(nans))
            }
            _ => nulls,
        };
        Zone {
            null_count: nulls.map(|n| n as usize).filter(|&n| n <= rows.len()),
            rows,
            bounds,
        }
    }

    /// Whether the writer compared values in the order that their type has here.
    fn is_ordered(&self, legacy: bool) -> bool {
        // Old writers compared everything as signed numbers or signed bytes.
        let signed = match (self.leaf.meaning, self.leaf.layout) {
            (Meaning::Null | Meaning::Json | Meaning::Int96, _) => return false,
            (Meaning::Int(int), _) => !int.unsigned,
            (_, layout) => matches!(layout, Layout::Bit | Layout::Word32 | Layout::Word64),
        };
        match self.order {
            ColumnOrder::UNKNOWN | ColumnOrder::TYPE_DEFINED_ORDER(SortOrder::UNDEFINED) => false,
            ColumnOrder::UNDEFINED => signed,
            _ => signed || !legacy,
        }
    }

    fn bounds(&self, least: &[u8], greatest: &[u8]) -> Option<(Value, Value)> {
        let stored = Stored::from_items(self.leaf.layout, &[least, greatest])?;
        let pair = convert(stored, self.leaf.meaning).ok()?;
        let ascending = match (pair.get(0), pair.get(1)) {
            (ValueRef::Exact(least), ValueRef::Exact(greatest)) => least <= greatest,
            (ValueRef::Real(least), ValueRef::Real(greatest)) => least <= greatest,
            (ValueRef::Bytes(least), ValueRef::Bytes(greatest)) => least <= greatest,
            _ => false,
        };
        ascending.then(|| (pair.get(0).to_value(), pair.get(1).to_value()))
    }
}

fn page_extremes(index: &ColumnIndexMetaData, page: usize) -> Option<(&[u8], &[u8])> {
    fn of<T: AsBytes>(index: &PrimitiveColumnIndex<T>, page: usize) -> Option<(&[u8], &[u8])> {
        Some((
            index.min_value(page)?.as_bytes(),
            index.max_value(page)?.as_bytes(),
        ))
    }
    match index {
        ColumnIndexMetaData::BOOLEAN(index) => of(index, page),
        ColumnIndexMetaData::INT32(index) => of(index, page),
        ColumnIndexMetaData::INT64(index) => of(index, page),
        ColumnIndexMetaData::FLOAT(index) => of(index, page),
        ColumnIndexMetaData::DOUBLE(index) => of(index, page),
        ColumnIndexMetaData::BYTE_ARRAY(index)
        | ColumnIndexMetaData::FIXED_LEN_BYTE_ARRAY(index) => {
            index.min_value(page).zip(index.max_value(page))
        }
        _ => None,
    }
}
