//! Matching one chunk of probe rows against a build side.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use porpoise_types::Result;
use porpoise_vector::{Chunk, selection};

use super::spec::{FALSE, TRUE, UNKNOWN};
use super::table::{Cursor, Pairs};
use super::{Built, Origin, PairCondition};
use crate::keys::KeyMemo;
use crate::plan::JoinKind;

pub struct Matcher {
    pub built: Arc<Built>,
    residual: Option<PairCondition>,
    test: Option<PairCondition>,
    /// False if the build side is only a part, and more will follow. No probe row is then known
    /// to be without a match.
    is_last: bool,
    input: Chunk,
    cursor: Cursor,
    memo: KeyMemo,
    /// The marks of the rows of `input`, when they are the left ones.
    pub marks: Vec<u8>,
}

impl Matcher {
    pub fn new(built: Arc<Built>, is_last: bool) -> Matcher {
        let (residual, test) = (built.spec.residual.clone(), built.spec.test.clone());
        let (input, cursor, marks) = Default::default();
        Matcher {
            memo: KeyMemo::new(built.memory.pool()),
            built,
            residual,
            test,
            is_last,
            input,
            cursor,
            marks,
        }
    }

    /// Whether the chunk in hand has given all its output.
    pub fn is_done(&self) -> bool {
        self.cursor.is_done()
    }

    pub fn reset(&mut self) {
        (self.input, self.cursor) = Default::default();
    }

    pub fn start(&mut self, input: Chunk) -> Result<()> {
        let Built { spec, table, .. } = &*self.built;
        let keys = input.project(&Vec::from_iter(0..spec.key_count()));
        self.cursor = table.start(&keys, &mut self.memo, self.built.memory.pool().control())?;
        self.marks = vec![FALSE; input.rows()];
        if let Some(build_has_null) = spec.null_aware {
            let key = keys.columns()[0].to_flat();
            for (row, mark) in self.marks.iter_mut().enumerate() {
                *mark = if build_has_null || key.is_null(row) {
                    UNKNOWN
                } else {
                    FALSE
                };
            }
        }
        self.input = input;
        Ok(())
    }

    /// The output for one batch of matches, which may be empty.
    pub fn step(&mut self) -> Result<Chunk> {
        let first_row = self.cursor.row;
        let mut pairs = self.next_pairs()?;
        let kind = self.built.spec.kind;
        if kind != JoinKind::Inner {
            self.mark(&pairs)?;
        }

        let settles_probe_rows = self.built.spec.marks_probe() && self.is_last;
        if kind == JoinKind::Left && settles_probe_rows {
            pairs = self.with_unmatched(pairs, first_row);
        }
        Ok(if kind.yields_pairs() {
            self.built
                .gather(&self.built.spec.output, &self.input, &pairs)
        } else if settles_probe_rows && self.is_done() {
            self.built
                .marked_rows(&self.marks, |origin, rows| match origin {
                    Origin::Probe(at, _) => self.input.columns()[at].take(rows),
                    _ => unreachable!("this join outputs its left side alone"),
                })
        } else {
            Chunk::default()
        })
    }

    fn next_pairs(&mut self) -> Result<Pairs> {
        let Built {
            spec, table, marks, ..
        } = &*self.built;
        let limit = spec.sizes.chunk_rows;
        let pairs = if spec.first_match_decides() {
            table.first_matches(&mut self.cursor)
        } else if spec.kind.yields_pairs() {
            table.next_matches(&mut self.cursor, limit)
        } else if spec.marks_probe() {
            table.next_round(&mut self.cursor, |row| self.marks[row] != TRUE, limit)
        } else {
            let Pairs { probe, build } = table.next_matches(&mut self.cursor, limit);
            let open = build
                .iter()
                .map(|&row| marks[row as usize].load(Relaxed) != TRUE);
            let open = selection::matching(open);
            Pairs { probe, build }.select(open)
        };
        let Some(PairCondition { columns, evaluator }) = &mut self.residual else {
            return Ok(pairs);
        };
        let kept = evaluator.select(&self.built.gather(columns, &self.input, &pairs))?;
        Ok(pairs.select(kept))
    }

    fn mark(&mut self, pairs: &Pairs) -> Result<()> {
        let truths = self.test_pairs(pairs)?;
        let Built {
            spec, table, marks, ..
        } = &*self.built;
        if spec.marks_probe() {
            for (&row, truth) in pairs.probe.iter().zip(truths) {
                self.marks[row as usize] = self.marks[row as usize].max(truth);
            }
            return Ok(());
        }
        let whole_keys = spec.first_match_decides();
        for (&row, truth) in pairs.build.iter().zip(truths) {
            // Reading first keeps the cache line shared among the workers.
            if marks[row as usize].load(Relaxed) < truth {
                marks[row as usize].fetch_max(truth, Relaxed);
                if whole_keys {
                    let duplicates = table.duplicates(row).skip(1);
                    duplicates.for_each(|row| marks[row as usize].store(TRUE, Relaxed));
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
            .evaluate(&self.built.gather(columns, &self.input, pairs))?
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
        let null_row = self.built.table.rows() as u32;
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
