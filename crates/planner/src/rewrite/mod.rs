//! The rules that turn a bound query into a better one with the same answer.

mod aliases;
mod decorrelate;
mod implied;
mod push_down;
mod shared;
mod simplify;

use std::sync::Arc;

use porpoise_functions::Context;
use porpoise_types::Result;

use crate::logical::{Plan, Query};

pub fn rewrite(query: &mut Query, context: &Arc<Context>) -> Result<()> {
    shared::inline_single_uses(query);
    aliases::remove(query);
    for plan in std::iter::once(&mut query.root).chain(&mut query.shared) {
        simplify::simplify(plan, context);
        decorrelate::pull_up_conditions(plan, &mut query.columns, context)?;
        push_down(plan, context);
    }
    // This keeps the outer rows of a subquery, so it waits until they have been filtered.
    if decorrelate::join_with_domains(query, context)? {
        for plan in std::iter::once(&mut query.root).chain(&mut query.shared) {
            push_down(plan, context);
        }
    }
    Ok(())
}

fn push_down(plan: &mut Plan, context: &Arc<Context>) {
    *plan = push_down::PushDown { context }.push(plan.take(), Vec::new());
}
