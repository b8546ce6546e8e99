//! What a join is to do, in terms of column positions.

use porpoise_functions::Evaluator;
use porpoise_types::{Collation, Lane};

use crate::Sizes;
use crate::plan::{JoinKind, Side};

/// A left row's mark: the OR of three-valued truths is the greatest of them in this order.
pub const FALSE: u8 = 0;
pub const UNKNOWN: u8 = 1;
pub const TRUE: u8 = 2;

/// The chunks of both sides start with their keys.
#[derive(Clone)]
pub struct JoinSpec {
    pub kind: JoinKind,
    pub build: Side,
    /// For each key.
    pub collations: Vec<Collation>,
    pub null_safe: Vec<bool>,
    pub build_lanes: Vec<Lane>,
    pub residual: Option<PairCondition>,
    pub test: Option<PairCondition>,
    /// For a null-aware join whose build side has rows, whether one has a NULL key.
    pub null_aware: Option<bool>,
    pub output: Vec<Origin>,
    pub sizes: Sizes,
}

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

impl JoinSpec {
    pub fn key_count(&self) -> usize {
        self.collations.len()
    }

    /// Whether the rows of `side` need marks.
    fn marks(&self, side: Side) -> bool {
        self.kind != JoinKind::Inner && side == Side::Left
    }

    pub fn marks_build(&self) -> bool {
        self.marks(self.build)
    }

    pub fn marks_probe(&self) -> bool {
        self.marks(self.build.other())
    }

    /// Whether there is no output without build rows.
    pub fn needs_build_rows(&self) -> bool {
        matches!(self.kind, JoinKind::Inner | JoinKind::Semi) || self.build == Side::Left
    }

    /// Whether one row with the same key is all that a probe row needs to find.
    pub fn first_match_decides(&self) -> bool {
        !self.kind.yields_pairs() && self.residual.is_none() && self.test.is_none()
    }
}
