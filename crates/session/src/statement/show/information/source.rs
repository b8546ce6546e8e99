//! Rows in memory, as something to scan.

use std::ops::Range;

use porpoise_exec::source::{BlockReader, Source, Zone};
use porpoise_memory::{Pool, Reservation};
use porpoise_types::text::Charset;
use porpoise_types::{DataType, Field, Result, Value};
use porpoise_vector::{Chunk, Column};

use super::Row;
use crate::outcome::chunk_of;

#[derive(Debug)]
pub(super) struct KnownRows {
    name: &'static str,
    fields: Vec<Field>,
    rows: Chunk,
    _memory: Reservation,
}

struct Reader(Chunk);

impl KnownRows {
    pub fn new(
        name: &'static str,
        fields: Vec<Field>,
        mut rows: Vec<Row>,
        memory: &Pool,
    ) -> Result<KnownRows> {
        for (value, field) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(&fields)) {
            encode(value, &field.ty);
        }
        let rows = chunk_of(&fields, &rows);
        Ok(KnownRows {
            _memory: memory.reserve(rows.bytes())?,
            name,
            fields,
            rows,
        })
    }
}

/// Turns text into what a column of type `ty` holds for it.
fn encode(value: &mut Value, ty: &DataType) {
    match (value.as_bytes(), ty) {
        (Some(text), DataType::Enum(members)) => {
            let position = members.names.iter().position(|name| name == text);
            *value = Value::int(position.map_or(0, |at| at as u64 + 1));
        }
        (Some(text), _) if !text.is_ascii() => {
            *value = Value::bytes(ty.charset().convert(text, Charset::Utf8mb4));
        }
        _ => {}
    }
}

impl Source for KnownRows {
    fn name(&self) -> &str {
        self.name
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn block_count(&self) -> usize {
        usize::from(!self.rows.is_empty())
    }

    fn block_rows(&self, _block: usize) -> usize {
        self.rows.rows()
    }

    fn zone(&self, _block: usize, _column: usize) -> Zone {
        Zone::unknown(0..self.rows.rows())
    }

    fn open(&self, _block: usize, _memory: &Pool) -> Result<Box<dyn BlockReader>> {
        Ok(Box::new(Reader(self.rows.clone())))
    }
}

impl BlockReader for Reader {
    fn read(
        &mut self,
        column: usize,
        rows: Range<usize>,
        selection: Option<&[u32]>,
    ) -> Result<Column> {
        let all = self.0.columns()[column].slice(rows.start, rows.len());
        Ok(match selection {
            Some(selection) => all.take(selection),
            None => all,
        })
    }
}
