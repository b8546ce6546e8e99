//! Delimited text. [`records`] splits it at its [`marks`],
//! [`cell`] unquotes its values, and [`detect`] and
//! [`header`] work out what the options leave open.

mod cell;
mod detect;
mod header;
mod marks;
mod records;

use std::ops::Range;

use porpoise_types::{Code, Error};

use super::flaw::{Checked, Flaw};
use super::split::{Cell, Kind, Layout, Purpose, Split, Splitter, Text, next_line};
pub use detect::layouts;
use marks::Span;
use records::Records;

#[derive(Clone, Debug)]
struct Dialect {
    delimiter: u8,
    quote: Option<u8>,
    escape: Option<u8>,
    /// As `mysql -B` writes: with backslash escapes, and with quotes and lone CRs as mere text.
    /// What only a spreadsheet would write is then a flaw, so that the other reading is tried.
    is_batch: bool,
    /// The unquoted spellings of NULL.
    nulls: Vec<String>,
    /// Whether spaces around an unquoted value are padding.
    trims: bool,
}

#[derive(Clone, Debug)]
struct Table {
    dialect: Dialect,
    /// One for each cell of a row.
    names: Vec<String>,
    body: Range<u64>,
    keeps_blank_rows: bool,
}

impl Layout for Table {
    fn body(&self) -> Range<u64> {
        self.body.clone()
    }

    fn names(&self) -> &[String] {
        &self.names
    }

    fn next_candidate(&self, text: &[u8], from: usize) -> Option<usize> {
        next_line(text, from)
    }

    fn splitter(&self, _names: &[String]) -> Box<dyn Splitter> {
        Box::new(TableSplitter {
            table: self.clone(),
            spans: Vec::new(),
            has_escapes: false,
        })
    }

    fn has_bare_empty_strings(&self) -> bool {
        self.dialect.is_batch
    }

    fn has_semicolons(&self) -> bool {
        self.dialect.delimiter == b';'
    }
}

struct TableSplitter {
    table: Table,
    /// Row after row.
    spans: Vec<Span>,
    has_escapes: bool,
}

impl Splitter for TableSplitter {
    fn split(&mut self, text: Text<'_>, starts: Range<usize>, limit: usize) -> Checked<Split> {
        let Table {
            dialect,
            names,
            keeps_blank_rows,
            ..
        } = &self.table;
        let mut records = Records::new(text, starts.start, dialect);
        let (mut rows, mut end) = (0, starts.start);
        self.spans.clear();
        while rows < limit && end < starts.end && records.read(&mut self.spans)? {
            let found = self.spans.len() - rows * names.len();
            if dialect.is_blank(&text.bytes[end..records.position()]) {
                let is_row = *keeps_blank_rows && found == names.len();
                rows += usize::from(is_row);
                self.spans.truncate(rows * names.len());
            } else if found == names.len() {
                rows += 1;
            } else {
                return Err(Flaw::at(end as u64, ragged(found, names.len())));
            }
            end = records.position();
        }
        self.spans.truncate(rows * names.len());
        self.has_escapes = records.met_escape();
        Ok(Split { rows, end })
    }

    fn names(&self) -> &[String] {
        &self.table.names
    }

    fn cells(
        &self,
        text: &mut [u8],
        column: usize,
        _: Purpose,
        out: &mut Vec<Cell>,
    ) -> Checked<()> {
        let dialect = &self.table.dialect;
        let needs_decoding = dialect.first_bytes_to_decode(self.has_escapes);
        let rows = self.spans.chunks_exact(self.table.names.len());
        out.extend(rows.map(|row| match row[column].range() {
            span if span.is_empty() => Cell::new(span, Kind::Empty),
            span if needs_decoding[usize::from(text[span.start])] => dialect.decode(text, span),
            span => Cell::new(span, Kind::Untyped),
        }));
        Ok(())
    }
}

impl Dialect {
    /// Whether a line has nothing but delimiters and white space.
    #[inline]
    fn is_blank(&self, line: &[u8]) -> bool {
        line.iter()
            .all(|&byte| byte == self.delimiter || byte.is_ascii_whitespace())
    }
}

#[cold]
fn ragged(found: usize, expected: usize) -> Error {
    let (code, plural) = match found {
        _ if found > expected => (Code::TOO_MANY_FIELDS_IN_ROW, "s"),
        1 => (Code::TOO_FEW_FIELDS_IN_ROW, ""),
        _ => (Code::TOO_FEW_FIELDS_IN_ROW, "s"),
    };
    let message = format!(
        "the row has {found} field{plural}, but the table has {expected}; check delimiter and \
         quote, or leave out lines around the table with skip and skip_last"
    );
    Error::new(code, message)
}
