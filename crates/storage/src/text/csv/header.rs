//! Telling a table's header from the titles above it and the data below.

use std::ops::Range;

use super::marks::Span;
use super::records::Records;
use super::{Dialect, Table};
use crate::files::{COPY_BYTES, usable_names};
use crate::text::Options;
use crate::text::flaw::{Checked, Flaw};
use crate::text::split::{Kind, Text};
use crate::text::values::is_number_or_date;

const SAMPLE_ROWS: usize = 48;
/// Longer cells are cut short in a sample.
const MAX_NAME_BYTES: usize = 1024;
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

/// The first rows of a text, as one dialect reads them. Blank ones are left out.
pub struct Sample {
    pub dialect: Dialect,
    rows: Vec<Row>,
    /// What ended the sample early.
    flaw: Option<Flaw>,
}

struct Row {
    bytes: Range<usize>,
    cells: Vec<Class>,
    values: Vec<String>,
    is_padded: bool,
    follows_blank: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Empty,
    /// A number, a date or a time.
    Typed,
    Text,
}

impl Sample {
    pub fn new(text: Text<'_>, dialect: Dialect) -> Sample {
        let (mut records, mut spans) = (Records::new(text, 0, &dialect), Vec::new());
        let (mut rows, mut flaw) = (Vec::<Row>::new(), None);
        while rows.len() < SAMPLE_ROWS && (rows.len() < 2 || records.position() < COPY_BYTES) {
            let start = records.position();
            spans.clear();
            match records.read(&mut spans) {
                Ok(true) if dialect.is_blank(&text.bytes[start..records.position()]) => {}
                Ok(true) => {
                    let follows_blank = rows.last().is_some_and(|last| last.bytes.end < start);
                    let bytes = start..records.position();
                    rows.push(Row {
                        follows_blank,
                        ..Row::new(text.bytes, bytes, &spans, &dialect)
                    });
                }
                outcome => {
                    flaw = outcome.err();
                    break;
                }
            }
        }
        Sample {
            dialect,
            rows,
            flaw,
        }
    }

    /// Whether more of the text would tell nothing essential.
    pub fn is_sufficient(&self) -> bool {
        self.rows.len() > 1 || self.flaw.is_some()
    }

    /// How much of the text it covers.
    pub fn length(&self) -> usize {
        self.rows.last().map_or(0, |row| row.bytes.end)
    }

    /// How many rows are as wide as the header, and how wide that is. `None` if the text does
    /// not seem to have this delimiter.
    pub fn regularity(&self, options: &Options) -> Option<(usize, usize)> {
        let rows = &self.rows[self.title_rows(options)..];
        let width = rows.first()?.cells.len();
        let split = rows.iter().filter(|row| row.cells.len() > 1).count();
        let alike = rows.iter().filter(|row| row.has_width(width)).count();
        (width > 1 && 2 * split >= rows.len()).then_some((alike, width))
    }

    pub fn starts_with_totals(&self) -> bool {
        self.rows.first().is_some_and(|row| {
            let label = row.values.iter().find(|value| !value.is_empty());
            let label = label.map(|label| label.trim_end_matches(':').to_lowercase());
            let texts = row
                .cells
                .iter()
                .filter(|&&class| class == Class::Text)
                .count();
            let is_sparse = row.cells.contains(&Class::Empty) && row.cells.contains(&Class::Typed);
            is_sparse && texts == 1 && label.is_some_and(|label| TOTALS.contains(&label.as_str()))
        })
    }

    /// The rows above the first that names every column, if that one is plainly a header.
    fn title_rows(&self, options: &Options) -> usize {
        if options.skip.is_some() || options.header == Some(0) {
            return 0;
        }
        let found = (0..self.rows.len()).find(|&at| self.rows[at].covers(&self.rows[at + 1..]));
        let Some((at, [header, below @ ..])) = found.map(|at| (at, &self.rows[at..])) else {
            return 0;
        };
        let is_short = |row: &Row| 2 * row.filled() <= header.filled();
        let is_set_apart =
            header.follows_blank && !below.is_empty() && self.rows[..at].iter().all(is_short);
        // It may be the real header, with some names missing.
        let may_be_header =
            |row: &Row| row.filled() > 1 && !is_short(row) && !row.cells.contains(&Class::Typed);
        let has_rival = !header.follows_blank && self.rows[..at].iter().any(may_be_header);
        let is_plain = is_set_apart || (header.labels(below) > 0 && !has_rival);
        let is_data = |row: &Row| row.filled() > 2 && row.cells.contains(&Class::Typed);
        let has_data_above = self.rows[..at].iter().any(is_data);
        if is_plain && !has_data_above && !header.cells.contains(&Class::Typed) {
            at
        } else {
            0
        }
    }

    /// `bytes` is the part of the file that the sampled text starts.
    pub fn into_table(mut self, bytes: Range<u64>, options: &Options) -> Checked<Table> {
        let header_rows = options.header.unwrap_or(1);
        let rows = &self.rows[self.title_rows(options)..];
        if rows.len() < header_rows.max(1) {
            let is_cut_short = !rows.is_empty();
            let cut_short = || Flaw::new(0, "the file has fewer rows than header says");
            if let Some(flaw) = self.flaw.take().or_else(|| is_cut_short.then(cut_short)) {
                return Err(flaw);
            }
            let body = bytes.end..bytes.end;
            return Ok(Table {
                dialect: self.dialect,
                names: Vec::new(),
                body,
                keeps_blank_rows: false,
            });
        }
        let (first, (header, data)) = (&rows[0], rows.split_at(header_rows));
        if options.header.is_none() {
            check_header(first, data)?;
        }
        // The header and the rows need not agree about a delimiter at the end of the line.
        let next = data
            .first()
            .filter(|next| next.has_width(first.cells.len()) || first.has_width(next.cells.len()));
        let mut names = header.first().map_or(Vec::new(), |row| row.values.clone());
        names.resize(next.unwrap_or(first).cells.len(), String::new());
        self.dialect.trims = options.trim.unwrap_or(first.is_padded);
        Ok(Table {
            keeps_blank_rows: options.keep_blank_rows.unwrap_or(names.len() == 1),
            names: usable_names(names),
            body: bytes.start + header.last().map_or(0, |row| row.bytes.end as u64)..bytes.end,
            dialect: self.dialect,
        })
    }
}

fn check_header(first: &Row, below: &[Row]) -> Checked<()> {
    if first.cells.contains(&Class::Typed) && first.labels(below) == 0 {
        let cause = "the row may be data or the names of the columns; use header => FALSE or header => TRUE";
        return Err(Flaw::new(first.bytes.start, cause));
    }
    if let [second, rest @ ..] = below
        && !second.cells.contains(&Class::Typed)
        && second.labels(rest) == second.filled()
        && second.cells.len() > 1
    {
        let cause = "the row looks like units or more names; leave it out with header => 2, or keep it with header => 1";
        return Err(Flaw::new(second.bytes.start, cause));
    }
    Ok(())
}

impl Row {
    fn new(text: &[u8], bytes: Range<usize>, spans: &[Span], dialect: &Dialect) -> Row {
        let written = || spans.iter().map(|span| &text[span.range()]);
        let decode = |written: &[u8]| {
            let mut copy = written[..written.len().min(MAX_NAME_BYTES)].to_vec();
            let cell = dialect.decode(&mut copy, 0..written.len().min(MAX_NAME_BYTES));
            let value = String::from_utf8_lossy(&copy[cell.range()])
                .trim()
                .to_owned();
            let class = match cell.kind {
                _ if value.is_empty() => Class::Empty,
                Kind::Null => Class::Empty,
                _ if is_number_or_date(value.as_bytes()) => Class::Typed,
                _ => Class::Text,
            };
            (class, value)
        };
        let (cells, values) = written().map(decode).unzip();
        let is_padded = |cell: &[u8]| cell.starts_with(b" ") || cell.ends_with(b" ");
        let is_padded = 2 * written().filter(|cell| is_padded(cell)).count() >= spans.len();
        Row {
            bytes,
            cells,
            values,
            is_padded,
            follows_blank: false,
        }
    }

    fn class(&self, column: usize) -> Class {
        self.cells.get(column).copied().unwrap_or(Class::Empty)
    }

    fn filled(&self) -> usize {
        self.cells
            .iter()
            .filter(|&&class| class != Class::Empty)
            .count()
    }

    /// Whether it has this many cells, apart from empty ones at its end.
    fn has_width(&self, width: usize) -> bool {
        let extra = self.cells.get(width..);
        extra.is_some_and(|extra| extra.iter().all(|&class| class == Class::Empty))
    }

    /// Whether it has a cell above each column that most rows `below` fill. The first may lack
    /// one, as an index does.
    fn covers(&self, below: &[Row]) -> bool {
        let width = below.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let mut bare = (1..width).filter(|&column| self.class(column) == Class::Empty);
        bare.all(|column| {
            2 * below
                .iter()
                .filter(|row| row.class(column) != Class::Empty)
                .count()
                <= below.len()
        })
    }

    /// How many of its cells are text above a column of numbers or dates.
    fn labels(&self, below: &[Row]) -> usize {
        let is_label = |&column: &usize| {
            let count = |class| {
                below
                    .iter()
                    .filter(|row| row.class(column) == class)
                    .count()
            };
            self.cells[column] == Class::Text && count(Class::Typed) > count(Class::Text)
        };
        (0..self.cells.len()).filter(is_label).count()
    }
}
