//! Watching and stopping a statement from another thread.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Code, Error, Result};

/// Progress is counted in billionths, so that workers can add to it without a lock.
const WHOLE: f64 = 1e9;

#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    progress: AtomicU64,
}

impl Control {
    /// Makes the statement fail at its next [`check`](Self::check).
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            return Err(Error::new(
                Code::INTERRUPTED,
                "Query execution was interrupted",
            ));
        }
        Ok(())
    }

    /// Records that a further `share` of the work is done.
    pub fn advance(&self, share: f64) {
        self.progress.fetch_add((share * WHOLE) as u64, Relaxed);
    }

    /// An estimate of the share of the work that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        (self.progress.load(Relaxed) as f64 / WHOLE).min(1.0)
    }
}
