//! Looking at a constant's value while a call is typed.

use porpoise_types::{Settings, Value};

use crate::{Context, Expr, evaluate_constant};

/// The value of an expression that reads no column, unless it fails or warns: that is left for
/// the statement to do when it runs.
pub fn quiet_value(expr: &Expr, settings: &Settings) -> Option<Value> {
    let (value, context) = evaluated(expr, settings)?;
    (context.warnings().1 == 0).then_some(value)
}

/// The value of an expression that reads no column. Its warnings and errors are left for the
/// statement to raise when it runs.
pub fn constant_value(expr: &Expr, settings: &Settings) -> Option<Value> {
    evaluated(expr, settings).map(|(value, _)| value)
}

/// The same, if a result's type may depend on it. It may not on a user variable.
pub fn typing_value(expr: &Expr, settings: &Settings) -> Option<Value> {
    if expr.reads_variable() {
        return None;
    }
    constant_value(expr, settings)
}

fn evaluated(expr: &Expr, settings: &Settings) -> Option<(Value, Context)> {
    let context = expr.is_constant().then(|| Context::new(settings.clone()))?;
    Some((evaluate_constant(expr, &context).ok()?, context))
}
