//! Reading one column of a row group, a batch of rows at a time.

mod chunk;
mod cursor;
mod flat;
mod nested;
mod nulls;

use parquet::file::metadata::RowGroupMetaData;
use porpoise_types::Result;
use porpoise_vector::Column;

use super::encoding::Wanted;
use super::metadata::Shape;
use super::page::Input;
pub use chunk::ChunkReader;
pub use flat::FlatReader;
use nested::NestedReader;

pub enum ColumnReader {
    Flat(Box<FlatReader>),
    Nested(NestedReader),
}

impl ColumnReader {
    pub fn new(shape: &Shape, group: &RowGroupMetaData, input: &Input) -> Result<ColumnReader> {
        Ok(match shape {
            Shape::Flat { position, leaf } => {
                let chunk = ChunkReader::of(group.column(*position), *leaf, input)?;
                ColumnReader::Flat(FlatReader::new(chunk, group.num_rows() as usize).into())
            }
            Shape::Nested(tree) => ColumnReader::Nested(NestedReader::new(tree, group, input)?),
            Shape::Unreadable(cause) => return Err(cause.clone()),
        })
    }

    pub fn read(&mut self, rows: &Wanted<'_>, input: &mut Input) -> Result<Column> {
        match self {
            ColumnReader::Flat(reader) => reader.read(rows, input),
            ColumnReader::Nested(reader) => reader.read(rows, input),
        }
    }
}
