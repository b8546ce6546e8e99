//! The physical plan: a tree of operators with every choice made.

use std::sync::Arc;

use porpoise_functions::aggregate::AggregateCall;
use porpoise_functions::declare::Stability;
use porpoise_functions::json_table::JsonTable;
use porpoise_functions::window::Window;
use porpoise_functions::{ColumnId, ColumnTable, Expr, Subquery};
use porpoise_types::Collation;
use serde::{Deserialize, Serialize};

use crate::exchange::{Part, Receive};
use crate::remote::RemoteSource;
use crate::source::{Source, absent};

#[derive(Debug)]
pub struct PhysicalPlan {
    pub root: Node,
    /// The result's columns, each one of the root's.
    pub output: Vec<ColumnId>,
    /// The bodies of [`Op::Shared`], each run at most once. Unused ones are `None`.
    pub shared: Vec<Option<Node>>,
    /// What its calls of `subquery` run.
    pub subqueries: Vec<Arc<dyn Subquery>>,
    /// In a task of a distributed query, what [`Op::Receive`] reads.
    pub received: Vec<Part>,
    pub columns: ColumnTable,
    pub node_count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    /// Numbers the plan's nodes from zero.
    pub id: usize,
    pub op: Op,
    pub inputs: Vec<Node>,
    /// The columns of the chunks that it produces.
    pub output: Vec<ColumnId>,
    pub estimated_rows: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Op {
    Scan(Scan),
    Values(Vec<Vec<Expr>>),
    /// Reads these columns of a shared body.
    Shared {
        body: usize,
        columns: Vec<ColumnId>,
    },
    Selection(Expr),
    /// An expression for each output column.
    Projection(Vec<Expr>),
    /// Its inputs are the left and the right one.
    HashJoin(HashJoin),
    /// Its output is the keys, then the aggregates.
    HashAggregate {
        keys: Vec<Expr>,
        aggregates: Vec<AggregateCall>,
        /// Whether it only spares work to the joins and the aggregation above it.
        is_early: bool,
    },
    /// With a limit, this is top-N.
    Sort {
        keys: Vec<SortKey>,
        limit: Option<usize>,
    },
    /// See the logical plan's limit. Its output is its input's, which is sorted by `per`.
    Limit {
        offset: u64,
        count: u64,
        per: Vec<ColumnId>,
    },
    /// For each input, its columns that become the output.
    Union(Vec<Vec<ColumnId>>),
    /// Its output is some of its input's columns, then the calls' results.
    Window(Window),
    /// Its output is its input's.
    Shortlist(Shortlist),
    /// Its inputs are the start and the step, and these their columns that become the output.
    Recursive(Recursion, Vec<Vec<ColumnId>>),
    Recurrence(Recurrence),
    /// JSON_TABLE of a document. Its output is some of its input's columns, then the table's.
    Unnest(Expr, Arc<JsonTable>),
    /// Rows from the tasks of an earlier stage.
    Receive(Receive),
    KeyFilter(KeyFilter),
    /// The rows that cut its sorted input into so many equal parts.
    Quantiles(usize),
    /// These of the fields of rows that another system sends, for a table of this alias.
    // It is never serialized, and comes last so that the others keep their numbers.
    #[serde(skip)]
    Fetch {
        source: RemoteSource,
        alias: String,
        columns: Vec<usize>,
    },
}

/// Leaves out some of the rows that rank after the first `places` of their partitions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shortlist {
    pub partition: Vec<Expr>,
    /// The first key of the order, which is not a string.
    pub key: Expr,
    pub descends: bool,
    /// At least one.
    pub places: usize,
    /// Whether rows that tie take only one place.
    pub is_dense: bool,
}

/// A recursive common table expression: a start, and a step that runs until it gives no row.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recursion {
    /// Its first column, by which its step refers to it.
    pub id: ColumnId,
    /// It also stops once it has this many rows.
    pub limit: u64,
}

/// The rows that a step reads of its [`Recursion`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recurrence {
    pub id: ColumnId,
    /// All so far, or only those of the last round.
    pub all: bool,
}

impl Node {
    /// That of the least stable expression that it evaluates as its input streams by.
    pub fn stability(&self) -> Stability {
        match self.op {
            Op::Selection(_) | Op::Projection(_) | Op::HashAggregate { .. } | Op::Window(_) => {
                Stability::of(self.exprs())
            }
            _ => Stability::Stable,
        }
    }

    pub fn exprs(&self) -> Vec<&Expr> {
        match &self.op {
            Op::Scan(scan) => scan.filters.iter().collect(),
            Op::Values(rows) => rows.iter().flatten().collect(),
            Op::Selection(expr) | Op::Unnest(expr, _) => vec![expr],
            Op::Projection(exprs) => exprs.iter().collect(),
            Op::HashJoin(join) => join.exprs().collect(),
            Op::HashAggregate {
                keys, aggregates, ..
            } => keys
                .iter()
                .chain(aggregates.iter().flat_map(|call| &call.args))
                .collect(),
            Op::Window(window) => window.exprs(),
            Op::Shortlist(it) => it.partition.iter().chain([&it.key]).collect(),
            _ => Vec::new(),
        }
    }

    /// A copy with other inputs.
    pub fn over(&self, inputs: Vec<Node>) -> Node {
        Node {
            op: self.op.clone(),
            inputs,
            output: self.output.clone(),
            ..*self
        }
    }

    /// Visits this node and all below it, parents first.
    pub fn walk(&self, visit: &mut dyn FnMut(&Node)) {
        visit(self);
        self.inputs.iter().for_each(|input| input.walk(visit));
    }

    pub fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Node)) {
        visit(self);
        self.inputs
            .iter_mut()
            .for_each(|input| input.walk_mut(visit));
    }

    /// Whether `test` holds of this node or any below it.
    pub fn any(&self, test: &dyn Fn(&Node) -> bool) -> bool {
        test(self) || self.inputs.iter().any(|input| input.any(test))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scan {
    #[serde(skip, default = "absent")]
    pub source: Arc<dyn Source>,
    pub alias: String,
    /// Every column that is output or filtered, with its position among the source's fields.
    pub columns: Vec<(ColumnId, usize)>,
    pub filters: Vec<Expr>,
    /// Columns whose value must be among a join's build keys for the row to matter.
    pub join_filters: Vec<(ColumnId, JoinFilterId)>,
    /// A column that is the first key of a top-N, and that node, whose threshold rows must meet.
    pub threshold: Option<(ColumnId, usize)>,
}

/// Gives the scans beneath it the filter of a join in a later stage, unless that has too many keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeyFilter {
    pub id: JoinFilterId,
    pub column: ColumnId,
    pub keys: Receive,
}

/// One key of one hash join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JoinFilterId {
    pub join: usize,
    pub key: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HashJoin {
    pub kind: JoinKind,
    pub build: Side,
    pub keys: Vec<JoinKey>,
    /// What else must be true of two rows for them to match.
    pub residual: Option<Expr>,
    pub test: Test,
    /// The keys for which some scan expects a join filter.
    pub filtered_keys: Vec<usize>,
}

impl HashJoin {
    /// Whether a probe row has a bearing only on the results that carry its own columns.
    pub fn streams(&self) -> bool {
        self.kind == JoinKind::Inner || self.build == Side::Right
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let keys = self.keys.iter().flat_map(|key| &key.sides);
        keys.chain(&self.residual).chain(self.pair_test())
    }

    pub fn pair_test(&self) -> Option<&Expr> {
        match &self.test {
            Test::Pairs(test) => Some(test),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JoinKind {
    Inner,
    Left,
    /// Each left row with one more column: the OR of the test over its matches, or without a
    /// test whether there is a match. This is what EXISTS and IN are bound to.
    Mark(ColumnId),
    /// The left rows whose mark would be true.
    Semi,
    /// The left rows whose mark would be false.
    Anti,
}

impl JoinKind {
    /// Whether the right input's columns are part of the result.
    pub fn yields_pairs(self) -> bool {
        matches!(self, JoinKind::Inner | JoinKind::Left)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub fn other(self) -> Side {
        match self {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
        }
    }

    /// Its position among a join's inputs.
    pub fn index(self) -> usize {
        self as usize
    }
}

/// Two expressions in the same encoding that must be equal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JoinKey {
    /// The one over the left input, and the one over the right.
    pub sides: [Expr; 2],
    /// Whether NULL equals NULL, as with `<=>`.
    pub null_safe: bool,
}

/// The three-valued comparison of `IN` or `ANY`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Test {
    None,
    /// It is the equality of the only key, and there is no residual. The right side is built.
    NullAwareKey,
    /// It is evaluated for each matching pair.
    Pairs(Expr),
}

/// NULLs come first in ascending order, and last in descending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SortKey {
    pub column: ColumnId,
    pub descending: bool,
    /// Takes the place of a text column's own, so that the sort need not hold the text twice.
    pub collation: Option<Collation>,
}
