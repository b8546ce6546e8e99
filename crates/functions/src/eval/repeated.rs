//! Volatile operands that a rewrite has copied, as `RAND() BETWEEN a AND b` does with its left side.

use std::collections::HashSet;

use crate::{ColumnId, Expr};

/// Whether any volatile call is in it twice.
pub fn has_copies(expr: &Expr) -> bool {
    let (mut seen, mut found) = (HashSet::new(), false);
    expr.walk(&mut |part| found |= part.occurrence != 0 && !seen.insert(part.occurrence));
    found
}

/// A volatile part that several of the arguments of `expr` have a copy of.
pub fn shared_part(expr: &Expr) -> Option<&Expr> {
    let call = shared_call(expr)?;
    let copies = count(expr, call);
    // What was copied along with the call may decide for which rows it is evaluated.
    let mut part = expr;
    loop {
        part = part.args().iter().find(|arg| count(arg, call) > 0)?;
        if count(expr, part) * count(part, call) == copies {
            return Some(part);
        }
    }
}

fn shared_call(expr: &Expr) -> Option<&Expr> {
    let mut earlier = HashSet::new();
    for arg in expr.args() {
        let mut calls = Vec::new();
        arg.walk(&mut |part| calls.extend((part.occurrence != 0).then_some(part)));
        // Backwards, a call comes before those that it is an argument of.
        if let Some(call) = calls.iter().rev().find(|call| earlier.contains(*call)) {
            return Some(call);
        }
        earlier.extend(calls);
    }
    None
}

fn count(expr: &Expr, part: &Expr) -> usize {
    if expr == part {
        return 1;
    }
    expr.args().iter().map(|arg| count(arg, part)).sum()
}

/// Has `expr` read column `id` for each copy of `part`.
pub fn replace(expr: &mut Expr, part: &Expr, id: ColumnId) {
    if expr == part {
        *expr = Expr::column(id, part.ty.clone(), part.nullable);
    }
    for arg in expr.args_mut() {
        replace(arg, part, id);
    }
}
