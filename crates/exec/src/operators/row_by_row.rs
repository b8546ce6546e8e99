//! The operators of a pipeline that assigns user variables, in which each row goes all the way
//! before the next is touched. Such a pipeline runs on one worker.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use porpoise_types::Result;
use porpoise_vector::Chunk;

use crate::pipeline::{Next, Operator};

/// Hands on its child's rows one at a time.
pub struct RowByRow {
    pub child: Box<dyn Operator>,
    pub rest: Chunk,
}

impl Operator for RowByRow {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.child.open(morsel)
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        if self.rest.is_empty() {
            match self.child.next(chunk)? {
                Next::Ready if chunk.rows() > 1 => self.rest = std::mem::take(chunk),
                next => return Ok(next),
            }
        }
        *chunk = self.rest.slice(0, 1);
        self.rest = self.rest.slice(1, self.rest.rows() - 1);
        Ok(Next::Ready)
    }

    fn close(&mut self) {
        self.rest = Chunk::default();
        self.child.close();
    }
}

/// A LIMIT over single rows, which asks for none beyond the last that it keeps.
pub struct RowLimit {
    pub child: Box<dyn Operator>,
    pub kept: Range<u64>,
    /// Shared by the feeds of a pipeline.
    pub seen: Arc<AtomicU64>,
}

impl RowLimit {
    fn is_full(&self) -> bool {
        self.kept.is_empty() || self.seen.load(Relaxed) >= self.kept.end
    }
}

impl Operator for RowLimit {
    fn open(&mut self, morsel: usize) -> Result<()> {
        if self.is_full() {
            Ok(())
        } else {
            self.child.open(morsel)
        }
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        if self.is_full() {
            return Ok(Next::Done);
        }
        Ok(match self.child.next(chunk)? {
            Next::Ready if self.seen.fetch_add(1, Relaxed) < self.kept.start => Next::Pending,
            next => next,
        })
    }

    fn close(&mut self) {
        self.child.close();
    }
}
