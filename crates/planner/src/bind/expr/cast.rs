//! CAST and COLLATE.

use porpoise_functions::declare::Param;
use porpoise_functions::{COMPUTED_YEAR, Expr};
use porpoise_syntax::ast::{self, CastType};
use porpoise_types::{
    Code, Coercibility, Collation, DataType, Error, Lane, RealType, Result, TextKind, TextType,
    TimeZone,
};

use crate::bind::Binder;
use crate::bind::column_type::{
    MAX_VARYING_BYTES, bind_encoding, decimal_type, float_type, fraction_digits, too_precise,
    too_wide,
};

/// MySQL's default `max_allowed_packet`. Padding a string beyond it gives NULL.
const MAX_PADDED_BYTES: u64 = 64 << 20;
const INVALID_CAST: Code = Code::new(3998, "HY000");

impl<'a> Binder<'a> {
    pub(super) fn cast(&mut self, operand: &'a ast::Expr, to: &CastType) -> Result<Expr> {
        let ty = match to {
            CastType::Char { length, encoding } => {
                let collation = bind_encoding(encoding, self.settings.collation)?;
                return self.cast_to_text(operand, *length, collation);
            }
            CastType::Binary(length) => {
                return self.cast_to_text(operand, *length, Collation::Binary);
            }
            CastType::AtTimeZone {
                is_interval,
                zone,
                digits,
            } => {
                let is_utc = zone == "+00:00" || (zone == "UTC" && !is_interval);
                let moment = self.moment_in_utc(operand, fraction_digits("CAST", *digits)?)?;
                return if is_utc {
                    Ok(moment)
                } else {
                    Err(TimeZone::unknown(zone))
                };
            }
            _ => scalar_type(to)?,
        };
        let value = self.expr_for(operand, &ty)?;
        match (&ty, value.ty.lane()) {
            (DataType::Int(_), Lane::Real) => Param::Int.convert(value, self.settings)?.cast(&ty),
            (DataType::Year, _) => value.cast(&ty)?.cast(&COMPUTED_YEAR),
            _ => value.cast(&ty),
        }
    }

    fn moment_in_utc(&mut self, operand: &'a ast::Expr, digits: u8) -> Result<Expr> {
        let value = self.expr(operand)?;
        let is_literal = matches!(
            operand.kind,
            ast::ExprKind::Literal(ast::Literal::Timestamp(_))
        );
        if !is_literal && !matches!(value.ty, DataType::Timestamp(_) | DataType::Null) {
            let message = "Cannot cast value to TIMESTAMP WITH TIME ZONE.";
            return Err(Error::new(INVALID_CAST, message));
        }
        let mut moment = self.call("utc_moment", vec![value])?;
        moment.ty = DataType::DateTime(digits);
        Ok(moment)
    }

    fn cast_to_text(
        &mut self,
        operand: &'a ast::Expr,
        length: Option<u64>,
        collation: Collation,
    ) -> Result<Expr> {
        let value = self.expr(operand)?;
        let width = u64::from(collation.charset().max_char_len());
        let characters = match length {
            Some(length) if length > u32::MAX.into() => {
                return Err(too_wide("cast as char", u32::MAX.into()));
            }
            Some(length) => length,
            None => longest_text(&value.ty, collation),
        };
        let (kind, length) = match length {
            // BINARY(n) pads with zeros, as a column of that type does.
            Some(_) if collation == Collation::Binary => (TextKind::Fixed, characters),
            None if characters * width > MAX_VARYING_BYTES => (TextKind::Large, characters * width),
            _ => (TextKind::Varying, characters),
        };
        let value = match kind {
            TextKind::Fixed if length > MAX_PADDED_BYTES => Expr::null(DataType::Null),
            _ => value.narrow(collation.charset(), self.settings)?,
        };
        let text = value.cast(&DataType::Text(TextType {
            kind,
            length: length.try_into().unwrap_or(u32::MAX),
            collation,
            coercibility: Coercibility::Implicit,
        }))?;
        Ok(text.written_as_result_of("cast"))
    }

    pub(super) fn collate(&mut self, operand: &'a ast::Expr, name: &str) -> Result<Expr> {
        let collation = Collation::from_name(name)?;
        let value = Param::Text.convert(self.expr(operand)?, self.settings)?;
        let DataType::Text(text) = value.ty else {
            return Err(Error::internal("COLLATE was not given text"));
        };
        if text.coercibility != Coercibility::Numeric {
            collation.check_charset(text.collation.charset())?;
        }
        value.cast(&DataType::Text(TextType {
            collation,
            coercibility: Coercibility::Explicit,
            ..text
        }))
    }
}

/// The type that a cast names, unless it is one of strings, which depends on more.
pub(super) fn scalar_type(to: &CastType) -> Result<DataType> {
    const NAME: &str = "CAST";
    Ok(match to {
        CastType::Signed => DataType::BIGINT,
        CastType::Unsigned => DataType::UNSIGNED_BIGINT,
        CastType::Decimal { precision, scale } => {
            DataType::Decimal(decimal_type(NAME, *precision, *scale)?)
        }
        CastType::Float(bits) => {
            let bits = bits.unwrap_or(0);
            let ty = float_type(bits, RealType::default());
            ty.ok_or_else(|| too_precise(NAME, bits, f64::MANTISSA_DIGITS.into()))?
        }
        CastType::Double => DataType::DOUBLE,
        CastType::Year => DataType::Year,
        CastType::Date => DataType::Date,
        CastType::Time(digits) => DataType::Time(fraction_digits(NAME, *digits)?),
        CastType::DateTime(digits) => DataType::DateTime(fraction_digits(NAME, *digits)?),
        CastType::Json => DataType::Json,
        CastType::AtTimeZone { .. } => return Err(Error::internal("a time zone is no type")),
        CastType::Array(_) => return Err(Error::unsupported("CAST to ARRAY")),
        CastType::Char { .. } | CastType::Binary(_) => {
            return Err(Error::internal("a type of strings has no one length"));
        }
    })
}

/// The most characters that a value of type `from` has under `collation`.
fn longest_text(from: &DataType, collation: Collation) -> u64 {
    let source = match from {
        DataType::Text(text) if text.kind != TextKind::Large => text.collation,
        DataType::Enum(members) | DataType::Set(members) => members.collation,
        _ => Collation::Binary,
    };
    let growth = if collation == Collation::Binary {
        source.charset().max_char_len()
    } else {
        1
    };
    u64::from(from.text_length()) * u64::from(growth)
}
