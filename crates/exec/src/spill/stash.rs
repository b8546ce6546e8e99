//! An operator's store of pieces that may be spilled.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use porpoise_memory::{Mutex, Pool, Reclaim, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::file::{Block, SpillFile};
use super::stored::Stored;

/// About what a column in memory takes beside its values.
const COLUMN_BYTES: usize = 256;
/// About what the record of a piece takes, which stays when the piece is spilled.
pub(super) const RECORD_BYTES: usize = 320;
/// The records of so many pieces are a fixed cost of an operator, and are not reserved.
pub(super) const FREE_RECORDS: usize = 4096;

#[derive(Clone, Debug)]
pub struct SpillOptions {
    pub folder: PathBuf,
    /// Writes every piece out at once, so that small tests exercise spilling.
    pub eager: bool,
    /// Small pieces are joined into ones of up to this size, once they are too many.
    pub piece_bytes: usize,
}

/// What a piece holds, for the statistics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// The rows that its operator works on.
    Rows,
    /// An index, or output that waits to be read. Only its bytes are counted.
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpillStats {
    pub bytes: u64,
    pub rows: u64,
    /// The pieces written: sorted runs, or parts of partitions.
    pub runs: u64,
}

#[derive(Debug)]
pub struct Stash {
    pool: Pool,
    options: SpillOptions,
    /// Made at the first spill.
    file: OnceLock<Result<Arc<SpillFile>>>,
    /// The pieces that may be in memory, oldest first.
    resident: Mutex<Vec<Weak<Piece>>>,
    resident_bytes: AtomicUsize,
    /// How many pieces it has, wherever they are.
    pieces: AtomicUsize,
    stats: Mutex<SpillStats>,
}

/// A handle on a piece. Dropping the last one frees the piece's memory.
#[derive(Clone, Debug)]
pub struct Kept(Arc<Piece>);

#[derive(Debug)]
struct Piece {
    stash: Arc<Stash>,
    rows: usize,
    bytes: usize,
    flat_bytes: usize,
    block_rows: usize,
    content: Content,
    /// One worker at a time is likely to want it.
    place: parking_lot::Mutex<Place>,
    _record: Reservation,
}

#[derive(Clone, Debug)]
enum Place {
    Memory(Held),
    /// In memory, but on its way out, and no longer counted as resident.
    Leaving(Held),
    Disk(Arc<Stored>),
}

/// Rows in memory, which stay reserved as long as this lives.
#[derive(Clone, Debug)]
pub struct Held {
    pub chunk: Chunk,
    _memory: Arc<Reservation>,
}

impl Stash {
    pub fn new(pool: Pool, options: SpillOptions) -> Arc<Stash> {
        let (file, resident, resident_bytes, pieces, stats) = Default::default();
        let stash = Arc::new(Stash {
            pool,
            options,
            file,
            resident,
            resident_bytes,
            pieces,
            stats,
        });
        stash
            .pool
            .register(Arc::downgrade(&stash) as Weak<dyn Reclaim>);
        stash
    }

    /// The pool of its operator.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    pub fn stats(&self) -> SpillStats {
        *self.stats.lock()
    }

    pub(super) fn piece_bytes(&self) -> usize {
        self.options.piece_bytes
    }

    /// What a piece takes. Settling a reservation of just this size needs no lock.
    pub fn cost_of(chunk: &Chunk) -> usize {
        chunk.held_bytes() + chunk.columns().len() * COLUMN_BYTES
    }

    /// Keeps a compact copy of `chunk`.
    pub fn keep(self: &Arc<Self>, chunk: &Chunk) -> Result<Kept> {
        let memory = self.pool.reserve(chunk.flat_bytes())?;
        self.adopt(chunk.compact(), memory, chunk.rows())
    }

    /// The same for a chunk that only accompanies the operator's rows.
    pub fn keep_aside(self: &Arc<Self>, chunk: &Chunk) -> Result<Kept> {
        let memory = self.pool.reserve(chunk.flat_bytes())?;
        self.adopt_as(Content::Other, chunk.compact(), memory, chunk.rows())
    }

    /// Keeps `chunk`, which shares no large buffer, and settles `memory` at its size. On disk it
    /// is cut into blocks of `block_rows`, which can be read alone.
    pub fn adopt(
        self: &Arc<Self>,
        chunk: Chunk,
        memory: Reservation,
        block_rows: usize,
    ) -> Result<Kept> {
        self.adopt_as(Content::Rows, chunk, memory, block_rows)
    }

    pub fn adopt_as(
        self: &Arc<Self>,
        content: Content,
        chunk: Chunk,
        mut memory: Reservation,
        block_rows: usize,
    ) -> Result<Kept> {
        let (rows, flat_bytes) = (chunk.rows(), chunk.flat_bytes());
        let bytes = Stash::cost_of(&chunk);
        let is_free = self.pieces.load(Relaxed) < FREE_RECORDS;
        memory.resize(bytes + if is_free { 0 } else { RECORD_BYTES })?;
        let record = memory.split(memory.bytes() - bytes);
        self.pieces.fetch_add(1, Relaxed);
        let place = parking_lot::Mutex::new(Place::Memory(Held {
            chunk,
            _memory: Arc::new(memory),
        }));
        let block_rows = block_rows.clamp(1, rows.max(1));
        let piece = Arc::new(Piece {
            stash: self.clone(),
            rows,
            bytes,
            flat_bytes,
            block_rows,
            content,
            place,
            _record: record,
        });
        self.enlist(&piece);
        if self.options.eager {
            self.reclaim(usize::MAX)?;
        }
        Ok(Kept(piece))
    }

    fn enlist(&self, piece: &Arc<Piece>) {
        let mut resident = self.resident.lock();
        if resident.len() == resident.capacity() {
            resident.retain(|piece| piece.strong_count() > 0);
            let live = resident.len();
            resident.reserve(live);
        }
        resident.push(Arc::downgrade(piece));
        self.resident_bytes.fetch_add(piece.bytes, Relaxed);
    }

    /// Picks the newest piece, since the oldest will be read first.
    fn evict(&self) -> Option<(Arc<Piece>, Held)> {
        let mut resident = self.resident.lock();
        let piece = std::iter::from_fn(|| resident.pop()).find_map(|piece| piece.upgrade())?;
        self.resident_bytes.fetch_sub(piece.bytes, Relaxed);
        let mut place = piece.place.lock();
        let Place::Memory(held) = place.clone() else {
            return None;
        };
        *place = Place::Leaving(held.clone());
        drop(place);
        Some((piece, held))
    }

    fn write(&self, piece: &Piece, chunk: &Chunk, buffer: &mut Vec<u8>) -> Result<Stored> {
        let create = || SpillFile::create(&self.options.folder).map(Arc::new);
        let file = self.file.get_or_init(create).clone()?;
        let stored = Stored::write(&file, chunk, piece.block_rows, buffer)?;
        let mut stats = self.stats.lock();
        stats.bytes += stored.bytes();
        if piece.content == Content::Rows {
            stats.rows += piece.rows as u64;
            stats.runs += 1;
        }
        Ok(stored)
    }
}

impl Reclaim for Stash {
    fn reclaimable(&self) -> usize {
        self.resident_bytes.load(Relaxed)
    }

    fn reclaim(&self, bytes: usize) -> Result<()> {
        let (mut freed, mut buffer) = (0, Vec::new());
        while freed < bytes
            && let Some((piece, held)) = self.evict()
        {
            match self.write(&piece, &held.chunk, &mut buffer) {
                Ok(stored) => *piece.place.lock() = Place::Disk(Arc::new(stored)),
                Err(error) => {
                    *piece.place.lock() = Place::Memory(held);
                    self.enlist(&piece);
                    return Err(error);
                }
            }
            freed += piece.bytes;
        }
        Ok(())
    }

    fn pool(&self) -> &Pool {
        &self.pool
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        self.stash.pieces.fetch_sub(1, Relaxed);
        if let Place::Memory(_) = self.place.get_mut() {
            self.stash.resident_bytes.fetch_sub(self.bytes, Relaxed);
        }
    }
}

impl Kept {
    pub fn rows(&self) -> usize {
        self.0.rows
    }

    /// What it could take once joined to other pieces.
    pub fn flat_bytes(&self) -> usize {
        self.0.flat_bytes
    }

    /// All its rows, in one part if it is in memory or a single block.
    pub fn load(&self) -> Result<Vec<Held>> {
        self.load_rows(0..self.rows())
    }

    /// Exactly these rows, in consecutive parts. From disk, only their blocks are read. Any long
    /// job on a stash passes here often, so this is where it stops if its query is cancelled.
    pub fn load_rows(&self, rows: Range<usize>) -> Result<Vec<Held>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let (piece, pool) = (&*self.0, self.0.stash.pool());
        pool.control().check()?;
        let place = piece.place.lock().clone();
        let stored = match place {
            Place::Memory(held) | Place::Leaving(held) => return Ok(vec![held.slice(rows)]),
            Place::Disk(stored) => stored,
        };
        let usual_bytes = piece.bytes / piece.rows.div_ceil(piece.block_rows);
        let read = |(number, block): (usize, Block)| {
            let mut memory = pool.reserve(block.bytes.max(usual_bytes))?;
            let chunk = stored.read(block)?;
            memory.resize(chunk.held_bytes().max(block.bytes))?;
            let first = number * piece.block_rows;
            let wanted = rows.start.saturating_sub(first)..chunk.rows().min(rows.end - first);
            Ok(Held {
                chunk,
                _memory: Arc::new(memory),
            }
            .slice(wanted))
        };
        let numbers = rows.start / piece.block_rows..rows.end.div_ceil(piece.block_rows);
        let blocks = stored.blocks(numbers.clone())?;
        numbers.zip(blocks).map(read).collect()
    }
}

impl Held {
    /// Some of its rows. All of them stay reserved.
    pub fn slice(mut self, rows: Range<usize>) -> Held {
        if rows.len() < self.chunk.rows() {
            self.chunk = self.chunk.slice(rows.start, rows.len());
        }
        self
    }
}
