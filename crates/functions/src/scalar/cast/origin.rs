//! Where text comes from, which decides how MySQL complains when it is not just a number.

use porpoise_types::{DataType, TextKind};

use crate::{Expr, ExprKind, Form};

/// From the strictest to the most lenient. A cast to an integer complains of them all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TextOrigin {
    Column,
    Literal,
    Computed,
    /// A TEXT or BLOB column, or a choice such as COALESCE.
    Lenient,
    /// A function that reads its own result as a number, without a word.
    Silent,
}

impl TextOrigin {
    pub fn of(arg: &Expr) -> Option<TextOrigin> {
        let DataType::Text(ty) = arg.ty else {
            return None;
        };
        if let Some(function) = arg.result_of() {
            return Some(TextOrigin::of_call(function, &[]));
        }
        if let Some(source) = arg.widened_from() {
            return TextOrigin::of(source);
        }
        Some(match &arg.kind {
            ExprKind::Form(Form::Case, _) => {
                TextOrigin::among(arg.results()).unwrap_or(TextOrigin::Literal)
            }
            ExprKind::Form(..) => TextOrigin::Lenient,
            ExprKind::Call(function, args) => TextOrigin::of_call(function.name(), args),
            _ if arg.is_variable() => TextOrigin::Computed,
            ExprKind::Literal(_) => TextOrigin::Literal,
            ExprKind::Column(_) if ty.kind == TextKind::Large => TextOrigin::Lenient,
            ExprKind::Column(_) => TextOrigin::Column,
        })
    }

    fn of_call(name: &str, args: &[Expr]) -> TextOrigin {
        use TextOrigin::{Computed, Lenient, Literal, Silent};
        match name {
            "regexp_replace" | "regexp_substr" => Silent,
            "date_add" | "date_sub" | "addtime" | "subtime" => Silent,
            "greatest" | "least" | "max" | "min" | "any_value" | "single_row" => Lenient,
            "json_value" | "group_concat" => Literal,
            "elt" => TextOrigin::among(args.iter().skip(1)).map_or(Computed, |it| it.max(Computed)),
            _ => Computed,
        }
    }

    /// MySQL goes by the result that it chose. The most lenient fails no write that MySQL accepts.
    fn among<'a>(results: impl Iterator<Item = &'a Expr>) -> Option<TextOrigin> {
        let computed =
            results.filter(|result| result.as_literal().is_none() || result.is_variable());
        computed.filter_map(TextOrigin::of).max()
    }

    /// Whether what follows the number goes unremarked, short of a cast to an integer.
    pub fn is_lenient(arg: &Expr) -> bool {
        TextOrigin::of(arg) >= Some(TextOrigin::Lenient)
    }
}
