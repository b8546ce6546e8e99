//! Volatile calls that a rewrite has copied, as `RAND() BETWEEN a AND b` does with its left side.

use std::collections::HashSet;

use crate::{ColumnId, Expr};

/// Takes the calls that occur more than once out of `expr`, which then reads them as further
/// columns of `layout`. Each call may read those before it.
pub fn extract(expr: &mut Expr, layout: &mut Vec<ColumnId>) -> Vec<Expr> {
    let mut calls = Vec::new();
    while let Some(call) = first_repeated(expr, &mut HashSet::new()).cloned() {
        // Halfway up, ids are clear of both the query's and a projection's own.
        let id = ColumnId(u32::MAX / 2 + calls.len() as u32);
        replace(expr, &call, id);
        layout.push(id);
        calls.push(call);
    }
    calls
}

/// Looks at arguments first, so what it finds has no repeated call within.
fn first_repeated<'a>(expr: &'a Expr, seen: &mut HashSet<u64>) -> Option<&'a Expr> {
    let within = expr.args().iter().find_map(|arg| first_repeated(arg, seen));
    within.or_else(|| (expr.occurrence != 0 && !seen.insert(expr.occurrence)).then_some(expr))
}

fn replace(expr: &mut Expr, call: &Expr, id: ColumnId) {
    if expr.occurrence == call.occurrence {
        *expr = Expr::column(id, call.ty.clone(), call.nullable);
    }
    for arg in expr.args_mut() {
        replace(arg, call, id);
    }
}
