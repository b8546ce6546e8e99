//! The plain literals that make up nearly all of a dump, read without tokens.

use super::Lexer;
use super::decode::unquote_into;
use crate::Dialect;
use crate::ast::Cell;

/// Any number of this many digits fits an `i64`.
const MAX_DIGITS: usize = 18;

impl Lexer<'_> {
    /// Takes a plain literal and the `,` or `)` after it, and says whether that was `)`. For
    /// anything else it stays where it is.
    #[inline(always)]
    pub fn take_cell(&mut self, text: &mut Vec<u8>) -> Option<(Cell, bool)> {
        let length = text.len();
        if let Some((cell, rest)) = plain_cell(self.rest().trim_ascii_start(), self.dialect, text)
            && let [mark @ (b',' | b')'), rest @ ..] = rest.trim_ascii_start()
        {
            self.position = self.source.len() - rest.len();
            return Some((cell, *mark == b')'));
        }
        text.truncate(length);
        None
    }
}

/// The plain literal with which `source` begins, and what follows it. Strings go into `text`.
#[inline(always)]
pub fn plain_cell<'a>(
    source: &'a [u8],
    dialect: Dialect,
    text: &mut Vec<u8>,
) -> Option<(Cell, &'a [u8])> {
    match source {
        [b'0'..=b'9', ..] => number(source, 1),
        [b'-', digits @ ..] => number(digits, -1),
        [b'+', digits @ ..] => number(digits, 1),
        [quote @ (b'\'' | b'"'), inner @ ..] if !dialect.quotes_names(*quote) => {
            let (start, end, rest) = string(*quote, dialect, inner, text)?;
            Some((Cell::Text { start, end }, rest))
        }
        [b'_', ..] => {
            let quoted = after_word(b"_binary", source)?.trim_ascii_start();
            let (start, end, rest) = string(b'\'', dialect, quoted.strip_prefix(b"'")?, text)?;
            Some((Cell::Binary { start, end }, rest))
        }
        _ => Some((Cell::Null, after_word(b"NULL", source)?)),
    }
}

fn after_word<'a>(word: &[u8], source: &'a [u8]) -> Option<&'a [u8]> {
    let (start, rest) = source.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

#[inline(always)]
fn string<'a>(
    quote: u8,
    dialect: Dialect,
    inner: &'a [u8],
    text: &mut Vec<u8>,
) -> Option<(u32, u32, &'a [u8])> {
    let start = text.len().try_into().ok()?;
    let rest = unquote_into(quote, dialect, inner, text)?;
    Some((start, text.len().try_into().ok()?, rest))
}

#[inline(always)]
fn number(source: &[u8], sign: i64) -> Option<(Cell, &[u8])> {
    let mut value = 0;
    let whole = append_digits(source, &mut value);
    let (scale, rest) = match &source[whole..] {
        [b'.', fraction @ ..] => {
            let scale = append_digits(fraction, &mut value);
            (scale, (scale > 0).then(|| &fraction[scale..])?)
        }
        rest => (0, rest),
    };
    if whole == 0 || whole + scale > MAX_DIGITS || (sign < 0 && value == 0) {
        return None;
    }
    let (digits, scale) = (sign * value, scale as u8);
    Some((Cell::Number { digits, scale }, rest))
}

/// Returns how many digits `source` begins with. The value is wrong if they are too many.
#[inline(always)]
fn append_digits(source: &[u8], value: &mut i64) -> usize {
    let mut count = 0;
    while let Some(digit @ b'0'..=b'9') = source.get(count) {
        *value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
        count += 1;
    }
    count
}
