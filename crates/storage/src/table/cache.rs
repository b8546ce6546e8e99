//! Decoded columns and index directories, kept while nothing else needs the memory.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::RwLock;
use porpoise_memory::{Pool, Reclaim, Reservation};
use porpoise_types::Result;

/// The cache grows while the process uses less than this many quarters of its limit.
const QUARTERS_OF_LIMIT: usize = 3;

/// A segment, and which of its columns or indexes.
pub(super) type Slot = (u64, usize);

pub struct Cache {
    process: Pool,
    pool: Pool,
    /// Every scan looks its columns up for each morsel, so readers must not wait for each other.
    entries: RwLock<BTreeMap<Slot, Entry>>,
    clock: AtomicU64,
}

/// Its memory stays reserved while a reader has it, even once it has left the cache.
pub(super) struct Cached<T> {
    pub value: T,
    _memory: Reservation,
}

struct Entry {
    cached: Arc<dyn Any + Send + Sync>,
    bytes: usize,
    last_used: AtomicU64,
}

impl Cache {
    pub fn new(process: &Pool) -> Arc<Cache> {
        let cache = Arc::new(Cache {
            process: process.clone(),
            pool: process.child("a table's column"),
            entries: RwLock::default(),
            clock: AtomicU64::new(1),
        });
        cache.pool.register(Arc::<Cache>::downgrade(&cache));
        cache
    }

    /// A later time at each call, and never zero.
    pub(super) fn now(&self) -> u64 {
        self.clock.fetch_add(1, Relaxed)
    }

    pub(super) fn get<T: Any + Send + Sync>(&self, slot: Slot) -> Option<Arc<Cached<T>>> {
        let entries = self.entries.read();
        let entry = entries.get(&slot)?;
        entry.last_used.store(self.now(), Relaxed);
        entry.cached.clone().downcast().ok()
    }

    /// Whether there is room for something that was last wanted at `wanted`, once what has not
    /// been used since is dropped. So a table that is too large does not keep displacing itself.
    pub(super) fn admits(&self, bytes: usize, wanted: u64) -> bool {
        let allowed = self.process.limit() / 4 * QUARTERS_OF_LIMIT;
        let excess = || (self.process.used() + bytes).saturating_sub(allowed);
        if excess() > 0 {
            self.evict(excess(), wanted);
            self.pool.release_unused();
        }
        excess() == 0
    }

    /// Keeps what `load` makes, which takes about `expected` bytes and tells its real size.
    pub(super) fn load<T: Any + Send + Sync>(
        &self,
        slot: Slot,
        expected: usize,
        load: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<Cached<T>>> {
        let mut memory = self.pool.reserve(expected)?;
        let (value, bytes) = load()?;
        let bytes = bytes + size_of::<(Slot, Entry, Cached<T>)>();
        memory.resize(bytes)?;
        let cached = Arc::new(Cached {
            value,
            _memory: memory,
        });
        let entry = Entry {
            cached: cached.clone(),
            bytes,
            last_used: self.now().into(),
        };
        self.entries.write().insert(slot, entry);
        Ok(cached)
    }

    pub(super) fn forget(&self, segment: u64) {
        let slots = (segment, 0)..=(segment, usize::MAX);
        let mut entries = self.entries.write();
        entries.extract_if(slots, |_, _| true).for_each(drop);
    }

    /// Drops idle entries last used `before`, oldest first, until `bytes` are freed.
    fn evict(&self, mut bytes: usize, before: u64) {
        // A table that is too large asks at every miss, and mostly finds nothing.
        let entries = self.entries.read();
        let idle = entries.iter().filter(|(_, entry)| entry.is_idle());
        let ages = idle.map(|(&slot, entry)| (entry.last_used.load(Relaxed), slot));
        let mut ages: Vec<_> = ages.filter(|&(used, _)| used < before).collect();
        drop(entries);
        ages.sort_unstable();
        for (_, slot) in ages {
            if bytes == 0 {
                break;
            }
            let removed = self.entries.write().remove(&slot);
            bytes = bytes.saturating_sub(removed.map_or(0, |entry| entry.bytes));
        }
    }
}

impl Entry {
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.cached) == 1
    }
}

impl Reclaim for Cache {
    fn reclaimable(&self) -> usize {
        let entries = self.entries.read();
        let idle = entries.values().filter(|entry| entry.is_idle());
        idle.map(|entry| entry.bytes).sum()
    }

    fn reclaim(&self, bytes: usize) -> Result<()> {
        // A sixteenth at the least spreads the cost of sorting over many reservations.
        self.evict(bytes.max(self.pool.used() / 16).max(1), u64::MAX);
        Ok(())
    }

    fn is_cache(&self) -> bool {
        true
    }

    fn pool(&self) -> &Pool {
        &self.pool
    }
}
