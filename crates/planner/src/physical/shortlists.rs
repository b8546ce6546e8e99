//! Sparing a window the rows that a condition on their rank would drop.

use porpoise_exec::plan::{Node, Op, Shortlist};
use porpoise_functions::window::{Ranking, Window, WindowFunction};
use porpoise_functions::{ColumnId, Expr};
use porpoise_types::{DataType, Lane};

use super::estimate::Estimate;
use super::lower::Lowering;
use crate::rewrite::is_total;

/// A row that takes a place moves all the worse ones, so they must be few.
const MOST_PLACES: usize = 128;

impl Lowering<'_> {
    /// If `node` is a window of which `conditions` keep only the first rows, shortlists its input.
    pub fn shortlist(&mut self, node: &mut Node, conditions: &[Expr]) {
        let Op::Window(window) = &node.op else {
            return;
        };
        // The keys are evaluated twice, and the conditions on fewer rows.
        let is_harmless = |expr: &Expr| is_total(expr, self.context);
        let plan = plan(window, conditions)
            .filter(|_| conditions.iter().chain(window.exprs()).all(is_harmless));
        if let Some(plan) = plan {
            let input = node.inputs.remove(0);
            let estimate = Estimate::exactly(input.estimated_rows);
            let op = Op::Shortlist(plan);
            let mut shortlist = self.node(op, Vec::new(), input.output.clone(), estimate);
            shortlist.node.inputs.push(input);
            node.inputs.push(shortlist.node);
        }
    }
}

fn plan(window: &Window, conditions: &[Expr]) -> Option<Shortlist> {
    let (key, descends) = window.order.first()?.clone();
    let mut bounds = Vec::new();
    for (id, call) in &window.calls {
        // Any other function could depend on the rows that follow.
        let is_dense = match call.function {
            WindowFunction::Ranking(Ranking::RowNumber | Ranking::Rank) => false,
            WindowFunction::Ranking(Ranking::DenseRank) => true,
            _ => return None,
        };
        let places = conditions.iter().filter_map(|it| greatest(it, *id));
        bounds.extend(places.map(|places| (places.max(1), is_dense)));
    }
    let (places, is_dense) = bounds.into_iter().min()?;
    (places <= MOST_PLACES && key.ty.lane() != Lane::Bytes).then(|| Shortlist {
        partition: window.partition.clone(),
        key,
        descends,
        places,
        is_dense,
    })
}

/// A number that `column` does not exceed where `condition` holds.
fn greatest(condition: &Expr, column: ColumnId) -> Option<usize> {
    let is_own = |expr: &Expr| expr.as_column() == Some(column);
    let number = |expr: &Expr| {
        let value = expr
            .as_literal()
            .filter(|_| matches!(expr.ty, DataType::Int(_)))?;
        usize::try_from(value.as_i128()?).ok()
    };
    match condition.as_call()? {
        ("=" | "<=", [own, bound]) | ("=" | ">=", [bound, own]) if is_own(own) => number(bound),
        ("<", [own, bound]) | (">", [bound, own]) if is_own(own) => number(bound)?.checked_sub(1),
        ("in", [own, items @ ..]) if is_own(own) => items
            .iter()
            .try_fold(0, |most, it| Some(number(it)?.max(most))),
        _ => None,
    }
}
