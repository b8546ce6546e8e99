//! Converting the result that a choice picked, and not its value in the type common to all results.
//!
//! `IF(1, date, 0)` is a string, yet MySQL reads it as the number 20200102 and not as 2020.

use porpoise_types::{DataType, Lane};

use crate::scalar::comparison::extreme::winning_date;
use crate::{Expr, ExprKind, Form, registry};

impl Expr {
    /// If this converts a choice to a number or a time and that loses something, the expression
    /// that converts what was chosen instead.
    pub fn read_through_choice(&self) -> Option<Expr> {
        let (name @ ("cast" | "as_integer"), [choice]) = self.as_call()? else {
            return None;
        };
        match choice.kind {
            ExprKind::Form(Form::Case, _) => self.read_through_case(name, choice),
            ExprKind::Form(Form::Coalesce, _) if self.ty.is_numeric() => match winning_date(choice)
            {
                Some(date) => self.applied_to(name, date),
                None => self.read_through_coalesce(name, choice),
            },
            _ => None,
        }
    }

    /// This conversion, of another value.
    fn applied_to(&self, name: &str, source: Expr) -> Option<Expr> {
        let call = ExprKind::Call(registry::find(name)?, vec![source]);
        Some(Expr::new(call, self.ty.clone(), self.nullable))
    }

    /// A DATE among DATETIMEs gains its time of day only when it is read as an integer.
    fn read_through_coalesce(&self, name: &str, coalesce: &Expr) -> Option<Expr> {
        fn date(arg: &Expr) -> Option<&Expr> {
            arg.widened_from().filter(|it| it.ty == DataType::Date)
        }
        let args = coalesce.args();
        let has_date = coalesce.ty.is_temporal() && args.iter().any(|arg| date(arg).is_some());
        if !has_date || matches!(self.ty, DataType::Int(_)) {
            return None;
        }
        let read = |arg| self.applied_to(name, date(arg).unwrap_or(arg).clone());
        let args = args.iter().map(read).collect::<Option<_>>()?;
        Some(Expr::coalesce(args, self.ty.clone()))
    }

    fn read_through_case(&self, name: &str, case: &Expr) -> Option<Expr> {
        let is_integer = matches!(self.ty, DataType::Int(_));
        // CAST ... AS SIGNED reads whatever is typed as a string as that string.
        let reads_text = name == "cast" && is_integer && matches!(case.ty, DataType::Text(_));
        let is_wanted = self.ty.is_numeric() || self.ty.is_temporal();
        if !is_wanted || reads_text || !case.loses_in_widening(is_integer) {
            return None;
        }
        let mut read = case.clone();
        for result in read.results_mut() {
            let source = result.lossy_source(is_integer).unwrap_or(result).clone();
            // A double out of range is clamped here.
            let name = if source.ty.lane() == Lane::Real {
                "cast"
            } else {
                name
            };
            *result = self.applied_to(name, source)?;
        }
        (read.ty, read.nullable) = (self.ty.clone(), self.nullable);
        Some(read)
    }

    fn loses_in_widening(&self, as_integer: bool) -> bool {
        let mut results = self.results();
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
