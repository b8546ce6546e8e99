//! What follows from a condition.

use std::sync::Arc;

use porpoise_functions::{ColumnId, Context, Evaluator, Expr, ExprKind, Form};

use crate::logical::{ColumnSet, reads_only};

/// Whether `expr` can neither fail nor warn, and so may be tried on rows it was not meant for.
pub fn is_total(expr: &Expr, context: &Arc<Context>) -> bool {
    let layout = Vec::from_iter(expr.columns());
    Evaluator::new(expr, &layout, context).is_ok_and(|evaluator| evaluator.is_total())
}

/// Whether `condition` cannot be true when all of `columns` are NULL.
pub fn rejects_nulls(condition: &Expr, columns: &ColumnSet) -> bool {
    match (&condition.kind, condition.as_call()) {
        (ExprKind::Form(Form::And, args), _) => args.iter().any(|arg| rejects_nulls(arg, columns)),
        (ExprKind::Form(Form::Or, args), _) => args.iter().all(|arg| rejects_nulls(arg, columns)),
        (_, Some(("not", [inner]))) if let Some(("isnull", [arg])) = inner.as_call() => {
            becomes_null(arg, columns)
        }
        _ => becomes_null(condition, columns),
    }
}

fn becomes_null(expr: &Expr, columns: &ColumnSet) -> bool {
    match &expr.kind {
        ExprKind::Column(id) => columns.contains(id),
        ExprKind::Call(function, args) if function.is_strict() => {
            args.iter().any(|arg| becomes_null(arg, columns))
        }
        ExprKind::Call(function, args) if function.name() == "in" => {
            becomes_null(&args[0], columns)
        }
        _ => false,
    }
}

/// The column that `condition` compares with constants, if that is all it does. Such a condition
/// treats equal values alike, even ones that are spelled differently.
pub fn compared_column(condition: &Expr) -> Option<ColumnId> {
    let ("=" | "<>" | "<" | "<=" | ">" | ">=" | "in", [column, rest @ ..]) = condition.as_call()?
    else {
        return None;
    };
    column
        .as_column()
        .filter(|_| rest.iter().all(|arg| arg.as_literal().is_some()))
}

/// The two columns that `condition` says are equal.
pub fn equal_columns(condition: &Expr) -> Option<[&Expr; 2]> {
    let ("=", [left, right]) = condition.as_call()? else {
        return None;
    };
    left.as_column()
        .and(right.as_column())
        .map(|_| [left, right])
}

/// From `a = b` among `equalities` and `a > 5` among `conditions`, `b > 5`.
pub fn across_equalities(equalities: &[Expr], conditions: &[Expr]) -> Vec<Expr> {
    let mut implied = Vec::new();
    for [left, right] in equalities.iter().filter_map(equal_columns) {
        for (from, to) in [(left, right), (right, left)] {
            let sources = conditions
                .iter()
                .filter(|it| compared_column(it) == from.as_column());
            implied.extend(sources.cloned().map(|mut condition| {
                condition.args_mut()[0] = to.clone();
                condition
            }));
        }
    }
    implied
}

/// A condition on `columns` alone that follows from an OR over more than those: from
/// `(a = 1 AND b = 2) OR (a = 3 AND b = 4)`, `a = 1 OR a = 3`.
pub fn from_disjunction(
    condition: &Expr,
    columns: &ColumnSet,
    context: &Arc<Context>,
) -> Option<Expr> {
    let ExprKind::Form(Form::Or, branches) = &condition.kind else {
        return None;
    };
    let restrict = |branch: &Expr| {
        let mut parts = branch.clone().split(Form::And);
        parts.retain(|part| reads_only(part, columns) && is_total(part, context));
        (!parts.is_empty()).then(|| Expr::and(parts))
    };
    branches
        .iter()
        .map(restrict)
        .collect::<Option<_>>()
        .map(Expr::or)
}
