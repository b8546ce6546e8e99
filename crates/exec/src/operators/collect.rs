//! The sink that keeps its input, and the source that reads it back.

use std::sync::Arc;

use porpoise_memory::Mutex;
use porpoise_types::Result;
use porpoise_vector::Chunk;

use crate::Sizes;
use crate::pipeline::{Feed, InOrder, Sink, SinkInput};
use crate::spill::{Kept, Stash, pieces};

pub struct Collect {
    stash: Arc<Stash>,
    /// Those that wait for earlier morsels, and those that are in place.
    pieces: Mutex<(InOrder<Kept>, Vec<Kept>)>,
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
        std::mem::take(&mut self.pieces.lock().1)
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
        let stash = &self.sink.stash;
        pieces::extend(&mut self.pieces, vec![stash.keep(&chunk)?], 1, stash)
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        let (arrivals, whole) = &mut *self.sink.pieces.lock();
        arrivals.finish(morsel, std::mem::take(&mut self.pieces));
        pieces::extend(whole, arrivals.take_ready(), 1, &self.sink.stash)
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
