//! Conversions to and from JSON.

use super::{Conversion, Input};
use crate::decimal::{self, NumberText};
use crate::json::{self, Invalid, Json, Kind};
use crate::temporal::{DateTime, MAX_FRACTION_DIGITS, Time};
use crate::{Code, Collation, DataType, Error, Result, Settings, Value, ValueRef};

/// A value that a scalar has been read as, with its type.
type Typed = (Value, DataType);

/// What is wrong with a scalar that can be used nonetheless.
#[derive(Clone, Copy)]
enum Flaw {
    Invalid,
    OutOfRange,
}

/// A scalar as a number, a date or a time of type `to`, if it is one without loss, as JSON_VALUE
/// wants it. Rounding is no loss.
pub fn json_scalar_as(json: Json<'_>, to: &DataType, settings: &Settings) -> Option<Value> {
    let cast = |to: &DataType| {
        let mut is_flawed = false;
        let (value, warn) = (ValueRef::Bytes(json.0), &mut |_| is_flawed = true);
        let value = super::cast(value, &DataType::Json, to, settings, warn);
        value.ok().filter(|_| !is_flawed)
    };
    match *to {
        DataType::Int(_) => cast(to).filter(|value| {
            let is_negative = json.content().trim_ascii().starts_with(b"-");
            let has_wrapped = |value: i128| value != 0 && (value < 0) != is_negative;
            !value.as_i128().is_some_and(has_wrapped)
        }),
        DataType::Year => {
            cast(&DataType::BIGINT).filter(|year| matches!(year.as_i64(), Some(0 | 1901..=2155)))
        }
        DataType::DateTime(digits) => {
            let parsed = DateTime::parse(json.content(), &settings.time_zone)?;
            let moment = DateTime(cast(&DataType::DateTime(MAX_FRACTION_DIGITS))?.as_i64()?);
            (parsed.has_both || json.kind() != Kind::String)
                .then(|| Value::int(moment.truncate(digits).0))
        }
        DataType::Time(digits) => {
            let time = Time(cast(&DataType::Time(MAX_FRACTION_DIGITS))?.as_i64()?);
            Some(Value::int(time.truncate(digits).0))
        }
        _ => cast(to),
    }
}

impl Conversion<'_> {
    pub(super) fn json(&mut self, input: Input<'_>) -> Result<Value> {
        let is_binary = input.ty.collation() == Collation::Binary;
        match input.ty {
            DataType::Json => Ok(input.value.to_value()),
            DataType::Text(_) if is_binary && self.is_storing() => Err(json::binary_text()),
            DataType::Text(_) if !is_binary => self.parse_json(input),
            DataType::Enum(_) | DataType::Set(_) if self.is_storing() => self.parse_json(input),
            _ if self.is_storing() => Err(self.invalid_json(Invalid::Syntax {
                reason: "not a JSON text, may need CAST",
                position: 0,
            })),
            _ => {
                let mut scalar = Vec::new();
                json::write_scalar(&mut scalar, input.value, input.ty, self.settings)?;
                Ok(Value::bytes(scalar))
            }
        }
    }

    fn parse_json(&self, input: Input<'_>) -> Result<Value> {
        let normal = json::normalize(&self.text_of(input));
        Ok(Value::bytes(normal.map_err(|why| self.invalid_json(why))?))
    }

    fn invalid_json(&self, why: Invalid) -> Error {
        let (Invalid::Syntax { reason, position }, Some((name, _))) = (why, self.place) else {
            return why.in_argument(1, "cast_as_json");
        };
        let message = format!(
            "Invalid JSON text: \"{reason}\" at position {position} in value for column '{name}'."
        );
        Error::new(Code::INVALID_JSON_TEXT, message)
    }

    /// Converts the scalar that a document holds to a number, a date or a time.
    pub(super) fn unwrap_json(&mut self, input: Input<'_>, to: &DataType) -> Result<Value> {
        let ValueRef::Bytes(document) = input.value else {
            return Ok(Value::Null);
        };
        let json = Json(document);
        let (target, read) = match to {
            // A column reads the document's text, quotes and all.
            DataType::Year if self.is_storing() => {
                let value = ValueRef::Bytes(&json::unmarked(document));
                let ty = &DataType::varchar(u32::MAX, Collation::DEFAULT);
                return self.run(Input { value, ty }, to);
            }
            DataType::Int(_) | DataType::Year => ("INTEGER", read_integer(json)),
            DataType::Decimal(_) => ("DECIMAL", read_decimal(json)),
            _ if to.is_numeric() => ("DOUBLE", read_double(json)),
            _ => ("DATE/TIME/DATETIME/TIMESTAMP", self.read_temporal(json, to)),
        };
        let (value, ty) = match read {
            Ok(typed) => typed,
            Err((flaw, typed)) => {
                self.complain(self.unfit_json(flaw, target))?;
                typed
            }
        };
        let (value, ty) = (value.as_ref(), &ty);
        self.run(Input { value, ty }, to)
    }

    fn unfit_json(&self, flaw: Flaw, target: &str) -> Error {
        let (code, what) = match flaw {
            Flaw::Invalid => (Code::INVALID_JSON_FOR_CAST, "Invalid"),
            Flaw::OutOfRange => (Code::JSON_OUT_OF_RANGE, "Out of range"),
        };
        self.placed(code, &format!("{what} JSON value for CAST to {target}"))
    }

    fn read_temporal(&self, json: Json<'_>, to: &DataType) -> Read {
        let (text, settings) = (json.content(), self.settings);
        let value = match (json.kind(), to) {
            (Kind::Time | Kind::String, DataType::Time(_)) => {
                let parsed = Time::parse(text, &settings.time_zone);
                // A mere number is no time here.
                let parsed =
                    parsed.filter(|it| !it.truncated && (it.has_both || text.contains(&b':')));
                parsed.map(|it| (it.value.0, DataType::Time(MAX_FRACTION_DIGITS)))
            }
            (_, DataType::Time(_)) => None,
            (kind @ (Kind::Date | Kind::DateTime | Kind::Timestamp | Kind::String), _) => {
                let parsed = DateTime::parse(text, &settings.time_zone).filter(|it| {
                    let is_allowed = it.value.date().is_allowed(settings.sql_mode);
                    !it.truncated && (is_allowed || kind != Kind::String)
                });
                parsed.map(|it| (it.value.0, DataType::DateTime(MAX_FRACTION_DIGITS)))
            }
            _ => None,
        };
        let typed = value.map(|(value, ty)| (Value::int(value), ty));
        typed.ok_or((Flaw::Invalid, (Value::Null, DataType::Null)))
    }
}

/// A scalar as a value, or its flaw and the value that stands in for it.
type Read = std::result::Result<Typed, (Flaw, Typed)>;

fn integer(value: i128) -> Typed {
    let ty = match value > i64::MAX.into() {
        true => DataType::UNSIGNED_BIGINT,
        false => DataType::BIGINT,
    };
    (Value::int(value), ty)
}

fn flawed_if(is_flawed: bool, flaw: Flaw, typed: Typed) -> Read {
    if is_flawed {
        return Err((flaw, typed));
    }
    Ok(typed)
}

/// A number or a boolean in its own type. Any other value is an invalid zero.
fn read_number(json: Json<'_>) -> Read {
    let typed = match json.kind() {
        Kind::Boolean => Some(integer((json.0 == b"true").into())),
        Kind::Integer | Kind::Unsigned => json.integer().map(integer),
        Kind::Decimal => decimal::parse_literal(json.content())
            .map(|(value, ty)| (Value::Exact(value), DataType::Decimal(ty))),
        Kind::Double => (json.double()).map(|value| (Value::Real(value), DataType::DOUBLE)),
        _ => None,
    };
    typed.ok_or((Flaw::Invalid, integer(0)))
}

fn read_integer(json: Json<'_>) -> Read {
    let (value, max, is_invalid) = match json.kind() {
        Kind::Double => {
            let value = json.double().unwrap_or(0.0).round_ties_even() as i128;
            (value, i64::MAX.into(), false)
        }
        Kind::String => {
            let text = json.unquoted();
            let number = NumberText::scan(&text);
            let add = |value: i128, digit: &u8| {
                (value.saturating_mul(10)).saturating_add((digit - b'0').into())
            };
            let magnitude = number.whole.iter().fold(0, add);
            let is_whole = !number.whole.is_empty()
                && number.whole.as_ptr_range().end == text.as_ptr_range().end;
            let sign = if number.negative { -1 } else { 1 };
            (sign * magnitude, u64::MAX.into(), !is_whole)
        }
        Kind::Decimal => {
            let rounded = NumberText::scan(json.content()).scaled(0);
            let beyond = if json.content().starts_with(b"-") {
                i128::MIN
            } else {
                i128::MAX
            };
            let value = rounded.and_then(|value| value.to_i128());
            (value.unwrap_or(beyond), u64::MAX.into(), false)
        }
        _ => return read_number(json),
    };
    let clamped = value.clamp(i64::MIN.into(), max);
    let typed = flawed_if(clamped != value, Flaw::OutOfRange, integer(clamped))?;
    flawed_if(is_invalid, Flaw::Invalid, typed)
}

fn read_decimal(json: Json<'_>) -> Read {
    if json.kind() != Kind::String {
        return read_number(json);
    }
    let text = json.unquoted();
    let number = NumberText::scan(&text);
    if number.text.is_empty() {
        return Err((Flaw::Invalid, integer(0)));
    }
    let ty = DataType::varchar(u32::MAX, Collation::DEFAULT);
    let typed = (Value::bytes(number.text), ty);
    flawed_if(number.truncated, Flaw::Invalid, typed)
}

fn read_double(json: Json<'_>) -> Read {
    if json.kind() != Kind::String {
        return read_number(json);
    }
    let text = json.unquoted();
    let number = NumberText::scan(&text);
    let value = number.to_f64();
    let typed = (
        Value::Real(value.clamp(f64::MIN, f64::MAX)),
        DataType::DOUBLE,
    );
    let typed = flawed_if(value.is_infinite(), Flaw::OutOfRange, typed)?;
    let is_invalid = text.trim_ascii_start() != number.text;
    flawed_if(is_invalid, Flaw::Invalid, typed)
}
