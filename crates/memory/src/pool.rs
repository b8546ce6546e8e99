//! The tree of budgets.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use porpoise_types::{Code, Error, Result};

use crate::Reservation;

/// A handle on one node of the tree.
#[derive(Clone, Debug)]
pub struct Pool(Arc<Node>);

#[derive(Debug)]
struct Node {
    name: String,
    parent: Option<Pool>,
    limit: usize,
    used: AtomicUsize,
    peak: AtomicUsize,
}

impl Pool {
    /// The pool of a whole process.
    pub fn root(limit: usize) -> Pool {
        Pool::new("process", None, limit)
    }

    /// A pool whose use counts against this one. An error names it as what needed the memory.
    pub fn child(&self, name: &str) -> Pool {
        Pool::new(name, Some(self.clone()), usize::MAX)
    }

    fn new(name: &str, parent: Option<Pool>, limit: usize) -> Pool {
        let (used, peak) = Default::default();
        Pool(Arc::new(Node {
            name: name.to_owned(),
            parent,
            limit,
            used,
            peak,
        }))
    }

    /// An empty reservation, to be grown.
    pub fn reservation(&self) -> Reservation {
        Reservation::new(self.clone())
    }

    pub fn used(&self) -> usize {
        self.0.used.load(Relaxed)
    }

    pub fn peak(&self) -> usize {
        self.0.peak.load(Relaxed)
    }

    pub(crate) fn acquire(&self, bytes: usize) -> Result<()> {
        self.try_acquire(bytes).map_err(|limit| {
            let message = format!(
                "Out of memory: {} needs {bytes} more bytes, which would pass the memory limit \
                 of {limit} bytes",
                self.0.name
            );
            Error::new(Code::OUT_OF_MEMORY, message)
        })
    }

    /// Fails with the limit that stands in the way.
    fn try_acquire(&self, bytes: usize) -> Result<(), usize> {
        let Node {
            parent,
            limit,
            used,
            peak,
            ..
        } = &*self.0;
        if let Some(parent) = parent {
            parent.try_acquire(bytes)?;
        }
        // Only a root has a limit, so a refusal here leaves nothing to give back above.
        let grow = |used: usize| used.checked_add(bytes).filter(|total| total <= limit);
        let before = used
            .fetch_update(Relaxed, Relaxed, grow)
            .map_err(|_| *limit)?;
        peak.fetch_max(before + bytes, Relaxed);
        Ok(())
    }

    pub(crate) fn release(&self, bytes: usize) {
        self.0.used.fetch_sub(bytes, Relaxed);
        if let Some(parent) = &self.0.parent {
            parent.release(bytes);
        }
    }
}
