//! A Parquet file.
//!
//! Values take the types that they have in [Arrow](super::arrow), and are held as [`Piece`]s until
//! they fill a row group. The group is then encoded a column at a time, so that the encoder's own
//! memory does not grow with the number of columns.

mod piece;
mod schema;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use porpoise_memory::Reservation;
use porpoise_types::Error;
use porpoise_vector::Chunk;

use super::arrow::to_array;
use super::{ResultWriter, WriteContext, WriteError, WriteResult};
use piece::Piece;

const GROUPS_IN_LIMIT: usize = 16;
const MAX_GROUP_BYTES: usize = 64 << 20;
const MAX_GROUP_ROWS: usize = 1 << 20;
const PAGES_IN_GROUP: usize = 16;
const MAX_PAGE_BYTES: usize = 1 << 20;
const PAGE_ROWS: usize = 20_000;
/// What an encoder holds, in pages: a dictionary and its hash table, the pages of codes that
/// wait for it, and a page in plain and compressed form.
const ENCODER_PAGES: usize = 12;
/// About what is kept until the footer is written, for a column of a group and for each page.
const CHUNK_METADATA_BYTES: usize = 1024;
const PAGE_METADATA_BYTES: usize = 128;

pub struct ParquetWriter<'a> {
    context: WriteContext<'a>,
    file: SerializedFileWriter<&'a mut (dyn Write + Send)>,
    group_bytes: usize,
    page_bytes: usize,
    /// The row group so far, by column.
    columns: Vec<Vec<Piece>>,
    rows: usize,
    group_claim: Reservation,
    footer_claim: Reservation,
}

impl<'a> ParquetWriter<'a> {
    pub fn new(
        context: WriteContext<'a>,
        out: &'a mut (dyn Write + Send),
    ) -> WriteResult<ParquetWriter<'a>> {
        let group_bytes = MAX_GROUP_BYTES.min(context.memory.limit() / GROUPS_IN_LIMIT);
        let page_bytes = (group_bytes / PAGES_IN_GROUP).clamp(1, MAX_PAGE_BYTES);
        let properties = WriterProperties::builder()
            .set_created_by(concat!("porpoise version ", env!("CARGO_PKG_VERSION")).into())
            .set_compression(Compression::SNAPPY)
            .set_data_page_size_limit(page_bytes)
            .set_dictionary_page_size_limit(page_bytes)
            .set_data_page_row_count_limit(PAGE_ROWS)
            .build();
        let schema = schema::of(context.fields, context.settings)?;
        Ok(ParquetWriter {
            context,
            file: SerializedFileWriter::new(out, schema, Arc::new(properties))?,
            group_bytes,
            page_bytes,
            columns: context.fields.iter().map(|_| Vec::new()).collect(),
            rows: 0,
            group_claim: context.memory.reservation(),
            footer_claim: context.memory.reservation(),
        })
    }

    fn write_group(&mut self) -> WriteResult {
        let (columns, bytes) = (self.columns.len(), self.group_claim.bytes());
        let pages = columns * (self.rows / PAGE_ROWS) + bytes / self.page_bytes;
        let metadata = columns * CHUNK_METADATA_BYTES + pages * PAGE_METADATA_BYTES;
        self.footer_claim.grow(metadata)?;
        self.group_claim
            .grow(ENCODER_PAGES * self.page_bytes.min(bytes))?;

        let mut group = self.file.next_row_group()?;
        for pieces in &mut self.columns {
            let column = group.next_column()?;
            let mut column = column.ok_or_else(|| Error::internal("a column has no writer"))?;
            for piece in pieces.drain(..) {
                self.context.control.check()?;
                piece.encode(&mut column)?;
            }
            column.close()?;
        }
        group.close()?;
        self.rows = 0;
        Ok(self.group_claim.resize(0)?)
    }
}

impl ResultWriter for ParquetWriter<'_> {
    fn write(&mut self, chunk: &Chunk) -> WriteResult {
        let WriteContext {
            fields, settings, ..
        } = self.context;
        for ((column, field), pieces) in chunk.columns().iter().zip(fields).zip(&mut self.columns) {
            let piece = Piece::new(
                &to_array(&column.to_flat(), field, settings)?,
                field,
                settings,
            )?;
            self.group_claim.grow(piece.bytes())?;
            pieces.push(piece);
        }
        self.rows += chunk.rows();
        if self.group_claim.bytes() >= self.group_bytes || self.rows >= MAX_GROUP_ROWS {
            self.write_group()?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> WriteResult {
        if self.rows > 0 {
            self.write_group()?;
        }
        self.file.finish()?;
        Ok(())
    }
}

impl From<ParquetError> for WriteError {
    fn from(error: ParquetError) -> WriteError {
        match error {
            ParquetError::External(cause) => match cause.downcast::<io::Error>() {
                Ok(cause) => WriteError::Io(*cause),
                Err(other) => WriteError::Sql(Error::internal(other)),
            },
            other => WriteError::Sql(Error::internal(other)),
        }
    }
}
