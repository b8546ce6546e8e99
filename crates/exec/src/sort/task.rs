//! What every stage of one sort needs to know.

use std::sync::Arc;

use porpoise_memory::Pool;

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

impl Task {
    pub fn pool(&self) -> &Pool {
        self.stash.pool()
    }
}
