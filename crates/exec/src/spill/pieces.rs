//! Reading lists of pieces.

use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::{Held, Kept};

/// The rows of `pieces` in order. Each is loaded in its turn, and stays reserved until the next.
pub fn replay(pieces: Vec<Kept>) -> impl Iterator<Item = Result<Chunk>> + Send {
    Replay {
        pieces: pieces.into_iter(),
        parts: Vec::new().into_iter(),
        current: None,
    }
}

struct Replay {
    pieces: std::vec::IntoIter<Kept>,
    parts: std::vec::IntoIter<Held>,
    current: Option<Held>,
}

impl Iterator for Replay {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        loop {
            self.current = self.parts.next();
            if let Some(held) = &self.current {
                return Some(Ok(held.chunk.clone()));
            }
            match self.pieces.next()?.load() {
                Ok(parts) => self.parts = parts.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

/// Neighbouring pieces in groups of about `bytes`, or alone if they are larger.
pub fn batches(pieces: Vec<Kept>, bytes: usize) -> Vec<Vec<Kept>> {
    let (mut batches, mut room) = (Vec::<Vec<Kept>>::new(), 0);
    for piece in pieces {
        let size = piece.flat_bytes();
        match batches.last_mut() {
            Some(batch) if size <= room => batch.push(piece),
            _ => {
                batches.push(vec![piece]);
                room = bytes;
            }
        }
        room = room.saturating_sub(size);
    }
    batches
}

pub fn load_all(pieces: &[Kept]) -> Result<Vec<Held>> {
    let parts: Vec<Vec<Held>> = pieces.iter().map(Kept::load).collect::<Result<_>>()?;
    Ok(parts.into_iter().flatten().collect())
}

pub fn count_rows(pieces: &[Kept]) -> usize {
    pieces.iter().map(Kept::rows).sum()
}

pub fn flat_bytes(pieces: &[Kept]) -> usize {
    pieces.iter().map(Kept::flat_bytes).sum()
}
