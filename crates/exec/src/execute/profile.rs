//! Measuring what each node of a plan does, for EXPLAIN ANALYZE. Since every chunk passes here,
//! this is also where a cancelled query stops.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use porpoise_memory::{LockUse, Pool};
use porpoise_types::Result;
use porpoise_vector::Chunk;

use crate::parallel::time_alone;
use crate::pipeline::{Feed, Next, Operator, Sink, SinkInput};
use crate::spill::{SpillStats, Stash};

/// The figures of each node, by its id. `None` for one that never had to run.
#[derive(Clone, Debug)]
pub struct Profile(pub Vec<Option<NodeProfile>>);

#[derive(Clone, Copy, Debug)]
pub struct NodeProfile {
    pub rows: u64,
    /// Summed over the workers, without the time of the node's inputs.
    pub time: Duration,
    /// The part of that in which no other worker could help the query.
    pub serial_time: Duration,
    /// Of locks that the workers share.
    pub locks: LockUse,
    pub peak_bytes: usize,
    pub spilled: SpillStats,
}

/// A running node's counters, and where it keeps its data.
pub struct Meter {
    pub stash: Arc<Stash>,
    rows: AtomicU64,
    /// Counting costs time, and makes all workers write to one place.
    is_on: bool,
    /// All its time, the serial part, and the part under locks.
    nanos: [AtomicU64; 3],
    locks: AtomicU64,
}

thread_local! {
    /// The time spent in measured calls within the one that this thread is in.
    static NESTED: Cell<[Duration; 2]> = const { Cell::new([Duration::ZERO; 2]) };
}

impl Meter {
    pub fn new(stash: Arc<Stash>, is_on: bool) -> Arc<Meter> {
        Arc::new(Meter {
            stash,
            rows: AtomicU64::new(0),
            is_on,
            nanos: Default::default(),
            locks: AtomicU64::new(0),
        })
    }

    pub fn pool(&self) -> &Pool {
        self.stash.pool()
    }

    pub fn read(&self) -> NodeProfile {
        let [time, serial_time, locked] = self
            .nanos
            .each_ref()
            .map(|it| Duration::from_nanos(it.load(Relaxed)));
        NodeProfile {
            rows: self.rows.load(Relaxed),
            time,
            serial_time,
            locks: LockUse {
                count: self.locks.load(Relaxed),
                time: locked,
            },
            peak_bytes: self.pool().peak(),
            spilled: self.stash.stats(),
        }
    }

    pub fn count(&self, chunk: &Chunk) {
        if self.is_on {
            self.rows.fetch_add(chunk.rows() as u64, Relaxed);
        }
    }

    pub fn time<R>(&self, work: impl FnOnce() -> R) -> R {
        if !self.is_on {
            return work();
        }
        let (outer, started, alone) = (NESTED.take(), Instant::now(), time_alone());
        let (result, locks) = LockUse::during(work);
        let serial = time_alone().saturating_sub(alone);
        let elapsed = [started.elapsed(), serial];
        let nested = NESTED.replace([0, 1].map(|kind| outer[kind] + elapsed[kind]));
        for kind in (0..2).filter(|&kind| elapsed[kind] > nested[kind]) {
            let own = elapsed[kind] - nested[kind];
            self.nanos[kind].fetch_add(own.as_nanos() as u64, Relaxed);
        }
        self.nanos[2].fetch_add(locks.time.as_nanos() as u64, Relaxed);
        self.locks.fetch_add(locks.count, Relaxed);
        result
    }

    pub fn measure_feed(self: &Arc<Self>, feed: Feed) -> Feed {
        let meter = self.clone();
        feed.then(move |inner| {
            Box::new(Measured {
                inner,
                meter: meter.clone(),
            })
        })
    }

    pub fn measure_sink(self: &Arc<Self>, inner: Arc<dyn Sink>) -> Arc<dyn Sink> {
        Arc::new(Measured {
            inner,
            meter: self.clone(),
        })
    }
}

struct Measured<T> {
    inner: T,
    meter: Arc<Meter>,
}

impl Operator for Measured<Box<dyn Operator>> {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.meter.time(|| self.inner.open(morsel))
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        self.meter.pool().control().check()?;
        let next = self.meter.time(|| self.inner.next(chunk))?;
        if next == Next::Ready {
            self.meter.count(chunk);
        }
        Ok(next)
    }

    fn close(&mut self) {
        self.inner.close();
    }
}

impl Sink for Measured<Arc<dyn Sink>> {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        Ok(Box::new(Measured {
            inner: self.inner.clone().input()?,
            meter: self.meter.clone(),
        }))
    }
}

impl SinkInput for Measured<Box<dyn SinkInput>> {
    fn add_input(&mut self, morsel: usize, chunk: Chunk) -> Result<()> {
        self.meter.pool().control().check()?;
        self.meter.time(|| self.inner.add_input(morsel, chunk))
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        self.meter.time(|| self.inner.end_morsel(morsel))
    }

    fn finish(&mut self) -> Result<()> {
        self.meter.time(|| self.inner.finish())
    }
}
