//! The two roles in a pipeline: operators that are pulled from, and the sink that is fed.

use std::sync::Arc;

use porpoise_types::Result;
use porpoise_vector::Chunk;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// The chunk holds at least one row.
    Ready,
    /// There are no rows yet. A long search says so now and then, to let it be stopped.
    Pending,
    /// The morsel is used up.
    Done,
}

/// One step of a pipeline. Each worker has a chain of its own, and runs it once for each morsel
/// that it claims.
pub trait Operator: Send {
    /// Points the chain at a morsel of its source.
    fn open(&mut self, morsel: usize) -> Result<()>;

    /// Replaces `chunk` with the next rows of the morsel.
    fn next(&mut self, chunk: &mut Chunk) -> Result<Next>;

    /// Lets go of what the chain holds. Called once, after the last morsel or an error.
    fn close(&mut self);
}

/// Where a pipeline ends: a sort, an aggregation, the build side of a join, or the client.
/// Once all input is in, a sink's own `no_more_input` gives what follows from it.
pub trait Sink: Send + Sync {
    /// One worker's way in.
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>>;

    /// Whether more of `morsel` is welcome now. If not, its task is parked and frees its worker,
    /// though it may finish the morsel first.
    fn has_room(&self, _morsel: usize) -> bool {
        true
    }

    /// Tells a sink that is read while it fills that nothing more will come.
    fn run_ended(&self) {}
}

/// Receives whole morsels, one at a time. Across workers the morsels are numbered from zero in
/// scan order, and each is ended exactly once, even if it had no rows.
pub trait SinkInput: Send {
    fn add_input(&mut self, morsel: usize, chunk: Chunk) -> Result<()>;

    fn end_morsel(&mut self, morsel: usize) -> Result<()>;

    /// Hands over what it has held back, after its last morsel.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
