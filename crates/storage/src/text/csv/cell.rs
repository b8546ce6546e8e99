//! From a cell as it is written to its value.

use std::ops::Range;

use super::Dialect;
use crate::text::split::{Cell, Kind};

impl Dialect {
    /// A cell that starts with any other byte is its own value.
    pub(super) fn first_bytes_to_decode(&self, has_escapes: bool) -> [bool; 256] {
        let mut table = [self.trims || has_escapes; 256];
        let nulls = self.nulls.iter().filter_map(|null| null.bytes().next());
        for byte in nulls.chain(self.quote).chain([b' ']) {
            table[usize::from(byte)] = true;
        }
        table
    }

    #[inline]
    fn is_null(&self, written: &[u8]) -> bool {
        let spells = |null: &[u8]| null.first() == written.first() && null == written;
        self.nulls.iter().any(|null| spells(null.as_bytes()))
    }

    pub(super) fn decode(&self, text: &mut [u8], span: Range<usize>) -> Cell {
        let written = &text[span.clone()];
        let start = span.start + written.iter().take_while(|&&byte| byte == b' ').count();
        let end = span.end
            - text[start..span.end]
                .iter()
                .rev()
                .take_while(|&&byte| byte == b' ')
                .count();
        if end - start >= 2 && Some(text[start]) == self.quote {
            return self.unescape(text, start + 1..end - 1, self.quote);
        }
        let value = if self.trims { start..end } else { span };
        if value.is_empty() {
            Cell::new(value, Kind::Empty)
        } else if self.is_null(&text[start..end]) {
            Cell::new(value, Kind::Null)
        } else {
            self.unescape(text, value, None)
        }
    }

    /// Resolves escapes and doubled quotes, in place.
    fn unescape(&self, text: &mut [u8], range: Range<usize>, quote: Option<u8>) -> Cell {
        let value = &mut text[range.clone()];
        let first = match (quote.or(self.escape), self.escape.or(quote)) {
            (Some(one), Some(other)) => memchr::memchr2(one, other, value),
            _ => None,
        };
        let mut length = first.unwrap_or(value.len());
        let mut at = length;
        while let Some(&byte) = value.get(at) {
            let (byte, written) = match value.get(at + 1) {
                Some(&next) if Some(byte) == self.escape => (escaped(next), 2),
                Some(_) if Some(byte) == quote => (byte, 2),
                _ => (byte, 1),
            };
            value[length] = byte;
            (length, at) = (length + 1, at + written);
        }
        Cell::new(range.start..range.start + length, Kind::Untyped)
    }
}

/// As LOAD DATA reads the character after an escape.
fn escaped(byte: u8) -> u8 {
    match byte {
        b'0' => 0,
        b'b' => 8,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'Z' => 26,
        _ => byte,
    }
}
