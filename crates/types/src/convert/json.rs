//! Conversions to and from JSON.

use super::{Conversion, Input};
use crate::json::{self, Invalid};
use crate::temporal::MAX_FRACTION_DIGITS;
use crate::{Code, Collation, DataType, Error, Result, Value, ValueRef, decimal};

impl Conversion<'_> {
    pub(super) fn json(&mut self, input: Input<'_>) -> Result<Value> {
        match input.ty {
            DataType::Json => Ok(input.value.to_value()),
            DataType::Text(ty) if ty.collation == Collation::Binary && self.is_storing() => {
                let message =
                    "Cannot create a JSON value from a string with CHARACTER SET 'binary'.";
                Err(Error::new(Code::INVALID_JSON_CHARSET, message))
            }
            DataType::Text(ty) if ty.collation == Collation::Binary => {
                Err(Error::unsupported("binary strings in JSON"))
            }
            DataType::Text(_) | DataType::Enum(_) | DataType::Set(_) => {
                let normal = json::normalize(&self.text_of(input));
                normal
                    .map(Value::bytes)
                    .map_err(|why| self.invalid_json(why))
            }
            _ if self.is_storing() => Err(self.invalid_json(Invalid::Syntax {
                reason: "not a JSON text, may need CAST",
                position: 0,
            })),
            _ => self.json_scalar(input).map(Value::bytes),
        }
    }

    fn json_scalar(&self, input: Input<'_>) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        let quote =
            |out: &mut Vec<u8>, ty| json::write_string(out, &self.quote(Input { ty, ..input }));
        match (input.value, input.ty) {
            (ValueRef::Real(value), _) => json::write_double(&mut out, value),
            (ValueRef::Exact(value), DataType::Int(_) | DataType::Year) => {
                decimal::write(&mut out, value, 0)
            }
            (ValueRef::Exact(value), DataType::Decimal(ty)) => {
                decimal::write(&mut out, value, ty.held)
            }
            (_, DataType::Date) => quote(&mut out, &DataType::Date),
            (_, DataType::DateTime(_)) => quote(&mut out, &DataType::DateTime(MAX_FRACTION_DIGITS)),
            (_, DataType::Timestamp(_)) => {
                quote(&mut out, &DataType::Timestamp(MAX_FRACTION_DIGITS))
            }
            (_, DataType::Time(_)) => quote(&mut out, &DataType::Time(MAX_FRACTION_DIGITS)),
            (_, ty) => return Err(Error::unsupported(format!("{ty} values in JSON"))),
        }
        Ok(out)
    }

    fn invalid_json(&self, why: Invalid) -> Error {
        let Invalid::Syntax { reason, position } = why else {
            return Error::new(
                Code::JSON_TOO_DEEP,
                "The JSON document exceeds the maximum depth.",
            );
        };
        let fault = format!("\"{reason}\" at position {position}");
        match self.place {
            Some((name, _)) => Error::new(
                Code::INVALID_JSON_TEXT,
                format!("Invalid JSON text: {fault} in value for column '{name}'."),
            ),
            None => Error::new(
                Code::INVALID_JSON_ARGUMENT,
                format!("Invalid JSON text in argument 1 to function cast_as_json: {fault}."),
            ),
        }
    }

    /// Converts the scalar that a document holds to a number, a date or a time.
    pub(super) fn unwrap_json(&mut self, input: Input<'_>, to: &DataType) -> Result<Value> {
        let document = self.text_of(input);
        let (value, ty) = match scalar_of(&document) {
            Some((value, ty)) if !to.is_temporal() || !ty.is_numeric() => (value, ty),
            _ => {
                let message = format!("Invalid JSON value for CAST to {to}");
                self.complain(self.placed(Code::INVALID_JSON_FOR_CAST, &message))?;
                match to.is_numeric() {
                    true => (Value::int(0), DataType::BIGINT),
                    false => (Value::Null, DataType::Null),
                }
            }
        };
        self.run(
            Input {
                value: value.as_ref(),
                ty: &ty,
            },
            to,
        )
    }
}

fn scalar_of(document: &[u8]) -> Option<(Value, DataType)> {
    if let Some(text) = json::as_string(document) {
        return Some((
            Value::bytes(text),
            DataType::varchar(u32::MAX, Collation::DEFAULT),
        ));
    }
    let text = str::from_utf8(document).ok()?;
    let integer = text
        .parse::<bool>()
        .map(i128::from)
        .or_else(|_| text.parse());
    match integer {
        Ok(integer) => Some((Value::int(integer), DataType::BIGINT)),
        Err(_) => Some((Value::Real(text.parse().ok()?), DataType::DOUBLE)),
    }
}
