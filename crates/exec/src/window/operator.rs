//! The source that gives sorted rows with their window functions' values.

use std::ops::Range;
use std::sync::Arc;

use porpoise_functions::window::{Edge, Pick, Place, Ranking, WindowCall, WindowFunction};
use porpoise_functions::{Context, Expr};
use porpoise_types::{Lane, Result};
use porpoise_vector::{Chunk, Column, Flat};
use rayon::prelude::*;

use super::aggregate::FrameAggregate;
use super::frames::{Finder, Search, frames};
use super::places::Places;
use super::spans::Spans;
use super::tape::{Reader, Tape};
use crate::pipeline::{Chunks, Feed};
use crate::sort::{SortColumn, SortedRanges};
use crate::spill::Stash;

pub struct WindowSpec {
    /// What the columns of the sorted rows hold. Every expression of `calls` is among them.
    pub columns: Vec<Expr>,
    /// The columns to pass on, before the results.
    pub output: Vec<usize>,
    pub partition: Vec<SortColumn>,
    pub order: Vec<SortColumn>,
    pub calls: Vec<WindowCall>,
    pub stash: Arc<Stash>,
    pub context: Arc<Context>,
}

/// Each morsel is some whole partitions.
pub fn feed(spec: WindowSpec, sorted: SortedRanges, chunk_rows: usize) -> Feed {
    let (spec, stretches) = (Arc::new(spec), sorted.whole_groups());
    Feed::generated(stretches.len(), chunk_rows, move |morsel| -> Chunks {
        match Walk::start(&spec, &sorted, stretches[morsel].clone()) {
            Ok(mut walk) => Box::new(std::iter::from_fn(move || walk.next_chunk().transpose())),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }
    })
}

struct Walk {
    spec: Arc<WindowSpec>,
    tape: Arc<Tape>,
    places: Places,
    next: usize,
    calls: Vec<(Function, [Finder; 2])>,
}

enum Function {
    Ranking(Ranking),
    Pick(Pick, Reader, Lane),
    Aggregate(Box<FrameAggregate>),
}

impl Walk {
    fn start(spec: &Arc<WindowSpec>, sorted: &SortedRanges, ranges: Range<usize>) -> Result<Walk> {
        let chunks = ranges.into_par_iter().map(|range| sorted.read(range));
        let chunks = chunks.collect::<Result<Vec<_>>>()?.into_iter().flatten();
        let tape = Arc::new(Tape::new(chunks.collect()));
        let prepare = |call: &WindowCall| {
            let finders = call.frame.each_ref().map(|edge| spec.finder(edge, &tape));
            (spec.function(call, &tape), finders)
        };
        Ok(Walk {
            places: Places::survey(&tape, &spec.partition, &spec.order, &spec.stash)?,
            calls: spec.calls.iter().map(prepare).collect(),
            spec: spec.clone(),
            next: 0,
            tape,
        })
    }

    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let Some(places) = self.places.next_chunk()? else {
            return Ok(None);
        };
        let held = self.tape.load(self.next)?;
        self.next += 1;
        let mut output = held.chunk.project(&self.spec.output);
        for (function, finders) in &mut self.calls {
            let frames = || frames(finders, &held.chunk, &places);
            output.push(function.evaluate(&places, frames, &self.spec.context)?);
        }
        Ok(Some(output))
    }
}

impl Function {
    fn evaluate(
        &mut self,
        places: &[Place],
        frames: impl FnOnce() -> Result<Vec<Range<u64>>>,
        context: &Context,
    ) -> Result<Column> {
        match self {
            Function::Ranking(ranking) => Ok(Flat::from(ranking.evaluate(places)).into()),
            Function::Aggregate(aggregate) => aggregate.evaluate(frames()?, context),
            Function::Pick(pick, values, lane) => {
                let rows = places
                    .iter()
                    .zip(frames()?)
                    .map(|(place, frame)| pick.row(place, &frame));
                values.gather(*lane, &rows.collect::<Vec<_>>())
            }
        }
    }
}

impl WindowSpec {
    fn position(&self, expr: &Expr) -> usize {
        self.columns.iter().take_while(|it| *it != expr).count()
    }

    fn reader(&self, exprs: &[Expr], tape: &Arc<Tape>) -> Reader {
        Reader::new(tape, exprs.iter().map(|it| self.position(it)).collect())
    }

    fn function(&self, call: &WindowCall, tape: &Arc<Tape>) -> Function {
        match &call.function {
            WindowFunction::Ranking(ranking) => Function::Ranking(*ranking),
            WindowFunction::Pick(pick, value) => Function::Pick(
                *pick,
                self.reader(std::slice::from_ref(value), tape),
                value.ty.lane(),
            ),
            WindowFunction::Aggregate(aggregate) => {
                let args = self.reader(&aggregate.args, tape);
                Function::Aggregate(Box::new(FrameAggregate {
                    spans: Spans::new(aggregate.clone(), args, self.stash.pool().clone()),
                    grows: call.frame[0] == Edge::Unbounded,
                }))
            }
        }
    }

    fn finder(&self, edge: &Edge, tape: &Arc<Tape>) -> Finder {
        match edge {
            Edge::Unbounded => Finder::Unbounded,
            Edge::Peers => Finder::Peers,
            Edge::Rows(rows) => Finder::Rows(*rows),
            Edge::Value {
                key,
                limit,
                precedes,
            } => {
                let descends = self.order.iter().any(|key| key.descending);
                Finder::Value(Box::new(Search {
                    key: SortColumn::new(self.position(key), key.ty.clone(), descends),
                    keys: self.reader(std::slice::from_ref(key), tape),
                    limits: self.position(limit),
                    precedes: *precedes,
                    row: 0,
                }))
            }
        }
    }
}
