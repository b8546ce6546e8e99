//! Gathering the survivors of a filter into chunks of a useful size.

use porpoise_types::Result;
use porpoise_vector::Chunk;

use crate::pipeline::Next;

/// A chunk that is at least this fraction full is passed on as it is, without a copy.
const FULL_ENOUGH: usize = 8;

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

    /// Fills `out` from `pull`, which gives `None` at the end of the morsel.
    pub fn next(
        &mut self,
        out: &mut Chunk,
        mut pull: impl FnMut() -> Result<Option<Chunk>>,
    ) -> Result<Next> {
        let mut parts = Vec::from_iter(self.rest.take());
        let mut rows = parts.first().map_or(0, Chunk::rows);
        while rows < self.capacity && !self.exhausted {
            let Some(part) = pull()? else {
                self.exhausted = true;
                break;
            };
            let room = self.capacity - rows;
            if rows == 0 && part.rows() * FULL_ENOUGH >= self.capacity {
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
        Ok(if rows == 0 { Next::Done } else { Next::Ready })
    }
}
