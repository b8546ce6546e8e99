//! Watching and stopping a statement from another thread.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::{Code, Error, Result};

/// Progress is counted in billionths, so that workers can add to it without a lock.
const WHOLE: f64 = 1e9;

#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    deadline: OnceLock<Instant>,
    progress: AtomicU64,
}

impl Control {
    /// Makes the statement fail at its next [`check`](Self::check).
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Makes it fail at any check after so much time from now. Only the first limit holds.
    pub fn limit_time(&self, time: Duration) {
        if let Some(deadline) = Instant::now().checked_add(time) {
            self.deadline.get_or_init(|| deadline);
        }
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            return Err(Error::new(
                Code::INTERRUPTED,
                "Query execution was interrupted",
            ));
        }
        if self
            .deadline
            .get()
            .is_some_and(|&end| Instant::now() >= end)
        {
            let message =
                "Query execution was interrupted, maximum statement execution time exceeded";
            return Err(Error::new(Code::QUERY_TIMEOUT, message));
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
