//! One or more files as a table.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use porpoise_exec::source::{BlockReader, Source, Zone};
use porpoise_memory::Pool;
use porpoise_types::{Code, Error, Field, Result};
use porpoise_vector::Column;

use super::column::ColumnReader;
use super::encoding::Wanted;
use super::error::{corrupt, in_column, in_file};
use super::file::DataFile;
use super::metadata::{Footer, FooterCache, Shape};
use super::page::{Input, Pages};

/// A column is fetched from the disk about this far ahead, counted in whole row groups.
const AHEAD_BYTES: i64 = 128 << 20;
const MOST_GROUPS_AHEAD: i64 = 16;

/// Parquet files that have the same columns, in any order.
#[derive(Debug)]
pub struct ParquetSource {
    name: String,
    fields: Vec<Field>,
    blocks: Vec<Block>,
}

/// A row group.
#[derive(Clone, Debug)]
struct Block {
    footer: Arc<Footer>,
    /// Where each of the source's fields is among the file's.
    columns: Arc<[usize]>,
    group: usize,
}

impl Block {
    /// A column that is read here will likely be read in a later group too.
    fn read_ahead(&self, column: usize, input: &Input) {
        let groups = &self.footer.groups()[self.group..];
        let ahead = (AHEAD_BYTES / groups[0].total_byte_size().max(1)).clamp(1, MOST_GROUPS_AHEAD);
        if let Shape::Flat { position, .. } = self.footer.shapes[column]
            && let Some(later) = groups.get(ahead as usize)
            && let Ok(pages) = Pages::of(later.column(position))
        {
            pages.expect_read(input);
        }
    }
}

impl ParquetSource {
    /// Reads the footers, or finds them in the cache. Fields come in the first file's order.
    pub fn open(name: &str, paths: &[PathBuf], footers: &FooterCache) -> Result<ParquetSource> {
        let read = |path: &PathBuf| footers.get(path).map_err(|cause| in_file(path, cause));
        let files = paths.iter().map(read).collect::<Result<Vec<_>>>()?;
        let Some(first) = files.first() else {
            let message = format!("No file matches '{name}'");
            return Err(Error::new(Code::FILE_NOT_FOUND, message));
        };
        let (mut fields, mut blocks) = (first.fields.clone(), Vec::new());
        for footer in &files {
            let columns =
                match_columns(first, footer).map_err(|cause| in_file(&footer.path, cause))?;
            for (field, &column) in fields.iter_mut().zip(columns.iter()) {
                field.nullable |= footer.fields[column].nullable;
            }
            let groups = (0..footer.groups().len()).filter(|&group| footer.group_rows(group) > 0);
            blocks.extend(groups.map(|group| Block {
                footer: footer.clone(),
                columns: columns.clone(),
                group,
            }));
        }
        let name = name.to_owned();
        Ok(ParquetSource {
            name,
            fields,
            blocks,
        })
    }
}

/// Finds each field of `first` in `other`, which must have those and no more.
fn match_columns(first: &Footer, other: &Footer) -> Result<Arc<[usize]>> {
    if first.fields == other.fields {
        return Ok((0..first.fields.len()).collect());
    }
    let model = first.path.display();
    let names = other.fields.iter().map(|field| field.name.as_str());
    let mut positions: HashMap<&str, usize> = names.zip(0..).collect();
    let find = |Field { name, ty, .. }: &Field| match positions.remove(name.as_str()) {
        Some(at) if other.fields[at].ty == *ty => Ok(at),
        Some(at) => Err(corrupt(format!(
            "column '{name}' is {} here, but {ty} in '{model}'",
            other.fields[at].ty
        ))),
        None => Err(corrupt(format!(
            "it lacks column '{name}', which '{model}' has"
        ))),
    };
    let columns = first.fields.iter().map(find).collect::<Result<_>>()?;
    match positions.keys().min() {
        Some(name) => Err(corrupt(format!(
            "it has column '{name}', which '{model}' lacks"
        ))),
        None => Ok(columns),
    }
}

impl Source for ParquetSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn block_rows(&self, block: usize) -> usize {
        let Block { footer, group, .. } = &self.blocks[block];
        footer.group_rows(*group)
    }

    fn zone(&self, block: usize, column: usize) -> Zone {
        let block = &self.blocks[block];
        block.footer.zone(block.group, block.columns[column])
    }

    fn open(&self, block: usize, memory: &Pool) -> Result<Box<dyn BlockReader>> {
        let block = self.blocks[block].clone();
        let Footer { path, version, .. } = &*block.footer;
        let file = DataFile::open(path, *version).map_err(|cause| in_file(path, cause))?;
        Ok(Box::new(GroupReader {
            input: Input::new(file, memory),
            readers: HashMap::new(),
            block,
        }))
    }
}

struct GroupReader {
    block: Block,
    input: Input,
    /// By the column's position in the file, from its first use.
    readers: HashMap<usize, ColumnReader>,
}

impl GroupReader {
    fn read_column(&mut self, column: usize, rows: &Wanted<'_>) -> Result<Column> {
        let reader = match self.readers.entry(column) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                self.block.read_ahead(column, &self.input);
                let Block { footer, group, .. } = &self.block;
                let (shape, group) = (&footer.shapes[column], &footer.groups()[*group]);
                entry.insert(ColumnReader::new(shape, group, &self.input)?)
            }
        };
        reader.read(rows, &mut self.input)
    }

    fn explain(&self, column: usize, cause: Error) -> Error {
        let footer = &self.block.footer;
        in_column(&footer.path, &footer.fields[column].name, cause)
    }
}

impl BlockReader for GroupReader {
    fn pages(&mut self, column: usize) -> Result<Vec<Zone>> {
        let column = self.block.columns[column];
        let Some(summaries) = self.block.footer.summaries(self.block.group, column) else {
            return Ok(Vec::new());
        };
        let zones = summaries.of_pages(&self.input);
        zones.map_err(|cause| self.explain(column, cause))
    }

    fn read(
        &mut self,
        column: usize,
        range: Range<usize>,
        picks: Option<&[u32]>,
    ) -> Result<Column> {
        let column = self.block.columns[column];
        let picks = picks.filter(|picks| picks.len() < range.len());
        let values = self.read_column(column, &Wanted { range, picks });
        values.map_err(|cause| self.explain(column, cause))
    }
}
