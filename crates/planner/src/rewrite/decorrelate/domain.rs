//! Evaluating a subquery once for the whole domain of its outer values.
//!
//! The domain is the distinct values of the outer columns that the subquery reads. It is joined
//! in where the subquery first needs them, and from there each operator works per outer value.
//! The outer rows then find their results by those values.

use porpoise_functions::{ColumnId, ColumnTable, Context, Expr};
use porpoise_types::{Coercibility, Collation, DataType, Lane, Result, TextKind, TextType};

use super::restore_empty_results;
use crate::logical::{ColumnSet, Join, JoinKind, Plan, Query, Recurrence, Recursion};

/// Removes all remaining correlation, and tells whether there was any.
pub fn join_with_domains(query: &mut Query, context: &Context) -> Result<bool> {
    let bodies = query.shared.len();
    let mut root = query.root.take();
    visit(&mut root, query, context)?;
    query.root = root;

    let mut body = 0;
    while body < query.shared.len() {
        let mut plan = query.shared[body].take();
        visit(&mut plan, query, context)?;
        query.shared[body] = plan;
        body += 1;
    }
    Ok(query.shared.len() > bodies)
}

/// Works from the top, so that the left input of the join in hand is never correlated itself.
fn visit(plan: &mut Plan, query: &mut Query, context: &Context) -> Result<()> {
    if let Plan::Join(join) = plan {
        let outer = &join.left.output() & &join.right.reads();
        if !outer.is_empty() {
            unnest(join, outer, query, context)?;
        }
    }
    plan.inputs_mut()
        .into_iter()
        .try_for_each(|input| visit(input, query, context))
}

fn unnest(join: &mut Join, outer: ColumnSet, query: &mut Query, context: &Context) -> Result<()> {
    // The outer rows are needed twice or more, so they are computed once and kept.
    let body = query.shared.len();
    let columns = join.left.output().into_iter().map(|id| (id, id)).collect();
    query.shared.push(std::mem::replace(
        &mut join.left,
        Plan::Shared { body, columns },
    ));

    let mut domain = Domain {
        body,
        outer,
        columns: &mut query.columns,
        context,
    };
    let (right, stand_ins) = domain.push(join.right.take())?;
    let originals: Vec<ColumnId> = domain.outer.iter().copied().collect();
    join.right = right;
    join.conditions
        .extend(domain.same_values(&originals, &stand_ins)?);
    Ok(())
}

struct Domain<'a> {
    /// The shared plan that gives the outer rows.
    body: usize,
    outer: ColumnSet,
    columns: &'a mut ColumnTable,
    context: &'a Context,
}

/// The columns that stand for the outer ones at some place in the subquery, in the same order.
type StandIns = Vec<ColumnId>;

impl Domain<'_> {
    /// The rows of `plan` for every value of the domain, each with that value.
    fn push(&mut self, mut plan: Plan) -> Result<(Plan, StandIns)> {
        if !plan.reads_any(&self.outer) {
            let (domain, stand_ins) = self.instance()?;
            return Ok((plan.join(JoinKind::Inner, domain, Vec::new()), stand_ins));
        }
        if let Plan::Recursive {
            recursion, inputs, ..
        } = &mut plan
        {
            self.recur_per_value(recursion, &mut inputs[1].0)?;
        }
        match &mut plan {
            Plan::Union { inputs, columns }
            | Plan::Recursive {
                inputs, columns, ..
            } => {
                for (input, own) in inputs {
                    let (pushed, stand_ins) = self.push(input.take())?;
                    own.iter_mut()
                        .for_each(|id| *id = self.renamed(*id, &stand_ins));
                    *input = pushed;
                    own.extend(stand_ins);
                }
                let stand_ins = self.fresh_stand_ins();
                columns.extend(&stand_ins);
                return Ok((plan, stand_ins));
            }
            Plan::Join(join) if self.only_right_is_correlated(join) => {
                std::mem::swap(&mut join.left, &mut join.right);
            }
            _ => {}
        }

        // Only the first input gets the domain. A join's right input is made to read its columns,
        // which is a correlation one level down, to be removed in its turn.
        let mut inputs = plan.inputs_mut();
        let (pushed, stand_ins) = self.push(inputs[0].take())?;
        let rename = |id| self.renamed(id, &stand_ins);
        inputs[1..]
            .iter_mut()
            .for_each(|right| right.walk_mut(&mut |it| it.rename_own(&rename)));
        *inputs[0] = pushed;
        plan.rename_own(&rename);
        match plan {
            Plan::Aggregate { .. } => self.aggregate_per_value(plan, &stand_ins),
            Plan::Limit {
                input,
                offset,
                count,
                mut per,
            } => {
                let identities = self.identities(&stand_ins)?;
                per.extend(identities.iter().map(|(id, _)| id));
                let input = Box::new(input.map(identities));
                Ok((
                    Plan::Limit {
                        input,
                        offset,
                        count,
                        per,
                    },
                    stand_ins,
                ))
            }
            Plan::Window { input, mut window } => {
                let identities = stand_ins.iter().map(|&id| self.identity(id));
                window
                    .partition
                    .extend(identities.collect::<Result<Vec<_>>>()?);
                Ok((input.window(window), stand_ins))
            }
            _ => Ok((plan, stand_ins)),
        }
    }

    /// The rows of a recursion are about to carry their outer value. This makes its step read only
    /// those of the value in hand, and stop at the limit for each value by itself.
    fn recur_per_value(&mut self, recursion: &mut Recursion, step: &mut Plan) -> Result<()> {
        let (id, limit) = (
            recursion.id,
            std::mem::replace(&mut recursion.limit, u64::MAX),
        );
        let mut outcome = Ok(());
        step.walk_mut(&mut |node| {
            if let Plan::Recurrence {
                recurrence,
                columns,
            } = node
                && recurrence.id == id
                && outcome.is_ok()
            {
                let rows = self.rounds(*recurrence, std::mem::take(columns), limit);
                outcome = rows.map(|rows| *node = rows);
            }
        });
        outcome
    }

    /// The rows of the value in hand. Its last round counts as empty once it has `limit` in all.
    fn rounds(&mut self, recurrence: Recurrence, own: Vec<ColumnId>, limit: u64) -> Result<Plan> {
        let (outer, carried) = (Vec::from_iter(self.outer.clone()), self.fresh_stand_ins());
        let columns = [&own[..], &carried].concat();
        let rows = Plan::Recurrence {
            recurrence,
            columns,
        }
        .filter(self.same_values(&carried, &outer)?);
        if recurrence.all || limit == u64::MAX {
            return Ok(rows);
        }
        let own = own.iter().map(|&id| self.columns.add_like(id)).collect();
        let all = Recurrence {
            all: true,
            ..recurrence
        };
        let last_wanted = Plan::Limit {
            input: Box::new(self.rounds(all, own, limit)?),
            offset: limit.saturating_sub(1),
            count: 1,
            per: Vec::new(),
        };
        Ok(rows.join(JoinKind::Anti, last_wanted, Vec::new()))
    }

    fn only_right_is_correlated(&self, join: &Join) -> bool {
        join.kind == JoinKind::Inner
            && !join.left.reads_any(&self.outer)
            && !join.right.reads_any(&join.left.output())
    }

    fn aggregate_per_value(
        &mut self,
        mut plan: Plan,
        input: &[ColumnId],
    ) -> Result<(Plan, StandIns)> {
        let (per_value, stand_ins) = self.grouping(input)?;
        let Plan::Aggregate {
            keys, aggregates, ..
        } = &mut plan
        else {
            return Ok((plan, stand_ins));
        };
        let always_one_row = keys.is_empty();
        keys.extend(per_value);
        if !always_one_row {
            return Ok((plan, stand_ins));
        }
        let restored = restore_empty_results(aggregates, self.columns, self.context)?;
        let (domain, every_value) = self.instance()?;
        let conditions = self.same_values(&every_value, &stand_ins)?;
        Ok((
            domain.join(JoinKind::Left, plan, conditions).map(restored),
            every_value,
        ))
    }

    /// A plan for the domain, with columns of its own.
    fn instance(&mut self) -> Result<(Plan, StandIns)> {
        let read = self.fresh_stand_ins();
        let columns = read
            .iter()
            .copied()
            .zip(self.outer.iter().copied())
            .collect();
        let (keys, stand_ins) = self.grouping(&read)?;
        Ok((
            Plan::Shared {
                body: self.body,
                columns,
            }
            .aggregate(keys, Vec::new()),
            stand_ins,
        ))
    }

    /// Keys that make a group of each value of `input`, and the stand-ins among them.
    fn grouping(&mut self, input: &[ColumnId]) -> Result<(Vec<(ColumnId, Expr)>, StandIns)> {
        let stand_ins = self.fresh_stand_ins();
        let values = input.iter().map(|&id| self.columns.expr(id));
        let mut keys: Vec<(ColumnId, Expr)> = stand_ins.iter().copied().zip(values).collect();
        let identities = self.identities(input)?.into_iter();
        keys.extend(identities.filter(|(_, identity)| identity.as_column().is_none()));
        Ok((keys, stand_ins))
    }

    fn same_values(&self, left: &[ColumnId], right: &[ColumnId]) -> Result<Vec<Expr>> {
        let same = |(&left, &right)| {
            let args = vec![self.identity(left)?, self.identity(right)?];
            Expr::call("<=>", args, &self.context.settings)
        };
        left.iter().zip(right).map(same).collect()
    }

    fn identities(&mut self, stand_ins: &[ColumnId]) -> Result<Vec<(ColumnId, Expr)>> {
        let column = |&id: &ColumnId| {
            let (identity, name) = (self.identity(id)?, self.columns.name(id).to_owned());
            Ok((self.columns.add(name, identity.ty.clone()), identity))
        };
        stand_ins.iter().map(column).collect()
    }

    /// What tells a column's values apart. A subquery can answer differently for `'a'` and
    /// `'A'`, or for `0e0` and `-0e0`, so these count by their bytes.
    fn identity(&self, id: ColumnId) -> Result<Expr> {
        const BYTES: DataType = DataType::Text(TextType {
            kind: TextKind::Large,
            length: u32::MAX,
            collation: Collation::Binary,
            coercibility: Coercibility::Implicit,
        });
        let column = self.columns.expr(id);
        match column.ty.lane() {
            _ if column.ty == DataType::Json => {
                Expr::call("json_identity", vec![column], &self.context.settings)
            }
            Lane::Bytes => column.cast(&BYTES),
            // Only a plain DOUBLE prints all its digits.
            Lane::Real => column.cast(&DataType::DOUBLE)?.cast(&BYTES),
            _ => Ok(column),
        }
    }

    fn fresh_stand_ins(&mut self) -> StandIns {
        self.outer
            .iter()
            .map(|&id| self.columns.add_like(id))
            .collect()
    }

    fn renamed(&self, id: ColumnId, stand_ins: &[ColumnId]) -> ColumnId {
        self.outer
            .iter()
            .position(|&outer| outer == id)
            .map_or(id, |position| stand_ins[position])
    }
}
