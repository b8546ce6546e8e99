//! What every stage of one sort needs to know.

use std::sync::Arc;

use porpoise_memory::{Pool, Reclaim};

use super::key::SortColumn;
use crate::Sizes;
use crate::spill::{Content, Stash};

#[derive(Clone)]
pub(super) struct Task {
    /// Their positions count among the columns that the sort holds.
    pub keys: Vec<SortColumn>,
    /// Rows past this many are dropped wherever they are in order.
    pub limit: usize,
    pub stash: Arc<Stash>,
    pub sizes: Sizes,
    /// What its runs count as when they are spilled.
    pub content: Content,
}

/// Runs in memory need no merging. Should they be spilled later, that frees far more than their
/// edge takes, if that is at most one part in this many.
const RESIDENT_SHARE: usize = 128;

impl Task {
    /// The most that a key range is meant to weigh.
    pub fn range_bytes(&self) -> usize {
        self.sizes.work_bytes + self.sizes.work_bytes.max(self.resident_allowance())
    }

    pub fn resident_allowance(&self) -> usize {
        self.stash.reclaimable() / RESIDENT_SHARE
    }

    pub fn pool(&self) -> &Pool {
        self.stash.pool()
    }
}
