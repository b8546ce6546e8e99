//! What the workers of a join share, and how they assemble its rows.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use porpoise_functions::Evaluator;
use porpoise_memory::Reservation;
use porpoise_types::Lane;
use porpoise_vector::{Chunk, Column, Flat, NullBuffer, selection};

use super::JoinTable;
use super::table::Pairs;
use crate::Sizes;
use crate::pipeline::Feed;
use crate::plan::JoinKind;

/// A left row's mark: the OR of three-valued truths is the greatest of them in this order.
pub const FALSE: u8 = 0;
pub const UNKNOWN: u8 = 1;
pub const TRUE: u8 = 2;

/// Where a column of the output, or of a condition's input, comes from.
#[derive(Clone, Copy)]
pub enum Origin {
    Probe(usize, Lane),
    Build(usize),
    Mark,
}

/// A condition over the columns of both sides.
#[derive(Clone)]
pub struct PairCondition {
    pub columns: Vec<Origin>,
    pub evaluator: Evaluator,
}

pub struct Join {
    pub kind: JoinKind,
    pub table: JoinTable,
    /// When an outer join pads with the build side, these end in an extra row of NULLs.
    pub build: Vec<Column>,
    /// The marks of the build rows, if they are the left ones and the join is not inner.
    pub build_marks: Option<Vec<AtomicU8>>,
    /// For a null-aware join, whether a build key is NULL.
    pub null_aware: Option<bool>,
    pub output: Vec<Origin>,
    pub sizes: Sizes,
    pub _memory: Reservation,
}

impl Join {
    /// The chosen columns of matching rows.
    pub(super) fn gather(&self, columns: &[Origin], probe: &Chunk, pairs: &Pairs) -> Chunk {
        let rows = pairs.probe.len();
        let each_once = rows == probe.rows() && pairs.probe.iter().copied().eq(0..rows as u32);
        let column = |origin: &Origin| match *origin {
            Origin::Probe(at, _) if each_once => probe.columns()[at].clone(),
            Origin::Probe(at, _) => probe.columns()[at].take(&pairs.probe),
            Origin::Build(at) => self.build[at].take(&pairs.build),
            Origin::Mark => unreachable!("a join that yields pairs has no mark"),
        };
        Chunk::new(columns.iter().map(column).collect(), rows)
    }

    /// The output for left rows whose marks are final. `left` gives a column of the left side,
    /// at some of those rows.
    pub(super) fn marked_rows(
        &self,
        marks: &[u8],
        left: impl Fn(Origin, &[u32]) -> Column,
    ) -> Chunk {
        let rows = match self.kind {
            JoinKind::Mark(_) => selection::all(marks.len()),
            JoinKind::Semi => selection::matching(marks.iter().map(|&mark| mark == TRUE)),
            _ => selection::matching(marks.iter().map(|&mark| mark == FALSE)),
        };
        let column = |origin: &Origin| match origin {
            Origin::Mark => mark_column(marks),
            _ => left(*origin, &rows),
        };
        Chunk::new(self.output.iter().map(column).collect(), rows.len())
    }

    /// The output that is due for the build rows once the whole probe side has passed.
    pub fn build_side_output(self: Arc<Self>) -> Option<Feed> {
        let Sizes {
            chunk_rows,
            morsel_rows,
            ..
        } = self.sizes;
        let morsel_rows = morsel_rows / 4;
        let morsels = self.build_marks.as_ref()?.len().div_ceil(morsel_rows);
        Some(Feed::computed(morsels, chunk_rows, move |morsel| {
            let start = morsel * morsel_rows;
            let marks = self.build_marks.iter().flat_map(|marks| &marks[start..]);
            let marks: Vec<u8> = marks
                .take(morsel_rows)
                .map(|mark| mark.load(Relaxed))
                .collect();
            Ok(self.marked_rows(&marks, |origin, rows| match origin {
                Origin::Build(at) => self.build[at].slice(start, marks.len()).take(rows),
                Origin::Probe(_, lane) => Flat::all_null(lane, rows.len()).into(),
                Origin::Mark => unreachable!("the mark is not a column of either side"),
            }))
        }))
    }
}

fn mark_column(marks: &[u8]) -> Column {
    let values: Vec<i8> = marks.iter().map(|&mark| i8::from(mark == TRUE)).collect();
    let known: NullBuffer = marks.iter().map(|&mark| mark != UNKNOWN).collect();
    Flat::new(values, Some(known)).into()
}
