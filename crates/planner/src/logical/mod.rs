//! The logical plan: what a query computes, as relational algebra over [`ColumnId`]s.
//!
//! Each id is produced by exactly one node of a query. Nodes pass on all their input's columns
//! unless their comment says otherwise; unused ones are pruned later. A correlated subquery is
//! the right input of a [`Join`] that uses columns of the left input, at any depth within it.

mod traverse;

use std::sync::Arc;

pub use porpoise_exec::plan::{JoinKind, Recurrence, Recursion, SortKey};
use porpoise_exec::source::Source;
use porpoise_functions::aggregate::AggregateCall;
use porpoise_functions::json_table::JsonTable;
use porpoise_functions::window::Window;
use porpoise_functions::{ColumnId, ColumnTable, Expr};
pub use traverse::{ColumnSet, reads_any, reads_only};

/// A whole query.
#[derive(Clone, Debug)]
pub struct Query {
    pub root: Plan,
    /// The result's columns, in order. One may appear twice.
    pub output: Vec<ColumnId>,
    /// The bodies that [`Plan::Shared`] refers to. None is correlated; one may refer to another.
    pub shared: Vec<Plan>,
    pub subqueries: Vec<RowSubquery>,
    pub columns: ColumnTable,
}

/// What a call of the function `subquery` runs for each row.
#[derive(Clone, Debug)]
pub struct RowSubquery {
    /// That of the call.
    pub occurrence: u64,
    /// The columns that stand for the call's arguments.
    pub parameters: Vec<ColumnId>,
    /// It gives one row.
    pub plan: Plan,
    pub result: ColumnId,
}

#[derive(Clone, Debug)]
pub enum Plan {
    Scan(Scan),
    /// Rows of constant expressions. One row of no columns stands for a missing FROM.
    Values {
        columns: Vec<ColumnId>,
        rows: Vec<Vec<Expr>>,
    },
    /// A use of `Query::shared[body]`. Each pair is a column of this use and that of the body.
    Shared {
        body: usize,
        columns: Vec<(ColumnId, ColumnId)>,
    },
    /// The rows for which every condition is true. Later conditions see only earlier survivors.
    Filter {
        input: Box<Plan>,
        conditions: Vec<Expr>,
    },
    /// Adds columns, computed from the input's alone.
    Map {
        input: Box<Plan>,
        columns: Vec<(ColumnId, Expr)>,
    },
    Join(Box<Join>),
    /// Produces only its keys and aggregates. Without keys it gives exactly one row.
    Aggregate {
        input: Box<Plan>,
        keys: Vec<(ColumnId, Expr)>,
        aggregates: Vec<(ColumnId, AggregateCall)>,
    },
    /// Without keys it only holds its rows back until it has them all.
    Sort {
        input: Box<Plan>,
        keys: Vec<SortKey>,
    },
    /// Skips `offset` rows and keeps `count`, separately for each value of the columns `per`.
    Limit {
        input: Box<Plan>,
        offset: u64,
        count: u64,
        per: Vec<ColumnId>,
    },
    /// UNION ALL. Each input comes with its columns that become `columns`, in the same types.
    Union {
        inputs: Vec<(Plan, Vec<ColumnId>)>,
        columns: Vec<ColumnId>,
    },
    /// Adds a column for each call, and sorts the rows.
    Window {
        input: Box<Plan>,
        window: Window,
    },
    /// Pairs each row with those that JSON_TABLE makes of its document.
    Unnest {
        input: Box<Plan>,
        document: Expr,
        table: Arc<JsonTable>,
        columns: Vec<ColumnId>,
    },
    /// Like a union of two inputs, the start and the step.
    Recursive {
        recursion: Recursion,
        inputs: Vec<(Plan, Vec<ColumnId>)>,
        columns: Vec<ColumnId>,
    },
    /// Within a step, the rows of its recursion.
    Recurrence {
        recurrence: Recurrence,
        columns: Vec<ColumnId>,
    },
}

#[derive(Clone, Debug)]
pub struct Scan {
    pub source: Arc<dyn Source>,
    /// What the query calls this table.
    pub alias: String,
    /// Each column with its position among the source's fields.
    pub columns: Vec<(ColumnId, usize)>,
}

#[derive(Clone, Debug)]
pub struct Join {
    pub kind: JoinKind,
    pub left: Plan,
    pub right: Plan,
    /// Two rows match when all of these are true.
    pub conditions: Vec<Expr>,
    /// The comparison of `IN` or `ANY`, in mark and anti joins. Unlike with a condition, it
    /// matters whether it is false or NULL for rows that match.
    pub test: Option<Expr>,
}

impl Plan {
    /// One row of no columns.
    pub fn unit() -> Plan {
        Plan::Values {
            columns: Vec::new(),
            rows: vec![Vec::new()],
        }
    }

    pub fn filter(self, conditions: Vec<Expr>) -> Plan {
        if conditions.is_empty() {
            return self;
        }
        Plan::Filter {
            input: Box::new(self),
            conditions,
        }
    }

    pub fn map(self, columns: Vec<(ColumnId, Expr)>) -> Plan {
        if columns.is_empty() {
            return self;
        }
        Plan::Map {
            input: Box::new(self),
            columns,
        }
    }

    pub fn sort(self, keys: Vec<SortKey>) -> Plan {
        if keys.is_empty() {
            return self;
        }
        Plan::Sort {
            input: Box::new(self),
            keys,
        }
    }

    pub fn window(self, window: Window) -> Plan {
        Plan::Window {
            input: Box::new(self),
            window,
        }
    }

    pub fn join(self, kind: JoinKind, right: Plan, conditions: Vec<Expr>) -> Plan {
        Plan::Join(Box::new(Join {
            kind,
            left: self,
            right,
            conditions,
            test: None,
        }))
    }

    pub fn aggregate(
        self,
        keys: Vec<(ColumnId, Expr)>,
        aggregates: Vec<(ColumnId, AggregateCall)>,
    ) -> Plan {
        Plan::Aggregate {
            input: Box::new(self),
            keys,
            aggregates,
        }
    }
}
