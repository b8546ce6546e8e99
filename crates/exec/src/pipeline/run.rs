//! Scheduling a pipeline's drivers on the worker threads.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Condvar, Mutex, MutexGuard};
use porpoise_types::{Error, Result};

use super::driver::{Driver, Pause};
use super::{Feed, Sink, Workers};
use crate::Engine;

/// A pipeline in progress. Its feeds run one after another, each on all workers, so a feed may
/// depend on the earlier ones being complete, as the unmatched rows of an outer join do.
pub struct Run {
    pub(super) engine: Engine,
    pub(super) sink: Arc<dyn Sink>,
    /// Morsels from this number on are no longer wanted.
    horizon: AtomicUsize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    feeds: VecDeque<Feed>,
    next_morsel: usize,
    /// Those of the current feed that have not finished. Zero once the run is over.
    drivers: usize,
    parked: Vec<Driver>,
    error: Option<Error>,
}

/// One feed of a run, shared by its drivers.
pub struct Stage {
    pub run: Arc<Run>,
    pub feed: Feed,
    pub first_morsel: usize,
    pub drivers: usize,
    claimed: AtomicUsize,
}

impl Stage {
    pub fn claim(&self) -> Option<usize> {
        let claims = std::iter::repeat_with(|| self.claimed.fetch_add(1, Ordering::Relaxed));
        claims
            .take_while(|&index| index < self.feed.morsels)
            .map(|index| self.first_morsel + self.feed.turns.get(index).unwrap_or(&index))
            .find(|&morsel| self.run.wants(morsel))
    }

    pub fn has_more(&self) -> bool {
        self.claimed.load(Ordering::Relaxed) < self.feed.morsels
    }
}

impl Run {
    pub fn start(engine: &Engine, feeds: Vec<Feed>, sink: Arc<dyn Sink>) -> Arc<Run> {
        let run = Run::new(engine, feeds, sink);
        run.start_next_feed(&mut run.state.lock());
        run
    }

    /// The same, but literal rows take their first turn on this thread. That spares `SELECT 1` the
    /// waking of a worker. The sink must not need them.
    pub(super) fn start_here(engine: &Engine, feeds: Vec<Feed>, sink: Arc<dyn Sink>) -> Arc<Run> {
        if !matches!(&feeds[..], [only] if only.is_literal) {
            return Run::start(engine, feeds, sink);
        }
        let run = Run::new(engine, feeds, sink);
        let drivers = run.next_drivers(&mut run.state.lock());
        drivers.into_iter().for_each(|it| run.take_turn(it));
        run
    }

    fn new(engine: &Engine, feeds: Vec<Feed>, sink: Arc<dyn Sink>) -> Arc<Run> {
        Arc::new(Run {
            engine: engine.clone(),
            sink,
            horizon: AtomicUsize::new(usize::MAX),
            state: Mutex::new(State {
                feeds: feeds.into(),
                ..State::default()
            }),
            changed: Condvar::new(),
        })
    }

    /// Waits until the run is over, and gives the error of its earliest failed morsel.
    pub fn wait(&self) -> Result<()> {
        let mut state = self.state.lock();
        while state.drivers > 0 {
            if self
                .changed
                .wait_for(&mut state, Workers::WATCH)
                .timed_out()
            {
                MutexGuard::unlocked(&mut state, || self.engine.watch_workers());
            }
        }
        state.error.clone().map_or(Ok(()), Err)
    }

    /// Makes the drivers stop at their next chunk.
    pub fn cancel(self: &Arc<Self>) {
        self.horizon.store(0, Ordering::Relaxed);
        self.unpark();
    }

    /// Resumes the parked drivers that can go on.
    pub(super) fn unpark(self: &Arc<Self>) {
        let mut state = self.state.lock();
        for driver in state
            .parked
            .extract_if(.., |driver| !self.is_blocked(driver))
        {
            self.queue(driver, false);
        }
    }

    pub(super) fn wants(&self, morsel: usize) -> bool {
        morsel < self.horizon.load(Ordering::Relaxed)
    }

    /// Whether it has failed or been cancelled.
    pub(super) fn is_cut_short(&self) -> bool {
        self.horizon.load(Ordering::Relaxed) < usize::MAX
    }

    /// Earlier morsels go on, so that the error reported does not depend on timing.
    pub(super) fn fail(self: &Arc<Self>, morsel: usize, error: Error) {
        let mut state = self.state.lock();
        if morsel < self.horizon.fetch_min(morsel, Ordering::Relaxed) {
            state.error = Some(error);
        }
        drop(state);
        self.unpark();
    }

    fn start_next_feed(self: &Arc<Self>, state: &mut State) {
        for driver in self.next_drivers(state) {
            self.queue(driver, true);
        }
    }

    /// Those of the next feed that has work. Without one, the run is over.
    fn next_drivers(self: &Arc<Self>, state: &mut State) -> Vec<Driver> {
        while let Some(feed) = state.feeds.pop_front() {
            let first_morsel = state.next_morsel;
            if feed.morsels == 0 || !self.wants(first_morsel) {
                continue;
            }
            state.next_morsel += feed.morsels;
            let workers = if feed.is_serial {
                1
            } else {
                self.engine.threads()
            };
            state.drivers = feed.morsels.min(workers);
            feed.gate.iter().for_each(|gate| gate.belongs_to(self));
            let claimed = AtomicUsize::new(0);
            let stage = Arc::new(Stage {
                run: self.clone(),
                feed,
                first_morsel,
                drivers: state.drivers,
                claimed,
            });
            return (0..state.drivers)
                .map(|_| Driver::new(stage.clone()))
                .collect();
        }
        self.changed.notify_all();
        self.sink.run_ended();
        Vec::new()
    }

    fn queue(self: &Arc<Self>, driver: Driver, is_first: bool) {
        let run = self.clone();
        let turn = move || run.take_turn(driver);
        self.engine.workers().queue(Box::new(turn), is_first);
    }

    fn take_turn(self: &Arc<Self>, mut driver: Driver) {
        match driver.resume() {
            Pause::Yielded => self.queue(driver, false),
            Pause::Blocked => self.park(driver),
            Pause::Finished => {
                drop(driver);
                self.driver_finished();
            }
        }
    }

    fn park(self: &Arc<Self>, driver: Driver) {
        self.state.lock().parked.push(driver);
        // The sink may have made room since the driver asked.
        self.unpark();
    }

    fn is_blocked(&self, driver: &Driver) -> bool {
        let must_wait = |morsel| driver.stage.feed.is_waiting() || !self.sink.has_room(morsel);
        driver
            .morsel
            .is_some_and(|morsel| self.wants(morsel) && must_wait(morsel))
    }

    fn driver_finished(self: &Arc<Self>) {
        let mut state = self.state.lock();
        state.drivers -= 1;
        if state.drivers == 0 {
            self.start_next_feed(&mut state);
        }
    }
}
