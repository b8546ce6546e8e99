//! How bytes make up characters.

use super::{Collation, known_collations, utf8};
use crate::{Code, Error, Result};

/// A character set. In a binary string each byte is a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Charset {
    Utf8mb4,
    Binary,
}

impl Charset {
    pub const ALL: [Charset; 2] = [Charset::Utf8mb4, Charset::Binary];

    pub fn from_name(name: &str) -> Result<Charset> {
        let is_named = |known: &str| known.eq_ignore_ascii_case(name);
        if let Some(charset) = Charset::ALL.into_iter().find(|c| is_named(c.name())) {
            return Ok(charset);
        }
        if known_collations().any(|(charset, _)| is_named(charset)) {
            return Err(Error::unsupported(format_args!("character set {name}")));
        }
        let message = format!("Unknown character set: '{name}'");
        Err(Error::new(Code::UNKNOWN_CHARACTER_SET, message))
    }

    pub const fn name(self) -> &'static str {
        match self {
            Charset::Utf8mb4 => "utf8mb4",
            Charset::Binary => "binary",
        }
    }

    pub const fn default_collation(self) -> Collation {
        match self {
            Charset::Utf8mb4 => Collation::Utf8mb4_0900AiCi,
            Charset::Binary => Collation::Binary,
        }
    }

    /// The most bytes that one character takes.
    pub const fn max_char_len(self) -> u32 {
        match self {
            Charset::Utf8mb4 => 4,
            Charset::Binary => 1,
        }
    }

    pub fn is_valid(self, text: &[u8]) -> bool {
        self == Charset::Binary || str::from_utf8(text).is_ok()
    }

    /// The number of characters. Each malformed byte counts as one.
    #[inline]
    pub fn char_count(self, text: &[u8]) -> usize {
        if self.has_only_single_bytes(text) {
            text.len()
        } else {
            utf8::chars(text).count()
        }
    }

    /// The bytes that the first `count` characters take, or all if there are fewer.
    #[inline]
    pub fn char_offset(self, text: &[u8], count: usize) -> usize {
        let least = count.min(text.len());
        if self.has_only_single_bytes(&text[..least]) {
            return least;
        }
        let mut rest = text;
        for _ in 0..least {
            let Some((_, after)) = utf8::split_first(rest) else {
                break;
            };
            rest = after;
        }
        text.len() - rest.len()
    }

    /// Up to `count` characters after the first `skip`.
    #[inline]
    pub fn slice(self, text: &[u8], skip: usize, count: usize) -> &[u8] {
        let rest = &text[self.char_offset(text, skip)..];
        &rest[..self.char_offset(rest, count)]
    }

    /// The first character of `text`, and the bytes after it.
    #[inline]
    pub(super) fn split_first(self, text: &[u8]) -> Option<(u32, &[u8])> {
        match self {
            Charset::Utf8mb4 => utf8::split_first(text),
            Charset::Binary => text.split_first().map(|(&byte, rest)| (byte.into(), rest)),
        }
    }

    #[inline]
    fn has_only_single_bytes(self, text: &[u8]) -> bool {
        self == Charset::Binary || text.is_ascii()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_by_characters() {
        let text = "aé中😀z".as_bytes();
        assert_eq!(Charset::Utf8mb4.char_count(text), 5);
        assert_eq!(Charset::Utf8mb4.slice(text, 1, 3), "é中😀".as_bytes());
        assert_eq!(Charset::Utf8mb4.slice(text, 4, usize::MAX), b"z");
        assert_eq!(Charset::Utf8mb4.slice(text, usize::MAX, 1), b"");
        assert_eq!(Charset::Binary.slice(text, 1, 2), "é".as_bytes());
        assert_eq!(Charset::Utf8mb4.char_count(b"\xE4\xB8a\xC0\x80"), 5);
    }

    #[test]
    fn tells_unsupported_names_from_unknown_ones() {
        let number = |name| Charset::from_name(name).unwrap_err().code().number;
        assert_eq!(Charset::from_name("UTF8MB4"), Ok(Charset::Utf8mb4));
        assert_eq!(["latin1", "utf8", "latin"].map(number), [1235, 1235, 1115]);
    }
}
