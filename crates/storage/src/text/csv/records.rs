//! Finding where cells and rows end.

use super::Dialect;
use super::marks::{Marks, Span};
use crate::files::{MAX_COLUMNS, too_many_columns};
use crate::text::flaw::{Checked, Flaw, shown};
use crate::text::split::Text;

pub struct Records<'a> {
    text: Text<'a>,
    dialect: &'a Dialect,
    marks: Marks<'a>,
    position: usize,
    met_escape: bool,
}

impl<'a> Records<'a> {
    pub fn new(text: Text<'a>, start: usize, dialect: &'a Dialect) -> Records<'a> {
        let quote = if dialect.is_batch {
            Some(b'"')
        } else {
            dialect.quote
        };
        let [quote, escape] = [quote, dialect.escape].map(|byte| byte.unwrap_or(b'\n'));
        let wanted = [dialect.delimiter, b'\n', b'\r', quote, escape];
        let marks = Marks::new(text.bytes, start, wanted);
        Records {
            text,
            dialect,
            marks,
            position: start,
            met_escape: false,
        }
    }

    /// Where the next record starts.
    pub fn position(&self) -> usize {
        self.position
    }

    pub fn met_escape(&self) -> bool {
        self.met_escape
    }

    /// Appends the cells of the next record, and tells whether there was a whole one.
    #[inline]
    pub fn read(&mut self, spans: &mut Vec<Span>) -> Checked<bool> {
        let Text { bytes, is_whole } = self.text;
        let (mut start, most) = (self.position, spans.len() + MAX_COLUMNS);
        let (end, next) = loop {
            start = self.marks.pass_cells(start, spans, most);
            if spans.len() >= most {
                return Err(Flaw::at(start as u64, too_many_columns()));
            }
            let Some(at) = self.marks.next() else {
                if !is_whole || self.position == bytes.len() {
                    return Ok(false);
                }
                break (bytes.len(), bytes.len());
            };
            match bytes[at] {
                b'\n' => break (at, at + 1),
                b'\r' => match bytes.get(at + 1) {
                    Some(b'\n') => break (at, self.marks.next().unwrap_or(at) + 1),
                    None if !is_whole => return Ok(false),
                    _ if self.dialect.is_batch => {}
                    _ => break (at, at + 1),
                },
                byte if Some(byte) == self.dialect.escape => self.pass_escape(start, at)?,
                _ => self.pass_quote(start, at)?,
            }
        };
        spans.push(Span::new(start, end));
        self.position = next;
        Ok(true)
    }

    fn pass_escape(&mut self, cell: usize, at: usize) -> Checked<()> {
        self.met_escape = true;
        let rest = &self.text.bytes[at + 1..];
        let is_known = match rest {
            [] | [b'0' | b't' | b'n' | b'r' | b'\\' | b'\t' | b'\n', ..] => true,
            [b'N'] | [b'N', b'\t' | b'\n' | b'\r', ..] => at == cell,
            _ => false,
        };
        if self.dialect.is_batch && !is_known {
            return Err(Flaw::new(
                at,
                "a backslash starts no escape; use escape => ''",
            ));
        }
        if rest.first().is_some_and(|&byte| self.marks.includes(byte)) {
            self.marks.next();
        }
        Ok(())
    }

    /// A quote is text, as in `5" disk`, unless only padding is before it in its cell.
    fn pass_quote(&mut self, cell: usize, opening: usize) -> Checked<()> {
        let bytes = self.text.bytes;
        if !bytes[cell..opening].iter().rev().all(|&byte| byte == b' ') {
            return Ok(());
        }
        if self.dialect.is_batch {
            return check_not_quoted(bytes, opening);
        }
        while let Some(at) = self.marks.next() {
            if Some(bytes[at]) == self.dialect.escape {
                self.pass_escape(cell, at)?;
            } else if bytes[at] == bytes[opening] {
                if bytes.get(at + 1) != Some(&bytes[opening]) {
                    return self.check_cell_ends(opening, at + 1);
                }
                self.marks.next();
            }
        }
        if self.text.is_whole {
            let cause = "a quote is never closed; if quotes are mere text, use quote => ''";
            return Err(Flaw::new(opening, cause));
        }
        Ok(())
    }

    #[inline]
    fn check_cell_ends(&self, opening: usize, at: usize) -> Checked<()> {
        let (bytes, delimiter) = (self.text.bytes, self.dialect.delimiter);
        match bytes[at..]
            .iter()
            .find(|&&byte| byte != b' ' || byte == delimiter)
        {
            Some(&byte) if byte != delimiter && byte != b'\n' && byte != b'\r' => {
                let value = shown(&bytes[opening..]);
                let cause = format!(
                    "the quoted value {} is not closed at the end of its field; use \
                     escape => '\\\\' if a backslash escapes quotes, or quote => '' if they are mere text",
                    value.lines().next().unwrap_or_default()
                );
                Err(Flaw::new(opening, cause))
            }
            _ => Ok(()),
        }
    }
}

/// A cell such as `"say ""hi"""` shows that a spreadsheet wrote the file.
fn check_not_quoted(bytes: &[u8], opening: usize) -> Checked<()> {
    let rest = &bytes[opening + 1..];
    let cell = &rest[..memchr::memchr3(b'\t', b'\n', b'\r', rest).unwrap_or(rest.len())];
    let inner = cell.strip_suffix(b"\"").unwrap_or_default();
    let runs = inner
        .split(|&byte| byte != b'"')
        .filter(|run| !run.is_empty());
    if runs.map(|run| run.len() % 2).max() == Some(0) {
        return Err(Flaw::new(
            opening,
            "only some values are quoted; use quote => ''",
        ));
    }
    Ok(())
}
