//! The order in which rows reach the clauses of a SELECT, where that shows in the answer: through
//! user variables, aggregates, or a window that has no order of its own.

use std::mem::take;

use porpoise_functions::Expr;
use porpoise_functions::declare::Stability;
use porpoise_functions::window::Window;
use porpoise_types::Result;

use super::order::OrderKey;
use super::{Computed, Projection};
use crate::bind::Binder;
use crate::bind::conditions::Conditions;
use crate::bind::from::Joined;
use crate::logical::{Plan, SortKey};

impl Binder<'_> {
    /// Puts the rows in the order in which MySQL would have read them, if that can show.
    pub(super) fn order_input(
        &mut self,
        input: &mut Joined,
        filter: &Conditions,
        projection: &mut Projection,
    ) {
        if input.stores_order && projection.is_kept {
            input.plan = input.plan.take().sort(take(&mut input.order));
        }
        let survives_joins = input.stores_order || self.statement.variables.any_varies();
        if !survives_joins && self.block().tables.len() > 1 {
            input.order.clear();
        }
        let mut exprs: Vec<&Expr> = filter.plain.iter().chain(&filter.dependent).collect();
        if !projection.is_kept {
            exprs.extend(projection.items.iter().map(|item| &item.term.expr));
            exprs.extend(&projection.having.plain);
        }
        if Stability::of(exprs) < Stability::Interleaved {
            return;
        }
        let mut keys = take(&mut input.order);
        if !projection.is_kept && self.is_by_clustered_key(&projection.order, &keys) {
            let descending = projection.order.drain(..).any(|key| key.descending);
            keys.iter_mut().for_each(|key| key.descending = descending);
        }
        input.plan = input.plan.take().sort(keys);
    }

    /// Whether MySQL reads the table forwards or backwards, in place of sorting it.
    fn is_by_clustered_key(&mut self, order: &[OrderKey], stored: &[SortKey]) -> bool {
        let inputs = &self.block().inputs;
        let follows = |(key, own): (&OrderKey, &SortKey)| {
            key.term.expr.as_column() == Some(own.column)
                && key.descending == order[0].descending
                && (inputs.iter()).any(|it| it.column.id == own.column && it.is_stored_not_null)
        };
        (1..=stored.len()).contains(&order.len()) && order.iter().zip(stored).all(follows)
    }

    /// If no window sorts the rows of a plain query, MySQL carries out its ORDER BY before them.
    pub(super) fn order_for_windows(
        &mut self,
        plan: Plan,
        windows: &[Window],
        order: &[OrderKey],
        computed: &mut Computed,
    ) -> Result<Plan> {
        let sorts = |window: &Window| !window.partition.is_empty() || !window.order.is_empty();
        if windows.iter().any(sorts)
            || !windows.iter().any(Window::shows_arrival)
            || order.iter().any(|key| key.term.has_window())
        {
            return Ok(plan);
        }
        let keys = self.sort_keys(order, computed)?;
        Ok(plan.map(take(&mut computed.columns)).sort(keys))
    }
}
