//! Converting the result that a CASE chose, and not its value in the type common to all results.
//!
//! `IF(1, date, 0)` is a string, yet MySQL reads it as the number 20200102 and not as 2020.

use porpoise_types::{DataType, Lane};

use crate::{Expr, ExprKind, Form, registry};

impl Expr {
    /// If this converts a CASE to a number or a time and that loses something, the CASE that
    /// converts each of its results instead.
    pub fn read_through_case(&self) -> Option<Expr> {
        let (name @ ("cast" | "as_integer"), [case]) = self.as_call()? else {
            return None;
        };
        let is_integer = matches!(self.ty, DataType::Int(_));
        // CAST ... AS SIGNED reads whatever is typed as a string as that string.
        let reads_text = name == "cast" && is_integer && matches!(case.ty, DataType::Text(_));
        let is_wanted = self.ty.is_numeric() || self.ty.is_temporal();
        if !is_wanted || reads_text || !case.loses_in_widening(is_integer) {
            return None;
        }
        let mut read = case.clone();
        for result in read.args_mut().chunks_mut(2).flat_map(<[Expr]>::last_mut) {
            let source = result.lossy_source(is_integer).unwrap_or(result).clone();
            // A double out of range is clamped here.
            let name = if source.ty.lane() == Lane::Real {
                "cast"
            } else {
                name
            };
            let call = ExprKind::Call(registry::find(name)?, vec![source]);
            *result = Expr::new(call, self.ty.clone(), self.nullable);
        }
        (read.ty, read.nullable) = (self.ty.clone(), self.nullable);
        Some(read)
    }

    fn loses_in_widening(&self, as_integer: bool) -> bool {
        // Each result ends a pair, or stands alone after ELSE.
        let mut results = self.args().chunks(2).flat_map(<[Expr]>::last);
        matches!(self.kind, ExprKind::Form(Form::Case, _))
            && results.any(|result| result.lossy_source(as_integer).is_some())
    }

    /// A result as it was before it took the type of its alternatives, if it read otherwise then.
    fn lossy_source(&self, as_integer: bool) -> Option<&Expr> {
        let Some(source) = self.widened_from() else {
            return self.loses_in_widening(as_integer).then_some(self);
        };
        let differs = match source.ty {
            DataType::Null | DataType::Int(_) | DataType::Year | DataType::Geometry => false,
            DataType::Text(_) => return source.lossy_source(as_integer),
            DataType::Decimal(_) | DataType::Double(_) => as_integer,
            _ => true,
        };
        differs.then_some(source)
    }
}
