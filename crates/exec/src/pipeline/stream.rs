//! Reading a pipeline's rows in scan order while it runs.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::{Feed, Run, Sink, SinkInput};
use crate::Engine;

/// What a chunk counts for beyond its values, so that chunks without columns fill the queue too.
const CHUNK_OVERHEAD: usize = 1 << 10;

/// Dropping it cancels the pipeline.
pub struct ChunkStream {
    run: Arc<Run>,
    queue: Arc<Queue>,
}

struct Queue {
    pool: Pool,
    /// How many bytes the workers may run ahead of the reader.
    capacity: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The morsel that the reader is at.
    head: usize,
    /// `None` marks the end of a morsel.
    morsels: BTreeMap<usize, VecDeque<Option<(Chunk, Reservation)>>>,
    bytes: usize,
    ended: bool,
}

impl ChunkStream {
    pub fn start(engine: &Engine, feeds: Vec<Feed>) -> ChunkStream {
        let queue = Arc::new(Queue {
            pool: engine.memory().child("a result"),
            capacity: engine.sizes().work_bytes / 2,
            state: Mutex::default(),
            changed: Condvar::new(),
        });
        ChunkStream {
            run: Run::start(engine, feeds, queue.clone()),
            queue,
        }
    }

    /// An error comes at its place: after the rows of the morsels before it.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        loop {
            let item = self.queue.pop();
            self.run.unpark();
            match item {
                Some(Some(chunk)) => return Ok(Some(chunk)),
                Some(None) => {}
                None => return self.run.wait().map(|()| None),
            }
        }
    }
}

impl Drop for ChunkStream {
    fn drop(&mut self) {
        self.run.cancel();
    }
}

impl Queue {
    /// Waits for the head morsel's next chunk or its end. `None` once the run has no more.
    fn pop(&self) -> Option<Option<Chunk>> {
        let mut state = self.state.lock();
        self.changed
            .wait_while(&mut state, |state| !state.ended && state.is_starved());
        let head = state.head;
        let item = state.morsels.get_mut(&head)?.pop_front()?;
        match &item {
            Some((_, memory)) => state.bytes -= memory.bytes(),
            None => {
                state.morsels.remove(&head);
                state.head += 1;
            }
        }
        Some(item.map(|(chunk, _)| chunk))
    }

    fn push(&self, morsel: usize, chunk: Option<Chunk>) -> Result<()> {
        let bytes = chunk
            .as_ref()
            .map_or(0, |chunk| chunk.bytes() + CHUNK_OVERHEAD);
        let memory = self.pool.reserve(bytes)?;
        let mut state = self.state.lock();
        state.bytes += bytes;
        state
            .morsels
            .entry(morsel)
            .or_default()
            .push_back(chunk.map(|chunk| (chunk, memory)));
        if morsel == state.head {
            self.changed.notify_one();
        }
        Ok(())
    }
}

impl State {
    fn is_starved(&self) -> bool {
        self.morsels.get(&self.head).is_none_or(VecDeque::is_empty)
    }
}

impl Sink for Queue {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        Ok(Box::new(self))
    }

    fn has_room(&self, morsel: usize) -> bool {
        let state = self.state.lock();
        state.bytes < self.capacity || (morsel == state.head && state.is_starved())
    }

    fn run_ended(&self) {
        self.state.lock().ended = true;
        self.changed.notify_one();
    }
}

impl SinkInput for Arc<Queue> {
    fn add_input(&mut self, morsel: usize, chunk: Chunk) -> Result<()> {
        self.push(morsel, Some(chunk))
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        self.push(morsel, None)
    }
}
