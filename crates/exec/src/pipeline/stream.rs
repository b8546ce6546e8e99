//! Reading a pipeline's rows in scan order while it runs.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};
use porpoise_types::Result;
use porpoise_vector::{Chunk, Column, Values};

use super::{Feed, Run, Sink, SinkInput, Workers};
use crate::Engine;
use crate::spill::{Kept, Stash};

/// What a chunk counts for beyond its values, so that chunks without columns fill the queue too.
const CHUNK_OVERHEAD: usize = 1 << 10;

/// Dropping it cancels the pipeline.
pub struct ChunkStream {
    run: Arc<Run>,
    queue: Arc<Queue>,
}

struct Queue {
    /// Holds the chunks, so that those of a reader who has stopped can be spilled.
    stash: Arc<Stash>,
    /// How many bytes the workers may run ahead of the reader.
    capacity: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The morsel that the reader is at.
    head: usize,
    /// Chunks with what they count for. `None` marks the end of a morsel.
    morsels: BTreeMap<usize, VecDeque<Option<(Kept, usize)>>>,
    bytes: usize,
    ended: bool,
}

impl ChunkStream {
    pub fn start(engine: &Engine, feeds: Vec<Feed>) -> ChunkStream {
        let queue = Arc::new(Queue {
            stash: engine.stash(engine.memory().child("a result")),
            capacity: engine.sizes().work_bytes / 2,
            state: Mutex::default(),
            changed: Condvar::new(),
        });
        ChunkStream {
            run: Run::start_here(engine, feeds, queue.clone()),
            queue,
        }
    }

    /// An error comes at its place: after the rows of the morsels before it.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        loop {
            let item = self.queue.pop(&self.run.engine);
            self.run.unpark();
            match item {
                Some(Some(kept)) => return Ok(kept.load()?.pop().map(|held| held.chunk)),
                Some(None) => {}
                None => return self.run.wait().map(|()| None),
            }
        }
    }

    /// Whether the next chunk is there already.
    pub fn is_ready(&self) -> bool {
        let state = self.queue.state.lock();
        let mut fronts = (state.head..).map(|morsel| state.morsels.get(&morsel)?.front());
        fronts
            .find(|it| !matches!(it, Some(None)))
            .flatten()
            .is_some()
    }
}

impl Drop for ChunkStream {
    fn drop(&mut self) {
        self.run.cancel();
    }
}

impl Queue {
    /// Waits for the head morsel's next chunk or its end. `None` once the run has no more.
    fn pop(&self, engine: &Engine) -> Option<Option<Kept>> {
        let mut state = self.state.lock();
        while !state.ended && state.is_starved() {
            if self
                .changed
                .wait_for(&mut state, Workers::WATCH)
                .timed_out()
            {
                MutexGuard::unlocked(&mut state, || engine.watch_workers());
            }
        }
        let head = state.head;
        let item = state.morsels.get_mut(&head)?.pop_front()?;
        match &item {
            Some((_, bytes)) => state.bytes -= bytes,
            None => {
                state.morsels.remove(&head);
                state.head += 1;
            }
        }
        Some(item.map(|(kept, _)| kept))
    }

    fn push(&self, morsel: usize, item: Option<(Kept, usize)>) {
        let mut state = self.state.lock();
        state.bytes += item.as_ref().map_or(0, |(_, bytes)| *bytes);
        state.morsels.entry(morsel).or_default().push_back(item);
        if morsel == state.head {
            self.changed.notify_one();
        }
    }
}

/// Copies the columns that keep alive much more than the chunk holds: a large dictionary, or the
/// page or table that their text lies in. Constant text gets codes, or it would be spilled in full.
fn without_dead_weight(chunk: Chunk) -> Chunk {
    let (rows, most) = (chunk.rows(), 2 * chunk.bytes());
    let lighten = |column: Column| {
        let (base, is_constant) = (column.base(), matches!(column, Column::Constant { .. }));
        let is_heavy = match base.values() {
            Values::Bytes(strings) => is_constant || strings.data().capacity() > most,
            _ => false,
        };
        if is_heavy || base.len() > rows {
            column.compact()
        } else {
            column
        }
    };
    Chunk::new(
        chunk.into_columns().into_iter().map(lighten).collect(),
        rows,
    )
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
        let chunk = without_dead_weight(chunk);
        let bytes = chunk.bytes() + CHUNK_OVERHEAD;
        let memory = self.stash.pool().reservation();
        let kept = self.stash.adopt(chunk, memory, usize::MAX)?;
        self.push(morsel, Some((kept, bytes)));
        Ok(())
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        self.push(morsel, None);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use porpoise_vector::{Flat, Strings};

    use super::*;
    use crate::testing::rows_of;

    #[test]
    fn a_queued_chunk_lets_go_of_its_page_and_dictionary() {
        let page = Flat::from(Strings::from_iter((0..9999).map(|n| n.to_string())));
        let coded = Column::dictionary(vec![7, 70], Arc::new(page.clone()));
        let chunk = Chunk::new(vec![page.slice(5, 2).into(), coded], 2);
        let light = without_dead_weight(chunk.clone());
        assert_eq!(rows_of(&light), rows_of(&chunk));
        for column in light.columns() {
            let data = column.base().values().strings().data();
            assert!(data.capacity() < 36 + Strings::SLACK);
        }
    }
}
