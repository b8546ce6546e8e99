//! Packing appended rows into blocks.
//!
//! A table is a list of full blocks and then a tail, in which each block has more than twice
//! the rows of the next. So the tail is short, a row is copied a logarithmic number of times
//! however small the inserts are, and the tail becomes one block as soon as it can fill one.

use std::sync::Arc;

use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::block::Block;

pub(super) const BLOCK_ROWS: usize = 65_536;

/// A block of wide rows is full at this size, which bounds the memory that a merge takes.
const BLOCK_BYTES: usize = 32 << 20;

/// Each push looks over the loose chunks, so they must stay few.
const MAX_LOOSE_CHUNKS: usize = 64;

pub(super) struct Packer {
    full: Vec<Arc<Block>>,
    tail: Vec<Arc<Block>>,
    /// Rows that follow the tail and are in no block yet.
    loose: Vec<Chunk>,
    loose_memory: Reservation,
    pool: Pool,
}

impl Packer {
    /// Continues after `blocks`, which an earlier packer made.
    pub fn new(blocks: &[Arc<Block>], pool: &Pool) -> Packer {
        let last_full = blocks.iter().rposition(|block| is_full([&block.chunk]));
        let (full, tail) = blocks.split_at(last_full.map_or(0, |at| at + 1));
        Packer {
            full: full.to_vec(),
            tail: tail.to_vec(),
            loose: Vec::new(),
            loose_memory: pool.reservation(),
            pool: pool.clone(),
        }
    }

    pub fn push(&mut self, chunk: &Chunk) -> Result<()> {
        let mut start = 0;
        while start < chunk.rows() {
            let room = BLOCK_ROWS - self.unfilled().map(Chunk::rows).sum::<usize>();
            let piece = chunk.slice(start, room.min(chunk.rows() - start)).compact();
            start += piece.rows();
            self.loose_memory.grow(piece.bytes())?;
            self.loose.push(piece);
            if is_full(self.unfilled()) {
                self.pack(0)?;
                self.full.append(&mut self.tail);
            } else if self.loose.len() == MAX_LOOSE_CHUNKS {
                self.pack_into_tail()?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Arc<Block>>> {
        if !self.loose.is_empty() {
            self.pack_into_tail()?;
        }
        self.full.append(&mut self.tail);
        Ok(self.full)
    }

    fn unfilled(&self) -> impl Iterator<Item = &Chunk> {
        let tail = self.tail.iter().map(|block| &block.chunk);
        tail.chain(&self.loose)
    }

    fn pack_into_tail(&mut self) -> Result<()> {
        let mut rows: usize = self.loose.iter().map(Chunk::rows).sum();
        let mut kept = self.tail.len();
        while kept > 0 && self.tail[kept - 1].chunk.rows() <= 2 * rows {
            kept -= 1;
            rows += self.tail[kept].chunk.rows();
        }
        self.pack(kept)
    }

    /// Makes one block of the loose rows and all but the first `kept` blocks of the tail.
    fn pack(&mut self, kept: usize) -> Result<()> {
        let parts: Vec<Chunk> = self.unfilled().skip(kept).cloned().collect();
        let block = Block::new(&parts, &self.pool)?;
        self.tail.truncate(kept);
        self.tail.push(Arc::new(block));
        self.loose.clear();
        self.loose_memory.resize(0)
    }
}

fn is_full<'a>(parts: impl IntoIterator<Item = &'a Chunk>) -> bool {
    let add = |(rows, bytes), part: &Chunk| (rows + part.rows(), bytes + part.bytes());
    let (rows, bytes) = parts.into_iter().fold((0, 0), add);
    rows >= BLOCK_ROWS || bytes >= BLOCK_BYTES
}
