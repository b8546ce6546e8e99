//! Sending each join's build keys to the scans beneath its probe side.
//!
//! A join's table is built before anything on its probe side runs, so a filter can go a long
//! way: through aggregations, and into the build sides of other joins.

use porpoise_exec::plan::{HashJoin, JoinFilterId, JoinKind, Node, Op, Side, Test};
use porpoise_functions::ColumnId;
use porpoise_functions::declare::Stability;
use porpoise_types::Lane;

pub fn place(node: &mut Node) {
    node.inputs.iter_mut().for_each(place);
    let Op::HashJoin(join) = &mut node.op else {
        return;
    };
    let probe = join.build.other();
    if !drops_unmatched(join, probe) {
        return;
    }
    for (index, key) in join.keys.iter().enumerate() {
        let expr = &key.sides[probe.index()];
        if let Some(column) = expr.as_column()
            && expr.ty.lane() == Lane::Exact
            && !key.null_safe
            && send(
                &mut node.inputs[probe.index()],
                column,
                JoinFilterId {
                    join: node.id,
                    key: index,
                },
            )
        {
            join.filtered_keys.push(index);
        }
    }
}

/// Whether a row of `side` whose key the other side lacks has no bearing on the result.
fn drops_unmatched(join: &HashJoin, side: Side) -> bool {
    match side {
        Side::Left => matches!(join.kind, JoinKind::Inner | JoinKind::Semi),
        Side::Right => !matches!(join.test, Test::NullAwareKey),
    }
}

/// Lets `node` leave out the rows whose `column` fails the filter. Tells whether a scan took it.
fn send(node: &mut Node, column: ColumnId, filter: JoinFilterId) -> bool {
    let Some(position) = node.output.iter().position(|&id| id == column) else {
        return false;
    };
    if node.stability() >= Stability::Sequential {
        return false;
    }
    let targets: Vec<(usize, Option<ColumnId>)> = match &mut node.op {
        Op::Scan(scan) => {
            scan.join_filters.push((column, filter));
            return true;
        }
        Op::Selection(_) | Op::Sort { limit: None, .. } => vec![(0, Some(column))],
        Op::Projection(exprs) | Op::HashAggregate { keys: exprs, .. } => {
            vec![(0, exprs.get(position).and_then(|expr| expr.as_column()))]
        }
        Op::Union(sources) => sources
            .iter()
            .map(|own| Some(own[position]))
            .enumerate()
            .collect(),
        Op::HashJoin(join) => through_join(join, column),
        _ => Vec::new(),
    };
    let mut taken = false;
    for (input, column) in targets {
        taken |= column.is_some_and(|column| send(&mut node.inputs[input], column, filter));
    }
    taken
}

/// The column's own side, and the build side too if the column is the probe's key.
fn through_join(join: &HashJoin, column: ColumnId) -> Vec<(usize, Option<ColumnId>)> {
    let mut targets = vec![(Side::Left.index(), Some(column))];
    if join.kind == JoinKind::Inner {
        targets.push((Side::Right.index(), Some(column)));
    }
    let (build, probe) = (join.build.index(), join.build.other().index());
    if join.kind == JoinKind::Inner
        || (join.build == Side::Right && drops_unmatched(join, Side::Right))
    {
        let keys = join
            .keys
            .iter()
            .filter(|key| key.sides[probe].as_column() == Some(column));
        targets.extend(keys.map(|key| (build, key.sides[build].as_column())));
    }
    targets
}
