//! The matcher for patterns that are only `%` and literal text, which works on bytes.

use super::Token;
use super::search::Needle;
use crate::Collation;
use crate::text::Charset;
use crate::text::order::Order;
use crate::text::unicode::PRIMARY;

/// The text between a pattern's `%` signs.
#[derive(Clone, Debug)]
pub(super) struct Literals {
    prefix: Needle,
    middle: Vec<Needle>,
    /// Absent if the pattern has no `%`.
    suffix: Option<Needle>,
    is_exact: bool,
    /// Whether no other ASCII text can match than that with these bytes.
    is_plain: bool,
}

impl Literals {
    pub(super) fn new(tokens: &[Token], collation: Collation) -> Option<Literals> {
        let ignore_case = collation.ignores_case();
        let mut middle = tokens
            .split(|&token| token == Token::AnyText)
            .map(|piece| Some(Needle::new(&encode(piece, collation)?, ignore_case)))
            .collect::<Option<Vec<_>>>()?;
        let prefix = middle.remove(0);
        let suffix = middle.pop();
        middle.retain(|needle| needle.len() > 0);
        // Under every collation, such a character equals no other in ASCII but its other case.
        let is_plain = |token: &Token| match *token {
            Token::Char(point) => u8::try_from(point).is_ok_and(|it| PRIMARY.is_plain(it)),
            _ => true,
        };
        Some(Literals {
            is_plain: tokens.iter().all(is_plain),
            prefix,
            middle,
            suffix,
            is_exact: collation.is_exact(),
        })
    }

    /// Whether the bytes at the ends of a text will mostly decide.
    pub(super) fn settles_ends(&self) -> bool {
        self.middle.is_empty() && (self.is_exact || self.is_plain)
    }

    /// Whether the text matches, or `None` if that depends on the weights of its characters.
    #[inline]
    pub(super) fn decide(&self, text: &[u8]) -> Option<bool> {
        let Some(read) = self.refute(text) else {
            return Some(true);
        };
        (self.is_exact || (self.is_plain && read.is_ascii())).then_some(false)
    }

    /// The part of the text whose bytes do not match, if there is one.
    #[inline]
    fn refute<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        let (head, rest) = text.split_at(self.prefix.len().min(text.len()));
        if !self.prefix.equals(head) {
            return Some(head);
        }
        let Some(suffix) = &self.suffix else {
            return (!rest.is_empty()).then_some(head);
        };
        let (inner, tail) = rest.split_at(rest.len().saturating_sub(suffix.len()));
        if !suffix.equals(tail) {
            return Some(tail);
        }
        let found = self
            .middle
            .iter()
            .try_fold(inner, |rest, needle| needle.skip_past(rest));
        found.is_none().then_some(inner)
    }
}

/// The bytes of a run of characters, unless one is `_` or malformed.
fn encode(piece: &[Token], collation: Collation) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for &token in piece {
        let Token::Char(point) = token else {
            return None;
        };
        match collation.charset() {
            Charset::Binary => bytes.push(point as u8),
            _ => {
                bytes.extend(char::from_u32(point)?.encode_utf8(&mut [0; 4]).bytes());
            }
        }
    }
    Some(bytes)
}
