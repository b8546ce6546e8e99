//! The kernels of the operators with two operands, with their errors and warnings.

use std::ops::RangeInclusive;

use porpoise_types::{
    Code, DataType, DecimalType, Error, IntType, Lane, Result, Value, decimal, i256,
};
use porpoise_vector::{Flat, NullBuffer, Values, Width, selection};

use super::exact::{ExactOperator, Outcome};
use super::{Digits, Operator, overflow};
use crate::declare::{Batch, Call, Kernel};
use crate::scalar::operands::{Operands, holds_for_all, position, zip_with};

pub fn kernel(operator: Operator, call: &mut Call<'_>) -> Result<Kernel> {
    let site = Site {
        operator,
        operands: Operands::take(call),
        overflow: overflow(call),
        result: call.result_type().clone(),
    };
    if site.result.lane() == Lane::Real {
        return Kernel::fallible(move |batch| {
            let [left, right] = site.operands.of(batch).map(Values::reals);
            site.finish(batch, apply_to_reals(operator, left, right))
        });
    }
    let operands_held = [0, 1].map(|side| Digits::of(call.arg_type(side)).held);
    let mut exact = ExactOperator::new(operator, operands_held, Digits::of(&site.result).held);
    let prepared = exact.prepare(&site.operands);
    let apply = move |batch: &Batch<'_>| {
        let [left, right] = prepared.of(batch);
        exact.apply(left, right)
    };
    if cannot_fail(operator, call) {
        return Kernel::total(move |batch| apply(batch).values.into());
    }
    Kernel::fallible(move |batch| site.finish(batch, apply(batch)))
}

/// Whether the types and the divisor rule out both overflow and division by zero.
fn cannot_fail(operator: Operator, call: &Call<'_>) -> bool {
    let divisor = match call.args()[1].as_literal() {
        Some(&Value::Exact(divisor)) if divisor != i256::ZERO => divisor,
        _ if operator.divides() => return false,
        _ => i256::ONE,
    };
    let [left, right] = [0, 1].map(|side| Digits::of(call.arg_type(side)));
    match (operator, call.result_type()) {
        (Operator::Remainder, _) => true,
        // Dividing by hidden digits can give more whole digits than the type declares.
        _ if left.held > left.scale || right.held > right.scale => false,
        (Operator::IntDivide, DataType::Int(ty))
            if matches!(call.arg_type(0), DataType::Int(_)) && right.held == 0 =>
        {
            match ty.unsigned {
                true => left.unsigned && divisor.is_positive(),
                false => divisor != i256::MINUS_ONE,
            }
        }
        (_, DataType::Int(ty)) => {
            let stays_positive = left.unsigned && right.unsigned && operator != Operator::Subtract;
            u32::from(ty.digits) <= i64::MAX.ilog10() && (stays_positive || !ty.unsigned)
        }
        (Operator::Subtract, DataType::Decimal(ty)) if ty.unsigned => false,
        (_, DataType::Decimal(ty)) => {
            let digits = ty.precision - ty.scale + ty.held;
            ty.precision < DecimalType::MAX_PRECISION && digits <= decimal::MAX_DIGITS
        }
        _ => false,
    }
}

fn apply_to_reals(operator: Operator, left: &[f64], right: &[f64]) -> Outcome {
    let results = match operator {
        Operator::Add => zip_with(left, right, |a, b| a + b),
        Operator::Subtract => zip_with(left, right, |a, b| a - b),
        Operator::Multiply => zip_with(left, right, |a, b| a * b),
        Operator::Remainder => zip_with(left, right, |a, b| if b == 0.0 { b } else { a % b }),
        Operator::Divide | Operator::IntDivide => {
            zip_with(left, right, |a, b| if b == 0.0 { b } else { a / b })
        }
    };
    let overflow = match holds_for_all(&results, f64::is_finite) {
        true => None,
        false => results.iter().position(|result| !result.is_finite()),
    };
    Outcome {
        values: results.into(),
        overflow,
    }
}

/// What a call needs to know to check its results and to describe a failure.
struct Site {
    operator: Operator,
    operands: Operands,
    overflow: Error,
    result: DataType,
}

impl Site {
    fn finish(&self, batch: &Batch<'_>, outcome: Outcome) -> Result<Flat> {
        let overflow = outcome.overflow.or_else(|| match self.result {
            DataType::Int(ty) => first_outside(&outcome.values, ty),
            DataType::Decimal(ty) if ty.unsigned => {
                first_beyond(&outcome.values, i256::ZERO..=i256::MAX)
            }
            _ => None,
        });
        if overflow.is_some() {
            return Err(self.overflow.clone());
        }
        let nulls = self
            .operator
            .divides()
            .then(|| self.nonzero_divisors(batch));
        Ok(Flat::new(outcome.values, nulls.flatten()))
    }

    /// The rows whose divisor is not zero, unless that is all. Warns of each of the others.
    fn nonzero_divisors(&self, batch: &Batch<'_>) -> Option<NullBuffer> {
        let divisors = Flat::from(self.operands.of(batch)[1].clone());
        let nonzero = selection::truth(&divisors);
        if !nonzero.contains(&0) {
            return None;
        }
        let rows = (0..batch.rows).map(|row| nonzero[position(nonzero.len(), row)] != 0);
        let nulls: NullBuffer = rows.collect();
        if batch.context.settings.sql_mode.error_for_division_by_zero {
            for _ in 0..nulls.null_count() {
                batch
                    .context
                    .warn(Error::new(Code::DIVISION_BY_ZERO, "Division by 0"));
            }
        }
        Some(nulls)
    }
}

/// The first row that is not a value of a BIGINT type.
pub fn first_outside(values: &Values, ty: IntType) -> Option<usize> {
    if !ty.unsigned && values.width() <= Width::I64 {
        return None;
    }
    let (least, greatest) = ty.range();
    first_beyond(values, i256::from_i128(least)..=i256::from_i128(greatest))
}

fn first_beyond(values: &Values, range: RangeInclusive<i256>) -> Option<usize> {
    let (least, greatest) = values.bounds()?;
    if range.contains(&least) && range.contains(&greatest) {
        return None;
    }
    values
        .exact::<i256>()
        .iter()
        .position(|value| !range.contains(value))
}
