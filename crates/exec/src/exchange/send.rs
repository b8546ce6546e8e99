//! The sink that ends a task.

use std::sync::Arc;
use std::{mem, vec};

use porpoise_memory::{Mutex, Reservation};
use porpoise_types::Result;
use porpoise_vector::{Buffer, Chunk, Flat, Values};

use super::{Router, frames};
use crate::Sizes;
use crate::pipeline::{InOrder, Sink, SinkInput};
use crate::spill::{Kept, Stash, pieces};

/// Smaller blocks are joined, since each costs the carrier as much as this many bytes do.
const SMALL_BLOCK_BYTES: usize = 256 << 10;
/// A batch is held as it came, joined, and encoded.
const COPIES: usize = 3;

/// The blocks of one part. They wait in the stash, each as a column of bytes, until they are read.
pub struct Unsent {
    blocks: vec::IntoIter<Vec<Kept>>,
    bytes: usize,
    stash: Arc<Stash>,
}

impl Unsent {
    fn new(blocks: Vec<Kept>, stash: &Arc<Stash>) -> Unsent {
        Unsent {
            bytes: pieces::count_rows(&blocks),
            blocks: pieces::batches(blocks, SMALL_BLOCK_BYTES).into_iter(),
            stash: stash.clone(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Iterator for Unsent {
    type Item = Result<Buffer>;

    fn next(&mut self) -> Option<Result<Buffer>> {
        let joined = pieces::concat(self.blocks.next()?, &self.stash);
        Some(
            joined.map(|(block, _)| match block.columns()[0].base().values() {
                Values::I8(bytes) => bytes.inner().clone(),
                other => Buffer::from_slice_ref(other.exact::<i8>()),
            }),
        )
    }
}

pub struct Sender {
    /// For each output, the positions of its columns.
    outputs: Vec<(Vec<usize>, Router)>,
    stash: Arc<Stash>,
    sizes: Sizes,
    /// Blocks, each after the number of its part.
    blocks: Mutex<InOrder<(usize, Kept)>>,
}

impl Sender {
    pub fn new(outputs: Vec<(Vec<usize>, Router)>, stash: Arc<Stash>, sizes: Sizes) -> Sender {
        Sender {
            outputs,
            stash,
            sizes,
            blocks: Mutex::default(),
        }
    }

    /// The parts of one output after those of another.
    pub fn no_more_input(&self) -> Result<Vec<Unsent>> {
        let routers = self.outputs.iter().map(|(_, router)| router);
        let routers: Vec<&Router> = routers.flat_map(|it| vec![it; it.parts()]).collect();
        let mut parts = vec![Vec::new(); routers.len()];
        for (part, block) in self.blocks.lock().take_ready() {
            parts[part].push(block);
        }
        let unsent = |(mut blocks, router): (Vec<Kept>, &Router)| {
            if !router.admits(0) {
                blocks = vec![self.block(&[Chunk::default()])?];
            }
            Ok(Unsent::new(blocks, &self.stash))
        };
        parts.into_iter().zip(routers).map(unsent).collect()
    }

    fn encode(&self, batch: &[Chunk], blocks: &mut Vec<(usize, Kept)>) -> Result<()> {
        let mut first = 0;
        for (columns, router) in &self.outputs {
            if router.parts() > 1 {
                let whole = Chunk::concat(batch);
                let sent = whole.project(columns);
                for (part, rows) in (first..).zip(router.split(&whole)) {
                    let chunks = rows.chunks(self.sizes.chunk_rows).map(|it| sent.take(it));
                    if !rows.is_empty() {
                        blocks.push((part, self.block(&Vec::from_iter(chunks))?));
                    }
                }
            } else if router.admits(batch.iter().map(Chunk::rows).sum()) {
                let chunks: Vec<Chunk> = batch.iter().map(|it| it.project(columns)).collect();
                blocks.push((first, self.block(&chunks)?));
            }
            first += router.parts();
        }
        Ok(())
    }

    fn block(&self, chunks: &[Chunk]) -> Result<Kept> {
        let mut bytes = Vec::with_capacity(chunks.iter().map(Chunk::flat_bytes).sum());
        chunks.iter().for_each(|it| frames::append(it, &mut bytes));
        bytes.shrink_to_fit();
        let (length, memory) = (bytes.len(), self.stash.pool().reserve(bytes.len())?);
        let column = Flat::from(Values::I8(Buffer::from_vec(bytes).into()));
        let block = Chunk::new(vec![column.into()], length);
        self.stash.adopt(block, memory, usize::MAX)
    }
}

impl Sink for Sender {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        Ok(Box::new(Input {
            claim: self.stash.pool().reservation(),
            batch: Vec::new(),
            blocks: Vec::new(),
            sender: self,
        }))
    }
}

struct Input {
    sender: Arc<Sender>,
    /// Rows gather here, so that each part gets more than a few at a time.
    batch: Vec<Chunk>,
    claim: Reservation,
    /// The morsel's so far.
    blocks: Vec<(usize, Kept)>,
}

impl Input {
    fn flush(&mut self) -> Result<()> {
        let batch = mem::take(&mut self.batch);
        if !batch.is_empty() {
            self.sender.encode(&batch, &mut self.blocks)?;
        }
        self.claim.resize(0)
    }
}

impl SinkInput for Input {
    fn add_input(&mut self, _morsel: usize, chunk: Chunk) -> Result<()> {
        let sizes = self.sender.sizes;
        self.claim
            .grow(COPIES * (chunk.rows() + chunk.flat_bytes()))?;
        // A sparse chunk could pin much more than it holds.
        let is_sparse = chunk.rows() < sizes.chunk_rows / 2;
        self.batch
            .push(if is_sparse { chunk.compact() } else { chunk });
        if self.claim.bytes() > 2 * sizes.work_bytes {
            self.flush()?;
        }
        Ok(())
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        self.flush()?;
        let blocks = mem::take(&mut self.blocks);
        self.sender.blocks.lock().finish(morsel, blocks);
        Ok(())
    }
}
