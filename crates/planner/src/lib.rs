//! From a syntax tree to an executable plan.

mod bind;
mod catalog;
mod explain;
pub mod logical;
mod physical;
mod rewrite;

pub use bind::{
    BoundChange, BoundQuery, ChangedTable, INSERTED, Origin, ROW_VARIABLES, ResultColumn, RowExpr,
    bind_assigned, bind_delete, bind_displayed, bind_encoding, bind_fetched, bind_query, bind_row,
    bind_type, bind_update,
};
pub use catalog::{Catalog, ROW_ID, Relation, Variable, View, ViewOptions};
pub use explain::explain;

/// Optimizes a bound query and chooses how to run it.
pub fn plan(
    mut query: logical::Query,
    context: &std::sync::Arc<porpoise_functions::Context>,
    engine: &porpoise_exec::Engine,
) -> porpoise_types::Result<porpoise_exec::plan::PhysicalPlan> {
    rewrite::rewrite(&mut query, context)?;
    physical::lower(query, context, engine)
}
