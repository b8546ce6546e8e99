//! Finding the fields of one record, by the rules of LOAD DATA.
//!
//! These are not the rules of CSV. A quote closes a field only before a terminator, and once a
//! record has all its fields, quotes no longer hide the end of its line.

use std::ops::Range;

use memchr::{memchr2, memchr3};
use porpoise_syntax::ast::TextFormat;

/// What comes next cannot be told without more of the file.
pub(super) struct Incomplete;

type Scan<T> = Result<T, Incomplete>;

pub(super) struct Field {
    /// Without the quotes.
    text: Range<usize>,
    quoting: Quoting,
    /// Whether the value differs from the text, through escapes or doubled quotes.
    is_escaped: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Closed,
    /// It runs to the end of the file, and keeps its opening quote.
    Unclosed,
}

#[derive(PartialEq)]
enum Terminator {
    Field,
    Line,
}

/// A position in the part of a file that is at hand.
pub(super) struct Splitter<'a> {
    /// It has a field terminator. Without a line terminator, a record ends with its last field.
    pub format: &'a TextFormat,
    pub text: &'a [u8],
    /// Whether the file ends with `text`.
    pub is_last: bool,
    pub at: usize,
}

impl Splitter<'_> {
    /// Adds up to `width` fields, or none at the end of the file. Says if the line has more.
    pub fn record(&mut self, width: usize, fields: &mut Vec<Field>) -> Scan<bool> {
        while fields.len() < width {
            if self.peek()?.is_none() {
                return Ok(false);
            }
            let (field, terminator) = self.field()?;
            fields.push(field);
            if terminator == Terminator::Line {
                return Ok(false);
            }
        }
        self.skip_line()
    }

    /// Says whether there was any text before a line terminator.
    pub fn skip_line(&mut self) -> Scan<bool> {
        let (start, line_end) = (self.at, &self.format.line_end);
        let Some(&first) = line_end.first() else {
            return Ok(false);
        };
        let escape = self.format.escape;
        while let Some(byte) = self.seek(|rest| memchr2(first, escape.unwrap_or(first), rest))? {
            let end = self.at;
            if Some(byte) == escape {
                self.at = self.text.len().min(end + 2);
            } else if self.eat(line_end)? {
                return Ok(end > start);
            } else {
                self.at += 1;
            }
        }
        Ok(false)
    }

    #[inline]
    fn field(&mut self) -> Scan<(Field, Terminator)> {
        match self.format.quote {
            Some(quote) if self.text[self.at] == quote => self.quoted(quote),
            _ => self.bare(),
        }
    }

    #[inline]
    fn bare(&mut self) -> Scan<(Field, Terminator)> {
        let (format, start, mut is_escaped) = (self.format, self.at, false);
        let field_end = format.field_end[0];
        let line_end = format.line_end.first().copied().unwrap_or(field_end);
        let escape = format.escape.unwrap_or(field_end);
        let (end, terminator) = loop {
            self.seek(|rest| memchr3(field_end, line_end, escape, rest))?;
            let end = self.at;
            if self.eat_escape()? {
                is_escaped = true;
            } else if let Some(terminator) = self.terminator()? {
                break (end, terminator);
            } else {
                self.at += 1;
            }
        };
        let field = Field {
            text: start..end,
            quoting: Quoting::Bare,
            is_escaped,
        };
        Ok((field, terminator))
    }

    fn quoted(&mut self, quote: u8) -> Scan<(Field, Terminator)> {
        self.at += 1;
        let (start, mut is_escaped) = (self.at, false);
        let escape = self.format.escape.unwrap_or(quote);
        let (end, quoting, terminator) = loop {
            if self.seek(|rest| memchr2(quote, escape, rest))?.is_none() {
                break (self.at, Quoting::Unclosed, Terminator::Line);
            }
            let end = self.at;
            if self.eat_escape()? || self.eat(&[quote; 2])? {
                is_escaped = true;
                continue;
            }
            self.at += 1;
            if let Some(terminator) = self.terminator()? {
                break (end, Quoting::Closed, terminator);
            }
        };
        let field = Field {
            text: start..end,
            quoting,
            is_escaped,
        };
        Ok((field, terminator))
    }

    /// The end of the file ends a line too.
    #[inline]
    fn terminator(&mut self) -> Scan<Option<Terminator>> {
        let format = self.format;
        if self.peek()?.is_none() || (!format.line_end.is_empty() && self.eat(&format.line_end)?) {
            return Ok(Some(Terminator::Line));
        }
        Ok(self.eat(&format.field_end)?.then_some(Terminator::Field))
    }

    /// Passes over an escape character and what it applies to.
    #[inline]
    fn eat_escape(&mut self) -> Scan<bool> {
        let length = match self.text[self.at..] {
            [byte, ..] if Some(byte) != self.format.escape => 0,
            [] => 0,
            [_] if self.is_last => 1,
            [_] => return Err(Incomplete),
            [byte, next, ..] => 2 * usize::from(self.is_escape(byte, next)),
        };
        self.at += length;
        Ok(length > 0)
    }

    /// A quote that is also the escape character escapes only itself.
    fn is_escape(&self, byte: u8, next: u8) -> bool {
        Some(byte) == self.format.escape && (Some(byte) != self.format.quote || next == byte)
    }

    #[inline]
    fn eat(&mut self, expected: &[u8]) -> Scan<bool> {
        let rest = &self.text[self.at..];
        // Terminators are too short for a call to `memcmp` to pay.
        let agrees = expected.iter().zip(rest).all(|(a, b)| a == b);
        if !agrees || rest.len() < expected.len() {
            return if agrees && !self.is_last {
                Err(Incomplete)
            } else {
                Ok(false)
            };
        }
        self.at += expected.len();
        Ok(true)
    }

    /// Moves to what `find` finds, or else to the end of the file.
    #[inline]
    fn seek(&mut self, find: impl FnOnce(&[u8]) -> Option<usize>) -> Scan<Option<u8>> {
        let rest = &self.text[self.at..];
        self.at += find(rest).unwrap_or(rest.len());
        self.peek()
    }

    #[inline]
    fn peek(&self) -> Scan<Option<u8>> {
        match self.text.get(self.at) {
            None if !self.is_last => Err(Incomplete),
            byte => Ok(byte.copied()),
        }
    }

    /// Appends a field's value. Says whether it has one, which NULL has not.
    #[inline]
    pub fn write_value(&self, field: &Field, out: &mut Vec<u8>) -> bool {
        let (text, start) = (&self.text[field.text.clone()], out.len());
        if field.quoting == Quoting::Unclosed {
            out.extend(self.format.quote);
        }
        if field.is_escaped {
            self.unescape(text, field.quoting, out);
        } else {
            out.extend_from_slice(text);
        }
        let is_null = match &out[start..] {
            b"N" => field.is_escaped,
            b"NULL" => field.quoting == Quoting::Bare && self.format.quote.is_some(),
            _ => false,
        };
        if is_null {
            out.truncate(start);
        }
        !is_null
    }

    fn unescape(&self, mut text: &[u8], quoting: Quoting, out: &mut Vec<u8>) {
        let quote = self.format.quote.filter(|_| quoting != Quoting::Bare);
        while let [first, rest @ ..] = text {
            let byte;
            (byte, text) = match *rest {
                [next, ref after @ ..] if self.is_escape(*first, next) => (escaped(next), after),
                [next, ref after @ ..] if Some(next) == quote && next == *first => (next, after),
                _ => (*first, rest),
            };
            out.push(byte);
        }
    }
}

fn escaped(byte: u8) -> u8 {
    match byte {
        b'0' => 0,
        b'b' => 0x08,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'Z' => 0x1A,
        other => other,
    }
}
