//! Converting a value of any type to any other.
//!
//! [`cast`] and [`assign`] share one matrix, with a module for each family of targets. They part
//! ways only over a value that does not fit: an expression warns and carries on, while a column
//! refuses it in strict mode.

mod flaw;
mod geometry;
mod json;
mod literal;
mod member;
mod number;
mod reading;
mod temporal;
#[cfg(test)]
mod tests;
mod text;
mod year;

use std::borrow::Cow;

use crate::text::Charset;
use crate::{DataType, Error, Field, Result, Settings, Value, ValueRef, display};

pub use json::json_scalar_as;
pub use literal::{TemporalKind, temporal_literal};
pub use reading::{Reading, read_temporal};
pub use text::{cannot_convert, invalid_characters, may_cut};

/// Converts a value in an expression, for `CAST` or because an operator needs another type.
pub fn cast(
    value: ValueRef<'_>,
    from: &DataType,
    to: &DataType,
    settings: &Settings,
    warn: &mut dyn FnMut(Error),
) -> Result<Value> {
    let input = Input { value, ty: from };
    let mut conversion = Conversion {
        settings,
        warn,
        place: None,
    };
    conversion.run(input, to)
}

/// Converts a value to store it in a column. Rows are numbered from 1, for messages.
///
/// NULL stays NULL: what it means for a NOT NULL column depends on the statement.
pub fn assign(
    value: ValueRef<'_>,
    from: &DataType,
    field: &Field,
    row_number: usize,
    settings: &Settings,
    warn: &mut dyn FnMut(Error),
) -> Result<Value> {
    let input = Input { value, ty: from };
    let mut conversion = Conversion {
        settings,
        warn,
        place: Some((&field.name, row_number)),
    };
    conversion.run(input, &field.ty)
}

#[derive(Clone, Copy)]
struct Input<'a> {
    value: ValueRef<'a>,
    ty: &'a DataType,
}

struct Conversion<'a> {
    settings: &'a Settings,
    warn: &'a mut dyn FnMut(Error),
    /// The column and the row that the value is for, unless it stays in an expression.
    place: Option<(&'a str, usize)>,
}

impl Conversion<'_> {
    fn run(&mut self, input: Input<'_>, to: &DataType) -> Result<Value> {
        if input.value == ValueRef::Null {
            return Ok(Value::Null);
        }
        if *input.ty == DataType::Json
            && (to.is_numeric() || to.is_temporal() || *to == DataType::Year)
        {
            return self.unwrap_json(input, to);
        }
        match to {
            DataType::Null => Ok(Value::Null),
            DataType::Int(ty) => self.int(input, *ty),
            DataType::Decimal(ty) => self.decimal(input, *ty),
            DataType::Float(ty) => self.float(input, *ty),
            DataType::Double(ty) => self.real(input, *ty, f64::MAX).map(Value::Real),
            DataType::Bit(bits) => self.bits(input, *bits),
            DataType::Year => self.year(input),
            DataType::Date => self.date(input),
            DataType::DateTime(digits) => self.datetime(input, *digits),
            DataType::Timestamp(digits) => self.timestamp(input, *digits),
            DataType::Time(digits) => self.time(input, *digits),
            DataType::Text(ty) => self.text(input, ty),
            DataType::Enum(members) => self.enum_member(input, members),
            DataType::Set(members) => self.set_members(input, members),
            DataType::Json => self.json(input),
            DataType::Geometry => self.geometry(input),
        }
    }

    fn is_storing(&self) -> bool {
        self.place.is_some()
    }

    fn text_of<'v>(&self, input: Input<'v>) -> Cow<'v, [u8]> {
        if let ValueRef::Bytes(bytes) = input.value {
            return match input.ty {
                DataType::Json => crate::json::unmarked(bytes),
                _ => Cow::Borrowed(bytes),
            };
        }
        let mut out = Vec::new();
        display::write_value(&mut out, input.value, input.ty, self.settings);
        Cow::Owned(out)
    }

    /// A value's text as `charset` holds it, with `?` for the characters that it lacks.
    fn text_in<'v>(&self, input: Input<'v>, charset: Charset) -> Cow<'v, [u8]> {
        let from = input.ty.charset();
        match self.text_of(input) {
            Cow::Borrowed(text) => charset.convert(text, from),
            Cow::Owned(text) => Cow::Owned(charset.convert(&text, from).into_owned()),
        }
    }
}
