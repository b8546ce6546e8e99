//! One pass over a whole file, to find its blocks and what its columns hold.
//!
//! The file is cut into pieces of equal size. Whether a line break ends a row depends on all
//! the quotes before it, so a worker guesses where the first row of its piece starts. The guess
//! is then checked against the end of the piece before, and a wrong one is done over.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use porpoise_exec::Sizes;
use porpoise_memory::{Pool, Reservation};
use rayon::prelude::*;

use super::Options;
use super::file::check_utf8;
use super::flaw::{Checked, Flaw};
use super::split::{Cell, Layout, MAX_ROW_BYTES, Purpose, Splitter, Text};
use super::values::{Batch, Columns, Tally};
use crate::files::{Extract, Opening};

/// Few enough for their text to stay in the processor's cache while each column is tallied.
const BATCH_ROWS: usize = 512;
/// How many pieces each worker surveys before the guesses are checked.
const PIECES_PER_ROUND: usize = 16;
const GUESSES: usize = 64;
/// A guess is taken if this many rows follow it without a flaw.
const CONVINCING_ROWS: usize = 8;

#[derive(Debug)]
pub struct Summary {
    pub layout: Box<dyn Layout>,
    pub columns: Columns,
    pub blocks: Vec<Block>,
    pub claim: Reservation,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub bytes: Range<u64>,
    pub rows: usize,
}

pub struct Survey<'a> {
    pub path: &'a Arc<Path>,
    pub text: &'a Extract,
    pub options: &'a Options,
    pub opening: &'a Opening<'a>,
    pub memory: &'a Pool,
}

/// What was found in some consecutive rows.
struct Piece {
    bytes: Range<u64>,
    blocks: Vec<Block>,
    names: Vec<String>,
    tallies: Vec<Tally>,
    claim: Reservation,
}

impl Survey<'_> {
    pub fn run(&self, layout: Box<dyn Layout>) -> Checked<Summary> {
        let (body, size) = (layout.body(), self.piece_bytes());
        let (mut columns, mut blocks) = (Columns::default(), Vec::new());
        for name in layout.names() {
            columns.position(name)?;
        }
        let (mut position, mut claim) = (body.start, self.memory.reservation());
        // The cuts must not depend on the number of threads, since sums round by block.
        let mut starts = (body.start..body.end).step_by(size as usize);
        while position < body.end {
            let round = PIECES_PER_ROUND * self.opening.engine.threads();
            let ranges: Vec<_> = starts
                .by_ref()
                .take(round)
                .map(|start| start..body.end.min(start + size))
                .collect();
            let attempt = |range: &Range<u64>| {
                let start = if range.start <= position {
                    position
                } else {
                    self.guess_start(&*layout, range)?
                };
                self.piece(&*layout, start..range.end).ok()
            };
            let attempts: Vec<_> = ranges.par_iter().map(attempt).collect();
            for (range, attempt) in ranges.iter().zip(attempts) {
                let piece = match attempt {
                    Some(piece) if piece.bytes.start == position => piece,
                    _ => self.piece(&*layout, position..range.end)?,
                };
                for (name, tally) in piece.names.iter().zip(&piece.tallies) {
                    columns.add(name, tally)?;
                }
                position = piece.bytes.end;
                blocks.extend(piece.blocks.into_iter().filter(|block| block.rows > 0));
            }
            claim.resize(blocks.capacity() * size_of::<Block>())?;
        }
        claim.grow(size_of::<Summary>() + self.path.as_os_str().len() + columns.bytes())?;
        Ok(Summary {
            layout,
            columns,
            blocks,
            claim,
        })
    }

    fn piece_bytes(&self) -> u64 {
        self.opening.engine.sizes().work_bytes as u64 / 4
    }

    /// How much to read past a piece, to see the end of its last row.
    fn margin(&self) -> u64 {
        (self.piece_bytes() / 64).max(256)
    }

    fn guess_start(&self, layout: &dyn Layout, range: &Range<u64>) -> Option<u64> {
        self.opening.control.check().ok()?;
        let (base, end) = (range.start - 1, layout.body().end);
        let loaded = self
            .text
            .load(base..end.min(base + self.margin()), self.memory)
            .ok()?;
        let text = Text {
            bytes: &loaded.bytes,
            is_whole: false,
        };
        let (mut splitter, mut start) = (layout.splitter(layout.names()), 0);
        for _ in 0..GUESSES {
            start = layout.next_candidate(text.bytes, start)?;
            if splitter
                .split(text, start..text.bytes.len(), CONVINCING_ROWS)
                .is_ok()
            {
                return Some(base + start as u64);
            }
        }
        None
    }

    /// Surveys the rows that start within `starts`, the first of them at its start.
    fn piece(&self, layout: &dyn Layout, starts: Range<u64>) -> Checked<Piece> {
        let mut piece = Piece {
            bytes: starts.start..starts.start,
            blocks: Vec::new(),
            names: Vec::new(),
            tallies: Vec::new(),
            claim: self.memory.reservation(),
        };
        let (mut splitter, mut margin) = (layout.splitter(layout.names()), self.margin());
        while piece.bytes.end < starts.end {
            self.opening.control.check()?;
            let base = piece.bytes.end;
            if margin > 2 * MAX_ROW_BYTES as u64 {
                let cause = "the row is longer than 64 MiB, or a quote in it is never closed";
                return Err(Flaw::new(0, cause).after(base));
            }
            let end = layout.body().end.min(starts.end + margin);
            let mut loaded = self
                .text
                .load(base..end, self.memory)
                .map_err(|error| Flaw::at(base, error))?;
            let window = Window {
                bytes: &mut loaded.bytes,
                base,
                stop: (starts.end - base) as usize,
                is_whole: end == layout.body().end,
            };
            let tallied = self.tally(window, layout, &mut *splitter, &mut piece);
            tallied.map_err(|flaw| flaw.after(base))?;
            margin *= 2;
        }
        piece.names = splitter.names().to_vec();
        Ok(piece)
    }

    fn tally(
        &self,
        window: Window<'_>,
        layout: &dyn Layout,
        splitter: &mut dyn Splitter,
        piece: &mut Piece,
    ) -> Checked<()> {
        let Window {
            bytes,
            base,
            stop,
            is_whole,
        } = window;
        let (mut position, mut cells) = (0, Vec::new());
        let most_cells = bytes.len().min(BATCH_ROWS * splitter.names().len());
        let _cells = self.memory.reserve(most_cells * size_of::<Cell>())?;
        loop {
            let split = splitter.split(Text { bytes, is_whole }, position..stop, BATCH_ROWS)?;
            if split.end == position {
                return Ok(());
            }
            check_utf8(&bytes[position..split.end]).map_err(|flaw| flaw.after(position as u64))?;
            let width = splitter.names().len();
            piece.claim.resize(width * size_of::<Tally>())?;
            piece.tallies.resize_with(width, Tally::default);
            for (column, tally) in piece.tallies.iter_mut().enumerate() {
                let seeks_null = layout.has_bare_empty_strings() && !tally.spells_null();
                if !tally.is_settled() || seeks_null {
                    cells.clear();
                    splitter.cells(bytes, column, Purpose::Survey, &mut cells)?;
                    let (path, options) = (self.path, self.options);
                    tally.add(
                        &cells,
                        &Batch {
                            text: bytes,
                            base,
                            path,
                            options,
                        },
                    );
                }
            }
            position = split.end;
            piece.extend(split.rows, base + position as u64);
        }
    }
}

/// Some of the file, in memory.
struct Window<'a> {
    bytes: &'a mut [u8],
    base: u64,
    /// Rows that start here or later belong to the next piece.
    stop: usize,
    is_whole: bool,
}

impl Piece {
    /// Keeps blocks to one morsel, since a reader can start only at the start of a block.
    fn extend(&mut self, rows: usize, end: u64) {
        match self.blocks.last_mut() {
            Some(last) if last.rows < Sizes::NORMAL.morsel_rows => {
                last.rows += rows;
                last.bytes.end = end;
            }
            _ => self.blocks.push(Block {
                bytes: self.bytes.end..end,
                rows,
            }),
        }
        self.bytes.end = end;
    }
}
