//! Window functions.
//!
//! The rows are sorted by partition and order, and the sort's ranges are cut between partitions.
//! Such a *stretch* becomes a [`Tape`](tape::Tape) of chunks, which stay in the stash and so may be
//! spilled. It is walked once to find where partitions and peers begin (`places`), and once more to
//! give the results, a chunk at a time; workers walk a long one in parts. Whatever looks at other
//! rows has a reader of its own on the tape, so memory grows with neither partition nor frame.

mod aggregate;
mod frames;
mod operator;
mod places;
mod shortlist;
mod spans;
mod spec;
mod stretch;
mod tape;

pub use operator::feed;
pub use shortlist::Shortlisting;
pub use spec::WindowSpec;
