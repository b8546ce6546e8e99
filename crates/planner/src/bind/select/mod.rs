//! One SELECT.
//!
//! Whether it is grouped is known only when all its clauses are bound, since a subquery may hold
//! one of its aggregates. So they are bound first, and the plan is put together afterwards.

mod grouping;
mod items;
mod order;
mod validity;

use std::collections::HashMap;
use std::mem::take;

use porpoise_functions::{ColumnId, Expr};
use porpoise_syntax::ast;
use porpoise_types::{DataType, Error, Result};

use super::Binder;
use super::block::{Clause, Item, attach};
use super::conditions::Conditions;
use super::from::Joined;
use super::query::Purpose;
use super::rows::{Count, Output, Rows, stored};
use crate::logical::SortKey;
use order::OrderKey;

/// The clauses that are evaluated after grouping.
struct Projection {
    items: Vec<Item>,
    having: Conditions,
    order: Vec<OrderKey>,
}

/// The columns that a select list and its ORDER BY add, each expression once.
#[derive(Default)]
struct Computed {
    columns: Vec<(ColumnId, Expr)>,
    ids: HashMap<Expr, ColumnId>,
}

impl<'a> Binder<'a> {
    pub(super) fn select(
        &mut self,
        select: &'a ast::Select,
        order_by: &'a [ast::OrderItem],
        purpose: Purpose,
    ) -> Result<Rows> {
        if select.rollup {
            return Err(Error::unsupported("WITH ROLLUP"));
        }
        self.in_new_block(|binder| binder.select_in_block(select, order_by, purpose))
    }

    fn select_in_block(
        &mut self,
        select: &'a ast::Select,
        order_by: &'a [ast::OrderItem],
        purpose: Purpose,
    ) -> Result<Rows> {
        let mut input = self.tables(&select.from)?;
        self.select_list(&select.items, purpose)?;
        self.enter(Clause::Where);
        let filter = self.conditions(select.filter.as_ref())?;
        filter.facts.apply_to_all(&mut input.dependencies);
        input.plan = filter.filter(input.plan);
        let keys = self.group_by(&select.group_by)?;
        self.enter(Clause::Having);
        let having = self.conditions(select.having.as_ref())?;
        let is_grouped = !keys.is_empty() || !self.block().aggregates.is_empty();
        self.enter(Clause::OrderBy);
        let order = self.order_by(order_by, is_grouped)?;

        let mut projection = Projection {
            items: take(&mut self.block().items),
            having,
            order,
        };
        let is_one_group = is_grouped && keys.is_empty();
        if is_one_group {
            projection.order.clear();
        }
        if select.distinct {
            self.check_distinct_order(&projection)?;
            input.order.clear();
        }
        if is_grouped {
            self.check_grouping(&projection, &keys, &input.dependencies)?;
            input = self.group(input, keys, &mut projection)?;
        } else {
            input.plan = attach(input.plan, take(&mut self.block().before_grouping));
        }

        if purpose == Purpose::Display && !select.distinct {
            self.show_chosen_scales(&mut projection.items, is_grouped)?;
        }

        let has_subquery = projection
            .items
            .iter()
            .any(|item| !item.term.subqueries.is_empty());
        let mut rows = self.project(input, projection, select.distinct)?;
        let is_plain = !is_grouped && select.having.is_none();
        rows.mergeable = is_plain && !has_subquery && !select.from.is_empty();
        rows.count = match select.from.is_empty() {
            true if is_plain && select.filter.is_none() => Count::One,
            false if !is_one_group => Count::Any,
            _ => Count::AtMostOne,
        };
        if select.distinct && rows.count == Count::Any {
            return self.distinct(rows);
        }
        Ok(rows)
    }

    /// Applies HAVING, and computes the select list and the keys of ORDER BY.
    fn project(&mut self, input: Joined, projection: Projection, distinct: bool) -> Result<Rows> {
        let Projection {
            mut items,
            having,
            mut order,
        } = projection;
        let subqueries = items
            .iter_mut()
            .flat_map(|item| take(&mut item.term.subqueries));
        let plan = having.filter(attach(input.plan, subqueries));
        let plan = attach(
            plan,
            order
                .iter_mut()
                .flat_map(|key| take(&mut key.term.subqueries)),
        );

        let mut computed = Computed::default();
        let mut columns = Vec::new();
        for item in items {
            let expr = if distinct {
                stored(item.term.expr)?
            } else {
                item.term.expr
            };
            columns.push(Output {
                nullable: expr.nullable,
                id: self.compute(expr, &item.name, &mut computed),
                name: item.name,
                origin: item.origin,
            });
        }
        let mut sort_keys = if order.is_empty() {
            input.order
        } else {
            Vec::new()
        };
        for key in order.into_iter().filter(|key| !key.term.expr.is_constant()) {
            let expr = match key.term.expr {
                json if json.ty == DataType::Json => self.call("json_sort_key", vec![json])?,
                other => other,
            };
            let (expr, collation) = match order::only_collated(&expr) {
                Some(text) if !computed.ids.contains_key(&expr) => {
                    (text.clone(), Some(expr.ty.collation()))
                }
                _ => (expr, None),
            };
            let label = self.label(&expr);
            sort_keys.push(SortKey {
                column: self.compute(stored(expr)?, &label, &mut computed),
                descending: key.descending,
                collation,
            });
        }

        let mut dependencies = input.dependencies;
        for (id, expr) in &computed.columns {
            dependencies.add(
                Vec::from_iter(expr.columns()),
                vec![*id],
                has_required_column(expr),
            );
        }
        Ok(Rows {
            order: sort_keys,
            dependencies,
            ..Rows::new(plan.map(computed.columns), columns)
        })
    }

    /// A column of this block that holds `expr`.
    fn compute(&mut self, expr: Expr, label: &str, computed: &mut Computed) -> ColumnId {
        if let Some(id) = expr.as_column().filter(|id| self.block().own.contains(id)) {
            return id;
        }
        *computed.ids.entry(expr).or_insert_with_key(|expr| {
            let id = self.new_column(label, expr.ty.clone());
            computed.columns.push((id, expr.clone()));
            id
        })
    }
}

/// Whether `expr` reads a column that is never NULL, which tells real rows from padding.
fn has_required_column(expr: &Expr) -> bool {
    (expr.as_column().is_some() && !expr.nullable) || expr.args().iter().any(has_required_column)
}
