//! Footers kept from one query to the next.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_types::Result;

use super::Footer;
use crate::parquet::file::Version;

const DEFAULT_CAPACITY: usize = 32 << 20;

/// The most recently used footers, for as long as their files keep their size and their time of
/// modification.
#[derive(Debug)]
pub struct FooterCache {
    capacity: usize,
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
    bytes: usize,
    last_used: u64,
}

impl Default for FooterCache {
    fn default() -> FooterCache {
        FooterCache::with_capacity(DEFAULT_CAPACITY)
    }
}

impl FooterCache {
    /// A cache of about this many bytes.
    pub fn with_capacity(capacity: usize) -> FooterCache {
        FooterCache {
            capacity,
            state: Mutex::default(),
        }
    }

    pub(in crate::parquet) fn get(&self, path: &Path) -> Result<Arc<Footer>> {
        let version = Version::of(path)?;
        if let Some(footer) = self.state.lock().find(path, version) {
            return Ok(footer);
        }
        let footer = Arc::new(Footer::read(path, version)?);
        let bytes = footer.bytes();
        if bytes <= self.capacity {
            self.state
                .lock()
                .insert(footer.clone(), bytes, self.capacity);
        }
        Ok(footer)
    }
}

impl State {
    fn find(&mut self, path: &Path, version: Version) -> Option<Arc<Footer>> {
        self.clock += 1;
        let entry = self.entries.get_mut(path)?;
        entry.last_used = self.clock;
        (entry.footer.version == version).then(|| entry.footer.clone())
    }

    fn insert(&mut self, footer: Arc<Footer>, bytes: usize, capacity: usize) {
        self.remove(&footer.path);
        if self.bytes + bytes > capacity {
            // Freeing more than is needed spreads the cost of sorting over many insertions.
            self.shrink_to((capacity - bytes).min(capacity / 4 * 3));
        }
        self.bytes += bytes;
        let (path, last_used) = (footer.path.clone(), self.clock);
        self.entries.insert(
            path,
            Entry {
                footer,
                bytes,
                last_used,
            },
        );
    }

    fn shrink_to(&mut self, bytes: usize) {
        let ages = self.entries.values();
        let mut ages: Vec<_> = ages
            .map(|entry| (entry.last_used, entry.footer.clone()))
            .collect();
        ages.sort_unstable_by_key(|&(last_used, _)| last_used);
        for (_, footer) in ages {
            if self.bytes > bytes {
                self.remove(&footer.path);
            }
        }
    }

    fn remove(&mut self, path: &Path) {
        self.bytes -= self.entries.remove(path).map_or(0, |entry| entry.bytes);
    }
}
