//! A sorted run in the stash, and the sparse index by which parts of it are found.

use std::ops::Range;

use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::{Chunk, Flat};

use super::columns::{rows_within, weight};
use super::key::key_columns;
use super::task::Task;
use crate::spill::{Content, Held, Kept};

/// The blocks of a new run, for each unit of work that it weighs.
pub(super) const BLOCKS_PER_UNIT: usize = 256;
/// Blocks have at least this many rows, so that an index is smaller than its run.
pub(super) const LEAST_BLOCK_ROWS: usize = 4;

/// Rows in order. Some are *marks*: the first row of each block, and the last of each piece.
#[derive(Debug, Default)]
pub(super) struct Run {
    pieces: Vec<Placed>,
    rows: usize,
    marks: usize,
    weight: usize,
    heaviest_block: usize,
}

#[derive(Debug)]
struct Placed {
    piece: Piece,
    first_row: usize,
    first_mark: usize,
}

/// As much of a run as one worker sorted at once.
#[derive(Debug)]
pub(super) struct Piece {
    rows: Kept,
    /// For each mark, its key columns and then half the weight of the blocks on either side.
    /// It is in the stash too, since keys may be as long as rows.
    index: Kept,
    block_rows: usize,
    weight: usize,
    heaviest_block: usize,
}

impl Piece {
    /// Puts `sorted`, which has rows, in the stash as about `blocks` blocks for each unit of work.
    pub fn new(sorted: Chunk, memory: Reservation, blocks: usize, task: &Task) -> Result<Piece> {
        let rows = sorted.rows();
        let units = (memory.bytes() + task.sizes.work_bytes / 2) / task.sizes.work_bytes;
        let units = units.max(1);
        // A block of few bytes is not worth a read, unless the rows are so wide that it has to do.
        let least = rows_within(task.sizes.work_bytes / 1024, rows, sorted.bytes());
        let least = least.min(task.sizes.chunk_rows / 16).max(LEAST_BLOCK_ROWS);
        let block_rows = rows.div_ceil(blocks * units).max(least);

        let mut marks: Vec<u32> = (0..rows as u32 - 1).step_by(block_rows).collect();
        marks.push(rows as u32 - 1);
        let ends = marks[1..].iter().map(|&end| end as usize).chain([rows]);
        let spans = marks.iter().zip(ends);
        let weights: Vec<usize> = spans
            .map(|(&start, end)| weight(&sorted.slice(start as usize, end - start as usize)))
            .collect();

        let keys: Vec<usize> = (0..key_columns(&task.keys)).collect();
        let mut index = sorted.project(&keys).take(&marks);
        let before = [0].iter().chain(&weights);
        let halves = before
            .zip(&weights)
            .map(|(a, b)| (a + b).div_ceil(2) as i64);
        index.push(Flat::from(halves.collect::<Vec<_>>()).into());
        let (stash, index_memory) = (&task.stash, task.pool().reserve(index.flat_bytes())?);
        Ok(Piece {
            index: stash.adopt_as(Content::Other, index.compact(), index_memory, marks.len())?,
            rows: stash.adopt_as(task.content, sorted, memory, block_rows)?,
            block_rows,
            weight: weights.iter().sum(),
            heaviest_block: weights.into_iter().max().unwrap_or(0),
        })
    }
}

impl Run {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn marks(&self) -> usize {
        self.marks
    }

    pub fn weight(&self) -> usize {
        self.weight
    }

    /// The most that is read in vain where a key range cuts this run.
    pub fn heaviest_block(&self) -> usize {
        self.heaviest_block
    }

    pub fn indexes(&self) -> impl Iterator<Item = &Kept> {
        self.pieces.iter().map(|placed| &placed.piece.index)
    }

    pub fn row_of_mark(&self, mark: usize) -> usize {
        let placed = &self.pieces[self.pieces.partition_point(|it| it.first_mark <= mark) - 1];
        let row = (mark - placed.first_mark) * placed.piece.block_rows;
        placed.first_row + row.min(placed.piece.rows.rows() - 1)
    }

    /// Exactly these rows, in consecutive parts.
    pub fn load(&self, rows: Range<usize>) -> Result<Vec<Held>> {
        let ended = |it: &Placed| it.first_row + it.piece.rows.rows() <= rows.start;
        let pieces = self.pieces[self.pieces.partition_point(ended)..].iter();
        let mut parts = Vec::new();
        for placed in pieces.take_while(|it| it.first_row < rows.end) {
            let (kept, first) = (&placed.piece.rows, placed.first_row);
            let wanted = rows.start.saturating_sub(first)..kept.rows().min(rows.end - first);
            parts.extend(kept.load_rows(wanted)?);
        }
        Ok(parts)
    }
}

impl FromIterator<Piece> for Run {
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> Run {
        let mut run = Run::default();
        for piece in pieces {
            let (first_row, first_mark) = (run.rows, run.marks);
            run.rows += piece.rows.rows();
            run.marks += piece.index.rows();
            run.weight += piece.weight;
            run.heaviest_block = run.heaviest_block.max(piece.heaviest_block);
            run.pieces.push(Placed {
                piece,
                first_row,
                first_mark,
            });
        }
        run
    }
}
