//! Conversions to character and binary strings.

use std::borrow::Cow;

use super::{Conversion, Input};
use crate::{Code, Collation, DataType, Error, Result, TextKind, TextType, Value, ValueRef};
use crate::{decimal, display};

/// Whether a cast holds strings to the target's length.
///
/// A length that was merely derived from the source's type must cut nothing, even where MySQL's
/// derivation falls short of the longest value.
pub fn may_cut(from: &DataType, to: &TextType) -> bool {
    is_padded(to) || to.length < from.text_length()
}

fn is_padded(ty: &TextType) -> bool {
    ty.kind == TextKind::Fixed && ty.collation == Collation::Binary
}

/// Drops trailing spaces, unless the string is binary and they are data.
pub(super) fn without_padding(text: &[u8], collation: Collation) -> &[u8] {
    let last = text
        .iter()
        .rposition(|&byte| byte != b' ' || collation == Collation::Binary);
    &text[..last.map_or(0, |last| last + 1)]
}

impl Conversion<'_> {
    pub(super) fn text(&mut self, input: Input<'_>, ty: &TextType) -> Result<Value> {
        let whole = self.text_to_fit(input, ty);
        let mut text = &whole[..];
        if !ty.collation.charset().is_valid(text) {
            let valid = text
                .utf8_chunks()
                .next()
                .map_or(0, |chunk| chunk.valid().len());
            let invalid;
            (text, invalid) = text.split_at(valid);
            self.complain(self.invalid_string(invalid, ty.collation))?;
            if !self.is_storing() && self.settings.sql_mode.strict {
                return Ok(Value::Null);
            }
        }
        if self.is_storing() || may_cut(input.ty, ty) {
            text = self.cut(text, input, ty)?;
        }
        if is_padded(ty) {
            let mut padded = text.to_vec();
            padded.resize(ty.length as usize, 0);
            return Ok(Value::bytes(padded));
        }
        if self.is_storing() && ty.kind == TextKind::Fixed {
            text = without_padding(text, ty.collation);
        }
        Ok(Value::bytes(text))
    }

    /// A value's text. That of a double depends on the room it has, and a quotient keeps its
    /// hidden digits in a column.
    fn text_to_fit<'v>(&self, input: Input<'v>, ty: &TextType) -> Cow<'v, [u8]> {
        let mut out = Vec::new();
        match (input.value, input.ty) {
            (ValueRef::Real(value), _) => {
                let room = if self.is_storing() {
                    ty.length
                } else {
                    input.ty.text_length()
                };
                display::write_real(&mut out, value, input.ty, room as usize);
            }
            (ValueRef::Exact(value), DataType::Decimal(from)) if self.is_storing() => {
                decimal::write(&mut out, value, from.held);
            }
            _ => return self.text_of(input),
        }
        Cow::Owned(out)
    }

    fn cut<'t>(&mut self, text: &'t [u8], input: Input<'_>, ty: &TextType) -> Result<&'t [u8]> {
        let (kept, lost) = text.split_at(fitting_bytes(text, ty));
        if lost.is_empty() {
            return Ok(kept);
        }
        if !self.is_storing() {
            let name = if ty.collation == Collation::Binary {
                "BINARY"
            } else {
                "CHAR"
            };
            self.warn(self.truncated_incorrect(&format!("{name}({})", ty.length), input));
        } else if !without_padding(lost, ty.collation).is_empty() {
            self.complain(self.too_long(self.data_truncated()))?;
        } else if ty.kind != TextKind::Fixed {
            self.warn(self.data_truncated());
        }
        Ok(kept)
    }

    /// The complaint about a string whose first bytes are no character.
    fn invalid_string(&self, bytes: &[u8], collation: Collation) -> Error {
        if !self.is_storing() {
            let hex: String = bytes
                .iter()
                .take(3)
                .map(|byte| format!("{byte:02X}"))
                .collect();
            let message = format!(
                "Invalid {} character string: '{hex}'",
                collation.charset().name()
            );
            return Error::new(Code::INVALID_CHARACTER_STRING, message);
        }
        let escape = |&byte: &u8| match byte {
            b' '..=b'~' => char::from(byte).to_string(),
            _ => format!("\\x{byte:02X}"),
        };
        let shown: String = bytes.iter().take(6).map(escape).collect();
        let more = if bytes.len() > 6 { "..." } else { "" };
        let message = format!("Incorrect string value: '{shown}{more}'");
        self.placed(Code::WRONG_VALUE_FOR_FIELD, &message)
    }
}

/// The length of the longest prefix of whole characters that a type has room for.
fn fitting_bytes(text: &[u8], ty: &TextType) -> usize {
    let length = ty.length as usize;
    if text.len() <= length || ty.collation == Collation::Binary {
        return text.len().min(length);
    }
    match ty.kind {
        TextKind::Large => {
            str::from_utf8(text).map_or(length, |text| text.floor_char_boundary(length))
        }
        _ => ty.collation.charset().char_offset(text, length),
    }
}
