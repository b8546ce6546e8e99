//! Computing columns after a LIMIT, so that a row beyond it raises no error.

use std::sync::Arc;

use porpoise_functions::declare::Stability;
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
            let maps = take_columns(input, ColumnSet::new(), false);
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
/// Beneath a sort, those stay whose values depend on the order of the rows.
fn take_columns(
    plan: &mut Plan,
    mut needed: ColumnSet,
    is_unsorted: bool,
) -> Vec<Vec<(ColumnId, Expr)>> {
    let taken = match plan {
        Plan::Sort { .. } => Vec::new(),
        Plan::Map { columns, .. } => {
            let unneeded = columns.extract_if(.., |(id, expr)| {
                let is_pinned = is_unsorted && expr.stability() >= Stability::Sequential;
                !needed.contains(id) && !is_pinned
            });
            unneeded.collect()
        }
        _ => return Vec::new(),
    };
    needed.extend(plan.own_reads());
    let is_unsorted = is_unsorted || matches!(plan, Plan::Sort { .. });
    let mut maps = take_columns(plan.inputs_mut().remove(0), needed, is_unsorted);
    maps.push(taken);
    maps
}
