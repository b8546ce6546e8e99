//! A claim on memory.

use porpoise_types::Result;

use crate::Pool;

/// Bytes claimed from a [`Pool`], and given back on drop. Growing one may spill other data, so
/// it must not happen under a lock that a [`Reclaim`](crate::Reclaim) takes.
#[derive(Debug)]
pub struct Reservation {
    pool: Pool,
    bytes: usize,
}

impl Reservation {
    pub(crate) fn new(pool: Pool) -> Reservation {
        Reservation { pool, bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        self.resize(self.bytes.saturating_add(bytes))
    }

    /// Moves up to `bytes` of this claim into a new one.
    pub fn split(&mut self, bytes: usize) -> Reservation {
        let bytes = bytes.min(self.bytes);
        self.bytes -= bytes;
        Reservation {
            pool: self.pool.clone(),
            bytes,
        }
    }

    /// Makes the claim exactly `bytes`. Shrinking cannot fail; failing changes nothing.
    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.bytes {
            self.pool.acquire(bytes - self.bytes)?;
        } else if bytes < self.bytes {
            self.pool.release(self.bytes - bytes);
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.pool.release(self.bytes);
        }
    }
}
