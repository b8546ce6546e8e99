//! Transactions, as far as they go: every write takes effect at once.

use std::mem;

use porpoise_types::{Error, Result};

#[derive(Default)]
pub(crate) struct Transaction {
    is_open: bool,
    has_written: bool,
}

impl Transaction {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn begin(&mut self) {
        self.commit();
        self.is_open = true;
    }

    pub fn record_write(&mut self, autocommit: bool) {
        self.is_open |= !autocommit;
        self.has_written = self.is_open;
    }

    pub fn commit(&mut self) {
        *self = Transaction::default();
    }

    /// Ends the transaction even if it cannot be undone, so that the next one starts clean.
    pub fn roll_back(&mut self) -> Result<()> {
        if mem::take(self).has_written {
            return Err(Error::unsupported("ROLLBACK of rows already written"));
        }
        Ok(())
    }
}
