//! Looking at a constant's value while a call is typed.

use porpoise_types::{Settings, Value};

use crate::{Context, Expr, evaluate_constant};

/// The value of an expression that reads no column, unless it fails or warns: that is left for
/// the statement to do when it runs.
pub fn quiet_value(expr: &Expr, settings: &Settings) -> Option<Value> {
    if !expr.is_constant() {
        return None;
    }
    let context = Context::new(settings.clone());
    let value = evaluate_constant(expr, &context).ok()?;
    (context.warnings().1 == 0).then_some(value)
}
