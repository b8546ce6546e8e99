//! Reading one column of a segment from its bytes.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use porpoise_memory::Pool;
use porpoise_types::{DataType, Error, Lane, Result};
use porpoise_vector::{Buffer, Column, Dictionary, Flat, Values};

use super::members::Names;
use super::{ColumnPlace, temporal};
use crate::parquet::column::{ChunkReader, FlatReader};
use crate::parquet::encoding::Wanted;
use crate::parquet::error::corrupt;
use crate::parquet::file::DataFile;
use crate::parquet::page::{Depth, Input, Pages};

/// Errors give their cause, and leave it to the caller to name the file and the column.
pub struct ColumnDecoder {
    reader: FlatReader,
    input: Input,
    rows: usize,
    /// What the whole column takes while it is decoded.
    working_bytes: usize,
    /// For integers that are stored as text.
    spelling: Option<Spelling>,
    /// The chunk's dictionary, and the integers that it spells.
    parsed_entries: Option<(Arc<Flat>, Arc<Flat>)>,
}

enum Spelling {
    Temporal(DataType),
    Members(Names),
}

impl ColumnDecoder {
    /// `bytes` are those at `place`, and the segment has `rows` rows.
    pub fn new(
        bytes: Buffer,
        place: &ColumnPlace,
        ty: &DataType,
        rows: usize,
        pool: &Pool,
    ) -> Result<ColumnDecoder> {
        let leaf = place.stored.leaf();
        let spelling = match (place.stored.lane(), ty) {
            (lane, _) if lane == ty.lane() => None,
            (Lane::Bytes, DataType::Enum(members) | DataType::Set(members)) => {
                Some(Spelling::Members(Names::new(ty, members)))
            }
            (Lane::Bytes, _) if ty.lane() == Lane::Exact => Some(Spelling::Temporal(ty.clone())),
            _ => return Err(corrupt(format!("it does not hold {ty} values"))),
        };
        let pages = Pages::new(0..bytes.len() as u64, place.codec.into());
        let input = Input::new(DataFile::InMemory(bytes), pool);
        let depth = Depth {
            repetition: 0,
            definition: place.nulls.is_some().into(),
        };
        let has_nulls = place.nulls.is_some_and(|nulls| nulls > 0);
        // Values are held a page at a time, and then once more as a whole.
        let once = match leaf.layout.width() {
            Some(width) => rows * width.max(size_of::<f64>()),
            None => (place.plain_bytes as usize).saturating_add(rows * size_of::<u64>()),
        };
        Ok(ColumnDecoder {
            reader: FlatReader::new(
                ChunkReader::new(pages, leaf, depth, has_nulls, &input),
                rows,
            ),
            input,
            rows,
            working_bytes: once.saturating_mul(2),
            spelling,
            parsed_entries: None,
        })
    }

    /// Decodes `rows`: all of them, or those in `selection`, which counts from `rows.start`. Each
    /// call starts at or after the end of the one before.
    pub fn read(&mut self, rows: Range<usize>, selection: Option<&[u32]>) -> Result<Column> {
        if rows.end > self.rows {
            return Err(Error::internal("rows were asked for that a segment lacks"));
        }
        let picks = selection.filter(|picks| picks.len() < rows.len());
        let column = self
            .reader
            .read(&Wanted { range: rows, picks }, &mut self.input)?;
        let Some(spelling) = &self.spelling else {
            return Ok(column);
        };
        let Column::Dictionary(Dictionary { codes, entries }) = column else {
            return Ok(spelling.parse_all(&column.to_flat())?.into());
        };
        let parsed = match self.parsed_entries.take() {
            Some((known, parsed)) if Arc::ptr_eq(&known, &entries) => parsed,
            _ => Arc::new(spelling.parse_all(&entries)?),
        };
        self.parsed_entries = Some((entries, parsed.clone()));
        Ok(Column::dictionary(codes, parsed))
    }

    /// Decodes every row, in a form fit to be kept: it pins no page. Numbers are flat and as
    /// narrow as they can be. Text is flat or has distinct entries, and its bytes have no gaps.
    pub fn read_all(mut self) -> Result<Column> {
        let _claim = self.input.memory.reserve(self.working_bytes)?;
        Ok(match self.read(0..self.rows, None)? {
            Column::Dictionary(Dictionary { codes, entries }) => match tightened(&entries) {
                entries if entries.values().lane() == Lane::Bytes => {
                    Column::dictionary(codes, Arc::new(entries))
                }
                entries => entries.take(&codes).into(),
            },
            column => tightened(&column.to_flat()).into(),
        })
    }
}

fn tightened(flat: &Flat) -> Flat {
    match flat.values() {
        // A page has the lengths of its strings between them.
        Values::Bytes(strings) if strings.data().len() != strings.text_bytes() => {
            Flat::concat(Lane::Bytes, slice::from_ref(flat))
        }
        values => Flat::new(values.clone().narrowed(), flat.nulls().cloned()),
    }
}

impl Spelling {
    fn parse_all(&self, texts: &Flat) -> Result<Flat> {
        let parse = |(row, text)| match self {
            _ if texts.is_null(row) => Some(0),
            Spelling::Temporal(ty) => temporal::parse(text, ty).map(i128::from),
            Spelling::Members(names) => names.parse(text),
        };
        let values: Option<Vec<i128>> = texts
            .values()
            .strings()
            .iter()
            .enumerate()
            .map(parse)
            .collect();
        let values = values.ok_or_else(|| corrupt("it holds text that is no value of its type"))?;
        Ok(Flat::new(
            Values::from(values).narrowed(),
            texts.nulls().cloned(),
        ))
    }
}
