//! Accounting for the text that evaluation makes.
//!
//! Numbers take a fixed size for each row. Strings do not, and rows that share one long argument
//! can have results of thousands of times its size.

use parking_lot::Mutex;
use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;

/// What one evaluator has reserved for its latest chunk. A clone starts with nothing.
pub struct TextMemory {
    pool: Pool,
    reservation: Mutex<Reservation>,
}

impl TextMemory {
    pub fn new(pool: &Pool) -> TextMemory {
        TextMemory {
            pool: pool.clone(),
            reservation: Mutex::new(pool.reservation()),
        }
    }

    pub fn bytes(&self) -> usize {
        self.reservation.lock().bytes()
    }

    pub fn reserve(&self, bytes: usize) -> Result<()> {
        self.reservation.lock().grow(bytes)
    }

    pub fn release(&self, bytes: usize) {
        drop(self.reservation.lock().split(bytes));
    }
}

impl Clone for TextMemory {
    fn clone(&self) -> TextMemory {
        TextMemory::new(&self.pool)
    }
}
