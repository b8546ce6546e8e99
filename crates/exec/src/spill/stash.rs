//! An operator's store of pieces that may be spilled.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use porpoise_memory::{Pool, Reclaim, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::codec;
use super::file::{Block, SpillFile};

/// Encoded blocks are written once they add up to this.
const WRITE_BYTES: usize = 256 << 10;

#[derive(Clone, Debug)]
pub struct SpillOptions {
    pub folder: PathBuf,
    /// Writes every piece out at once, so that small tests exercise spilling.
    pub eager: bool,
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
    file: OnceLock<Result<SpillFile>>,
    /// The pieces that may be in memory, oldest first.
    resident: Mutex<Vec<Weak<Piece>>>,
    resident_bytes: AtomicUsize,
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
    place: Mutex<Place>,
}

#[derive(Clone, Debug)]
enum Place {
    Memory(Held),
    /// In memory, but on its way out, and no longer counted as resident.
    Leaving(Held),
    Disk(Arc<[Block]>),
}

/// Rows in memory, which stay reserved as long as this lives.
#[derive(Clone, Debug)]
pub struct Held {
    pub chunk: Chunk,
    _memory: Arc<Reservation>,
}

impl Stash {
    pub fn new(pool: Pool, options: SpillOptions) -> Arc<Stash> {
        let (file, resident, resident_bytes, stats) = Default::default();
        let stash = Arc::new(Stash {
            pool,
            options,
            file,
            resident,
            resident_bytes,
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

    /// Keeps a compact copy of `chunk`.
    pub fn keep(self: &Arc<Self>, chunk: &Chunk) -> Result<Kept> {
        let memory = self.pool.reserve(chunk.flat_bytes())?;
        self.adopt(chunk.compact(), memory, chunk.rows())
    }

    /// Keeps `chunk`, which shares no large buffer, and settles `memory` at its size. On disk it
    /// is cut into blocks of `block_rows`, which can be read alone.
    pub fn adopt(
        self: &Arc<Self>,
        chunk: Chunk,
        mut memory: Reservation,
        block_rows: usize,
    ) -> Result<Kept> {
        let (rows, bytes) = (chunk.rows(), chunk.held_bytes());
        let flat_bytes = chunk.flat_bytes();
        memory.resize(bytes)?;
        let place = Mutex::new(Place::Memory(Held {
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
            place,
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

    fn write(&self, chunk: &Chunk, block_rows: usize, data: &mut Vec<u8>) -> Result<Vec<Block>> {
        let (file, mut blocks, mut ends) = (self.file()?, Vec::new(), Vec::new());
        for start in (0..chunk.rows().max(1)).step_by(block_rows) {
            let end = chunk.rows().min(start + block_rows);
            codec::encode(&chunk.slice(start, end - start), data);
            ends.push(data.len());
            if data.len() >= WRITE_BYTES || end == chunk.rows() {
                blocks.extend(file.append(data, &ends)?);
                data.clear();
                ends.clear();
            }
        }
        let mut stats = self.stats.lock();
        stats.bytes += blocks.iter().map(|block| block.bytes as u64).sum::<u64>();
        stats.rows += chunk.rows() as u64;
        stats.runs += 1;
        Ok(blocks)
    }

    fn file(&self) -> Result<&SpillFile> {
        let file = self
            .file
            .get_or_init(|| SpillFile::create(&self.options.folder));
        file.as_ref().map_err(Clone::clone)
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
            match self.write(&held.chunk, piece.block_rows, &mut buffer) {
                Ok(blocks) => *piece.place.lock() = Place::Disk(blocks.into()),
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
        if let Place::Memory(_) = self.place.get_mut() {
            self.stash.resident_bytes.fetch_sub(self.bytes, Relaxed);
        }
    }
}

impl Kept {
    pub fn rows(&self) -> usize {
        self.0.rows
    }

    /// What it takes in memory.
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// What it could take once joined to other pieces.
    pub fn flat_bytes(&self) -> usize {
        self.0.flat_bytes
    }

    /// All its rows, in one part if it is in memory or a single block.
    pub fn load(&self) -> Result<Vec<Held>> {
        self.load_rows(0..self.rows())
    }

    /// Exactly these rows, in consecutive parts. From disk, only their blocks are read.
    pub fn load_rows(&self, rows: Range<usize>) -> Result<Vec<Held>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let place = self.0.place.lock().clone();
        let blocks = match place {
            Place::Memory(held) | Place::Leaving(held) => return Ok(vec![held.slice(rows)]),
            Place::Disk(blocks) => blocks,
        };
        let Piece {
            stash,
            block_rows,
            bytes,
            ..
        } = &*self.0;
        let read = |index: usize| {
            let mut memory = stash
                .pool
                .reserve(blocks[index].bytes.max(bytes / blocks.len()))?;
            let chunk = codec::decode(stash.file()?.read(blocks[index])?);
            memory.resize(chunk.held_bytes().max(blocks[index].bytes))?;
            let first = index * block_rows;
            let wanted = rows.start.saturating_sub(first)..chunk.rows().min(rows.end - first);
            Ok(Held {
                chunk,
                _memory: Arc::new(memory),
            }
            .slice(wanted))
        };
        (rows.start / block_rows..rows.end.div_ceil(*block_rows))
            .map(read)
            .collect()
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
