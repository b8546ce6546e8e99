//! Turning correlated subqueries into ordinary joins, so that none runs once for each outer row.
//!
//! The usual shapes only need their correlated conditions moved up into the join: `pull_up`.
//! Any other is evaluated for all distinct outer values at once: `domain`, after Neumann and
//! Kemper, "Unnesting Arbitrary Queries" (2015).

mod domain;
mod pull_up;

pub use domain::join_with_domains;
use porpoise_functions::aggregate::AggregateCall;
use porpoise_functions::{ColumnId, ColumnTable, Context, Expr};
use porpoise_types::Result;
pub use pull_up::pull_up_conditions;

/// An aggregate without GROUP BY has a row even for an outer row that nothing matches, but once
/// it is grouped and outer-joined, that row is all NULLs. This gives new ids to the aggregates
/// for which that is wrong, such as COUNT, and returns the columns that restore the old ones.
fn restore_empty_results(
    aggregates: &mut [(ColumnId, AggregateCall)],
    columns: &mut ColumnTable,
    context: &Context,
) -> Result<Vec<(ColumnId, Expr)>> {
    let mut restored = Vec::new();
    for (id, call) in aggregates
        .iter_mut()
        .filter(|(_, call)| !call.function.nullable)
    {
        let empty = Expr::literal(call.empty_result(context)?, call.ty.clone());
        let original = std::mem::replace(id, columns.add_like(*id));
        restored.push((
            original,
            Expr::coalesce(vec![columns.expr(*id), empty], call.ty.clone()),
        ));
    }
    Ok(restored)
}
