//! A claim on memory.

use porpoise_types::Result;

use crate::Pool;

/// Bytes claimed from a [`Pool`], and given back on drop.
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

    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        self.resize(self.bytes.saturating_add(bytes))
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
        self.pool.release(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use porpoise_types::Code;

    use super::*;

    #[test]
    fn siblings_share_the_limit_of_their_root() {
        let root = Pool::root(100);
        let (sort, join) = (root.child("the sort"), root.child("the join"));
        let (mut first, mut second) = (sort.reservation(), join.reservation());
        first.grow(70).unwrap();

        let refusal = second.grow(31).unwrap_err();
        assert_eq!(refusal.code(), Code::OUT_OF_MEMORY);
        assert!(refusal.message().contains("the join needs 31 more bytes"));
        assert_eq!((root.used(), join.used()), (70, 0));

        drop(first);
        second.grow(31).unwrap();
        assert_eq!((root.used(), root.peak(), sort.peak()), (31, 70, 70));
    }
}
