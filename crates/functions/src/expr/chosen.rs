//! Showing the result of a CASE with the scale of the decimal that it chose.

use porpoise_types::{DataType, DecimalType, Result, Settings, Value, decimal};

use crate::scalar::arithmetic::Digits;
use crate::{Expr, ExprKind, Form};

impl Expr {
    /// Lets `IF(1, 1, 2.50)` show as `1`. The result is [uneven](DecimalType::uneven), and so is
    /// fit only for sending to a client.
    pub fn with_chosen_scale(mut self, settings: &Settings) -> Result<Expr> {
        let DataType::Decimal(common) = self.ty else {
            return Ok(self);
        };
        let has_room = common.precision + DecimalType::UNEVEN_DIGITS <= decimal::MAX_DIGITS;
        if has_room && self.least_scale() < common.scale && self.is_case() {
            let ty = DecimalType {
                held: common.scale + DecimalType::UNEVEN_DIGITS,
                uneven: true,
                ..common
            };
            self = self.mark_scale(ty, settings)?;
        }
        Ok(self)
    }

    fn is_case(&self) -> bool {
        matches!(self.kind, ExprKind::Form(Form::Case, _))
    }

    /// A result as it was before it took the type of its alternatives.
    fn unwidened(&self) -> &Expr {
        match self.as_call() {
            Some(("widen", [written])) if written.ty != DataType::Null => written,
            _ => self,
        }
    }

    fn least_scale(&self) -> u8 {
        if !self.is_case() {
            return Digits::of(&self.ty).scale;
        }
        let results = self.results();
        let scales = results.map(|result| result.unwidened().least_scale());
        scales.min().unwrap_or(0)
    }

    fn mark_scale(mut self, ty: DecimalType, settings: &Settings) -> Result<Expr> {
        if self.is_case() {
            for result in self.results_mut() {
                *result = result.unwidened().clone().mark_scale(ty, settings)?;
            }
        } else {
            let unshown = Value::int(ty.scale - Digits::of(&self.ty).scale);
            let mark = Expr::literal(unshown, DataType::decimal(ty.held, ty.held));
            let shown = self.ty.stored();
            self = Expr::call("+", vec![self.cast(&shown)?, mark], settings)?;
        }
        self.ty = DataType::Decimal(ty);
        Ok(self)
    }
}
