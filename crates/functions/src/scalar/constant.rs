//! Looking at a constant's value while a call is typed.

use porpoise_types::{Settings, Value};

use crate::{Context, Expr, evaluate_constant};

/// The value of an expression that reads no column, unless it fails or warns: that is left for
/// the statement to do when it runs.
pub fn quiet_value(expr: &Expr, settings: &Settings) -> Option<Value> {
    let context = Context::new(settings.clone());
    evaluated(expr, &context).filter(|_| context.warnings().1 == 0)
}

/// The value of an expression that reads no column. Its warnings and errors are left for the
/// statement to raise when it runs.
pub fn constant_value(expr: &Expr, settings: &Settings) -> Option<Value> {
    evaluated(expr, &Context::new(settings.clone()))
}

/// The same, if a result's type may depend on it. It may not on a user variable.
pub fn typing_value(expr: &Expr, settings: &Settings) -> Option<Value> {
    constant_value(expr, settings).filter(|_| !expr.reads_variable())
}

fn evaluated(expr: &Expr, context: &Context) -> Option<Value> {
    expr.is_constant()
        .then(|| evaluate_constant(expr, context).ok())?
}
