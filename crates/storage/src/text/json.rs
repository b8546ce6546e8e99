//! JSON objects as rows: one after another, or in one array.
//!
//! Only the top level of an object is taken apart here, to find each value without building it.

use std::ops::Range;

use foldhash::HashMap;
use serde::de::IgnoredAny;

use super::flaw::{Checked, Flaw, shown};
use super::split::{Cell, Kind, Layout, Purpose, Split, Splitter, Text};
use super::survey::Survey;
use crate::files::{MAX_COLUMNS, too_many_columns};

/// How far from either end of a file the brackets of an array are looked for.
const EDGE_BYTES: u64 = 4096;

#[derive(Debug)]
pub struct Objects {
    body: Range<u64>,
}

impl Objects {
    pub fn new(survey: &Survey<'_>, start: u64) -> Checked<Objects> {
        let Survey { text, memory, .. } = survey;
        let end = text.size();
        let head = text.load(start..end.min(start + EDGE_BYTES), memory)?.bytes;
        let Some(rest) = head.trim_ascii_start().strip_prefix(b"[") else {
            return Ok(Objects { body: start..end });
        };
        let start = start + (head.len() - rest.len()) as u64;
        let tail_start = start.max(end.saturating_sub(EDGE_BYTES));
        let tail = text.load(tail_start..end, memory)?.bytes;
        let unclosed = || Flaw::new(0, "the array of rows is never closed").after(end);
        let rest = tail
            .trim_ascii_end()
            .strip_suffix(b"]")
            .ok_or_else(unclosed)?;
        Ok(Objects {
            body: start..tail_start + rest.len() as u64,
        })
    }
}

impl Layout for Objects {
    fn body(&self) -> Range<u64> {
        self.body.clone()
    }

    fn names(&self) -> &[String] {
        &[]
    }

    fn next_candidate(&self, text: &[u8], from: usize) -> Option<usize> {
        Some(from + 1 + memchr::memchr(b'{', text.get(from + 1..)?)?)
    }

    fn splitter(&self, names: &[String]) -> Box<dyn Splitter> {
        let keys = names.iter().map(|name| name.as_bytes().to_vec());
        Box::new(ObjectSplitter {
            names: names.to_vec(),
            positions: keys.zip(0..).collect(),
            columns: vec![Vec::new(); names.len()],
            rows: 0,
        })
    }
}

struct ObjectSplitter {
    names: Vec<String>,
    positions: HashMap<Vec<u8>, usize>,
    /// The values of each key, with their rows.
    columns: Vec<Vec<(u32, Cell)>>,
    rows: usize,
}

impl ObjectSplitter {
    fn object(&mut self, cursor: &mut Cursor<'_>) -> Checked<()> {
        cursor.expect(b'{', "'{', as each row must be an object")?;
        let (mut column, mut is_over) = (0, cursor.eat(b'}'));
        while !is_over {
            let key = cursor.string()?;
            column = self.position(cursor.text, key, column)?;
            cursor.expect(b':', "':'")?;
            let value = cursor.value()?;
            self.columns[column].push((self.rows as u32, value));
            column += 1;
            is_over = !cursor.eat(b',');
            if is_over {
                cursor.expect(b'}', "',' or '}'")?;
            }
        }
        Ok(())
    }

    /// Keys mostly come in the same order, so the `likely` column is tried first.
    fn position(&mut self, text: &[u8], key: Range<usize>, likely: usize) -> Checked<usize> {
        let (spelled, unescaped);
        spelled = &text[key.start + 1..key.end - 1];
        let name = if spelled
            .iter()
            .fold(false, |found, &byte| found | (byte == b'\\'))
        {
            unescaped = unescape(text, key.clone())?;
            unescaped.as_bytes()
        } else {
            spelled
        };
        if self
            .names
            .get(likely)
            .is_some_and(|known| known.as_bytes() == name)
        {
            return Ok(likely);
        }
        if let Some(&position) = self.positions.get(name) {
            return Ok(position);
        }
        if self.names.len() == MAX_COLUMNS {
            return Err(Flaw::at(key.start as u64, too_many_columns()));
        }
        self.positions.insert(name.to_vec(), self.names.len());
        self.names.push(String::from_utf8_lossy(name).into_owned());
        self.columns.push(Vec::new());
        Ok(self.names.len() - 1)
    }
}

impl Splitter for ObjectSplitter {
    fn split(&mut self, text: Text<'_>, starts: Range<usize>, limit: usize) -> Checked<Split> {
        self.columns.iter_mut().for_each(Vec::clear);
        self.rows = 0;
        let mut cursor = Cursor {
            text: text.bytes,
            at: starts.start,
        };
        loop {
            while cursor.eat(b',') {}
            let end = cursor.at;
            if self.rows == limit || end >= starts.end {
                return Ok(Split {
                    rows: self.rows,
                    end,
                });
            }
            match self.object(&mut cursor) {
                Ok(()) => self.rows += 1,
                Err(flaw) if text.is_whole || cursor.at < text.bytes.len() => return Err(flaw),
                Err(_) => {
                    for column in &mut self.columns {
                        column.retain(|&(row, _)| (row as usize) < self.rows);
                    }
                    return Ok(Split {
                        rows: self.rows,
                        end,
                    });
                }
            }
        }
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn cells(
        &self,
        text: &mut [u8],
        column: usize,
        purpose: Purpose,
        out: &mut Vec<Cell>,
    ) -> Checked<()> {
        let first = out.len();
        if purpose != Purpose::Survey {
            out.resize(first + self.rows, Cell::NULL);
        }
        for &(row, mut cell) in &self.columns[column] {
            if cell.kind == Kind::String && purpose != Purpose::Documents {
                cell = contents(text, cell.range())?;
            }
            match purpose {
                Purpose::Survey => out.push(cell),
                // Of equal keys the last counts, as in MySQL.
                _ => out[first + row as usize] = cell,
            }
        }
        Ok(())
    }
}

fn contents(text: &mut [u8], string: Range<usize>) -> Checked<Cell> {
    let mut inner = string.start + 1..string.end - 1;
    if memchr::memchr(b'\\', &text[inner.clone()]).is_some() {
        let unescaped = unescape(text, string)?;
        inner.end = inner.start + unescaped.len();
        text[inner.clone()].copy_from_slice(unescaped.as_bytes());
    }
    Ok(Cell::new(inner, Kind::String))
}

fn unescape(text: &[u8], string: Range<usize>) -> Checked<String> {
    let start = string.start;
    serde_json::from_slice(&text[string]).map_err(|cause| invalid(start, &cause))
}

fn invalid(offset: usize, cause: &serde_json::Error) -> Flaw {
    let message = cause.to_string();
    let reason = message.split(" at line").next().unwrap_or_default();
    Flaw::new(offset, format!("invalid JSON: {reason}"))
}

/// After an error it is at the end of the text if more text might have helped.
struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while self.text.get(self.at)?.is_ascii_whitespace() {
            self.at += 1;
        }
        Some(self.text[self.at])
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[inline]
    fn expect(&mut self, byte: u8, what: &str) -> Checked<()> {
        if self.eat(byte) {
            Ok(())
        } else {
            Err(self.expected(self.at, what))
        }
    }

    #[cold]
    fn expected(&self, at: usize, what: &str) -> Flaw {
        let rest = shown(&self.text[at..]);
        let found = rest
            .lines()
            .next()
            .map_or("the end".into(), |line| format!("'{line}'"));
        let at = at.min(self.text.trim_ascii_end().len());
        Flaw::new(
            at,
            format!("invalid JSON: found {found} but expected {what}"),
        )
    }

    /// With its quotes.
    #[inline]
    fn string(&mut self) -> Checked<Range<usize>> {
        self.expect(b'"', "a key in double quotes")?;
        let start = self.at - 1;
        while let Some(length) = memchr::memchr3(b'"', b'\\', b'\n', &self.text[self.at..]) {
            self.at += length;
            match self.text[self.at] {
                b'\\' => self.at = self.text.len().min(self.at + 2),
                b'"' => {
                    self.at += 1;
                    return Ok(start..self.at);
                }
                _ => return Err(Flaw::new(start, "invalid JSON: a string is not closed")),
            }
        }
        self.at = self.text.len();
        Err(Flaw::new(start, "invalid JSON: a string is not closed"))
    }

    fn value(&mut self) -> Checked<Cell> {
        let (first, start) = (self.peek(), self.at);
        let kind = match first {
            Some(b'"') => return Ok(Cell::new(self.string()?, Kind::String)),
            Some(b'{' | b'[') => self.nested()?,
            _ => {
                let rest = self.text[start..].iter();
                let is_in_word =
                    |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
                self.at += rest.take_while(is_in_word).count();
                match &self.text[start..self.at] {
                    b"null" => Kind::Null,
                    b"true" | b"false" => Kind::Bool,
                    word if is_number(word) => Kind::Number,
                    _ => return Err(self.expected(start, "a value")),
                }
            }
        };
        Ok(Cell::new(start..self.at, kind))
    }

    fn nested(&mut self) -> Checked<Kind> {
        let start = self.at;
        let mut values =
            serde_json::Deserializer::from_slice(&self.text[start..]).into_iter::<IgnoredAny>();
        if let Some(Err(cause)) = values.next() {
            // A number that is cut short is reported as a bad one, so the position decides.
            let lines = self.text[start..].split_inclusive(|&byte| byte == b'\n');
            let before: usize = lines
                .take(cause.line().saturating_sub(1))
                .map(<[u8]>::len)
                .sum();
            self.at = self.text.len().min(start + before + cause.column());
            return Err(invalid(start + before, &cause));
        }
        self.at += values.byte_offset();
        Ok(Kind::Nested)
    }
}

fn is_number(word: &[u8]) -> bool {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let mut rest = match word.strip_prefix(b"-").unwrap_or(word) {
        [b'0', rest @ ..] => Some(rest),
        unsigned => after_digits(unsigned),
    };
    if let Some([b'.', fraction @ ..]) = rest {
        rest = after_digits(fraction);
    }
    if let Some([b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..]) = rest {
        rest = after_digits(power);
    }
    rest.is_some_and(<[u8]>::is_empty)
}
