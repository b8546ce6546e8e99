//! A table's rows at one moment, as a source.

use std::ops::Range;
use std::sync::Arc;

use porpoise_exec::source::{BlockReader, Source, Zone};
use porpoise_memory::Pool;
use porpoise_types::{Field, Result};
use porpoise_vector::Column;

use super::Definition;
use super::block::Block;

#[derive(Debug)]
pub(super) struct Snapshot {
    pub definition: Arc<Definition>,
    pub blocks: Vec<Arc<Block>>,
}

impl Source for Snapshot {
    fn name(&self) -> &str {
        &self.definition.name
    }

    fn fields(&self) -> &[Field] {
        &self.definition.fields
    }

    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn block_rows(&self, block: usize) -> usize {
        self.blocks[block].chunk.rows()
    }

    fn zone(&self, block: usize, column: usize) -> Zone {
        self.blocks[block].zones[column].clone()
    }

    fn open(&self, block: usize, _: &Pool) -> Result<Box<dyn BlockReader>> {
        Ok(Box::new(Reader(self.blocks[block].clone())))
    }
}

struct Reader(Arc<Block>);

impl BlockReader for Reader {
    fn pages(&mut self, _: usize) -> Result<Vec<Zone>> {
        Ok(Vec::new())
    }

    fn read(
        &mut self,
        column: usize,
        rows: Range<usize>,
        selection: Option<&[u32]>,
    ) -> Result<Column> {
        let column = self.0.chunk.columns()[column].slice(rows.start, rows.len());
        Ok(match selection {
            Some(selection) => column.take(selection),
            None => column,
        })
    }
}
