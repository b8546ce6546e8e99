//! A pipeline up to, but without, its sink.

use std::sync::Arc;

use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::{Next, Operator};

type MakeChain = dyn Fn() -> Result<Box<dyn Operator>> + Send + Sync;

/// A number of morsels, and a way to make the chain of operators that processes them.
pub struct Feed {
    pub(super) morsels: usize,
    pub(super) make: Box<MakeChain>,
}

impl Feed {
    pub fn new(
        morsels: usize,
        make: impl Fn() -> Result<Box<dyn Operator>> + Send + Sync + 'static,
    ) -> Feed {
        Feed {
            morsels,
            make: Box::new(make),
        }
    }

    /// A source that computes each morsel at once, and hands it out `chunk_rows` at a time.
    pub fn computed(
        morsels: usize,
        chunk_rows: usize,
        compute: impl Fn(usize) -> Result<Chunk> + Send + Sync + 'static,
    ) -> Feed {
        let compute: Arc<Compute> = Arc::new(compute);
        Feed::new(morsels, move || {
            let (compute, rest) = (compute.clone(), Chunk::default());
            Ok(Box::new(Computed {
                compute,
                chunk_rows,
                rest,
            }))
        })
    }

    /// Adds an operator to the end of the chain.
    pub fn then(
        self,
        wrap: impl Fn(Box<dyn Operator>) -> Box<dyn Operator> + Send + Sync + 'static,
    ) -> Feed {
        Feed::new(self.morsels, move || Ok(wrap((self.make)()?)))
    }

    /// A chain of its own, for a caller that runs it by hand.
    pub fn chain(&self) -> Result<Box<dyn Operator>> {
        (self.make)()
    }

    pub fn morsels(&self) -> usize {
        self.morsels
    }
}

type Compute = dyn Fn(usize) -> Result<Chunk> + Send + Sync;

struct Computed {
    compute: Arc<Compute>,
    chunk_rows: usize,
    rest: Chunk,
}

impl Operator for Computed {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.rest = (self.compute)(morsel)?;
        Ok(())
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        let rows = self.rest.rows().min(self.chunk_rows);
        if rows == 0 {
            return Ok(Next::Done);
        }
        *chunk = self.rest.slice(0, rows);
        self.rest = self.rest.slice(rows, self.rest.rows() - rows);
        Ok(Next::Ready)
    }

    fn close(&mut self) {
        self.rest = Chunk::default();
    }
}
