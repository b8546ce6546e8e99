//! Moving a subquery's correlated conditions up into its join.

use porpoise_functions::{ColumnId, ColumnTable, Context, Expr, Form};
use porpoise_types::Result;

use super::restore_empty_results;
use crate::logical::{ColumnSet, Join, JoinKind, Plan, reads_any, reads_only};

pub fn pull_up_conditions(
    plan: &mut Plan,
    columns: &mut ColumnTable,
    context: &Context,
) -> Result<()> {
    for input in plan.inputs_mut() {
        pull_up_conditions(input, columns, context)?;
    }
    let Plan::Join(join) = plan else {
        return Ok(());
    };
    demote_two_valued_test(join);
    let outer = join.left.output();
    if !join.right.reads_any(&outer) {
        return Ok(());
    }

    if join.kind == JoinKind::Inner
        && let Plan::Unnest { input, .. } = &mut join.right
        && matches!(**input, Plan::Values { .. })
    {
        **input = join.left.take();
        *plan = join
            .right
            .take()
            .filter(std::mem::take(&mut join.conditions));
        return Ok(());
    }

    let mut lift = Lift {
        outer,
        columns,
        conditions: Vec::new(),
    };
    let mut right = join.right.clone();
    let plain = join.kind.yields_pairs() && join.conditions.is_empty();
    let (maps, core) = peel_maps(&mut right);
    if plain && matches!(core, Plan::Aggregate { keys, .. } if keys.is_empty()) {
        // Each outer row gets exactly one row, so what is computed from it can follow the join.
        if lift.through_aggregate(core).is_some()
            && let Plan::Aggregate { aggregates, .. } = core
        {
            let restored = restore_empty_results(aggregates, lift.columns, context)?;
            let joined = join
                .left
                .take()
                .join(JoinKind::Left, core.take(), lift.conditions);
            *plan = maps.into_iter().rev().fold(joined.map(restored), Plan::map);
        }
    } else if lift.from(&mut right).is_some() {
        join.right = right;
        join.conditions.append(&mut lift.conditions);
    }
    Ok(())
}

/// The parts of an IN test that cannot be NULL are ordinary conditions, and can be hash keys.
fn demote_two_valued_test(join: &mut Join) {
    let parts = join
        .test
        .take()
        .into_iter()
        .flat_map(|test| test.split(Form::And));
    let (three_valued, two_valued): (Vec<Expr>, Vec<Expr>) = parts.partition(|part| part.nullable);
    join.conditions.extend(two_valued);
    join.test = (!three_valued.is_empty()).then(|| Expr::and(three_valued));
}

/// The columns of the maps at the top of a plan, topmost first, and what lies below them.
fn peel_maps(plan: &mut Plan) -> (Vec<Vec<(ColumnId, Expr)>>, &mut Plan) {
    let Plan::Map { input, columns } = plan else {
        return (Vec::new(), plan);
    };
    let (mut maps, core) = peel_maps(input);
    maps.insert(0, columns.clone());
    (maps, core)
}

/// Whether the node fails if a scalar subquery has several rows. The conditions below it must
/// stay there, or it would fail for rows that no outer row asks for.
fn counts_rows(node: &Plan) -> bool {
    let mut found = false;
    for expr in node.exprs() {
        expr.walk(&mut |part| found |= matches!(part.as_call(), Some(("single_row", _))));
    }
    found
}

struct Lift<'a> {
    outer: ColumnSet,
    columns: &'a mut ColumnTable,
    /// Those taken out so far.
    conditions: Vec<Expr>,
}

impl Lift<'_> {
    /// Takes every use of the outer columns out of `plan`. `None` if one cannot be moved, in
    /// which case the plan is left half changed.
    fn from(&mut self, plan: &mut Plan) -> Option<()> {
        if !plan.reads_any(&self.outer) {
            return Some(());
        }
        if counts_rows(plan) {
            return None;
        }
        match plan {
            Plan::Filter { input, conditions } => {
                self.from(input)?;
                self.take_from(conditions);
            }
            Plan::Map { input, .. } | Plan::Sort { input, .. } => self.from(input)?,
            Plan::Join(join) if join.kind == JoinKind::Inner => {
                self.from(&mut join.left)?;
                self.from(&mut join.right)?;
                self.take_from(&mut join.conditions);
            }
            Plan::Join(join) => self.from(&mut join.left)?,
            Plan::Aggregate { keys, .. } if !keys.is_empty() => self.through_aggregate(plan)?,
            _ => {}
        }
        (!plan.reads_any(&self.outer)).then_some(())
    }

    fn take_from(&mut self, conditions: &mut Vec<Expr>) {
        self.conditions
            .extend(conditions.extract_if(.., |it| reads_any(it, &self.outer)));
    }

    /// `inner = outer` passes an aggregation if `inner` becomes one of its keys.
    fn through_aggregate(&mut self, plan: &mut Plan) -> Option<()> {
        if counts_rows(plan) {
            return None;
        }
        let Plan::Aggregate { input, keys, .. } = plan else {
            return None;
        };
        let earlier = self.conditions.len();
        self.from(input)?;
        let own = input.output();
        for condition in self.conditions[earlier..]
            .iter_mut()
            .filter(|it| reads_any(it, &own))
        {
            let ("=" | "<=>", [first, second]) = condition.as_call()? else {
                return None;
            };
            let splits = |inner, outer| reads_only(inner, &own) && !reads_any(outer, &own);
            let side = [splits(first, second), splits(second, first)]
                .iter()
                .position(|&it| it)?;
            let inner = &mut condition.args_mut()[side];
            let name = inner.describe(&|id| self.columns.name(id).to_owned());
            let key = self.columns.add(name, inner.ty.clone());
            keys.push((key, std::mem::replace(inner, self.columns.expr(key))));
        }
        (!plan.reads_any(&self.outer)).then_some(())
    }
}
