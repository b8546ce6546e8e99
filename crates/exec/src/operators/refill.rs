//! Gathering the survivors of a filter into chunks of a useful size.

use porpoise_types::Result;
use porpoise_vector::Chunk;

use crate::pipeline::Next;

/// A chunk that is at least this fraction full is passed on as it is, without a copy.
const FULL_ENOUGH: usize = 8;

/// After this many pulls the rows so far go out, however few, since a LIMIT may need no more.
const PATIENCE: usize = 64;

pub struct Refill {
    capacity: usize,
    /// The rows of the last input that did not fit.
    rest: Option<Chunk>,
    exhausted: bool,
}

impl Refill {
    pub fn new(capacity: usize) -> Refill {
        Refill {
            capacity,
            rest: None,
            exhausted: false,
        }
    }

    pub fn reset(&mut self) {
        *self = Refill::new(self.capacity);
    }

    /// Fills `out` from `pull`, which answers as an operator does but may give an empty chunk.
    pub fn next(
        &mut self,
        out: &mut Chunk,
        mut pull: impl FnMut(&mut Chunk) -> Result<Next>,
    ) -> Result<Next> {
        let mut parts = Vec::from_iter(self.rest.take());
        let mut rows = parts.first().map_or(0, Chunk::rows);
        for _ in 0..PATIENCE {
            if rows >= self.capacity || self.exhausted {
                break;
            }
            let mut part = Chunk::default();
            let next = pull(&mut part)?;
            self.exhausted = next == Next::Done;
            let room = self.capacity - rows;
            if next != Next::Ready {
                break;
            } else if rows == 0 && part.rows() * FULL_ENOUGH >= self.capacity {
                *out = part;
                return Ok(Next::Ready);
            } else if part.rows() > room {
                self.rest = Some(part.slice(room, part.rows() - room));
                parts.push(part.slice(0, room));
                rows += room;
            } else if !part.is_empty() {
                rows += part.rows();
                parts.push(part);
            }
        }
        *out = Chunk::concat(&parts);
        Ok(match rows {
            1.. => Next::Ready,
            0 if self.exhausted => Next::Done,
            0 => Next::Pending,
        })
    }
}
