//! Footers kept from one query to the next.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use porpoise_memory::{Mutex, Pool, Reclaim};
use porpoise_types::Result;

use super::Footer;
use crate::files::Located;
use crate::objects::Downloads;
use crate::parquet::file::DataFile;

const DEFAULT_CAPACITY: usize = 32 << 20;

/// The most recently used footers, for as long as their files keep their size and their time of
/// modification, and nothing else needs the memory.
#[derive(Debug)]
pub struct FooterCache {
    capacity: usize,
    /// Each footer has its own claim on this, which outlasts its entry if a query still uses it.
    pool: Pool,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    entries: HashMap<PathBuf, Entry>,
    bytes: usize,
    clock: u64,
}

#[derive(Debug)]
struct Entry {
    footer: Arc<Footer>,
    last_used: u64,
}

impl FooterCache {
    pub fn new(memory: &Pool) -> Arc<FooterCache> {
        FooterCache::with_capacity(memory, DEFAULT_CAPACITY)
    }

    /// A cache of at most about this many bytes.
    pub fn with_capacity(memory: &Pool, capacity: usize) -> Arc<FooterCache> {
        let cache = Arc::new(FooterCache {
            capacity,
            pool: memory.child("a Parquet footer"),
            state: Mutex::default(),
        });
        cache.pool.register(Arc::<FooterCache>::downgrade(&cache));
        cache
    }

    pub(in crate::parquet) fn has(&self, file: &Located) -> bool {
        self.state.lock().find(file).is_some()
    }

    pub(in crate::parquet) fn get(
        &self,
        file: &Located,
        downloads: &Arc<Downloads>,
    ) -> Result<Arc<Footer>> {
        if let Some(footer) = self.state.lock().find(file) {
            return Ok(footer);
        }
        let footer = Arc::new(Footer::read(
            file,
            &DataFile::open(file, downloads)?,
            &self.pool,
        )?);
        if footer.bytes() <= self.capacity {
            self.state.lock().insert(footer.clone(), self.capacity);
        }
        Ok(footer)
    }
}

impl Reclaim for FooterCache {
    fn reclaimable(&self) -> usize {
        let state = self.state.lock();
        let idle = state.entries.values().filter(|entry| entry.is_idle());
        idle.map(|entry| entry.footer.bytes()).sum()
    }

    fn reclaim(&self, bytes: usize) -> Result<()> {
        self.state.lock().evict(bytes, Entry::is_idle);
        Ok(())
    }

    fn is_cache(&self) -> bool {
        true
    }

    fn pool(&self) -> &Pool {
        &self.pool
    }
}

impl Entry {
    /// Whether dropping the entry frees its footer.
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.footer) == 1
    }
}

impl State {
    fn find(&mut self, file: &Located) -> Option<Arc<Footer>> {
        self.clock += 1;
        let entry = self.entries.get_mut(&file.path)?;
        entry.last_used = self.clock;
        (entry.footer.file == *file).then(|| entry.footer.clone())
    }

    fn insert(&mut self, footer: Arc<Footer>, capacity: usize) {
        self.remove(&footer.file.path);
        if self.bytes + footer.bytes() > capacity {
            self.evict(self.bytes + footer.bytes() - capacity, |_| true);
        }
        self.bytes += footer.bytes();
        let (path, last_used) = (footer.file.path.clone(), self.clock);
        self.entries.insert(path, Entry { footer, last_used });
    }

    /// Removes at least `bytes` of the chosen entries, oldest first. Removing a quarter of the
    /// cache at the least spreads the cost of sorting over many calls.
    fn evict(&mut self, bytes: usize, is_chosen: fn(&Entry) -> bool) {
        let kept = self.bytes.saturating_sub(bytes.max(self.bytes / 4));
        let chosen = self.entries.values().filter(|entry| is_chosen(entry));
        let mut ages: Vec<_> = chosen
            .map(|entry| (entry.last_used, entry.footer.clone()))
            .collect();
        ages.sort_unstable_by_key(|&(last_used, _)| last_used);
        for (_, footer) in ages {
            if self.bytes > kept {
                self.remove(&footer.file.path);
            }
        }
    }

    fn remove(&mut self, path: &Path) {
        self.bytes -= self
            .entries
            .remove(path)
            .map_or(0, |entry| entry.footer.bytes());
    }
}
