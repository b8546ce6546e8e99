//! The operator for JSON_TABLE, which pairs each row with those of its document.

use std::sync::Arc;

use porpoise_functions::Context;
use porpoise_functions::json_table::{JsonTable, Rows};
use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::Chunk;

use crate::pipeline::{Next, Operator};

/// Its child's first column holds the documents, and the others are passed on.
pub struct Unnest {
    pub child: Box<dyn Operator>,
    pub table: Arc<JsonTable>,
    pub context: Arc<Context>,
    pub chunk_rows: usize,
    pub memory: Reservation,
    /// Rows whose documents have not been read, and results that have not been handed on.
    pub unread: Chunk,
    pub results: Chunk,
}

impl Unnest {
    /// Reads documents until they have given a chunk of rows.
    fn read(&mut self) -> Result<()> {
        self.memory.resize(0)?;
        let mut rows = Rows::new(&self.table, &self.context, &mut self.memory);
        let (mut origins, mut read) = (Vec::new(), 0);
        while read < self.unread.rows() && origins.len() < self.chunk_rows {
            origins.resize(rows.add(self.unread.columns()[0].get(read))?, read as u32);
            read += 1;
        }
        let passed: Vec<usize> = (1..self.unread.columns().len()).collect();
        self.results = self.unread.project(&passed).take(&origins);
        rows.finish()
            .into_iter()
            .for_each(|column| self.results.push(column.into()));
        self.unread = self.unread.slice(read, self.unread.rows() - read);
        Ok(())
    }
}

impl Operator for Unnest {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.child.open(morsel)
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        if self.results.is_empty() {
            if self.unread.is_empty() {
                match self.child.next(chunk)? {
                    Next::Ready => self.unread = std::mem::take(chunk),
                    other => return Ok(other),
                }
            }
            self.read()?;
        }
        let rows = self.results.rows().min(self.chunk_rows);
        *chunk = self.results.slice(0, rows);
        self.results = self.results.slice(rows, self.results.rows() - rows);
        Ok(if rows == 0 {
            Next::Pending
        } else {
            Next::Ready
        })
    }

    fn close(&mut self) {
        (self.unread, self.results) = Default::default();
        self.child.close();
    }
}
