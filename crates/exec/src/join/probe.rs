//! The operator that streams rows past a join's table.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use porpoise_types::Result;
use porpoise_vector::{Chunk, Column, Flat, selection};

use super::output::{FALSE, TRUE, UNKNOWN};
use super::table::{Cursor, Pairs};
use super::{Join, Origin, PairCondition};
use crate::operators::{Projector, Refill};
use crate::pipeline::{Next, Operator};
use crate::plan::JoinKind;

pub struct Probe {
    matcher: Matcher,
    refill: Refill,
}

struct Matcher {
    child: Box<dyn Operator>,
    join: Arc<Join>,
    keys: Projector,
    residual: Option<PairCondition>,
    test: Option<PairCondition>,
    input: Chunk,
    cursor: Cursor,
    /// The marks of the rows of `input`, when they are the left ones.
    marks: Vec<u8>,
}

impl Probe {
    pub fn new(
        child: Box<dyn Operator>,
        join: Arc<Join>,
        keys: Projector,
        [residual, test]: [Option<PairCondition>; 2],
    ) -> Probe {
        let refill = Refill::new(join.sizes.chunk_rows);
        let (input, cursor, marks) = Default::default();
        let matcher = Matcher {
            child,
            join,
            keys,
            residual,
            test,
            input,
            cursor,
            marks,
        };
        Probe { matcher, refill }
    }

    fn reset(&mut self) {
        self.refill.reset();
        (self.matcher.input, self.matcher.cursor) = Default::default();
    }
}

impl Operator for Probe {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.reset();
        self.matcher.child.open(morsel)
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        self.refill.next(chunk, || self.matcher.step())
    }

    fn close(&mut self) {
        self.reset();
        self.matcher.child.close();
    }
}

impl Matcher {
    /// The output for one batch of matches, which may be empty. `None` at the end of the morsel.
    fn step(&mut self) -> Result<Option<Chunk>> {
        if self.cursor.is_done() && self.start_chunk()? == Next::Done {
            return Ok(None);
        }
        let first_row = self.cursor.row;
        let mut pairs = self.next_pairs()?;
        if self.join.kind != JoinKind::Inner {
            self.mark(&pairs)?;
        }

        let probe_is_left = self.join.build_marks.is_none();
        if self.join.kind == JoinKind::Left && probe_is_left {
            pairs = self.with_unmatched(pairs, first_row);
        }
        Ok(Some(if self.join.kind.yields_pairs() {
            self.join.gather(&self.join.output, &self.input, &pairs)
        } else if probe_is_left && self.cursor.is_done() {
            self.join
                .marked_rows(&self.marks, |origin, rows| match origin {
                    Origin::Probe(at, _) => self.input.columns()[at].take(rows),
                    _ => unreachable!("this join outputs its left side alone"),
                })
        } else {
            Chunk::default()
        }))
    }

    fn start_chunk(&mut self) -> Result<Next> {
        if self.child.next(&mut self.input)? == Next::Done {
            return Ok(Next::Done);
        }
        let keys = self.keys.project(self.input.clone())?;
        let keys: Vec<Flat> = keys.columns().iter().map(Column::to_flat).collect();
        self.cursor = self.join.table.start(&keys, self.input.rows());
        self.marks = vec![FALSE; self.input.rows()];
        if let Some(build_has_null) = self.join.null_aware.filter(|_| self.join.table.rows() > 0) {
            for (row, mark) in self.marks.iter_mut().enumerate() {
                *mark = if build_has_null || keys[0].is_null(row) {
                    UNKNOWN
                } else {
                    FALSE
                };
            }
        }
        Ok(Next::Ready)
    }

    /// Whether one row with the same key is all that a probe row needs to find.
    fn first_match_decides(&self) -> bool {
        !self.join.kind.yields_pairs() && self.residual.is_none() && self.test.is_none()
    }

    fn next_pairs(&mut self) -> Result<Pairs> {
        let join = &*self.join;
        if self.first_match_decides() {
            return Ok(join.table.first_matches(&mut self.cursor));
        }
        if !join.kind.yields_pairs() && self.marks[self.cursor.row] == TRUE {
            self.cursor.skip_row();
        }
        let pairs = join
            .table
            .next_matches(&mut self.cursor, join.sizes.chunk_rows);
        let Some(PairCondition { columns, evaluator }) = &mut self.residual else {
            return Ok(pairs);
        };
        let kept = evaluator.select(&join.gather(columns, &self.input, &pairs))?;
        Ok(Pairs {
            probe: selection::compose(&pairs.probe, kept.clone()),
            build: selection::compose(&pairs.build, kept),
        })
    }

    fn mark(&mut self, pairs: &Pairs) -> Result<()> {
        let truths = self.test_pairs(pairs)?;
        let Some(build_marks) = &self.join.build_marks else {
            for (&row, truth) in pairs.probe.iter().zip(truths) {
                self.marks[row as usize] = self.marks[row as usize].max(truth);
            }
            return Ok(());
        };
        let whole_keys = self.first_match_decides();
        for (&row, truth) in pairs.build.iter().zip(truths) {
            // Reading first keeps the cache line shared among the workers.
            if build_marks[row as usize].load(Relaxed) < truth {
                build_marks[row as usize].fetch_max(truth, Relaxed);
                if whole_keys {
                    let duplicates = self.join.table.duplicates(row).skip(1);
                    duplicates.for_each(|row| build_marks[row as usize].store(TRUE, Relaxed));
                }
            }
        }
        Ok(())
    }

    fn test_pairs(&mut self, pairs: &Pairs) -> Result<Vec<u8>> {
        let Some(PairCondition { columns, evaluator }) = &mut self.test else {
            return Ok(vec![TRUE; pairs.probe.len()]);
        };
        let results = evaluator
            .evaluate(&self.join.gather(columns, &self.input, pairs))?
            .to_flat();
        let mark = |(row, &truth): (usize, &i8)| match truth {
            0 if results.is_null(row) => UNKNOWN,
            0 => FALSE,
            _ => TRUE,
        };
        Ok(selection::truth(&results)
            .iter()
            .enumerate()
            .map(mark)
            .collect())
    }

    /// Pairs each probe row that has just run out of matches, and had none, with the NULL row.
    fn with_unmatched(&self, pairs: Pairs, first_row: usize) -> Pairs {
        let null_row = self.join.table.rows() as u32;
        let mut matches = pairs.probe.into_iter().zip(pairs.build).peekable();
        let mut all = Vec::new();
        for row in (first_row..self.cursor.row).filter(|&row| self.marks[row] == FALSE) {
            all.extend(std::iter::from_fn(|| {
                matches.next_if(|pair| pair.0 < row as u32)
            }));
            all.push((row as u32, null_row));
        }
        let (probe, build) = all.into_iter().chain(matches).unzip();
        Pairs { probe, build }
    }
}
