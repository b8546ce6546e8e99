//! The sink that keeps its input, and the source that reads it back.

use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_types::Result;
use porpoise_vector::Chunk;

use crate::Sizes;
use crate::pipeline::{Feed, InOrder, Sink, SinkInput};
use crate::spill::{Kept, Stash, pieces};

pub struct Collect {
    stash: Arc<Stash>,
    pieces: Mutex<InOrder<Kept>>,
}

impl Collect {
    pub fn new(stash: Arc<Stash>) -> Collect {
        Collect {
            stash,
            pieces: Mutex::default(),
        }
    }

    /// The chunks in scan order.
    pub fn no_more_input(&self) -> Vec<Kept> {
        self.pieces.lock().take_ready()
    }
}

impl Sink for Collect {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        Ok(Box::new(Input {
            sink: self,
            pieces: Vec::new(),
        }))
    }
}

struct Input {
    sink: Arc<Collect>,
    pieces: Vec<Kept>,
}

impl SinkInput for Input {
    fn add_input(&mut self, _morsel: usize, chunk: Chunk) -> Result<()> {
        self.pieces.push(self.sink.stash.keep(&chunk)?);
        Ok(())
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        self.sink
            .pieces
            .lock()
            .finish(morsel, std::mem::take(&mut self.pieces));
        Ok(())
    }
}

/// Reads the columns at `positions` of collected chunks, letting go of each once it is read.
pub fn replay(collected: Vec<Kept>, positions: Vec<usize>, sizes: Sizes) -> Feed {
    let morsels = collected.chunks(sizes.morsel_rows / sizes.chunk_rows);
    let morsels: Vec<Mutex<Vec<Kept>>> = morsels.map(|it| Mutex::new(it.to_vec())).collect();
    Feed::generated(morsels.len(), sizes.chunk_rows, move |morsel| {
        let (own, positions) = (
            std::mem::take(&mut *morsels[morsel].lock()),
            positions.clone(),
        );
        pieces::replay(own).map(move |chunk| Ok(chunk?.project(&positions)))
    })
}
