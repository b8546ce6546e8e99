//! Making and reading lists of pieces.

use std::sync::Arc;

use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::stash::RECORD_BYTES;
use super::{Held, Kept, Stash};

/// The records of an operator's small pieces may take one part in this many of the limit.
const RECORDS_SHARE: usize = 32;

/// How many small pieces each of so many `lists` may have.
pub fn most_small(stash: &Stash, lists: usize) -> usize {
    (stash.pool().limit() / RECORDS_SHARE / RECORD_BYTES / lists).max(4)
}

/// Appends to `list`, which is one of so many `lists`. Every piece has a record in memory, so when
/// the list ends in too many small ones, they are joined.
pub fn extend(
    list: &mut Vec<Kept>,
    more: Vec<Kept>,
    lists: usize,
    stash: &Arc<Stash>,
) -> Result<()> {
    let most = most_small(stash, lists);
    for piece in more {
        list.push(piece);
        if let Some(start) = list.len().checked_sub(most)
            && list[start].flat_bytes() < stash.piece_bytes() / 4
        {
            for batch in batches(list.split_off(start), stash.piece_bytes()) {
                list.push(join(batch, stash)?);
            }
        }
    }
    Ok(())
}

fn join(mut batch: Vec<Kept>, stash: &Arc<Stash>) -> Result<Kept> {
    if batch.len() == 1 {
        return Ok(batch.remove(0));
    }
    let (whole, memory) = concat(batch, stash)?;
    stash.adopt(whole, memory, usize::MAX)
}

/// The rows of `pieces` as one chunk.
pub fn concat(pieces: Vec<Kept>, stash: &Stash) -> Result<(Chunk, Reservation)> {
    let memory = stash.pool().reserve(flat_bytes(&pieces))?;
    let parts = load_all(&pieces)?;
    let chunks: Vec<Chunk> = parts.iter().map(|part| part.chunk.clone()).collect();
    Ok((Chunk::concat(&chunks), memory))
}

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
