//! Computing columns after a LIMIT, so that a row beyond it raises no error.

use std::sync::Arc;

use porpoise_functions::{ColumnId, Context, Expr};

use super::implied::is_total;
use crate::logical::{ColumnSet, Plan};

/// A limit streams its rows only as the last step. Beneath another it keeps them all first.
const MAX_KEPT_ROWS: u64 = 1 << 20;

pub fn postpone_columns(plan: &mut Plan, context: &Arc<Context>) {
    plan.walk_mut(&mut |node| {
        if let Plan::Limit {
            input,
            count: ..=MAX_KEPT_ROWS,
            per,
            ..
        } = node
            && per.is_empty()
            && computes_fallibly(input, context)
        {
            let maps = take_columns(input, ColumnSet::new());
            *node = maps.into_iter().fold(node.take(), Plan::map);
        }
    });
}

/// Whether the maps among the plan's last steps can fail or warn.
fn computes_fallibly(plan: &Plan, context: &Arc<Context>) -> bool {
    match plan {
        Plan::Sort { input, .. } => computes_fallibly(input, context),
        Plan::Map { input, columns } => {
            columns.iter().any(|(_, expr)| !is_total(expr, context))
                || computes_fallibly(input, context)
        }
        _ => false,
    }
}

/// Takes from those maps the columns that are not `needed` for sorting, lowest map first.
fn take_columns(plan: &mut Plan, mut needed: ColumnSet) -> Vec<Vec<(ColumnId, Expr)>> {
    let taken = match plan {
        Plan::Sort { .. } => Vec::new(),
        Plan::Map { columns, .. } => {
            let unneeded = columns.extract_if(.., |(id, _)| !needed.contains(id));
            unneeded.collect()
        }
        _ => return Vec::new(),
    };
    needed.extend(plan.own_reads());
    let mut maps = take_columns(plan.inputs_mut().remove(0), needed);
    maps.push(taken);
    maps
}
