//! Rows stored whole, for operators that reach them at random.
//!
//! Fetching a row from columns costs a cache miss for each column, and from here one in all.

mod layout;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use arrow_buffer::Buffer;
use layout::Layout;
use porpoise_memory::Reservation;
use porpoise_types::{Lane, Result};
use porpoise_vector::{Chunk, Column, Flat, Strings, selection};

use crate::parallel;

/// Rows of a fixed width: the columns in order, which by convention starts with the keys, and
/// then the null bits. Each column is as narrow as its values so far allow. A string is an
/// extent of the arena, so extracting it copies no text.
pub struct RowContainer {
    layout: Layout,
    rows: usize,
    data: Vec<u8>,
    arena: Buffer,
    /// How many rows are likely to come in all, and the most bytes to set aside for them.
    expected: (usize, usize),
}

impl RowContainer {
    pub fn new(lanes: &[Lane]) -> RowContainer {
        RowContainer {
            layout: Layout::new(lanes),
            rows: 0,
            data: Vec::new(),
            arena: Buffer::default(),
            expected: (0, 0),
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn bytes(&self) -> usize {
        self.data.capacity() + self.arena.capacity()
    }

    /// Spares it the copying as it grows to `rows`, as far as `bytes` go.
    pub fn expect(&mut self, rows: usize, bytes: usize) {
        self.expected = (rows, bytes);
    }

    /// Codes as a column to store in the exact lane.
    pub fn code_column(codes: &[u32]) -> Column {
        let codes = codes.iter().map(|&code| code as i32);
        Flat::from(codes.collect::<Vec<_>>()).into()
    }

    /// Appends the rows of `chunks`, and makes `memory` at least the container's
    /// [`bytes`](Self::bytes) first. If that is `shared`, all workers store them.
    pub fn store(
        &mut self,
        chunks: &[Chunk],
        memory: &mut Reservation,
        shared: bool,
    ) -> Result<()> {
        let layout = self.layout.widened(chunks);
        let texts = parallel::map_if(shared, chunks, |chunk| Ok(text_bytes(chunk)))?;
        let rows = self.rows + chunks.iter().map(Chunk::rows).sum::<usize>();
        let text = match self.arena.len() + texts.iter().sum::<usize>() {
            0 => 0,
            bytes => bytes + Strings::SLACK,
        };
        let capacities = [
            self.grown(rows * layout.stride(), rows, self.data.capacity()),
            self.grown(text, rows, self.arena.capacity()),
        ];
        memory.resize(memory.bytes().max(capacities.iter().sum()))?;
        if layout != self.layout {
            self.rearrange(layout, capacities);
        }
        // The arena is copied only if something extracted still points into it.
        let mut arena = std::mem::take(&mut self.arena)
            .into_vec()
            .unwrap_or_else(|it| it.to_vec());
        let (layout, control) = (&self.layout, memory.pool().control());
        let bytes = (rows - self.rows) * layout.stride();
        let mut free = extend(&mut self.data, bytes, capacities[0], shared);
        let places = chunks.iter().map(|chunk| {
            let data = free.split_off_mut(..chunk.rows() * layout.stride());
            (chunk, data.unwrap_or_default())
        });
        if shared {
            let mut end = arena.len();
            let mut free = extend(&mut arena, texts.iter().sum(), capacities[1], shared);
            let rooms = texts.into_iter().map(|bytes| {
                end += bytes;
                (free.split_off_mut(..bytes).unwrap_or_default(), end - bytes)
            });
            parallel::map(places.zip(rooms), |((chunk, data), (room, offset))| {
                let _copy = memory.pool().reserve(room.len())?;
                let mut text = Vec::with_capacity(room.len() + Strings::SLACK);
                layout.write(chunk, data, &mut text, offset);
                room.copy_from_slice(&text);
                control.check()
            })?;
        } else {
            arena.reserve_exact(capacities[1] - arena.len());
            for (chunk, data) in places {
                control.check()?;
                layout.write(chunk, data, &mut arena, 0);
            }
        }
        (self.arena, self.rows) = (Buffer::from_vec(arena), rows);
        Ok(())
    }

    /// One column of the given rows.
    pub fn extract(&self, column: usize, rows: &[u32]) -> Flat {
        self.layout.read(column, &self.data, &self.arena, rows)
    }

    /// The same, where the column holds [codes](Self::code_column) if it has `entries`.
    pub fn extract_coded(
        &self,
        column: usize,
        rows: &[u32],
        entries: Option<&Arc<Flat>>,
    ) -> Column {
        let stored = self.extract(column, rows);
        let Some(entries) = entries else {
            return stored.into();
        };
        let codes = stored.values().exact::<i32>();
        let codes: Vec<u32> = codes.iter().map(|&code| code as u32).collect();
        Column::dictionary(codes, entries.clone())
    }

    fn to_chunk(&self) -> Chunk {
        let all = selection::all(self.rows);
        let columns = (0..self.layout.columns()).map(|column| self.extract(column, &all).into());
        Chunk::new(columns.collect(), self.rows)
    }

    /// The capacity of a buffer of which so many `rows` need so much. Doubling keeps the cost of
    /// many small batches linear.
    fn grown(&self, needed: usize, rows: usize, capacity: usize) -> usize {
        if needed <= capacity {
            return capacity;
        }
        let (expected, most) = self.expected;
        let likely = (needed / rows + 1) * expected;
        needed.max(2 * capacity).max(likely.min(most))
    }

    /// Moves the rows into a wider layout, in buffers of these `capacities`. A column can widen
    /// only a few times.
    fn rearrange(&mut self, layout: Layout, capacities: [usize; 2]) {
        let mut data = Vec::new();
        if self.rows > 0 {
            let mut arena = Vec::with_capacity(capacities[1]);
            let free = extend(&mut data, self.rows * layout.stride(), capacities[0], false);
            layout.write(&self.to_chunk(), free, &mut arena, 0);
            self.arena = Buffer::from_vec(arena);
        }
        (self.layout, self.data) = (layout, data);
    }
}

fn text_bytes(chunk: &Chunk) -> usize {
    chunk.columns().iter().map(Column::text_bytes).sum()
}

/// Appends `bytes` zeros, and gives them.
fn extend(buffer: &mut Vec<u8>, bytes: usize, capacity: usize, shared: bool) -> &mut [u8] {
    let start = buffer.len();
    if shared && start == 0 {
        *buffer = parallel::zeros(shared, capacity);
    }
    buffer.reserve_exact(capacity - buffer.len());
    buffer.resize(start + bytes, 0);
    &mut buffer[start..]
}
