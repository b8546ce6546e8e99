//! The sink that partitions one input of a join.

use std::sync::Arc;

use porpoise_memory::{Mutex, Reservation};
use porpoise_types::Result;
use porpoise_vector::{Chunk, Column, Flat};

use super::JoinSpec;
use crate::keys;
use crate::pipeline::{InOrder, Sink, SinkInput, row_positions};
use crate::spill::{Partitioner, Partitions, Stash};

/// Puts the hash of the keys before each row, and partitions by it.
pub struct Scatter {
    spec: Arc<JoinSpec>,
    partitioner: Partitioner,
    stash: Arc<Stash>,
    /// Whether each row also gets a last column: its position in the input, negated.
    numbered: bool,
    /// The morsels that wait for earlier ones, and the rows that are in place.
    partitions: Mutex<(InOrder<Partitions>, Partitions)>,
}

impl Scatter {
    pub fn new(
        spec: Arc<JoinSpec>,
        partitioner: Partitioner,
        stash: Arc<Stash>,
        numbered: bool,
    ) -> Scatter {
        Scatter {
            spec,
            partitioner,
            stash,
            numbered,
            partitions: Mutex::default(),
        }
    }

    pub fn no_more_input(&self) -> Partitions {
        let mut whole = std::mem::take(&mut self.partitions.lock().1);
        whole.0.resize_with(self.partitioner.count(), Vec::new);
        whole
    }
}

impl Sink for Scatter {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        let memory = self.stash.pool().reservation();
        Ok(Box::new(Input {
            sink: self,
            chunks: Vec::new(),
            memory,
            rows: 0,
            partitions: Partitions::default(),
        }))
    }
}

struct Input {
    sink: Arc<Scatter>,
    /// Gathered until they make pieces of a useful size.
    chunks: Vec<Chunk>,
    memory: Reservation,
    /// The morsel's rows so far, and those of them that are partitioned.
    rows: usize,
    partitions: Partitions,
}

impl Input {
    fn flush(&mut self) -> Result<()> {
        if !self.chunks.is_empty() {
            self.memory.grow(self.memory.bytes())?;
            let whole = Chunk::concat(&std::mem::take(&mut self.chunks));
            self.memory.resize(whole.bytes())?;
            let split = self.sink.partitioner.split(&whole, &self.sink.stash)?;
            self.partitions.append(split, &self.sink.stash)?;
        }
        self.memory.resize(0)
    }
}

impl SinkInput for Input {
    fn add_input(&mut self, morsel: usize, chunk: Chunk) -> Result<()> {
        let (spec, rows) = (&self.sink.spec, chunk.rows());
        let hashes = keys::hash_rows(&chunk.columns()[..spec.key_count()], &spec.collations, rows);
        let hashes = Flat::from(
            hashes
                .into_iter()
                .map(|hash| hash as i64)
                .collect::<Vec<_>>(),
        );
        let mut columns = vec![Column::from(hashes)];
        columns.extend(chunk.into_columns());
        if self.sink.numbered {
            let positions = row_positions(morsel, self.rows, rows).map(|it| -it);
            columns.push(Flat::from(Vec::from_iter(positions)).into());
        }
        self.rows += rows;

        let chunk = Chunk::new(columns, rows);
        self.memory.grow(chunk.flat_bytes())?;
        self.chunks.push(chunk);
        if self.memory.bytes() >= spec.sizes.work_bytes / 2 {
            self.flush()?;
        }
        Ok(())
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        self.flush()?;
        self.rows = 0;
        let (arrivals, whole) = &mut *self.sink.partitions.lock();
        arrivals.finish(morsel, vec![std::mem::take(&mut self.partitions)]);
        let mut ready = arrivals.take_ready().into_iter();
        ready.try_for_each(|later| whole.append(later, &self.sink.stash))
    }
}
