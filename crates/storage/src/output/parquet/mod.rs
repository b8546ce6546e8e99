//! A Parquet file.
//!
//! Values take the types that they have in [Arrow](super::arrow), and are held until they fill a
//! row group. The group is then encoded a column at a time, so that the encoder's own memory does
//! not grow with the number of columns.

mod pending;
#[cfg(test)]
mod tests;

use std::io::Write;

use porpoise_memory::Reservation;
use porpoise_vector::Chunk;

use super::names::unique_names;
use super::{ResultWriter, WriteContext, WriteResult};
use crate::parquet::write::{Codec, Encoder, Integers, SchemaColumn, WrittenChunk};
use pending::PendingColumn;

const GROUPS_IN_LIMIT: usize = 16;
const MAX_GROUP_BYTES: usize = 64 << 20;
const MAX_GROUP_ROWS: usize = 1 << 20;
/// What encoding a column adds to it: codes and a hash table, or a page in plain and compressed
/// form and the output.
const ENCODER_COPIES: usize = 3;
/// About what a column of a group takes until the footer is written, apart from its page index.
const CHUNK_METADATA_BYTES: usize = 1024;

pub struct ParquetWriter<'a> {
    context: WriteContext<'a>,
    out: &'a mut (dyn Write + Send),
    encoder: Encoder,
    schema: Vec<SchemaColumn<'a>>,
    group_bytes: usize,
    /// The row group so far.
    columns: Vec<PendingColumn>,
    rows: usize,
    group_claim: Reservation,
    groups: Vec<Vec<WrittenChunk>>,
    footer_claim: Reservation,
}

impl<'a> ParquetWriter<'a> {
    pub fn new(context: WriteContext<'a>, out: &'a mut (dyn Write + Send)) -> ParquetWriter<'a> {
        let columns: Vec<_> = context.fields.iter().map(PendingColumn::new).collect();
        let describe = |(column, name): (&PendingColumn, String)| SchemaColumn {
            name: name.into(),
            stored: column.stored(),
            optional: true,
        };
        ParquetWriter {
            context,
            out,
            encoder: Encoder::new(Integers::Plain, 0),
            schema: columns
                .iter()
                .zip(unique_names(context.fields))
                .map(describe)
                .collect(),
            group_bytes: MAX_GROUP_BYTES.min(context.memory.limit() / GROUPS_IN_LIMIT),
            columns,
            rows: 0,
            group_claim: context.memory.reservation(),
            groups: Vec::new(),
            footer_claim: context.memory.reservation(),
        }
    }

    fn write_group(&mut self) -> WriteResult {
        let largest = self.columns.iter().map(PendingColumn::bytes).max();
        self.group_claim
            .grow(ENCODER_COPIES * largest.unwrap_or(0))?;
        let mut chunks = Vec::with_capacity(self.columns.len());
        for (pending, column) in self.columns.iter_mut().zip(&self.schema) {
            self.context.control.check()?;
            let content = pending.take().coded_if_it_pays();
            let mut chunk = self.encoder.write_chunk(&content, column, Codec::Snappy)?;
            self.out.write_all(&self.encoder.take_output())?;
            // An index is copied when the footer is written.
            let index_bytes = chunk.index_pages(&content, column.stored);
            self.footer_claim
                .grow(CHUNK_METADATA_BYTES + 2 * index_bytes)?;
            chunks.push(chunk);
        }
        self.groups.push(chunks);
        self.rows = 0;
        Ok(self.group_claim.resize(0)?)
    }
}

impl ResultWriter for ParquetWriter<'_> {
    fn write(&mut self, chunk: &Chunk) -> WriteResult {
        let WriteContext {
            fields, settings, ..
        } = self.context;
        for ((column, field), pending) in chunk.columns().iter().zip(fields).zip(&mut self.columns)
        {
            pending.push(&column.to_flat(), field, settings)?;
        }
        let bytes = self.columns.iter().map(PendingColumn::bytes).sum();
        self.group_claim.resize(bytes)?;
        self.rows += chunk.rows();
        if self.rows > 0 && (bytes >= self.group_bytes || self.rows >= MAX_GROUP_ROWS) {
            self.write_group()?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> WriteResult {
        if self.rows > 0 {
            self.write_group()?;
        }
        let rest = self.encoder.finish(&self.schema, &mut self.groups);
        self.out.write_all(&rest)?;
        Ok(self.out.flush()?)
    }
}
