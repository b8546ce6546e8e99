//! Arithmetic on integers and decimals, which differ only in the digits held after the point.

use std::borrow::Cow;

use porpoise_types::decimal::{self, Wide};
use porpoise_types::{ValueRef, i256};
use porpoise_vector::{Values, Width};

use super::divisor::Divisor;
use super::integers::{Difference, Product, Quotient, Remainder, Sum, combine};
use super::{Operator, Rounding};
use crate::scalar::operands::{Operands, paired_rows, position};

/// An operator, with the digits that its operands and its result hold after the point.
pub struct ExactOperator {
    operator: Operator,
    operands_held: [u8; 2],
    held: u8,
    divisor: Option<Divisor>,
}

/// The results for a batch.
pub struct Outcome {
    pub values: Values,
    /// The first row whose result is too large.
    pub overflow: Option<usize>,
}

impl ExactOperator {
    pub fn new(operator: Operator, operands_held: [u8; 2], held: u8) -> ExactOperator {
        ExactOperator {
            operator,
            operands_held,
            held,
            divisor: None,
        }
    }

    /// Does once what every batch would do to the constants, and returns them changed.
    pub fn prepare(&mut self, operands: &Operands) -> Operands {
        let mut constants = operands.constants.clone();
        let Some(shifts) = self.shifts() else {
            return Operands { constants };
        };
        for (side, constant) in constants.iter_mut().enumerate() {
            if let Some(values) = constant
                && let Some(scaled) = scale_up(values, shifts[side])
            {
                *values = scaled.into_owned().narrowed();
                self.operands_held[side] += shifts[side];
            }
        }
        if self.operator.divides() && matches!(self.shifts(), Some([_, 0])) {
            let bounds = constants[1].as_ref().and_then(Values::bounds);
            self.divisor = bounds.and_then(|(value, _)| Divisor::new(value));
        }
        Operands { constants }
    }

    /// Where the divisor is zero, so is the result.
    pub fn apply(&self, left: &Values, right: &Values) -> Outcome {
        match self.apply_to_integers(left, right) {
            Some(values) => Outcome {
                values,
                overflow: None,
            },
            None => self.apply_to_wide(left, right),
        }
    }

    /// The zeros to append to each side so that the operator on integers gives the result.
    /// `None` if digits must be cut instead.
    fn shifts(&self) -> Option<[u8; 2]> {
        let [left, right] = self.operands_held;
        let common = left.max(right);
        match self.operator {
            Operator::Multiply => (left + right == self.held).then_some([0, 0]),
            Operator::Divide => Some([(self.held + right).checked_sub(left)?, 0]),
            Operator::IntDivide => Some([common - left, common - right]),
            _ => (common == self.held).then_some([common - left, common - right]),
        }
    }

    fn apply_to_integers(&self, left: &Values, right: &Values) -> Option<Values> {
        if left.lane() != right.lane() || matches!(left, Values::Real(_)) {
            return None;
        }
        let shifts = self.shifts()?;
        let (left, right) = (&scale_up(left, shifts[0])?, &scale_up(right, shifts[1])?);
        let divisor = self.divisor.as_ref();
        let results = match self.operator {
            Operator::Add => combine::<Sum>(left, right),
            Operator::Subtract => combine::<Difference>(left, right),
            Operator::Multiply => combine::<Product>(left, right),
            Operator::Divide | Operator::IntDivide => divisor
                .and_then(|divisor| divisor.quotients(left, Rounding::TowardZero))
                .or_else(|| combine::<Quotient>(left, right)),
            Operator::Remainder => divisor
                .and_then(|divisor| divisor.remainders(left))
                .or_else(|| combine::<Remainder>(left, right)),
        }?;
        let may_shrink = self.operator.divides() && results.width() > Width::I64;
        Some(if may_shrink {
            results.narrowed()
        } else {
            results
        })
    }

    fn apply_to_wide(&self, left: &Values, right: &Values) -> Outcome {
        let mut overflow = None;
        let result = |row| {
            let left = wide(left, row, self.operands_held[0]);
            let right = wide(right, row, self.operands_held[1]);
            let result = match self.operator {
                Operator::Add => left + right,
                Operator::Subtract => left - right,
                Operator::Multiply => left * right,
                Operator::Divide | Operator::IntDivide => left.divide(right, self.held),
                Operator::Remainder => left % right,
            };
            result.truncate(self.held).unwrap_or_else(|| {
                overflow.get_or_insert(row);
                i256::ZERO
            })
        };
        let results: Vec<i256> = (0..paired_rows(left.len(), right.len()))
            .map(result)
            .collect();
        Outcome {
            values: Values::from(results).narrowed(),
            overflow,
        }
    }
}

/// Multiplies exact values by ten to the power of `digits`.
pub fn scale_up(values: &Values, digits: u8) -> Option<Cow<'_, Values>> {
    if digits == 0 {
        return Some(Cow::Borrowed(values));
    }
    if digits > decimal::MAX_DIGITS || matches!(values, Values::Real(_)) {
        return None;
    }
    let factor = Values::from(vec![decimal::pow10(digits)]).narrowed();
    combine::<Product>(values, &factor).map(Cow::Owned)
}

/// Doubles come here only from DIV, which reads them as decimals.
fn wide(values: &Values, row: usize, held: u8) -> Wide {
    match values.get(position(values.len(), row)) {
        ValueRef::Exact(value) => Wide::new(value, held),
        ValueRef::Real(value) => Wide::from_f64(value),
        _ => Wide::new(i256::ZERO, held),
    }
}
