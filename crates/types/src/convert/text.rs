//! Conversions to character and binary strings.

use std::borrow::Cow;

use super::{Conversion, Input};
use crate::text::Charset;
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
        let (from, to) = (input.ty.charset(), ty.collation.charset());
        let given = self.text_to_fit(input, ty);
        let is_reread = from == to || from == Charset::Binary || to == Charset::Binary;
        let converted = match is_reread {
            true => self.reread(to.convert(&given, from), to)?,
            false => Some(self.translate(&given, from, ty)?),
        };
        let Some(converted) = converted else {
            return Ok(Value::Null);
        };
        let mut text = &converted[..];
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

    /// Checks bytes that are taken to be in `charset`, and keeps them up to the first that is not.
    fn reread<'t>(
        &mut self,
        text: Cow<'t, [u8]>,
        charset: Charset,
    ) -> Result<Option<Cow<'t, [u8]>>> {
        let (valid, invalid) = text.split_at(charset.valid_len(&text, charset));
        if invalid.is_empty() {
            return Ok(Some(text));
        }
        if self.is_storing() {
            self.complain(self.incorrect_string(invalid))?;
            return Ok(Some(valid.to_vec().into()));
        }
        self.warn(invalid_characters(invalid, charset));
        Ok(match charset {
            Charset::Ascii => Some(charset.narrow(&text, charset).into_owned().into()),
            _ if self.settings.sql_mode.strict => None,
            _ => Some(valid.to_vec().into()),
        })
    }

    /// Carries characters into another set. Only a lax column takes `?` for one that is not there.
    fn translate<'t>(
        &mut self,
        text: &'t [u8],
        from: Charset,
        ty: &TextType,
    ) -> Result<Cow<'t, [u8]>> {
        let to = ty.collation.charset();
        let valid = to.valid_len(text, from);
        if valid == text.len() {
            return Ok(text.into());
        }
        if !self.is_storing() {
            return Err(cannot_convert(text, from, to));
        }
        let mut narrowed = to.narrow(text, from).into_owned();
        // MySQL makes one complaint, about whichever flaw comes first.
        let fitting = fitting_bytes(&narrowed, ty);
        if valid < fitting {
            self.complain(self.incorrect_string(&from.encode(&text[valid..])))?;
            narrowed.truncate(fitting);
        }
        Ok(narrowed.into())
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

    fn incorrect_string(&self, bytes: &[u8]) -> Error {
        let message = format!("Incorrect string value: '{}'", first_bytes(bytes));
        self.placed(Code::WRONG_VALUE_FOR_FIELD, &message)
    }
}

/// The complaint about a string whose first bytes are no character.
pub fn invalid_characters(bytes: &[u8], charset: Charset) -> Error {
    let hex: String = bytes
        .iter()
        .take(3)
        .map(|byte| format!("{byte:02X}"))
        .collect();
    let message = format!("Invalid {} character string: '{hex}'", charset.name());
    Error::new(Code::INVALID_CHARACTER_STRING, message)
}

/// The error for text that an operation needs in a character set that cannot hold it.
pub fn cannot_convert(text: &[u8], from: Charset, to: Charset) -> Error {
    let shown = first_bytes(&from.encode(text));
    let (from, to) = (from.name(), to.name());
    let message = format!("Cannot convert string '{shown}' from {from} to {to}");
    Error::new(Code::CANNOT_CONVERT_STRING, message)
}

fn first_bytes(bytes: &[u8]) -> String {
    const SHOWN: usize = 6;
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02X}"),
    };
    let shown: String = bytes.iter().take(SHOWN).map(escape).collect();
    shown + if bytes.len() > SHOWN { "..." } else { "" }
}

/// The length of the longest prefix of whole characters that a type has room for.
fn fitting_bytes(text: &[u8], ty: &TextType) -> usize {
    let length = ty.length as usize;
    if text.len() <= length || ty.collation == Collation::Binary {
        return text.len().min(length);
    }
    match ty.kind {
        TextKind::Large if ty.collation.charset().max_char_len() > 1 => {
            str::from_utf8(text).map_or(length, |text| text.floor_char_boundary(length))
        }
        _ => ty.collation.charset().char_offset(text, length),
    }
}
