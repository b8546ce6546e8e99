//! The result types of arithmetic.

use porpoise_types::{DataType, DecimalType, IntSize, IntType, Lane, RealType, Result, decimal};

use super::Operator;
use crate::Expr;
use crate::declare::{Binding, Param};

/// MySQL computes with decimals in words of nine digits.
const WORD_DIGITS: u8 = 9;
/// The digits after the point that a product keeps: the words that the greatest scale takes.
const PRODUCT_HELD: u8 = DecimalType::MAX_SCALE.next_multiple_of(WORD_DIGITS);

/// The digits of an exact number, before the limits of DECIMAL apply.
#[derive(Clone, Copy, Debug)]
pub struct Digits {
    pub whole: u8,
    pub scale: u8,
    pub held: u8,
    pub unsigned: bool,
}

impl Digits {
    pub fn of(ty: &DataType) -> Digits {
        let (whole, scale, held, unsigned) = match *ty {
            DataType::Decimal(ty) => (
                ty.precision.saturating_sub(ty.scale),
                ty.scale,
                ty.held,
                ty.unsigned,
            ),
            DataType::Int(ty) => (ty.digits, 0, 0, ty.unsigned),
            DataType::Bit(bits) => ((u64::MAX >> (64 - bits)).ilog10() as u8 + 1, 0, 0, true),
            DataType::Year => (4, 0, 0, true),
            _ => (0, 0, 0, true),
        };
        Digits {
            whole,
            scale,
            held,
            unsigned,
        }
    }

    /// Enough digits for any of `types`.
    pub fn covering<'a>(types: impl IntoIterator<Item = &'a DataType>) -> Digits {
        let none = Digits::of(&DataType::Null);
        types.into_iter().map(Digits::of).fold(none, Digits::cover)
    }

    fn cover(self, other: Digits) -> Digits {
        Digits {
            whole: self.whole.max(other.whole),
            scale: self.scale.max(other.scale),
            held: self.held.max(other.held),
            unsigned: self.unsigned && other.unsigned,
        }
    }

    /// A quotient shows `increment` more digits than its dividend, and holds whole words.
    pub fn quotient(self, divisor: Digits, increment: u8) -> Digits {
        let words = |digits: u8| digits.next_multiple_of(WORD_DIGITS);
        let held = words(self.held + divisor.held + increment);
        let held = held.max(words(self.held) + words(divisor.held));
        Digits {
            whole: self.whole + divisor.scale,
            scale: self.scale + increment,
            held: held.min(most_held(self.whole + divisor.held)),
            unsigned: self.unsigned && divisor.unsigned,
        }
    }

    pub fn decimal_type(self) -> DecimalType {
        let scale = self.scale.min(DecimalType::MAX_SCALE);
        DecimalType {
            precision: self
                .whole
                .saturating_add(scale)
                .clamp(1, DecimalType::MAX_PRECISION),
            scale,
            held: self.held.min(most_held(self.whole)),
            unsigned: self.unsigned,
            uneven: false,
        }
    }

    pub fn int_type(self, unsigned: bool) -> DataType {
        DataType::Int(IntType {
            digits: self.whole.clamp(1, DecimalType::MAX_PRECISION),
            ..IntType::new(IntSize::Big, unsigned)
        })
    }
}

/// The BIGINT that a function such as FLOOR gives, to which MySQL allows a spare digit.
pub fn integer_result(unsigned: bool) -> DataType {
    let ty = IntType::new(IntSize::Big, unsigned);
    DataType::Int(IntType {
        digits: ty.digits + 1,
        ..ty
    })
}

/// Hidden digits past [`PRODUCT_HELD`] give way to the whole digits that 256 bits must hold.
fn most_held(whole: u8) -> u8 {
    decimal::MAX_DIGITS.saturating_sub(whole).max(PRODUCT_HELD)
}

/// A floating-point result has a fixed scale if all operands do: their greatest, plus `increment`.
pub fn real_type<'a>(operands: impl IntoIterator<Item = &'a DataType>, increment: u8) -> RealType {
    let scale_of = |ty: &DataType| match ty {
        DataType::Float(real) | DataType::Double(real) => real.digits.map(|(_, scale)| scale),
        ty => Some(Digits::of(ty).scale),
    };
    let greatest = operands
        .into_iter()
        .try_fold(0, |scale: u8, ty| Some(scale.max(scale_of(ty)?)));
    let scale = greatest.map(|scale| scale + increment);
    let scale = scale.filter(|&scale| scale <= DecimalType::MAX_SCALE);
    let length = DataType::DOUBLE.text_length() as u8;
    RealType {
        digits: scale.map(|scale| (length.max(scale + 2), scale)),
        unsigned: false,
    }
}

/// Types `+`, `-`, `*`, `/` or `%`, whose arguments are numbers already.
pub fn result_type(operator: Operator, call: &mut Binding<'_>) -> Result<DataType> {
    let increment = match operator {
        Operator::Divide => call.settings.div_precision_increment,
        _ => 0,
    };
    let types = [call.arg_type(0), call.arg_type(1)];
    if types.iter().any(|ty| ty.lane() == Lane::Real) {
        let ty = DataType::Double(real_type(types, increment));
        for side in [0, 1] {
            if call.arg_type(side).lane() != Lane::Real {
                call.cast_arg(side, &DataType::DOUBLE)?;
            }
        }
        return Ok(ty);
    }
    let [left, right] = types.map(Digits::of);
    let mut digits = result_digits(operator, left, right, increment);
    let is_signed =
        operator == Operator::Subtract && call.settings.sql_mode.no_unsigned_subtraction;
    digits.unsigned &= !is_signed;
    if operator == Operator::Divide || types.iter().any(|ty| matches!(ty, DataType::Decimal(_))) {
        return Ok(DataType::Decimal(digits.decimal_type()));
    }
    let unsigned = left.unsigned || (right.unsigned && operator != Operator::Remainder);
    Ok(digits.int_type(unsigned && !is_signed))
}

fn result_digits(operator: Operator, left: Digits, right: Digits, increment: u8) -> Digits {
    let both = left.cover(right);
    match operator {
        Operator::Add | Operator::Subtract => Digits {
            whole: both.whole + 1,
            ..both
        },
        Operator::Multiply => Digits {
            whole: left.whole + right.whole,
            scale: left.scale + right.scale,
            held: (left.held + right.held).min(PRODUCT_HELD),
            ..both
        },
        Operator::Divide | Operator::IntDivide => left.quotient(right, increment),
        Operator::Remainder => Digits {
            unsigned: left.unsigned,
            ..both
        },
    }
}

/// Types DIV, which reads text as a decimal and always gives an integer.
pub fn int_quotient_type(call: &mut Binding<'_>) -> Result<DataType> {
    let unsigned = call.args.iter().any(|arg| match arg.ty {
        DataType::Float(real) | DataType::Double(real) => real.unsigned,
        DataType::Int(_) | DataType::Decimal(_) | DataType::Bit(_) | DataType::Year => {
            Digits::of(&arg.ty).unsigned
        }
        _ => false,
    });
    for side in [0, 1] {
        let ty = match call.arg_type(side) {
            DataType::Text(_) => DataType::decimal(decimal::MAX_DIGITS, DecimalType::MAX_SCALE),
            ty => {
                Param::Number
                    .convert(Expr::null(ty.clone()), call.settings)?
                    .ty
            }
        };
        call.cast_arg(side, &ty)?;
    }
    let [left, right] = [0, 1].map(|side| Digits::of(call.arg_type(side)));
    let most = IntType::new(IntSize::Big, true).digits;
    let whole = match call.args.iter().any(|arg| arg.ty.lane() == Lane::Real) {
        true => most,
        false => most.min(left.whole + right.held),
    };
    Ok(Digits { whole, ..left }.int_type(unsigned))
}
