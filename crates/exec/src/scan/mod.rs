//! Scanning a [`Source`](crate::source::Source), with filters applied as it is decoded.
//!
//! Blocks and pages whose zones rule a filter out are never read. In the rest, each filter's
//! columns are decoded only at the rows that passed the filters before it, and the remaining
//! columns only at the rows that passed them all. Besides the query's conditions, a filter may be
//! a join's build keys, or the threshold of a top-N, which tightens while the scan runs.

mod filters;
mod operator;
mod prune;
mod sample;

pub use operator::TableScan;
pub use sample::estimate_selectivity;
