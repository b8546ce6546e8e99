//! Hash aggregation.
//!
//! Each morsel is aggregated on its own, in a table that stays in cache: the partial phase.
//! The partial results are cut into partitions by key, and each partition merges its pieces in
//! morsel order: the final phase. Nothing depends on which worker did what, so the spelling that
//! a group shows and the rounding of a floating-point sum are the same on any number of threads.

mod codes;
mod group_table;
mod groups;
mod partial;
mod sink;

pub use group_table::GroupTable;
pub use sink::{HashAggregation, Intake, Route};
