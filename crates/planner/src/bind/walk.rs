//! Reaching the parts of a plan that has already been bound.

use porpoise_functions::Expr;

use crate::logical::Plan;

pub fn inputs(plan: &Plan) -> Vec<&Plan> {
    match plan {
        Plan::Scan(_) | Plan::Values { .. } | Plan::Shared { .. } => Vec::new(),
        Plan::Filter { input, .. }
        | Plan::Map { input, .. }
        | Plan::Aggregate { input, .. }
        | Plan::Sort { input, .. }
        | Plan::Limit { input, .. } => vec![input],
        Plan::Join(join) => vec![&join.left, &join.right],
        Plan::Union { inputs, .. } => inputs.iter().map(|(input, _)| input).collect(),
    }
}

/// Visits the expressions of every node.
pub fn for_each_expr(plan: &mut Plan, visit: &mut dyn FnMut(&mut Expr)) {
    match plan {
        Plan::Scan(_) | Plan::Shared { .. } => {}
        Plan::Values { rows, .. } => rows.iter_mut().flatten().for_each(visit),
        Plan::Filter { input, conditions } => {
            for_each_expr(input, visit);
            conditions.iter_mut().for_each(visit);
        }
        Plan::Map { input, columns } => {
            for_each_expr(input, visit);
            columns.iter_mut().for_each(|(_, expr)| visit(expr));
        }
        Plan::Aggregate {
            input,
            keys,
            aggregates,
        } => {
            for_each_expr(input, visit);
            keys.iter_mut().for_each(|(_, key)| visit(key));
            aggregates
                .iter_mut()
                .flat_map(|(_, call)| &mut call.args)
                .for_each(visit);
        }
        Plan::Sort { input, .. } | Plan::Limit { input, .. } => for_each_expr(input, visit),
        Plan::Join(join) => {
            for_each_expr(&mut join.left, visit);
            for_each_expr(&mut join.right, visit);
            join.conditions
                .iter_mut()
                .chain(&mut join.test)
                .for_each(visit);
        }
        Plan::Union { inputs, .. } => inputs
            .iter_mut()
            .for_each(|(input, _)| for_each_expr(input, visit)),
    }
}
