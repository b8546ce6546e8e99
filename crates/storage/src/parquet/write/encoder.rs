//! Cutting a column chunk into pages.

use std::ops::Range;

use parquet::basic::CompressionCodec;
use porpoise_types::{Error, Result};
use porpoise_vector::{Extent, Values};
use serde::{Deserialize, Serialize};

use super::statistics::Bounds;
use super::{Content, SchemaColumn, plain, runs};
use crate::parquet::encoding::Encoding;
use crate::parquet::thrift::StructWriter;

/// As many as a scan asks for at once, and few enough that fetching one of them is quick.
const PAGE_ROWS: usize = 4096;
/// A page ends with the string that brings it to this size.
const PAGE_TEXT_BYTES: usize = 256 << 10;

const DATA_PAGE: usize = 0;
const DICTIONARY_PAGE: usize = 2;

/// Catalogs hold these names, so they are kept for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Codec {
    #[serde(rename = "none")]
    None,
    #[serde(rename = "lz4_raw")]
    Lz4Raw,
}

impl From<Codec> for CompressionCodec {
    fn from(codec: Codec) -> CompressionCodec {
        match codec {
            Codec::None => CompressionCodec::UNCOMPRESSED,
            Codec::Lz4Raw => CompressionCodec::LZ4_RAW,
        }
    }
}

/// What a footer says of a chunk.
pub struct WrittenChunk {
    pub bytes: Range<u64>,
    /// Where the data pages start, which is after the dictionary if there is one.
    pub data_start: u64,
    /// Its size if it were not compressed.
    pub plain_bytes: u64,
    pub codec: Codec,
    pub rows: usize,
    pub nulls: usize,
    pub bounds: Option<Bounds>,
}

/// Writes chunks one after another.
#[derive(Default)]
pub struct Encoder {
    pub out: Vec<u8>,
    /// The values of a page, and the same once compressed.
    page: Vec<u8>,
    compressed: Vec<u8>,
}

impl Encoder {
    /// Where in the file the next byte goes.
    pub fn position(&self) -> u64 {
        self.out.len() as u64
    }

    /// The values of `content` are those of the column's stored type.
    pub fn write_chunk(
        &mut self,
        content: &Content,
        column: &SchemaColumn<'_>,
        codec: Codec,
    ) -> Result<WrittenChunk> {
        let (start, Content { values, codes, .. }) = (self.position(), content);
        let mut plain_bytes = 0;
        if codes.is_some() {
            plain::write(&mut self.page, values, column.stored);
            plain_bytes += self.end_page(DICTIONARY_PAGE, Encoding::PLAIN, values.len(), codec)?;
        }
        let data_start = self.position();
        let (mut row, mut value) = (0, 0);
        while row < content.rows() {
            let (rows, present) = next_page(content, row, value);
            (row, value) = (rows.end, present.end);
            let encoding = self.fill_page(content, column, &rows, present);
            plain_bytes += self.end_page(DATA_PAGE, encoding, rows.len(), codec)?;
        }
        Ok(WrittenChunk {
            bytes: start..self.position(),
            data_start,
            plain_bytes,
            codec,
            rows: content.rows(),
            nulls: content.nulls(),
            bounds: Bounds::of(values, column.stored),
        })
    }

    fn fill_page(
        &mut self,
        content: &Content,
        column: &SchemaColumn<'_>,
        rows: &Range<usize>,
        present: Range<usize>,
    ) -> Encoding {
        if column.optional {
            let valid = content.valid.as_ref();
            let valid = valid.map(|valid| valid.inner().slice(rows.start, rows.len()));
            runs::write_levels(&mut self.page, valid, rows.len());
        }
        if let Some(codes) = &content.codes {
            runs::write_codes(&mut self.page, &codes[present], content.values.len());
            return Encoding::RLE_DICTIONARY;
        }
        let values = content.values.slice(present.start, present.len());
        plain::write(&mut self.page, &values, column.stored);
        Encoding::PLAIN
    }

    /// Moves the page to the output, after its header. Gives the size of both before compression.
    fn end_page(
        &mut self,
        kind: usize,
        encoding: Encoding,
        count: usize,
        codec: Codec,
    ) -> Result<u64> {
        let body = match codec {
            Codec::None => &self.page[..],
            Codec::Lz4Raw => {
                let room = lz4_flex::block::get_maximum_output_size(self.page.len());
                self.compressed.resize(room.max(self.compressed.len()), 0);
                let size = lz4_flex::compress_into(&self.page, &mut self.compressed);
                &self.compressed[..size.map_err(Error::internal)?]
            }
        };
        let start = self.out.len();
        StructWriter::write(&mut self.out, |header| {
            header.i32(1, kind);
            header.i32(2, self.page.len());
            header.i32(3, body.len());
            header.nested(if kind == DATA_PAGE { 5 } else { 7 }, |details| {
                details.i32(1, count);
                details.i32(2, encoding.0);
                if kind == DATA_PAGE {
                    details.i32(3, Encoding::RLE.0);
                    details.i32(4, Encoding::RLE.0);
                }
            });
        });
        let plain_bytes = self.out.len() - start + self.page.len();
        self.out.extend_from_slice(body);
        self.page.clear();
        Ok(plain_bytes as u64)
    }
}

/// The rows of the page that starts at `row`, and their values, which start at `value`.
fn next_page(content: &Content, row: usize, value: usize) -> (Range<usize>, Range<usize>) {
    let mut rows = row..content.rows().min(row + PAGE_ROWS);
    let mut count = content.count_present(&rows);
    if let (Values::Bytes(strings), None) = (&content.values, &content.codes) {
        let mut bytes = 0;
        let fills_page = |&extent: &u64| {
            bytes += Extent::length(extent);
            bytes >= PAGE_TEXT_BYTES
        };
        if let Some(last) = strings.extents()[value..][..count]
            .iter()
            .position(fills_page)
        {
            let is_valid = |&row: &usize| {
                content
                    .valid
                    .as_ref()
                    .is_none_or(|valid| valid.is_valid(row))
            };
            rows.end = rows
                .clone()
                .filter(is_valid)
                .nth(last + 1)
                .unwrap_or(rows.end);
            count = last + 1;
        }
    }
    (rows, value..value + count)
}
