//! Rows stored whole, for operators that reach them at random.
//!
//! Fetching a row from columns costs a cache miss for each column, and from here one in all.

mod layout;
#[cfg(test)]
mod tests;

use arrow_buffer::Buffer;
use layout::Layout;
use porpoise_types::{Control, Lane, Result};
use porpoise_vector::{Chunk, Column, Flat, selection};
use rayon::prelude::*;

/// Rows of a fixed width: the columns in order, which by convention starts with the keys, and
/// then the null bits. Each column is as narrow as its values so far allow. A string is an
/// extent of the arena, so extracting it copies no text.
pub struct RowContainer {
    layout: Layout,
    rows: usize,
    data: Vec<u8>,
    arena: Buffer,
}

impl RowContainer {
    pub fn new(lanes: &[Lane]) -> RowContainer {
        RowContainer {
            layout: Layout::new(lanes),
            rows: 0,
            data: Vec::new(),
            arena: Buffer::default(),
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn bytes(&self) -> usize {
        self.data.capacity() + self.arena.capacity()
    }

    /// False if no row so far has a NULL.
    pub fn may_hold_nulls(&self) -> bool {
        self.layout.has_null_bits()
    }

    /// The most by which storing `chunks` can raise its [`bytes`](Self::bytes).
    pub fn cost_of(&self, chunks: &[Chunk]) -> usize {
        let rows = self.rows + chunks.iter().map(Chunk::rows).sum::<usize>();
        let data = rows * self.layout.widened(chunks).stride();
        let arena = self.arena.len() + chunks.iter().map(text_bytes).sum::<usize>();
        let growth = |needed, capacity| grown(needed, capacity) - capacity;
        growth(data, self.data.capacity()) + growth(arena, self.arena.capacity())
    }

    /// Appends the rows of `chunks`. With `parallel`, all workers store them.
    pub fn store(&mut self, chunks: &[Chunk], parallel: bool) {
        self.store_while(chunks, parallel, &|| true);
    }

    /// Like [`store`](Self::store), unless `control` cancels it.
    pub fn with(mut self, chunks: &[Chunk], parallel: bool, control: &Control) -> Result<Self> {
        self.store_while(chunks, parallel, &|| control.check().is_ok());
        control.check().map(|()| self)
    }

    /// Rows that are no longer `wanted` are left blank.
    fn store_while(
        &mut self,
        chunks: &[Chunk],
        parallel: bool,
        wanted: &(dyn Fn() -> bool + Sync),
    ) {
        let layout = self.layout.widened(chunks);
        let stride = layout.stride();
        let texts: Vec<usize> = chunks.iter().map(text_bytes).collect();
        let rows: usize = chunks.iter().map(Chunk::rows).sum();
        if layout != self.layout {
            self.rearrange(layout, rows, texts.iter().sum());
        }
        // The arena is copied only if something extracted still points into it.
        let mut arena = std::mem::take(&mut self.arena)
            .into_vec()
            .unwrap_or_else(|it| it.to_vec());
        let mut offset = arena.len();
        let mut free_data = extend(&mut self.data, rows * stride);
        let mut free_text = extend(&mut arena, texts.iter().sum());

        let mut places = Vec::with_capacity(chunks.len());
        for (chunk, bytes) in chunks.iter().zip(texts) {
            let data = free_data
                .split_off_mut(..chunk.rows() * stride)
                .unwrap_or_default();
            places.push((
                chunk,
                data,
                free_text.split_off_mut(..bytes).unwrap_or_default(),
                offset,
            ));
            offset += bytes;
        }
        let write = |(chunk, data, text, offset)| {
            if wanted() {
                self.layout.write(chunk, data, text, offset);
            }
        };
        if parallel {
            places.into_par_iter().for_each(write);
        } else {
            places.into_iter().for_each(write);
        }
        self.arena = Buffer::from_vec(arena);
        self.rows += rows;
    }

    /// One column of the given rows.
    pub fn extract(&self, column: usize, rows: &[u32]) -> Flat {
        self.layout.read(column, &self.data, &self.arena, rows)
    }

    pub fn to_chunk(&self) -> Chunk {
        let all = selection::all(self.rows);
        let columns = (0..self.layout.columns()).map(|column| self.extract(column, &all).into());
        Chunk::new(columns.collect(), self.rows)
    }

    /// Moves the rows into a wider layout, with the room for further `rows` and `text` that
    /// [`cost_of`](Self::cost_of) allows for. A column can widen only a few times.
    fn rearrange(&mut self, layout: Layout, rows: usize, text: usize) {
        let zeros = |used: usize, more: usize, capacity| {
            let mut buffer = vec![0; grown(used + more, capacity)];
            buffer.truncate(used);
            buffer
        };
        let (mut data, stride) = (Vec::new(), layout.stride());
        if self.rows > 0 {
            data = zeros(self.rows * stride, rows * stride, self.data.capacity());
            let mut arena = zeros(self.arena.len(), text, self.arena.capacity());
            layout.write(&self.to_chunk(), &mut data, &mut arena, 0);
            self.arena = Buffer::from_vec(arena);
        }
        (self.layout, self.data) = (layout, data);
    }
}

fn text_bytes(chunk: &Chunk) -> usize {
    chunk.columns().iter().map(Column::text_bytes).sum()
}

/// Doubling keeps the cost of many small batches linear.
fn grown(needed: usize, capacity: usize) -> usize {
    if needed <= capacity {
        capacity
    } else {
        needed.max(2 * capacity)
    }
}

/// Appends `bytes` zeros, and gives them.
fn extend(buffer: &mut Vec<u8>, bytes: usize) -> &mut [u8] {
    let start = buffer.len();
    if buffer.capacity() == 0 {
        // Fresh zeroed memory is first touched by whichever worker fills it.
        *buffer = vec![0; bytes];
    } else {
        buffer.reserve_exact(grown(start + bytes, buffer.capacity()) - start);
        buffer.resize(start + bytes, 0);
    }
    &mut buffer[start..]
}
