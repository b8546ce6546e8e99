//! Hash joins.
//!
//! One input is collected into a [`JoinTable`] that all workers share, and the other streams
//! past it. Either input can be the built one, for every kind of join. A probe row meets its
//! matches in the order in which they were scanned.

mod filter;
mod keys;
mod output;
mod probe;
mod table;

pub use filter::JoinFilter;
pub use output::{Join, Origin, PairCondition};
pub use probe::Probe;
pub use table::JoinTable;
