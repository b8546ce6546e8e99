//! Walking over plans.

use std::collections::BTreeSet;

use porpoise_functions::{ColumnId, Expr};

use super::{JoinKind, Plan};

pub type ColumnSet = BTreeSet<ColumnId>;

/// The inputs of a plan, for either kind of borrow.
macro_rules! inputs {
    ($plan:expr, $iter:ident, $($borrow:tt)+) => {
        match $plan {
            Plan::Scan(_) | Plan::Values { .. } | Plan::Shared { .. } | Plan::Recurrence { .. } => {
                Vec::new()
            }
            Plan::Filter { input, .. }
            | Plan::Map { input, .. }
            | Plan::Aggregate { input, .. }
            | Plan::Sort { input, .. }
            | Plan::Window { input, .. }
            | Plan::Unnest { input, .. }
            | Plan::Limit { input, .. } => vec![$($borrow)+ **input],
            Plan::Join(join) => vec![$($borrow)+ join.left, $($borrow)+ join.right],
            Plan::Union { inputs, .. } | Plan::Recursive { inputs, .. } => {
                inputs.$iter().map(|(input, _)| input).collect()
            }
        }
    };
}

/// The expressions of a node itself, for either kind of borrow.
macro_rules! exprs {
    ($plan:expr, $iter:ident, $exprs:ident) => {
        match $plan {
            Plan::Values { rows, .. } => rows.$iter().flatten().collect(),
            Plan::Filter { conditions, .. } => conditions.$iter().collect(),
            Plan::Map { columns, .. } => columns.$iter().map(|(_, expr)| expr).collect(),
            Plan::Join(join) => join.conditions.$iter().chain(join.test.$iter()).collect(),
            Plan::Aggregate {
                keys, aggregates, ..
            } => {
                let args = aggregates.$iter().flat_map(|(_, call)| call.args.$iter());
                keys.$iter().map(|(_, key)| key).chain(args).collect()
            }
            Plan::Unnest { document, .. } => vec![document],
            Plan::Window { window, .. } => window.$exprs(),
            _ => Vec::new(),
        }
    };
}

impl Plan {
    pub fn inputs(&self) -> Vec<&Plan> {
        inputs!(self, iter, &)
    }

    pub fn inputs_mut(&mut self) -> Vec<&mut Plan> {
        inputs!(self, iter_mut, &mut)
    }

    pub fn exprs(&self) -> Vec<&Expr> {
        exprs!(self, iter, exprs)
    }

    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        exprs!(self, iter_mut, exprs_mut)
    }

    /// The columns that a node names outside its expressions.
    fn named_columns(&self) -> Vec<ColumnId> {
        match self {
            Plan::Sort { keys, .. } => keys.iter().map(|key| key.column).collect(),
            Plan::Limit { per, .. } => per.clone(),
            Plan::Union { inputs, .. } | Plan::Recursive { inputs, .. } => {
                inputs.iter().flat_map(|(_, ids)| ids).copied().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Visits this node and all below it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Plan)) {
        visit(self);
        self.inputs()
            .into_iter()
            .for_each(|input| input.walk(visit));
    }

    /// Whether `test` holds of this node or any below it.
    pub fn any(&self, test: &dyn Fn(&Plan) -> bool) -> bool {
        test(self) || self.inputs().into_iter().any(|input| input.any(test))
    }

    /// Visits this node and all below it, inputs first.
    pub fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Plan)) {
        self.inputs_mut()
            .into_iter()
            .for_each(|input| input.walk_mut(visit));
        visit(self);
    }

    /// Moves the plan out, to be rebuilt and put back.
    pub fn take(&mut self) -> Plan {
        std::mem::replace(self, Plan::unit())
    }

    /// The columns of the rows that it produces.
    pub fn output(&self) -> ColumnSet {
        let mut columns = ColumnSet::new();
        self.add_output(&mut columns);
        columns
    }

    fn add_output(&self, output: &mut ColumnSet) {
        match self {
            Plan::Scan(scan) => output.extend(scan.columns.iter().map(|(id, _)| id)),
            Plan::Values { columns, .. }
            | Plan::Union { columns, .. }
            | Plan::Recursive { columns, .. }
            | Plan::Recurrence { columns, .. } => output.extend(columns),
            Plan::Unnest { input, columns, .. } => {
                input.add_output(output);
                output.extend(columns);
            }
            Plan::Window { input, window } => {
                input.add_output(output);
                output.extend(window.calls.iter().map(|(id, _)| id));
            }
            Plan::Shared { columns, .. } => output.extend(columns.iter().map(|(id, _)| id)),
            Plan::Filter { input, .. } | Plan::Sort { input, .. } | Plan::Limit { input, .. } => {
                input.add_output(output);
            }
            Plan::Map { input, columns } => {
                input.add_output(output);
                output.extend(columns.iter().map(|(id, _)| id));
            }
            Plan::Join(join) => {
                join.left.add_output(output);
                match join.kind {
                    JoinKind::Inner | JoinKind::Left => join.right.add_output(output),
                    JoinKind::Mark(mark) => output.extend([mark]),
                    JoinKind::Semi | JoinKind::Anti => {}
                }
            }
            Plan::Aggregate {
                keys, aggregates, ..
            } => {
                output.extend(keys.iter().map(|(id, _)| id));
                output.extend(aggregates.iter().map(|(id, _)| id));
            }
        }
    }

    /// The columns that this node itself reads.
    pub fn own_reads(&self) -> ColumnSet {
        self.exprs()
            .into_iter()
            .flat_map(Expr::columns)
            .chain(self.named_columns())
            .collect()
    }

    /// The columns that are read anywhere within it.
    pub fn reads(&self) -> ColumnSet {
        let mut columns = ColumnSet::new();
        self.walk(&mut |node| columns.extend(node.own_reads()));
        columns
    }

    pub fn reads_any(&self, columns: &ColumnSet) -> bool {
        self.any(&|node| !node.own_reads().is_disjoint(columns))
    }

    /// Makes this node itself read other columns, of the same types.
    pub fn rename_own(&mut self, rename: &dyn Fn(ColumnId) -> ColumnId) {
        self.exprs_mut()
            .into_iter()
            .for_each(|expr| expr.rename(rename));
        let named: Vec<&mut ColumnId> = match self {
            Plan::Sort { keys, .. } => keys.iter_mut().map(|key| &mut key.column).collect(),
            Plan::Limit { per, .. } => per.iter_mut().collect(),
            Plan::Union { inputs, .. } | Plan::Recursive { inputs, .. } => {
                inputs.iter_mut().flat_map(|(_, ids)| ids).collect()
            }
            Plan::Shared { columns, .. } => columns.iter_mut().map(|(_, id)| id).collect(),
            _ => Vec::new(),
        };
        named.into_iter().for_each(|id| *id = rename(*id));
    }
}

pub fn reads_any(expr: &Expr, columns: &ColumnSet) -> bool {
    expr.as_column().is_some_and(|id| columns.contains(&id))
        || expr.args().iter().any(|arg| reads_any(arg, columns))
}

pub fn reads_only(expr: &Expr, columns: &ColumnSet) -> bool {
    expr.as_column().is_none_or(|id| columns.contains(&id))
        && expr.args().iter().all(|arg| reads_only(arg, columns))
}
