//! Sorting and top-N.
//!
//! A [`SortBuffer`] sorts in two rounds, each over blocks of rows that fit a core's cache. As
//! input arrives, each worker turns it into sorted *runs*. At the end, sampled splitters cut all
//! runs into the same *key ranges*, and whichever worker pulls a range sorts its slices together.
//! So nothing is merged row by row, no value is fetched from a random place in main memory, and
//! scratch space does not grow with the input. Both rounds use the prefix sort in `prefix`.
//!
//! [`TopN`] keeps only the rows that can still be among the first, and [`OrderBy`] is the sink
//! over either. Rows with equal keys stay in scan order.

mod batch;
mod buffer;
mod columns;
mod key;
mod order_by;
mod prefix;
mod ranges;
#[cfg(test)]
mod tests;
mod threshold;
mod top_n;

pub use batch::Run;
pub use buffer::SortBuffer;
pub use key::SortColumn;
pub use order_by::OrderBy;
pub use ranges::SortedRanges;
pub use top_n::TopN;
