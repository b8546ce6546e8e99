//! Reading a document where it lies.

use std::borrow::Cow;
use std::iter::from_fn;
use std::ops::Range;

use super::{mark, string};

/// One value of a document in normal form, with its mark. Other bytes read as nonsense, but safely.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a>(pub &'a [u8]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Boolean,
    Integer,
    Unsigned,
    Decimal,
    Double,
    String,
    Date,
    Time,
    DateTime,
    Timestamp,
    /// The bytes of a binary string or a BIT.
    Opaque,
    Array,
    Object,
}

impl Kind {
    pub fn is_number(self) -> bool {
        matches!(
            self,
            Kind::Integer | Kind::Unsigned | Kind::Decimal | Kind::Double
        )
    }

    /// The kind that MySQL gives an integer in the text of a document.
    pub(super) fn of_integer(value: i128) -> Kind {
        if value > u32::MAX.into() {
            Kind::Unsigned
        } else {
            Kind::Integer
        }
    }
}

impl<'a> Json<'a> {
    pub const NULL: Json<'static> = Json(b"null");

    #[inline]
    pub fn kind(self) -> Kind {
        match self.0.first() {
            None | Some(b'n') => Kind::Null,
            Some(b't' | b'f') => Kind::Boolean,
            Some(b'"') => Kind::String,
            Some(b'[') => Kind::Array,
            Some(b'{') => Kind::Object,
            Some(b'\t' | b'\n' | b'\r') => mark::kind(self.0).unwrap_or(Kind::Null),
            _ => self.integer().map_or(Kind::Double, Kind::of_integer),
        }
    }

    #[inline]
    pub fn is_array(self) -> bool {
        self.0.first() == Some(&b'[')
    }

    #[inline]
    pub fn is_object(self) -> bool {
        self.0.first() == Some(&b'{')
    }

    #[inline]
    pub fn is_scalar(self) -> bool {
        !self.is_array() && !self.is_object()
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.0 == Json::NULL.0
    }

    /// The text after the value's own mark, without the quotes of a string, and with its escapes.
    #[inline]
    pub fn content(self) -> &'a [u8] {
        match mark::skip(self.0) {
            [b'"', content @ .., b'"'] => content,
            content => content,
        }
    }

    /// Whether it is printed in quotes, as dates and opaque values are too.
    #[inline]
    pub fn is_quoted(self) -> bool {
        self.0.last() == Some(&b'"')
    }

    /// The text that JSON_UNQUOTE gives.
    #[inline]
    pub fn unquoted(self) -> Cow<'a, [u8]> {
        match self.is_quoted() {
            true => string::unescape(self.content()),
            false => mark::unmarked(self.content()),
        }
    }

    pub fn write_unquoted(self, out: &mut Vec<u8>) {
        match self.is_quoted() {
            true => string::write_unescaped(out, self.content()),
            false => mark::write_unmarked(out, self.content()),
        }
    }

    /// Whether its [content](Json::content) is its [unquoted](Json::unquoted) text.
    #[inline]
    pub fn is_plain(self) -> bool {
        let content = self.content();
        match self.is_quoted() {
            true => string::next_special(content, 0) == content.len(),
            false => self.is_scalar() || !mark::has_marks(content),
        }
    }

    /// The value of a number that is written as an integer of 64 bits, signed or not.
    #[inline]
    pub fn integer(self) -> Option<i128> {
        let (negative, digits) = match mark::skip(self.0) {
            [b'-', digits @ ..] => (true, digits),
            digits => (false, digits),
        };
        digits.first()?;
        let magnitude = digits.iter().try_fold(0u64, |value, byte| {
            let digit = char::from(*byte).to_digit(10)?;
            value.checked_mul(10)?.checked_add(digit.into())
        })?;
        let value = i128::from(magnitude) * if negative { -1 } else { 1 };
        (value >= i64::MIN.into()).then_some(value)
    }

    /// The value of any number.
    #[inline]
    pub fn double(self) -> Option<f64> {
        str::from_utf8(mark::skip(self.0)).ok()?.parse().ok()
    }

    /// The elements of an array. Any other value has none.
    #[inline]
    pub fn elements(self) -> impl Iterator<Item = Json<'a>> + Clone {
        let mut rest = self.inside(b'[');
        from_fn(move || (!rest.is_empty()).then(|| take_value(&mut rest)))
    }

    /// The elements of an array, or any other value as if it were alone in one.
    pub fn wrapped(self) -> impl Iterator<Item = Json<'a>> + Clone {
        self.elements().chain((!self.is_array()).then_some(self))
    }

    /// The members of an object, each key with its escapes. Any other value has none.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (&'a [u8], Json<'a>)> + Clone {
        let mut rest = self.inside(b'{');
        from_fn(move || {
            (!rest.is_empty()).then(|| (take_value(&mut rest).content(), take_value(&mut rest)))
        })
    }

    /// The value for a key, which is given with its escapes.
    #[inline]
    pub fn member(self, key: &[u8]) -> Option<Json<'a>> {
        let found = self.members().find(|(own, _)| *own == key);
        found.map(|(_, value)| value)
    }

    /// The elements of an array, or the values of an object.
    pub fn children(self) -> impl Iterator<Item = Json<'a>> {
        let values = self.members().map(|(_, value)| value);
        self.elements().chain(values)
    }

    /// Where a part of this value's text lies within it.
    #[inline]
    pub fn range_of(self, part: &[u8]) -> Range<usize> {
        let start = part.as_ptr().addr() - self.0.as_ptr().addr();
        start..start + part.len()
    }

    /// What tells a value from the others of its document, even equal ones.
    pub fn identity(self) -> usize {
        self.0.as_ptr().addr()
    }

    #[inline]
    fn inside(self, opening: u8) -> &'a [u8] {
        match self.0 {
            [first, inside @ .., _] if *first == opening => inside,
            _ => &[],
        }
    }
}

/// Takes a value or a key off the front, with the comma or colon and the space after it.
#[inline]
fn take_value<'a>(rest: &mut &'a [u8]) -> Json<'a> {
    let start = rest.len() - mark::skip(rest).len();
    let end = match rest.get(start) {
        Some(b'"') => string_end(rest, start + 1),
        Some(b'[' | b'{') => container_end(rest, usize::MAX).unwrap_or(rest.len()),
        _ => (rest.iter().position(|&byte| byte == b',')).unwrap_or(rest.len()),
    };
    let (value, after) = rest.split_at(end);
    *rest = after.get(2..).unwrap_or(&after[after.len()..]);
    Json(value)
}

/// The end of the string whose content starts at `at`.
#[inline]
fn string_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = string::next_special(text, at);
        match text.get(at) {
            None => return text.len(),
            Some(b'"') => return at + 1,
            Some(_) => at += 2,
        }
    }
}

/// The end of the array or object that the text starts with, unless it nests beyond `limit`.
#[inline]
fn container_end(text: &[u8], limit: usize) -> Option<usize> {
    let (mut at, mut depth) = (0, 0);
    while let Some(byte) = text.get(at) {
        at += 1;
        match byte {
            b'"' => at = string_end(text, at),
            b'[' | b'{' if depth == limit => return None,
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth <= 1 => break,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
    }
    Some(at)
}

pub(super) fn nests_deeper(document: &[u8], limit: usize) -> bool {
    container_end(document, limit).is_none()
}
