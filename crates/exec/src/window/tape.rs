//! Sorted rows in the stash, read by row number.

use std::ops::Range;
use std::sync::Arc;

use porpoise_types::{Lane, Result, ValueRef};
use porpoise_vector::{Column, Flat};

use crate::spill::{Held, Kept};

pub struct Tape {
    /// Each is a single block.
    chunks: Vec<Kept>,
    /// The first row of each chunk, and then the number of rows.
    starts: Vec<u64>,
}

impl Tape {
    pub fn new(chunks: Vec<Kept>) -> Tape {
        let mut starts = vec![0];
        for chunk in &chunks {
            starts.push(starts[starts.len() - 1] + chunk.rows() as u64);
        }
        Tape { chunks, starts }
    }

    pub fn chunks(&self) -> usize {
        self.chunks.len()
    }

    pub fn rows(&self) -> u64 {
        self.starts[self.chunks.len()]
    }

    pub fn rows_of(&self, chunk: usize) -> Range<u64> {
        self.starts[chunk]..self.starts[chunk + 1]
    }

    /// The chunks that lie wholly within `rows`.
    pub fn chunks_within(&self, rows: &Range<u64>) -> Range<usize> {
        self.starts.partition_point(|&start| start < rows.start)..self.chunk_of(rows.end)
    }

    pub fn load(&self, chunk: usize) -> Result<Held> {
        Ok(self.chunks[chunk].load()?.remove(0))
    }

    fn chunk_of(&self, row: u64) -> usize {
        self.starts.partition_point(|&start| start <= row) - 1
    }
}

/// Some columns of one chunk.
pub struct Page {
    pub rows: Range<u64>,
    pub columns: Vec<Flat>,
    _held: Held,
}

/// Reads some columns. It keeps two pages, since frames go back and forth over a page's end.
pub struct Reader {
    pub tape: Arc<Tape>,
    positions: Vec<usize>,
    /// The latest first.
    pages: Vec<Arc<Page>>,
}

impl Reader {
    pub fn new(tape: &Arc<Tape>, positions: Vec<usize>) -> Reader {
        Reader {
            tape: tape.clone(),
            positions,
            pages: Vec::new(),
        }
    }

    #[inline]
    pub fn page(&mut self, row: u64) -> Result<&Arc<Page>> {
        if !self.pages.first().is_some_and(|it| it.rows.contains(&row)) {
            self.turn_to(row)?;
        }
        Ok(&self.pages[0])
    }

    fn turn_to(&mut self, row: u64) -> Result<()> {
        if !self.pages.get(1).is_some_and(|it| it.rows.contains(&row)) {
            self.pages.truncate(1);
            let chunk = self.tape.chunk_of(row);
            let held = self.tape.load(chunk)?;
            let columns = held.chunk.project(&self.positions);
            self.pages.push(Arc::new(Page {
                rows: self.tape.rows_of(chunk),
                columns: columns.columns().iter().map(Column::to_flat).collect(),
                _held: held,
            }));
        }
        self.pages.reverse();
        Ok(())
    }

    /// The first column's value.
    #[inline]
    pub fn get(&mut self, row: u64) -> Result<ValueRef<'_>> {
        let page = self.page(row)?;
        Ok(page.columns[0].get((row - page.rows.start) as usize))
    }

    /// The first column's values in `rows`, which mostly ascend, and NULL for each `None`.
    pub fn gather(&mut self, lane: Lane, rows: &[Option<u64>]) -> Result<Column> {
        let mut wanted: Vec<u64> = rows.iter().flatten().copied().collect();
        wanted.dedup();
        let (mut pieces, mut rest) = (vec![Flat::all_null(lane, 1)], &wanted[..]);
        while let Some(&first) = rest.first() {
            let page = self.page(first)?;
            let on_page = rest.iter().take_while(|row| page.rows.contains(row));
            let picks: Vec<u32> = on_page.map(|row| (row - page.rows.start) as u32).collect();
            // A copy, so that a page that is left behind is freed.
            pieces.push(Flat::concat(lane, &[page.columns[0].take(&picks)]));
            rest = &rest[picks.len()..];
        }
        let (mut latest, mut code) = (None, 0);
        let codes = rows.iter().map(|&row| {
            code += u32::from(row.is_some() && row != latest);
            latest = row.or(latest);
            row.map_or(0, |_| code)
        });
        let values = Flat::concat(lane, &pieces);
        Ok(values.take(&codes.collect::<Vec<_>>()).into())
    }
}
