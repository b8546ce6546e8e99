//! A block of rows before and after it is sorted.

use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::{Chunk, Column};

use super::columns::{flat_bytes, held_bytes, join, line_up};
use super::key::{SortColumn, comparison_sort, key_columns};
use super::prefix;

/// Up to here, comparing values is quicker than normalizing them.
const COMPARISON_SORT_ROWS: usize = 24;

/// Rows in order, with the memory that they take.
#[derive(Debug)]
pub struct Run {
    chunk: Chunk,
    memory: Reservation,
}

impl Run {
    /// Settles `memory`, which was an estimate, at what `chunk` does take.
    pub(super) fn new(chunk: Chunk, mut memory: Reservation) -> Result<Run> {
        memory.resize(held_bytes(&chunk))?;
        Ok(Run { chunk, memory })
    }

    pub fn chunk(&self) -> &Chunk {
        &self.chunk
    }

    pub fn bytes(&self) -> usize {
        self.memory.bytes()
    }
}

/// Chunks that are to be sorted together.
#[derive(Default)]
pub(super) struct Batch {
    chunks: Vec<Chunk>,
    rows: usize,
    /// For each column, what it would take if flat.
    column_bytes: Vec<usize>,
}

impl Batch {
    pub fn push(&mut self, chunk: Chunk) {
        if chunk.is_empty() {
            return;
        }
        self.column_bytes.resize(chunk.columns().len(), 0);
        for (bytes, column) in self.column_bytes.iter_mut().zip(chunk.columns()) {
            *bytes += flat_bytes(column);
        }
        self.rows += chunk.rows();
        self.chunks.push(chunk);
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn bytes(&self) -> usize {
        self.column_bytes.iter().sum()
    }

    /// The first `limit` rows in order, with their text in that order too, so that any slice of
    /// them can be read in one sweep.
    pub fn to_run(&self, keys: &[SortColumn], limit: usize, pool: &Pool) -> Result<Run> {
        let all: Vec<usize> = (0..self.column_bytes.len()).collect();
        self.arrange(keys, &all, limit, pool, line_up)
    }

    /// The `output` columns of the first `limit` rows in order.
    pub fn to_output(
        &self,
        keys: &[SortColumn],
        output: &[usize],
        limit: usize,
        pool: &Pool,
    ) -> Result<Run> {
        self.arrange(keys, output, limit, pool, |column| column)
    }

    /// The stable order of the rows, and the leading columns that were joined to find it.
    pub fn order(&self, keys: &[SortColumn], pool: &Pool) -> Result<(Vec<u32>, Chunk)> {
        let key_bytes = keys.iter().map(|key| self.column_bytes[key.position]);
        let mut scratch = pool.reservation();
        scratch.grow(prefix::scratch_bytes(keys, self.rows, key_bytes.sum()))?;

        let columns = (0..key_columns(keys)).map(|position| join(&self.chunks, position));
        let joined = Chunk::new(columns.collect(), self.rows);
        let order = if self.rows <= COMPARISON_SORT_ROWS {
            comparison_sort(keys, &joined)
        } else {
            prefix::sort(keys, &joined)
        };
        Ok((order, joined))
    }

    /// Moves one column at a time, so that the random reads stay in the cache.
    fn arrange(
        &self,
        keys: &[SortColumn],
        output: &[usize],
        limit: usize,
        pool: &Pool,
        finish: fn(Column) -> Column,
    ) -> Result<Run> {
        let (mut order, joined) = self.order(keys, pool)?;
        let mut memory = pool.reservation();
        let widest = self.column_bytes.iter().max().unwrap_or(&0);
        memory.grow(self.bytes() + widest + joined.bytes() + size_of_val(&order[..]))?;

        let presorted = order.is_sorted();
        order.truncate(limit);
        let mut columns: Vec<Column> = Vec::with_capacity(output.len());
        for (index, &position) in output.iter().enumerate() {
            if let Some(earlier) = output[..index].iter().position(|&at| at == position) {
                columns.push(columns[earlier].clone());
                continue;
            }
            let whole = joined.columns().get(position).cloned();
            let whole = whole.unwrap_or_else(|| join(&self.chunks, position));
            columns.push(finish(if presorted && order.len() == self.rows {
                whole
            } else {
                whole.take(&order)
            }));
        }
        Run::new(Chunk::new(columns, order.len()), memory)
    }
}

impl FromIterator<Chunk> for Batch {
    fn from_iter<I: IntoIterator<Item = Chunk>>(chunks: I) -> Batch {
        let mut batch = Batch::default();
        chunks.into_iter().for_each(|chunk| batch.push(chunk));
        batch
    }
}
