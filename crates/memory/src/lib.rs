//! Memory pools, reservations and the arbitrator, and the lock that workers share.
//!
//! Pools form a tree: process, query, operator. Whatever grows with the data holds a
//! [`Reservation`] in its operator's [`Pool`], which counts against every pool above it. When a
//! reservation does not fit the process's limit, the arbitrator makes room by asking those that
//! can [`Reclaim`] memory to do so.
//!
//! It may use `types`.

mod arbitrator;
mod lock;
mod pool;
mod reservation;
#[cfg(test)]
mod tests;

pub use arbitrator::Reclaim;
pub use lock::{LockUse, Mutex};
pub use pool::{Growth, Pool};
pub use reservation::Reservation;
