//! One worker's share of a feed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use porpoise_types::{Error, Result};
use porpoise_vector::Chunk;

use super::berths::Berth;
use super::run::Stage;
use super::{Next, Operator, SinkInput};
use crate::parallel;

/// A driver keeps its worker to the end of a morsel, where it holds the least memory, unless that
/// takes longer than this and it can rest where it is.
const TIME_SLICE: Duration = Duration::from_millis(20);
/// The same when memory is short.
const LONGEST_TURN: Duration = Duration::from_secs(1);

/// A join can make a morsel endless. One that has given this many times the usual rows is not
/// finished for the sake of parking.
const LONGEST_MORSEL: usize = 4;

/// Why a driver gave up its worker.
pub enum Pause {
    /// It lets other queries have a turn.
    Yielded,
    /// The sink has no room, or the source waits for rows.
    Blocked,
    Finished,
}

pub struct Driver {
    pub stage: Arc<Stage>,
    /// Made on the worker, at the first morsel.
    ends: Option<(Box<dyn Operator>, Box<dyn SinkInput>)>,
    /// The morsel in hand, numbered across the pipeline's feeds.
    pub morsel: Option<usize>,
    /// The rows that it has given, from when it is first pulled.
    rows: Option<usize>,
    berth: Option<Berth>,
}

impl Driver {
    pub fn new(stage: Arc<Stage>) -> Driver {
        Driver {
            stage,
            ends: None,
            morsel: None,
            rows: None,
            berth: None,
        }
    }

    /// Works until the end of a morsel. A failure is reported to the run, and ends this driver.
    pub fn resume(&mut self) -> Pause {
        self.berth = None;
        let is_alone = self.stage.drivers == 1;
        parallel::alone_if(is_alone, || match self.guarded(Driver::work) {
            Pause::Finished => self.guarded(Driver::close),
            pause => pause,
        })
    }

    fn guarded(&mut self, step: fn(&mut Driver) -> Result<Pause>) -> Pause {
        let outcome = catch_unwind(AssertUnwindSafe(|| step(self)));
        let outcome = outcome.unwrap_or_else(|_| Err(Error::internal("a worker panicked")));
        outcome.unwrap_or_else(|error| {
            self.stage.run.fail(self.morsel.unwrap_or(0), error);
            Pause::Finished
        })
    }

    fn close(&mut self) -> Result<Pause> {
        if let Some((mut chain, mut sink)) = self.ends.take() {
            chain.close();
            if !self.stage.run.is_cut_short() {
                sink.finish()?;
            }
        }
        Ok(Pause::Finished)
    }

    fn work(&mut self) -> Result<Pause> {
        let stage = &*self.stage;
        let resumed = self.morsel.is_some();
        self.morsel = self.morsel.or_else(|| stage.claim());
        let Some(morsel) = self.morsel else {
            return Ok(Pause::Finished);
        };
        let (chain, sink) = match &mut self.ends {
            Some(ends) => ends,
            none => none.insert((stage.feed.chain()?, stage.run.sink.clone().input()?)),
        };
        if !resumed {
            self.rows = None;
            chain.open(morsel - stage.first_morsel)?;
        }

        let engine = &stage.run.engine;
        let longest = LONGEST_MORSEL * engine.sizes().morsel_rows;
        let (mut chunk, started) = (Chunk::default(), Instant::now());
        let mut may_rest = || {
            self.berth = engine.berths().take();
            self.berth.is_some() || engine.has_memory_to_spare()
        };
        while stage.run.wants(morsel) {
            if !stage.run.sink.has_room(morsel)
                && self.rows.is_none_or(|rows| may_rest() || rows > longest)
            {
                return Ok(Pause::Blocked);
            }
            let rows = self.rows.get_or_insert(0);
            match chain.next(&mut chunk)? {
                Next::Ready => {
                    *rows += chunk.rows();
                    sink.add_input(morsel, std::mem::take(&mut chunk))?;
                }
                Next::Pending if stage.feed.is_waiting() && (*rows == 0 || may_rest()) => {
                    return Ok(Pause::Blocked);
                }
                Next::Pending => {}
                Next::Done => {
                    sink.end_morsel(morsel)?;
                    self.morsel = None;
                    return Ok(match stage.has_more() {
                        true => Pause::Yielded,
                        false => Pause::Finished,
                    });
                }
            }
            let spent = started.elapsed();
            if spent > TIME_SLICE && (may_rest() || spent > LONGEST_TURN) {
                return Ok(Pause::Yielded);
            }
        }
        Ok(Pause::Finished)
    }
}
