//! Visiting the parts of an expression as it was written.

use porpoise_syntax::ast::{Expr, ExprKind, Over, Query};
use porpoise_types::Result;

/// Visits an expression and then its operands, but not the inside of a subquery.
pub(super) fn walk(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr) -> Result<()>) -> Result<()> {
    visit(expr)?;
    let mut operands = operands(expr).into_iter();
    operands.try_for_each(|operand| walk(operand, visit))
}

/// What `pick` makes of each part.
pub(super) fn gather<T>(expr: &Expr, pick: impl Fn(&ExprKind) -> Option<T>) -> Vec<T> {
    let (mut copy, mut found) = (expr.clone(), Vec::new());
    let mut unvisited = vec![&mut copy];
    while let Some(part) = unvisited.pop() {
        found.extend(pick(&part.kind));
        unvisited.extend(operands(part).into_iter().rev());
    }
    found
}

/// The names of the columns that it reads.
pub(super) fn columns_of(expr: &Expr) -> Vec<String> {
    gather(expr, |kind| match kind {
        ExprKind::Column(column) => Some(column.name.name.clone()),
        _ => None,
    })
}

pub(super) fn subquery(kind: &mut ExprKind) -> Option<&mut Query> {
    match kind {
        ExprKind::InSubquery { query, .. }
        | ExprKind::Quantified { query, .. }
        | ExprKind::Exists(query)
        | ExprKind::Subquery(query) => Some(query),
        _ => None,
    }
}

fn operands(expr: &mut Expr) -> Vec<&mut Expr> {
    match &mut expr.kind {
        ExprKind::Literal(_)
        | ExprKind::Column(_)
        | ExprKind::UserVariable(_)
        | ExprKind::Parameter(_)
        | ExprKind::SystemVariable(_)
        | ExprKind::Exists(_)
        | ExprKind::Subquery(_) => Vec::new(),
        ExprKind::Unary { operand, .. }
        | ExprKind::Is { operand, .. }
        | ExprKind::InSubquery { operand, .. }
        | ExprKind::Quantified { operand, .. }
        | ExprKind::Cast { operand, .. }
        | ExprKind::Collate { operand, .. }
        | ExprKind::Extract { operand, .. } => vec![operand],
        ExprKind::JsonValue(call) => vec![&mut call.document],
        ExprKind::Binary { left, right, .. } | ExprKind::Compare { left, right, .. } => {
            vec![left, right]
        }
        ExprKind::And(terms) | ExprKind::Or(terms) | ExprKind::Row(terms) => {
            terms.iter_mut().collect()
        }
        ExprKind::Between {
            operand, low, high, ..
        } => vec![operand, low, high],
        ExprKind::Like {
            operand,
            pattern,
            escape,
            ..
        } => {
            let all = [operand, pattern].into_iter().chain(escape);
            all.map(Box::as_mut).collect()
        }
        ExprKind::InList { operand, list, .. } => {
            [operand.as_mut()].into_iter().chain(list).collect()
        }
        ExprKind::Case(case) => {
            let branches = case.branches.iter_mut();
            let branches = branches.flat_map(|it| [&mut it.condition, &mut it.result]);
            let all = case.operand.iter_mut().chain(branches);
            all.chain(&mut case.otherwise).collect()
        }
        ExprKind::DateAdd { date, amount, .. } => vec![date, amount],
        ExprKind::Assign { value, .. } => vec![value],
        ExprKind::Call(call) => {
            let keys = call.order_by.iter_mut().map(|key| &mut key.expr);
            let mut all: Vec<&mut Expr> = call.args.iter_mut().chain(keys).collect();
            if let Some(Over::Window(window)) = &mut call.over {
                all.extend(window.exprs_mut());
            }
            all
        }
    }
}
