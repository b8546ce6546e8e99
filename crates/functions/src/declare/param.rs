//! The implicit conversions of arguments.

use porpoise_types::text::Charset;
use porpoise_types::{
    Coercibility, Collation, DataType, DecimalType, Result, Settings, TextKind, TextType, Value,
};

use crate::scalar::cast::TextOrigin;
use crate::{Expr, ExprKind, Form};

/// What a parameter accepts. Any other argument is converted as MySQL converts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    /// Left as it is, for the type rule to deal with.
    Any,
    /// A string, text or binary.
    Text,
    /// A string as the bytes of its character set, which for latin1 are not those held.
    Bytes,
    /// An integer, which may be an unsigned BIGINT.
    Int,
    /// An integer, a decimal or a floating-point number, whichever the argument is nearest to.
    Number,
    Double,
    /// A number whose truth is wanted.
    Condition,
}

impl Param {
    pub fn convert(self, arg: Expr, settings: &Settings) -> Result<Expr> {
        let ty = match (self, &arg.ty) {
            (Param::Any, _) | (Param::Int, DataType::Int(_)) => return Ok(arg),
            (Param::Condition, _) => return arg.into_condition(),
            (Param::Bytes, ty) if ty.charset() == Charset::Latin1 => {
                DataType::varchar(ty.text_length(), Collation::Binary)
            }
            (Param::Text | Param::Bytes, ty) => text_type(ty, settings),
            (Param::Int, _) => return integer(arg.for_number()?, settings),
            (Param::Number, ty) => number_type(ty),
            (Param::Double, _) => DataType::DOUBLE,
        };
        arg.cast(&ty)
    }
}

/// How a value is read as an integer depends on where it comes from. A double out of range is an
/// error if a function gave it, and is otherwise clamped.
fn integer(arg: Expr, settings: &Settings) -> Result<Expr> {
    let is_computed = match &arg.kind {
        ExprKind::Call(function, _) => !function.is_internal(),
        ExprKind::Form(form, _) => *form == Form::Coalesce,
        _ => false,
    };
    match (&arg.ty, arg.as_literal()) {
        (_, Some(Value::Null)) => arg.cast(&DataType::BIGINT),
        (_, Some(Value::Real(value))) => {
            let value = Value::int(value.round_ties_even() as i64);
            Ok(Expr::literal(value, DataType::BIGINT))
        }
        (DataType::Bit(_) | DataType::Decimal(DecimalType { unsigned: true, .. }), _) => {
            arg.cast(&DataType::UNSIGNED_BIGINT)
        }
        (DataType::Text(_), _) if !is_computed || TextOrigin::is_lenient(&arg) => {
            Expr::call("as_integer", vec![arg], settings)
        }
        (DataType::Float(_) | DataType::Double(_), _) if is_computed => {
            Expr::call("as_integer", vec![arg], settings)
        }
        _ => arg.cast(&DataType::BIGINT),
    }
}

/// The type that a value takes where a string is wanted.
fn text_type(ty: &DataType, settings: &Settings) -> DataType {
    let (collation, coercibility) = match ty {
        DataType::Text(_) => return ty.clone(),
        DataType::Null => (Collation::Binary, Coercibility::Ignorable),
        DataType::Enum(members) | DataType::Set(members) => {
            (members.collation, Coercibility::Implicit)
        }
        DataType::Json => (Collation::Utf8mb4Bin, Coercibility::Implicit),
        DataType::Bit(_) | DataType::Geometry => (Collation::Binary, Coercibility::Implicit),
        _ => (settings.collation, Coercibility::Numeric),
    };
    let kind = match ty {
        DataType::Json | DataType::Geometry => TextKind::Large,
        _ => TextKind::Varying,
    };
    DataType::Text(TextType {
        kind,
        length: ty.text_length(),
        collation,
        coercibility,
    })
}

/// The type that a value takes where a number is wanted.
fn number_type(ty: &DataType) -> DataType {
    use porpoise_types::{IntSize, IntType};

    let integer = |digits, unsigned| {
        DataType::Int(IntType {
            digits,
            ..IntType::new(IntSize::Big, unsigned)
        })
    };
    let temporal = |digits, fraction| match fraction {
        0 => integer(digits, false),
        _ => DataType::decimal(digits + fraction, fraction),
    };
    match *ty {
        DataType::Int(_) | DataType::Decimal(_) | DataType::Float(_) | DataType::Double(_) => {
            ty.clone()
        }
        DataType::Bit(bits) => integer((u64::MAX >> (64 - bits)).ilog10() as u8 + 1, true),
        DataType::Year => integer(4, true),
        DataType::Date => temporal(8, 0),
        DataType::DateTime(fraction) | DataType::Timestamp(fraction) => temporal(14, fraction),
        DataType::Time(fraction) => temporal(7, fraction),
        _ => DataType::DOUBLE,
    }
}
