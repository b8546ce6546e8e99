//! What all the queries of a process share: worker threads and the memory limit.

use std::sync::Arc;

use porpoise_memory::Pool;
use porpoise_types::{Code, Error, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The stack of a thread that walks plans and expressions, enough for the deepest that the
/// parser accepts. Only the pages that get touched take memory.
pub const STACK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug)]
pub struct EngineOptions {
    pub threads: usize,
    pub memory_limit: usize,
    /// Works in chunks and morsels of a few rows, so that small tests reach every boundary.
    pub stress: bool,
}

#[derive(Clone, Debug)]
pub struct Engine {
    workers: Arc<ThreadPool>,
    memory: Pool,
    sizes: Sizes,
}

/// How work is cut up. It does not depend on the number of threads, so neither do answers.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub chunk_rows: usize,
    pub morsel_rows: usize,
}

impl Sizes {
    pub const NORMAL: Sizes = Sizes {
        chunk_rows: 4096,
        morsel_rows: 1 << 17,
    };
    pub const STRESS: Sizes = Sizes {
        chunk_rows: 3,
        morsel_rows: 7,
    };
}

impl Engine {
    pub fn new(options: EngineOptions) -> Result<Engine> {
        let workers = ThreadPoolBuilder::new()
            .num_threads(options.threads.max(1))
            .thread_name(|index| format!("worker-{index}"))
            .stack_size(STACK_BYTES)
            .build()
            .map_err(|error| {
                Error::new(
                    Code::OUT_OF_MEMORY,
                    format!("Can't start worker threads: {error}"),
                )
            })?;
        Ok(Engine {
            workers: Arc::new(workers),
            memory: Pool::root(options.memory_limit),
            sizes: if options.stress {
                Sizes::STRESS
            } else {
                Sizes::NORMAL
            },
        })
    }

    pub fn memory(&self) -> &Pool {
        &self.memory
    }

    pub fn threads(&self) -> usize {
        self.workers.current_num_threads()
    }

    pub fn sizes(&self) -> Sizes {
        self.sizes
    }

    /// Runs `work` among the workers, so that its parallel iterators use them.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.workers.install(work)
    }

    pub(crate) fn spawn(&self, task: impl FnOnce() + Send + 'static) {
        self.workers.spawn_fifo(task);
    }
}
