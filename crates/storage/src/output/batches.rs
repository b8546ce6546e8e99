//! Feeding a writer with as many rows at a time as the memory limit allows.

use porpoise_types::{DataType, json};
use porpoise_vector::{Chunk, Column, Flat, Strings, Values};

use super::{ResultWriter, WriteContext, WriteResult};

const MAX_BATCH_BYTES: usize = 8 << 20;
const BATCHES_IN_LIMIT: usize = 64;
/// About what a value takes in any format, apart from a string's own bytes.
const VALUE_BYTES: usize = 16;
/// A writer holds a batch once converted and once encoded.
const COPIES: usize = 2;

/// Constants and dictionaries are written out in full, so a small chunk can make a huge output.
/// This cuts such a chunk up, and reserves what the writer needs for each part.
pub struct InBatches<'a> {
    pub writer: Box<dyn ResultWriter + 'a>,
    pub context: WriteContext<'a>,
}

impl ResultWriter for InBatches<'_> {
    fn write(&mut self, chunk: &Chunk) -> WriteResult {
        self.context.control.check()?;
        let memory = self.context.memory;
        let bytes: usize = chunk.columns().iter().map(written_bytes).sum();
        if chunk.rows() > 1 && bytes > MAX_BATCH_BYTES.min(memory.limit() / BATCHES_IN_LIMIT) {
            let half = chunk.rows() / 2;
            self.write(&chunk.slice(0, half))?;
            return self.write(&chunk.slice(half, chunk.rows() - half));
        }
        let _claim = memory.reserve(COPIES * bytes)?;
        let fields = self.context.fields;
        if fields.iter().all(|field| field.ty != DataType::Json) {
            return self.writer.write(chunk);
        }
        let columns = chunk
            .columns()
            .iter()
            .zip(fields)
            .map(|(column, field)| match field.ty {
                DataType::Json => without_marks(column),
                _ => column.clone(),
            });
        self.writer
            .write(&Chunk::new(columns.collect(), chunk.rows()))
    }

    fn finish(self: Box<Self>) -> WriteResult {
        self.writer.finish()
    }
}

/// Documents as a client sees them.
fn without_marks(column: &Column) -> Column {
    let flat = column.to_flat();
    let documents = flat.values().strings();
    if !documents.iter().any(json::has_marks) {
        return column.clone();
    }
    let texts: Strings = documents.iter().map(json::unmarked).collect();
    Flat::new(texts, flat.nulls().cloned()).into()
}

fn written_bytes(column: &Column) -> usize {
    let text = match (column.base().values(), column) {
        (Values::Bytes(strings), Column::Flat(_)) => strings.text_bytes(),
        (Values::Bytes(strings), Column::Constant { rows, .. }) => strings.text_bytes() * rows,
        (Values::Bytes(strings), Column::Dictionary(dictionary)) => {
            let codes = dictionary.codes.iter();
            codes.map(|&code| strings.get(code as usize).len()).sum()
        }
        _ => 0,
    };
    text + column.len() * VALUE_BYTES
}
