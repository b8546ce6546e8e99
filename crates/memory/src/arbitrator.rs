//! Sharing one limit among all queries.
//!
//! The thread that needs memory frees it, whichever query that memory belongs to. It never waits
//! for another query to act, only for spills that are under way, and those reserve nothing and
//! wait for nothing. So there is no cycle to deadlock on, and it makes no difference whether the
//! victim is running or parked.

use std::sync::{Arc, Weak};

use parking_lot::Condvar;
use porpoise_types::Result;

use crate::{Mutex, Pool};

/// Something that can give memory back at any time, on any thread.
///
/// Neither method may reserve memory, or take a lock that is held while memory is reserved.
pub trait Reclaim: Send + Sync {
    fn reclaimable(&self) -> usize;

    /// Lets go of at least `bytes`, or else of all that is reclaimable.
    fn reclaim(&self, bytes: usize) -> Result<()>;

    /// Caches shrink before anything is written to disk.
    fn is_cache(&self) -> bool {
        false
    }

    /// The pool that it reserves from.
    fn pool(&self) -> &Pool;
}

#[derive(Debug, Default)]
pub(crate) struct Arbitrator {
    candidates: Mutex<Vec<Weak<dyn Reclaim>>>,
    /// How many threads are reclaiming.
    busy: parking_lot::Mutex<usize>,
    finished: Condvar,
}

impl Arbitrator {
    pub fn register(&self, candidate: Weak<dyn Reclaim>) {
        let mut candidates = self.candidates.lock();
        if candidates.len() == candidates.capacity() {
            candidates.retain(|candidate| candidate.strong_count() > 0);
        }
        candidates.push(candidate);
    }

    /// Workers ask this often. So all of a cache counts: finding the few entries that are in use
    /// would take a walk through it, under its lock.
    pub fn reclaimable(&self) -> usize {
        let bytes = |candidate: &Arc<dyn Reclaim>| match candidate.is_cache() {
            true => candidate.pool().used(),
            false => candidate.reclaimable(),
        };
        self.live().iter().map(bytes).sum()
    }

    /// Takes one step towards freeing `bytes`. False if there is nothing left to try.
    pub fn make_room(&self, bytes: usize) -> Result<bool> {
        let candidates = self.live();
        let idle: usize = candidates.iter().map(|it| it.pool().release_unused()).sum();
        if idle > 0 {
            return Ok(true);
        }

        let mut busy = self.busy.lock();
        let willing = candidates
            .iter()
            .filter(|candidate| candidate.reclaimable() > 0);
        let Some(victim) = willing.max_by_key(|it| (it.is_cache(), it.reclaimable())) else {
            let under_way = *busy > 0;
            if under_way {
                self.finished.wait(&mut busy);
            }
            return Ok(under_way);
        };
        *busy += 1;
        drop(busy);
        let _turn = Turn(self);
        victim.reclaim(bytes)?;
        victim.pool().release_unused();
        Ok(true)
    }

    fn live(&self) -> Vec<Arc<dyn Reclaim>> {
        self.candidates
            .lock()
            .iter()
            .filter_map(Weak::upgrade)
            .collect()
    }
}

/// Wakes the waiting threads however a reclaim ends.
struct Turn<'a>(&'a Arbitrator);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *self.0.busy.lock() -= 1;
        self.0.finished.notify_all();
    }
}
