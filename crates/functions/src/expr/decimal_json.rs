//! A decimal in a document, which shows the digits that MySQL holds and not those that it declares.

use porpoise_types::{DataType, Result};

use crate::{Expr, ExprKind, Form};

/// A larger sum is not copied, since nested ones would multiply at each level.
const MAX_COPIED_TERMS: usize = 64;

impl Expr {
    pub(super) fn decimal_as_json(self) -> Result<Expr> {
        let json = &DataType::Json;
        match (&self.kind, self.as_call()) {
            (ExprKind::Form(Form::Case | Form::Coalesce, _), _) => self.print_chosen_result(json),
            // A sum that is zero is a difference, unless its terms are zero too.
            (_, Some(("+", [term, _]))) if self.size() <= MAX_COPIED_TERMS => {
                let cancels = term.clone().into_condition()?;
                let difference = self.clone().convert("json_computed", json)?;
                let plain = self.convert("cast", json)?;
                Ok(Expr::case(vec![(cancels, difference)], plain))
            }
            _ if self.drops_scale_of_zero() => self.convert("json_computed", json),
            _ => self.convert("cast", json),
        }
    }

    /// Whether MySQL holds a zero that comes of it with no digits after the point.
    fn drops_scale_of_zero(&self) -> bool {
        match self.as_call() {
            Some(("*" | "/" | "%" | "-", _)) => true,
            Some(("abs" | "negate", [number])) => number.drops_scale_of_zero(),
            _ => false,
        }
    }
}
