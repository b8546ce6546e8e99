//! The sink that keeps its input.

use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use crate::Sizes;
use crate::pipeline::{Feed, InOrder, Next, Operator, Sink, SinkInput};

pub struct Collect {
    pool: Pool,
    state: Mutex<(InOrder<Chunk>, Reservation)>,
}

/// Chunks in scan order, with the memory that they hold.
pub struct Collected {
    pub chunks: Vec<Chunk>,
    pub memory: Reservation,
}

impl Collect {
    pub fn new(pool: &Pool) -> Collect {
        Collect {
            pool: pool.clone(),
            state: Mutex::new((InOrder::default(), pool.reservation())),
        }
    }

    pub fn no_more_input(&self) -> Collected {
        let (chunks, memory) = &mut *self.state.lock();
        let memory = std::mem::replace(memory, self.pool.reservation());
        Collected {
            chunks: chunks.take_ready(),
            memory,
        }
    }
}

impl Sink for Collect {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        Ok(Box::new(Input {
            sink: self,
            chunks: Vec::new(),
        }))
    }
}

struct Input {
    sink: Arc<Collect>,
    chunks: Vec<Chunk>,
}

impl SinkInput for Input {
    fn add_input(&mut self, _morsel: usize, chunk: Chunk) -> Result<()> {
        let chunk = chunk.compact();
        self.sink.state.lock().1.grow(chunk.bytes())?;
        self.chunks.push(chunk);
        Ok(())
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        self.sink
            .state
            .lock()
            .0
            .finish(morsel, std::mem::take(&mut self.chunks));
        Ok(())
    }
}

impl Collected {
    /// Reads the chunks' columns at `positions`.
    pub fn feed(self: Arc<Self>, positions: Vec<usize>, sizes: Sizes) -> Feed {
        let per_morsel = sizes.morsel_rows / sizes.chunk_rows;
        Feed::new(self.chunks.len().div_ceil(per_morsel), move || {
            let (collected, positions) = (self.clone(), positions.clone());
            Ok(Box::new(Replay {
                collected,
                positions,
                per_morsel,
                remaining: 0..0,
            }))
        })
    }
}

struct Replay {
    collected: Arc<Collected>,
    positions: Vec<usize>,
    per_morsel: usize,
    remaining: std::ops::Range<usize>,
}

impl Operator for Replay {
    fn open(&mut self, morsel: usize) -> Result<()> {
        let start = morsel * self.per_morsel;
        self.remaining = start..self.collected.chunks.len().min(start + self.per_morsel);
        Ok(())
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        let Some(index) = self.remaining.next() else {
            return Ok(Next::Done);
        };
        *chunk = self.collected.chunks[index].project(&self.positions);
        Ok(Next::Ready)
    }

    fn close(&mut self) {}
}
