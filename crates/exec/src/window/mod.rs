//! Window functions.
//!
//! The rows are sorted by partition and order, and the sort's ranges are cut between partitions. A
//! worker takes such a stretch as a [`Tape`](tape::Tape) of chunks, which stay in the stash and so
//! may be spilled. It walks the tape once to find where partitions and peers begin (`places`), and
//! once more to give the results, a chunk at a time. Whatever looks at other rows has a reader of
//! its own on the tape, so memory grows with neither the partition nor the frame.

mod aggregate;
mod frames;
mod operator;
mod places;
mod spans;
mod tape;

pub use operator::{WindowSpec, feed};
