//! JSON Lines: one object for each row.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porpoise_types::display::write_value;
use porpoise_types::{DataType, Field, Result, Settings, ValueRef, decimal, json};
use porpoise_vector::Chunk;

use super::names::unique_names;
use super::{ResultWriter, WriteResult, invalid_text, is_binary};

pub struct JsonWriter<'a> {
    fields: &'a [Field],
    settings: &'a Settings,
    out: &'a mut dyn Write,
    /// What precedes each value: a comma after the first, the quoted name and a colon.
    prefixes: Vec<Vec<u8>>,
    line: Vec<u8>,
    cell: Vec<u8>,
}

impl<'a> JsonWriter<'a> {
    pub fn new(
        fields: &'a [Field],
        settings: &'a Settings,
        out: &'a mut dyn Write,
    ) -> JsonWriter<'a> {
        let prefix = |(position, key): (usize, &String)| {
            let mut prefix = Vec::from_iter((position > 0).then_some(b','));
            json::write_string(&mut prefix, key);
            prefix.push(b':');
            prefix
        };
        JsonWriter {
            fields,
            settings,
            out,
            prefixes: unique_names(fields)
                .iter()
                .enumerate()
                .map(prefix)
                .collect(),
            line: Vec::new(),
            cell: Vec::new(),
        }
    }

    fn add_value(&mut self, value: ValueRef<'_>, field: &Field) -> Result<()> {
        let line = &mut self.line;
        match (value, &field.ty) {
            (ValueRef::Null, _) => line.extend_from_slice(b"null"),
            // MySQL pads these with zeros or shows them as bytes, and JSON allows neither.
            (ValueRef::Exact(number), DataType::Int(_) | DataType::Year | DataType::Bit(_)) => {
                decimal::write(line, number, 0);
            }
            (ValueRef::Bytes(document), DataType::Json) => line.extend_from_slice(document),
            (ValueRef::Bytes(bytes), _) => write_string(line, bytes, field)?,
            (_, ty) if ty.is_numeric() => write_value(line, value, ty, self.settings),
            (_, ty) => {
                self.cell.clear();
                write_value(&mut self.cell, value, ty, self.settings);
                write_string(line, &self.cell, field)?;
            }
        }
        Ok(())
    }
}

impl ResultWriter for JsonWriter<'_> {
    fn write(&mut self, chunk: &Chunk) -> WriteResult {
        for row in 0..chunk.rows() {
            self.line.clear();
            self.line.push(b'{');
            for (at, (column, field)) in chunk.columns().iter().zip(self.fields).enumerate() {
                self.line.extend_from_slice(&self.prefixes[at]);
                self.add_value(column.get(row), field)?;
            }
            self.line.extend_from_slice(b"}\n");
            self.out.write_all(&self.line)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> WriteResult {
        Ok(())
    }
}

fn write_string(line: &mut Vec<u8>, bytes: &[u8], field: &Field) -> Result<()> {
    if is_binary(&field.ty) {
        json::write_string(line, BASE64_STANDARD.encode(bytes));
    } else {
        let text = str::from_utf8(bytes).map_err(|_| invalid_text(field))?;
        json::write_string(line, text);
    }
    Ok(())
}
