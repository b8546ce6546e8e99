//! Expressions as text, for EXPLAIN and for messages.

use porpoise_types::{DataType, Settings, Value, display};

use crate::{ColumnId, Expr, ExprKind, Form};

/// Longer argument lists are cut short.
const SHOWN_ARGUMENTS: usize = 12;

impl Expr {
    /// Something close to the SQL of this expression, with columns as `name` calls them.
    pub fn describe(&self, name: &dyn Fn(ColumnId) -> String) -> String {
        self.describe_node(name, &|arg| arg.describe(name))
    }

    /// The same, with the arguments as `describe` gives them.
    pub(super) fn describe_node(
        &self,
        name: &dyn Fn(ColumnId) -> String,
        describe: &dyn Fn(&Expr) -> String,
    ) -> String {
        let shown = self.args().iter().take(SHOWN_ARGUMENTS);
        let mut args: Vec<String> = shown.map(describe).collect();
        if self.args().len() > SHOWN_ARGUMENTS {
            args.push("...".to_owned());
        }
        match &self.kind {
            ExprKind::Column(id) => name(*id),
            ExprKind::Literal(value) => describe_literal(value, &self.ty),
            ExprKind::Call(function, _) => match function.name() {
                "cast" | "widen" => format!("cast({} as {})", args.concat(), self.ty),
                "negate" => format!("-({})", args.concat()),
                "div" => format!("({})", args.join(" DIV ")),
                word if word.starts_with(char::is_alphabetic) || args.len() != 2 => {
                    format!("{word}({})", args.join(", "))
                }
                symbol => format!("({} {symbol} {})", args[0], args[1]),
            },
            ExprKind::Form(Form::And, _) => format!("({})", args.join(" and ")),
            ExprKind::Form(Form::Or, _) => format!("({})", args.join(" or ")),
            ExprKind::Form(Form::Case, _) => format!("case({})", args.join(", ")),
            ExprKind::Form(Form::Coalesce, _) => format!("coalesce({})", args.join(", ")),
        }
    }
}

fn describe_literal(value: &Value, ty: &DataType) -> String {
    if value.is_null() {
        return "NULL".to_owned();
    }
    let mut text = Vec::new();
    display::write_value(&mut text, value.as_ref(), ty, &Settings::default());
    let text = String::from_utf8_lossy(&text);
    if ty.is_numeric() {
        text.into_owned()
    } else {
        format!("'{}'", text.escape_debug())
    }
}
