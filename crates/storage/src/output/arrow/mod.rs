//! An Arrow IPC stream.

mod array;

use std::io::Write;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, Schema, SchemaRef};
use porpoise_types::{Error, Field, Result, Settings};
use porpoise_vector::{Chunk, Column, Flat};

use super::{ResultWriter, WriteError, WriteResult};
pub use array::to_array;

pub struct ArrowWriter<'a> {
    fields: &'a [Field],
    settings: &'a Settings,
    schema: SchemaRef,
    stream: StreamWriter<&'a mut dyn Write>,
}

impl<'a> ArrowWriter<'a> {
    pub fn new(
        fields: &'a [Field],
        settings: &'a Settings,
        out: &'a mut dyn Write,
    ) -> WriteResult<ArrowWriter<'a>> {
        // Converting no rows gives the type, which therefore cannot disagree with the arrays.
        let describe = |field: &Field| {
            let array = to_array(&Flat::all_null(field.ty.lane(), 0), field, settings)?;
            let ty = array.data_type().clone();
            Ok(arrow_schema::Field::new(&field.name, ty, true))
        };
        let described = fields.iter().map(describe).collect::<Result<Vec<_>>>()?;
        let schema = Arc::new(Schema::new(described));
        Ok(ArrowWriter {
            fields,
            settings,
            stream: StreamWriter::try_new(out, &schema)?,
            schema,
        })
    }
}

impl ResultWriter for ArrowWriter<'_> {
    fn write(&mut self, chunk: &Chunk) -> WriteResult {
        let columns: Vec<Flat> = chunk.columns().iter().map(Column::to_flat).collect();
        let typed = columns.iter().zip(self.fields);
        let arrays = typed.map(|(column, field)| to_array(column, field, self.settings));
        let batch = RecordBatch::try_new(self.schema.clone(), arrays.collect::<Result<_>>()?)?;
        Ok(self.stream.write(&batch)?)
    }

    fn finish(mut self: Box<Self>) -> WriteResult {
        Ok(self.stream.finish()?)
    }
}

impl From<ArrowError> for WriteError {
    fn from(error: ArrowError) -> WriteError {
        match error {
            ArrowError::IoError(_, cause) => WriteError::Io(cause),
            other => WriteError::Sql(Error::internal(other)),
        }
    }
}
