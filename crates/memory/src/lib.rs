//! Memory pools and reservations.
//!
//! Pools form a tree: process, query, operator. Whatever grows with the data holds a
//! [`Reservation`] in its operator's [`Pool`], which counts against every pool above it.

mod pool;
mod reservation;

pub use pool::Pool;
pub use reservation::Reservation;
