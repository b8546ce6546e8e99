//! From the logical plan to the physical one.
//!
//! One walk does it. On the way down it works out which columns each node must produce; on the
//! way up it estimates rows, and with those chooses the order of joins and their build sides.

mod early_groups;
mod estimate;
mod join;
mod join_filters;
mod join_graph;
mod join_order;
mod lookup;
mod lower;
mod partitions;
mod shortlists;
mod thresholds;

use std::sync::Arc;

use estimate::Estimator;
pub use estimate::selectivity;
use lower::Lowering;
use porpoise_exec::Engine;
use porpoise_exec::plan::PhysicalPlan;
use porpoise_functions::Context;
use porpoise_functions::declare::Stability;
use porpoise_types::Result;

use crate::Rules;
use crate::logical::{ColumnSet, Plan, Query};

pub fn lower(
    mut query: Query,
    context: &Arc<Context>,
    engine: &Engine,
    rules: Rules,
) -> Result<PhysicalPlan> {
    let (mut joins, mut shows_order) = (false, false);
    for plan in query.shared.iter().chain([&query.root]) {
        joins |= plan.any(&|node| matches!(node, Plan::Join(_)));
        shows_order |= plan.any(&shows_arrival);
    }
    let mut lowering = Lowering {
        shared_columns: shared_columns(&query),
        shared: query.shared.iter().map(|_| None).collect(),
        bodies: query.shared,
        columns: &mut query.columns,
        estimator: Estimator::new(context, engine, joins),
        context,
        rules,
        shows_order,
        node_count: 0,
    };
    let mut root = lowering
        .lower(query.root, &query.output.iter().copied().collect())?
        .node;
    let Lowering {
        shared, node_count, ..
    } = lowering;
    let mut shared: Vec<_> = shared
        .into_iter()
        .map(|body| body.map(|body| body.node))
        .collect();
    if rules == Rules::All {
        for node in shared.iter_mut().flatten().chain([&mut root]) {
            join_filters::place(node);
            thresholds::place(node, context);
        }
    }
    Ok(PhysicalPlan {
        root,
        output: query.output,
        shared,
        subqueries: Vec::new(),
        received: Vec::new(),
        columns: query.columns,
        node_count,
    })
}

/// Whether the node's values depend on the order in which its rows arrive.
fn shows_arrival(node: &Plan) -> bool {
    Stability::of(node.exprs()) >= Stability::Sequential
        || matches!(node, Plan::Window { window, .. } if window.shows_arrival())
}

/// The columns of shared bodies that some use may read.
fn shared_columns(query: &Query) -> ColumnSet {
    let mut read: ColumnSet = query.output.iter().copied().collect();
    let mut pairs = Vec::new();
    for plan in query.shared.iter().chain([&query.root]) {
        read.extend(plan.reads());
        plan.walk(&mut |node| {
            if let Plan::Shared { columns, .. } = node {
                pairs.extend(columns.iter().copied());
            }
        });
    }
    // One body can pass on another's column without reading it.
    loop {
        let passed: Vec<_> = pairs
            .extract_if(.., |(used, _)| read.contains(used))
            .collect();
        if passed.is_empty() {
            return read;
        }
        read.extend(passed.into_iter().map(|(_, own)| own));
    }
}
