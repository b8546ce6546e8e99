//! Summaries kept from one query to the next.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_memory::{Pool, Reclaim};
use porpoise_types::Result;

use super::Options;
use super::survey::Summary;
use crate::files::Version;

const CAPACITY: usize = 32 << 20;

/// What surveys found, for as long as their files keep their size and their time of
/// modification, and nothing else needs the memory.
#[derive(Debug)]
pub struct SummaryCache {
    /// Each summary has its own claim on this, which outlasts its entry if a query still uses it.
    pool: Pool,
    entries: Mutex<HashMap<Key, (Version, Arc<Summary>)>>,
}

type Key = (PathBuf, Arc<Options>);

impl SummaryCache {
    pub fn new(memory: &Pool) -> Arc<SummaryCache> {
        let cache = Arc::new(SummaryCache {
            pool: memory.child("the summary of a text file"),
            entries: Mutex::default(),
        });
        cache.pool.register(Arc::<SummaryCache>::downgrade(&cache));
        cache
    }

    pub(super) fn get(
        &self,
        key: Key,
        version: Version,
        survey: impl FnOnce(&Pool) -> Result<Summary>,
    ) -> Result<Arc<Summary>> {
        if let Some((known, summary)) = self.entries.lock().get(&key)
            && *known == version
        {
            return Ok(summary.clone());
        }
        let summary = Arc::new(survey(&self.pool)?);
        let mut entries = self.entries.lock();
        if self.pool.used() > CAPACITY {
            entries.clear();
        }
        entries.insert(key, (version, summary.clone()));
        Ok(summary)
    }
}

impl Reclaim for SummaryCache {
    fn reclaimable(&self) -> usize {
        let entries = self.entries.lock();
        let idle = entries.values().filter(|(_, summary)| is_idle(summary));
        idle.map(|(_, summary)| summary.claim.bytes()).sum()
    }

    fn reclaim(&self, _bytes: usize) -> Result<()> {
        let mut entries = self.entries.lock();
        entries.retain(|_, (_, summary)| !is_idle(summary));
        Ok(())
    }

    fn is_cache(&self) -> bool {
        true
    }

    fn pool(&self) -> &Pool {
        &self.pool
    }
}

fn is_idle(summary: &Arc<Summary>) -> bool {
    Arc::strong_count(summary) == 1
}
