//! Moving conditions as close to the scans as they can go.

use std::collections::HashMap;
use std::sync::Arc;

use porpoise_functions::declare::Stability;
use porpoise_functions::{ColumnId, Context, Expr};
use porpoise_types::Lane;

use super::implied::{self, is_total, rejects_nulls};
use super::simplify::{conjuncts, fold};
use crate::logical::{ColumnSet, Join, JoinKind, Plan, reads_any};

/// A condition does not take in the definitions of its columns if it would grow beyond this many
/// terms. Its own literals do not count, so that a long IN list can still move.
const MAX_TERMS: usize = 128;

pub struct PushDown<'a> {
    pub context: &'a Arc<Context>,
}

impl PushDown<'_> {
    /// The rows of `plan` for which all of `conditions` are true.
    pub fn push(&self, plan: Plan, conditions: Vec<Expr>) -> Plan {
        let (volatile, stable) = conditions.into_iter().partition(Expr::is_volatile);
        self.push_stable(plan, stable).filter(volatile)
    }

    fn push_stable(&self, mut plan: Plan, conditions: Vec<Expr>) -> Plan {
        let (below, above) = match plan {
            // Its values depend on which rows it sees.
            Plan::Map { .. } | Plan::Aggregate { .. } | Plan::Window { .. }
                if Stability::of(plan.exprs()) >= Stability::Sequential =>
            {
                (Vec::new(), conditions)
            }
            Plan::Filter {
                input,
                conditions: own,
            } => {
                if Stability::of(&own) < Stability::Sequential {
                    return self.push(*input, [own, conditions].concat());
                }
                return self.push(*input, own).filter(conjuncts(conditions));
            }
            Plan::Join(join) => return self.push_into_join(*join, conjuncts(conditions)),
            Plan::Union { inputs, columns } => {
                return self.push_into_union(inputs, columns, &conditions);
            }
            Plan::Sort { .. } => (conditions, Vec::new()),
            Plan::Map { ref columns, .. } => self.through(columns, conditions, |_| true),
            Plan::Aggregate { ref keys, .. } if !keys.is_empty() => {
                let movable = |condition: &Expr| self.keeps_groups_whole(condition, keys, &plan);
                self.through(keys, conditions, movable)
            }
            Plan::Unnest { ref columns, .. } => {
                let own = columns.iter().copied().collect();
                self.through(&[], conditions, |it| !reads_any(it, &own))
            }
            Plan::Window { ref window, .. } => {
                let keys = window
                    .partition
                    .iter()
                    .filter_map(|key| Some((key.as_column()?, key.clone())));
                let keys: Vec<_> = keys.collect();
                self.through(&[], conditions, |it| {
                    self.keeps_groups_whole(it, &keys, &plan)
                })
            }
            _ => (Vec::new(), conditions),
        };
        for input in plan.inputs_mut() {
            *input = self.push(input.take(), below.clone());
        }
        plan.filter(conjuncts(above))
    }

    /// Parts the conditions into those that go below a node that defines `columns`, put in terms
    /// of its input, and those that stay. One that can fail does not overtake one that stays.
    fn through(
        &self,
        columns: &[(ColumnId, Expr)],
        conditions: Vec<Expr>,
        movable: impl Fn(&Expr) -> bool,
    ) -> (Vec<Expr>, Vec<Expr>) {
        let definitions: HashMap<ColumnId, &Expr> =
            columns.iter().map(|(id, expr)| (*id, expr)).collect();
        let (mut below, mut above) = (Vec::new(), Vec::new());
        for condition in conditions {
            let (mut terms, mut growth) = (0, 0);
            condition.walk(&mut |expr| {
                let definition = expr.as_column().and_then(|id| definitions.get(&id));
                terms += usize::from(expr.as_literal().is_none());
                growth += definition.map_or(0, |definition| definition.size() - 1);
            });
            if (growth > 0 && terms + growth > MAX_TERMS) || !movable(&condition) {
                above.push(condition);
                continue;
            }
            let mut moved = condition.clone();
            moved.substitute(&|id| definitions.get(&id).map(|&expr| expr.clone()));
            if !moved.is_volatile() && (above.is_empty() || is_total(&moved, self.context)) {
                fold(&mut moved, self.context);
                below.push(moved);
            } else {
                above.push(condition);
            }
        }
        (below, above)
    }

    /// Whether a condition on an aggregation's output keeps all of a group's rows or none. One
    /// that tells `'a'` from `'A'` does not, as those may be in one group.
    fn keeps_groups_whole(&self, condition: &Expr, keys: &[(ColumnId, Expr)], plan: &Plan) -> bool {
        let comparison = implied::compared_column(condition).is_some();
        let mut forbidden = plan.output();
        for (id, key) in keys {
            if comparison || key.ty.lane() == Lane::Exact {
                forbidden.remove(id);
            }
        }
        !reads_any(condition, &forbidden)
    }

    fn push_into_union(
        &self,
        inputs: Vec<(Plan, Vec<ColumnId>)>,
        columns: Vec<ColumnId>,
        conditions: &[Expr],
    ) -> Plan {
        let push = |(input, own): (Plan, Vec<ColumnId>)| {
            let rename = |id| {
                columns
                    .iter()
                    .position(|&it| it == id)
                    .map_or(id, |at| own[at])
            };
            let mut conditions = conditions.to_vec();
            conditions
                .iter_mut()
                .for_each(|condition| condition.rename(&rename));
            (self.push(input, conditions), own)
        };
        Plan::Union {
            inputs: inputs.into_iter().map(push).collect(),
            columns,
        }
    }

    fn push_into_join(&self, mut join: Join, mut conditions: Vec<Expr>) -> Plan {
        let (left, mut right) = (join.left.output(), join.right.output());
        let mut known_mark = Vec::new();
        match join.kind {
            JoinKind::Left if conditions.iter().any(|it| rejects_nulls(it, &right)) => {
                join.kind = JoinKind::Inner;
            }
            JoinKind::Mark(mark) => {
                known_mark.extend(resolve_mark(&mut join, mark, &mut conditions));
                right.insert(mark);
            }
            _ => {}
        }

        let mut own = std::mem::take(&mut join.conditions);
        let mut volatile = Vec::new();
        if join.kind == JoinKind::Inner {
            own.append(&mut conditions);
            volatile.extend(own.extract_if(.., |it| it.is_volatile()));
        }
        let mut to_left = self.extract(&mut conditions, &left, &right);
        // What holds of every left row holds of its matches, whatever the kind of join.
        let implied = implied::across_equalities(&own, &[&to_left[..], &own].concat());
        if matches!(join.kind, JoinKind::Inner | JoinKind::Semi) {
            own.extend(implied);
            to_left.extend(self.extract(&mut own, &left, &right));
        } else {
            own.extend(
                implied
                    .into_iter()
                    .filter(|condition| !reads_any(condition, &left)),
            );
        }
        let to_right = self.extract(&mut own, &right, &left);

        join.left = self.push(join.left.take(), to_left);
        join.right = self.push(join.right.take(), to_right);
        join.conditions = own;
        Plan::Join(Box::new(join))
            .map(known_mark)
            .filter([conditions, volatile].concat())
    }

    /// Takes out the conditions that do not read the `other` side, and adds what the rest imply
    /// about this `side`.
    fn extract(
        &self,
        conditions: &mut Vec<Expr>,
        side: &ColumnSet,
        other: &ColumnSet,
    ) -> Vec<Expr> {
        let mut taken: Vec<Expr> = conditions
            .extract_if(.., |it| !reads_any(it, other) && !it.is_volatile())
            .collect();
        let implied = |condition| implied::from_disjunction(condition, side, self.context);
        taken.extend(conditions.iter().filter_map(implied));
        taken
    }
}

/// Makes a mark join a semi or anti join if a condition demands a value of its mark. Gives the
/// constant that the mark then is.
fn resolve_mark(
    join: &mut Join,
    mark: ColumnId,
    conditions: &mut Vec<Expr>,
) -> Option<(ColumnId, Expr)> {
    let demand = |condition: &Expr| match condition.as_call() {
        Some(("not", [inner])) => (inner.as_column() == Some(mark)).then_some(false),
        _ => (condition.as_column() == Some(mark)).then_some(true),
    };
    let position = conditions
        .iter()
        .position(|condition| demand(condition).is_some())?;
    let wanted = demand(&conditions.remove(position))?;
    if wanted {
        join.kind = JoinKind::Semi;
        join.conditions
            .extend(conjuncts(Vec::from_iter(join.test.take())));
    } else {
        join.kind = JoinKind::Anti;
    }
    Some((mark, Expr::boolean(wanted)))
}
