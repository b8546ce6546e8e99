//! Any aggregate over frames, in time that does not grow with their size.
//!
//! Frames that hardly overlap are each aggregated afresh. Otherwise neighbouring frames share a
//! *pivot*, a row that they all reach. Running states from the pivot backwards and from the pivot
//! forwards then give each frame as the merge of two states.

use std::ops::Range;
use std::sync::Arc;

use porpoise_functions::Context;
use porpoise_types::{Lane, Result};
use porpoise_vector::{Column, selection};

use super::spans::{Groups, Span, Spans, States};

/// Frames are aggregated afresh if that reads each row about this often.
const CHEAP_OVERLAP: u64 = 2;
/// Doubles and strings go in one by one, as in MySQL, in frames and steps of up to so many rows.
const ORDERLY_ROWS: u64 = 64;
/// A group that stays empty.
const NO_ROWS: u32 = 0;

pub struct FrameAggregate {
    pub spans: Spans,
    /// Whether frames start with their partition.
    pub grows: bool,
}

impl FrameAggregate {
    pub fn evaluate(&mut self, mut frames: Vec<Range<u64>>, context: &Context) -> Result<Column> {
        let rows = frames.len();
        let codes = number_distinct(&mut frames);
        let (states, all) = (self.states(&frames, rows)?, selection::all(frames.len()));
        let mut results = self.spans.groups(frames.len());
        results.merge(&all, &states, &all)?;
        let results = results.accumulator.finish(context)?;
        Ok(match results.len() == rows {
            true => results.into(),
            false => Column::dictionary(codes, Arc::new(results)),
        })
    }

    /// Makes the state of `frame` known.
    pub fn pass(&mut self, frame: Range<u64>) -> Result<()> {
        match &self.spans.memo.known {
            Some((known, ..)) if *known == frame => Ok(()),
            _ => self.states(&[frame], 1).map(drop),
        }
    }

    /// A state for each of the distinct `frames` of so many rows.
    fn states(&mut self, frames: &[Range<u64>], rows: usize) -> Result<Arc<States>> {
        let mut groups = self.spans.groups(frames.len());
        if groups.accumulator.is_list() || self.overlap_little(frames, rows) {
            let spans = (0..).zip(frames).map(|(group, rows)| Span {
                rows: rows.clone(),
                group,
            });
            self.spans.add_in_order(&mut groups, spans)?;
        } else {
            self.add_by_pivots(&mut groups, frames)?;
        }
        let (states, last) = (Arc::new(groups.into_states()), frames.len() - 1);
        self.spans.memo.known = Some((frames[last].clone(), states.clone(), last as u32));
        Ok(states)
    }

    /// Whether order shows: in how a sum rounds, or in which of equal strings is given.
    fn is_orderly(&self) -> bool {
        self.spans.call.ty.lane() != Lane::Exact
    }

    fn overlap_little(&self, frames: &[Range<u64>], rows: usize) -> bool {
        let overlap = if self.is_orderly() && !self.grows {
            ORDERLY_ROWS
        } else {
            CHEAP_OVERLAP
        };
        let known = self.spans.memo.known.as_ref().map(|known| &known.0);
        let mut all = known
            .into_iter()
            .chain(frames)
            .zip(&frames[usize::from(known.is_none())..]);
        let total: u64 = frames.iter().map(|it| it.end - it.start).sum();
        total <= overlap * rows as u64 || all.all(|(a, b)| a == b || a.end <= b.start)
    }

    fn add_by_pivots(&mut self, results: &mut Groups, frames: &[Range<u64>]) -> Result<()> {
        let mut plan = Steps::new(self.is_orderly());
        let mut rest = frames;
        while let Some(first) = rest.first() {
            let pivot = if self.grows { first.start } else { first.end };
            let follows = |pair: &&[Range<u64>]| {
                (pair[0].start..=pivot).contains(&pair[1].start) && pair[0].end <= pair[1].end
            };
            let (sharing, later) = rest.split_at(1 + rest.windows(2).take_while(follows).count());
            plan.add(sharing, pivot);
            rest = later;
        }
        let mut groups = self.spans.groups(plan.linked.len());
        self.spans.add_quickly(&mut groups, plan.backwards)?;
        self.spans
            .add_in_order(&mut groups, plan.forwards.into_iter())?;
        groups.accumulator.cascade(&plan.linked)?;
        groups.settle()?;
        let (states, all) = (groups.into_states(), selection::all(frames.len()));
        results.merge(&all, &states, &plan.heads)?;
        results.merge(&all, &states, &plan.tails)
    }
}

/// Leaves one of equal neighbours, and gives the position that each frame then has.
fn number_distinct(frames: &mut Vec<Range<u64>>) -> Vec<u32> {
    let mut code = 0;
    let later = frames.windows(2).map(|pair| {
        code += u32::from(pair[0] != pair[1]);
        code
    });
    let codes = [0].into_iter().chain(later).collect();
    frames.dedup();
    codes
}

/// The groups that lead away from pivots. Each has the rows by which it goes beyond the one before.
struct Steps {
    is_orderly: bool,
    linked: Vec<bool>,
    backwards: Vec<Span>,
    forwards: Vec<Span>,
    /// For each frame, the groups with its rows before the pivot and with the others.
    heads: Vec<u32>,
    tails: Vec<u32>,
}

impl Steps {
    fn new(is_orderly: bool) -> Steps {
        Steps {
            is_orderly,
            linked: vec![false],
            backwards: Vec::new(),
            forwards: Vec::new(),
            heads: Vec::new(),
            tails: Vec::new(),
        }
    }

    fn add(&mut self, frames: &[Range<u64>], pivot: u64) {
        let (first_head, first_span) = (self.heads.len(), self.backwards.len());
        let (mut group, mut reached) = (NO_ROWS, pivot);
        for frame in frames.iter().rev() {
            if frame.start < reached {
                group = self.group_after(group);
                let rows = frame.start..reached;
                self.backwards.push(Span { rows, group });
            }
            reached = frame.start;
            self.heads.push(group);
        }
        self.heads[first_head..].reverse();
        self.backwards[first_span..].reverse();

        (group, reached) = (NO_ROWS, pivot);
        for frame in frames {
            while reached < frame.end {
                let singly =
                    self.is_orderly && group != NO_ROWS && frame.end - reached <= ORDERLY_ROWS;
                let rows = reached..if singly { reached + 1 } else { frame.end };
                (group, reached) = (self.group_after(group), rows.end);
                self.forwards.push(Span { rows, group });
            }
            self.tails.push(group);
        }
    }

    fn group_after(&mut self, earlier: u32) -> u32 {
        self.linked.push(earlier != NO_ROWS);
        self.linked.len() as u32 - 1
    }
}
