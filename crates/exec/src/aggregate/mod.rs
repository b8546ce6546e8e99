//! Hash aggregation.
//!
//! Each morsel is aggregated on its own, in a table that stays in cache: the partial phase.
//! The partial results are cut into partitions by key, and each partition merges its pieces in
//! morsel order: the final phase. Nothing depends on which worker did what, so the spelling that
//! a group shows and the rounding of a floating-point sum are the same on any number of threads.
//! Where no sum can round, a worker's table may serve several morsels (`tray`).
//!
//! Between the phases the pieces wait in a stash, and may be spilled. A partition that is too
//! large to merge in memory is cut again.

mod group_table;
mod groups;
mod intake;
mod ladder;
mod phases;
mod results;
mod slots;
mod spellings;
#[cfg(test)]
mod tests;
mod tray;

pub use group_table::GroupTable;
pub use intake::{Intake, Route};
pub use phases::HashAggregation;
