//! Sorting and top-N.
//!
//! A [`SortBuffer`] sorts in two rounds, each over batches of rows that fit a core's cache. As
//! input arrives, each worker turns it into sorted *runs*. At the end, splitters drawn from the
//! runs' sparse indexes cut them all into the same *key ranges*, and whichever worker pulls a range
//! sorts its slices together. So nothing is merged row by row, no value is fetched from a random
//! place in main memory, and scratch space does not grow with the input. Both rounds use the
//! prefix sort in `prefix`.
//!
//! Runs, their indexes and finished ranges lie in the operator's [`Stash`](crate::spill::Stash),
//! which may write them out at any moment; they are read the same way wherever they are. When
//! there are too many runs to read side by side, `merge` first joins groups of them, by the same
//! second round.
//!
//! [`TopN`] keeps only the rows that can still be among the first, and [`OrderBy`] is the sink
//! over either. Rows with equal keys stay in scan order.

mod batch;
mod buffer;
mod columns;
mod key;
mod merge;
mod order_by;
mod pile;
mod prefix;
mod ranges;
mod run;
mod slices;
mod splitters;
mod task;
#[cfg(test)]
mod tests;
mod threshold;
mod top_n;

pub use buffer::SortBuffer;
pub use key::SortColumn;
pub(crate) use key::{compare_rows, real_rank};
pub use order_by::OrderBy;
pub(crate) use prefix::sort as order;
pub use ranges::SortedRanges;
pub use threshold::{LastSeen, Threshold};
pub use top_n::TopN;
