//! Conversions to the numeric types and BIT.

use arrow_buffer::i256;

use super::{Conversion, Input};
use crate::decimal::{self, NumberText};
use crate::scanner::Scanner;
use crate::temporal::{Date, DateTime, MAX_FRACTION_DIGITS, Time};
use crate::{Code, DataType, DecimalType, Error, IntType, RealType, Result, Value, ValueRef};

/// Any value, seen as a number.
#[derive(Clone, Copy)]
pub(super) enum Number<'a> {
    Exact { value: i256, held: u8 },
    Real(f64),
    Text(NumberText<'a>),
}

impl Number<'_> {
    /// The number with `held` digits after the point, saturated.
    pub(super) fn scaled(self, held: u8) -> i256 {
        let (scaled, negative) = match self {
            Number::Exact { value, held: from } => {
                (decimal::rescale(value, from, held), value.is_negative())
            }
            Number::Real(value) => (decimal::from_f64(value, held), value < 0.0),
            Number::Text(text) => (text.scaled(held), text.negative),
        };
        scaled.unwrap_or(if negative { -i256::MAX } else { i256::MAX })
    }

    /// The nearest integer, saturated. Doubles round half to even, and the rest away from zero.
    pub(super) fn rounded(self) -> i128 {
        match self {
            Number::Real(value) => value.round_ties_even() as i128,
            _ => {
                let limits = (i256::from_i128(i128::MIN), i256::from_i128(i128::MAX));
                self.scaled(0).clamp(limits.0, limits.1).as_i128()
            }
        }
    }

    pub(super) fn to_f64(self) -> f64 {
        match self {
            Number::Exact { value, held } => decimal::to_f64(value, held),
            Number::Real(value) => value,
            Number::Text(text) => text.to_f64(),
        }
    }

    fn is_exact_at(self, digits: u8) -> bool {
        match self {
            Number::Exact { value, held } => {
                held <= digits || decimal::rescale(self.scaled(digits), digits, held) == Some(value)
            }
            Number::Real(value) => {
                NumberText::scan(format!("{value:e}").as_bytes()).is_exact_at(digits)
            }
            Number::Text(text) => text.is_exact_at(digits),
        }
    }
}

impl Conversion<'_> {
    pub(super) fn number_of<'v>(&self, input: Input<'v>) -> Number<'v> {
        self.number_rounded(input, MAX_FRACTION_DIGITS)
    }

    /// Rounds a time before it becomes a number, so that a carry is in base 60.
    fn number_rounded<'v>(&self, input: Input<'v>, digits: u8) -> Number<'v> {
        let value = match input.value {
            ValueRef::Bytes(text) => return Number::Text(NumberText::scan(text)),
            ValueRef::Real(value) => return Number::Real(value),
            ValueRef::Exact(value) => value,
            ValueRef::Null => i256::ZERO,
        };
        let low = value.as_i128() as i64;
        let moment = |at: DateTime| self.round_moment(at, digits).unwrap_or(at).to_number();
        let (number, held) = match input.ty {
            DataType::Date => (Date(low as i32).to_number().into(), 0),
            DataType::DateTime(_) => (moment(DateTime(low)), MAX_FRACTION_DIGITS),
            DataType::Timestamp(_) => {
                let local = DateTime::from_timestamp(low, &self.settings.time_zone);
                (moment(local), MAX_FRACTION_DIGITS)
            }
            DataType::Time(_) => (
                self.round_time(Time(low), digits).to_number(),
                MAX_FRACTION_DIGITS,
            ),
            DataType::Decimal(ty) => {
                return Number::Exact {
                    value,
                    held: ty.held,
                };
            }
            _ => return Number::Exact { value, held: 0 },
        };
        let value = i256::from_i128(number);
        Number::Exact { value, held }
    }

    pub(super) fn int(&mut self, input: Input<'_>, ty: IntType) -> Result<Value> {
        if !self.is_storing() {
            let bits = self.wrapped_int(input, ty.unsigned);
            return Ok(if ty.unsigned {
                Value::int(bits as u64)
            } else {
                Value::int(bits)
            });
        }
        let number = self.number_rounded(input, 0);
        let (value, (min, max)) = (number.rounded(), ty.range());
        if (min..=max).contains(&value) {
            self.check_stored_integer(number, input)?;
        } else {
            self.complain(self.out_of_range())?;
        }
        Ok(Value::int(value.clamp(min, max)))
    }

    pub(super) fn check_stored_integer(
        &mut self,
        number: Number<'_>,
        input: Input<'_>,
    ) -> Result<()> {
        match number {
            Number::Text(text) if text.text.is_empty() => {
                self.complain(self.incorrect(Code::WRONG_VALUE_FOR_FIELD, "integer", input))
            }
            Number::Text(text) if text.truncated => self.complain(self.data_truncated()),
            _ => Ok(()),
        }
    }

    /// The 64 bits that an expression makes of a value, which then read as signed or unsigned.
    fn wrapped_int(&mut self, input: Input<'_>, unsigned: bool) -> i64 {
        let (kind, max) = match (input.value, input.ty) {
            (ValueRef::Bytes(text), _) => return self.leading_int(text, input, unsigned),
            (ValueRef::Real(_), _) => ("INTEGER", i64::MAX.into()),
            (_, DataType::Decimal(_)) if !unsigned => ("DECIMAL", i64::MAX.into()),
            _ => ("DECIMAL", u64::MAX.into()),
        };
        let value = self.number_rounded(input, 0).rounded();
        let clamped = value.clamp(i64::MIN.into(), max);
        if clamped != value {
            self.warn(self.truncated_incorrect(kind, input));
        }
        clamped as i64
    }

    /// Reads only the digits before any point or exponent.
    fn leading_int(&mut self, text: &[u8], input: Input<'_>, unsigned: bool) -> i64 {
        let mut scanner = Scanner::new(text);
        scanner.take_while(|byte| matches!(byte, b' ' | b'\t'));
        scanner.sign();
        let digits = scanner.digits();
        let number = NumberText::scan(&text[..text.len() - scanner.rest().len()]);
        let value = Number::Text(number).rounded();
        let clamped = value.clamp(i64::MIN.into(), u64::MAX.into());
        if digits.is_empty() || !scanner.is_finished() || clamped != value {
            self.warn(self.truncated_incorrect("INTEGER", input));
        }
        let complement = match unsigned {
            true if value < 0 => "unsigned converted negative integer to its positive",
            false if value > i64::MAX.into() => {
                "signed converted positive out-of-range integer to its negative"
            }
            _ => return clamped as i64,
        };
        if clamped == value {
            self.warn(Error::new(
                Code::INTERNAL,
                format!("Cast to {complement} complement"),
            ));
        }
        clamped as i64
    }

    pub(super) fn decimal(&mut self, input: Input<'_>, ty: DecimalType) -> Result<Value> {
        let number = self.number_of(input);
        if let Number::Text(text) = number
            && (text.truncated || text.text.is_empty())
        {
            self.complain(match self.is_storing() {
                false => self.truncated_incorrect("DECIMAL", input),
                true if !self.is_strict() && !text.text.is_empty() => self.data_truncated(),
                true => self.incorrect(Code::WRONG_VALUE_FOR_FIELD, "decimal", input),
            })?;
        }
        let value = number.scaled(ty.held);
        let digits = (ty.precision.saturating_sub(ty.scale) + ty.held).min(decimal::MAX_DIGITS);
        let max = decimal::pow10(digits) - i256::ONE;
        let min = if ty.unsigned && self.is_storing() {
            i256::ZERO
        } else {
            -max
        };
        if !(min..=max).contains(&value) {
            self.complain(self.out_of_range())?;
        } else if self.is_storing() && !number.is_exact_at(ty.held) {
            self.warn(self.data_truncated());
        }
        Ok(Value::Exact(value.clamp(min, max)))
    }

    pub(super) fn float(&mut self, input: Input<'_>, ty: RealType) -> Result<Value> {
        let limit = f64::from(f32::MAX);
        let value = self.real(input, ty, limit)?;
        if value.abs() > limit {
            let message = format!(
                "DOUBLE value is out of range in 'cast({} as float)'",
                self.quote(input)
            );
            return Err(Error::new(Code::OUT_OF_RANGE, message));
        }
        Ok(Value::Real((value as f32).into()))
    }

    /// A double, which in a column has the declared digits and a magnitude up to `limit`.
    pub(super) fn real(&mut self, input: Input<'_>, ty: RealType, limit: f64) -> Result<f64> {
        let number = self.number_of(input);
        let mut value = number.to_f64();
        if !self.is_storing() {
            if matches!(number, Number::Text(text) if text.truncated || value.is_infinite()) {
                self.warn(self.truncated_incorrect("DOUBLE", input));
            }
            return Ok(value.clamp(f64::MIN, f64::MAX));
        }
        if matches!(number, Number::Text(text) if text.truncated || text.text.is_empty()) {
            self.complain(self.data_truncated())?;
        }
        let mut max = limit;
        if let Some((all, scale)) = ty.digits {
            let unit = 10_f64.powi(scale.into());
            max = limit.min(10_f64.powi(all.saturating_sub(scale).into()) - 1.0 / unit);
            if value.is_finite() {
                value = value.floor() + ((value - value.floor()) * unit).round_ties_even() / unit;
            }
        }
        let min = if ty.unsigned { 0.0 } else { -max };
        if !(min..=max).contains(&value) {
            self.complain(self.out_of_range())?;
        }
        Ok(value.clamp(min, max))
    }

    pub(super) fn bits(&mut self, input: Input<'_>, bits: u8) -> Result<Value> {
        let value = match input.value {
            ValueRef::Bytes(text) => {
                let bytes = input.ty.charset().encode(text);
                bytes.iter().fold(0, |value: u128, &byte| {
                    value.saturating_mul(256).saturating_add(byte.into())
                })
            }
            ValueRef::Real(value) => (value as i64 as u64).into(),
            _ => (self.wrapped_int(input, true) as u64).into(),
        };
        let max = (1 << bits.min(64)) - 1;
        if value > max {
            self.complain(self.too_long(self.out_of_range()))?;
        }
        Ok(Value::int(value.min(max) as u64))
    }
}
