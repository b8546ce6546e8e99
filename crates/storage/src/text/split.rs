//! What CSV and JSON have in common: text that splits into rows of cells.

use std::fmt::Debug;
use std::ops::Range;

use super::flaw::Checked;

/// The longest row.
pub const MAX_ROW_BYTES: usize = 64 << 20;

/// How one file arranges its rows.
pub trait Layout: Debug + Send + Sync {
    /// The bytes from the first row to the end of the last.
    fn body(&self) -> Range<u64>;

    /// The columns that are known before any row is read.
    fn names(&self) -> &[String];

    /// The first place after `from` at which a row may start, unless it is inside a value.
    fn next_candidate(&self, text: &[u8], from: usize) -> Option<usize>;

    /// A splitter that numbers the columns as `names` does, and any others as it meets them.
    fn splitter(&self, names: &[String]) -> Box<dyn Splitter>;

    /// Whether an empty cell is an empty string, provided that the file spells NULL out.
    fn has_bare_empty_strings(&self) -> bool {
        false
    }

    /// Whether the file is of the kind that spreadsheets write where decimals take a comma.
    fn has_semicolons(&self) -> bool {
        false
    }
}

pub trait Splitter: Send {
    /// Finds up to `limit` whole rows, of those that start within `starts`.
    fn split(&mut self, text: Text<'_>, starts: Range<usize>, limit: usize) -> Checked<Split>;

    fn names(&self) -> &[String];

    /// Appends a column's cells in the rows that were split last. It resolves their escapes in
    /// place, so it may be asked only once for each.
    fn cells(
        &self,
        text: &mut [u8],
        column: usize,
        purpose: Purpose,
        out: &mut Vec<Cell>,
    ) -> Checked<()>;
}

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    /// If not, the last row may be cut short, and is left for later.
    pub is_whole: bool,
}

pub struct Split {
    pub rows: usize,
    /// Where the next row starts.
    pub end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Cells that rows lack may be left out.
    Survey,
    Values,
    /// Strings keep their quotes and escapes.
    Documents,
}

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    start: u32,
    end: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Nothing between two delimiters.
    Empty,
    Null,
    /// A CSV value, which may be of any type.
    Untyped,
    String,
    Number,
    Bool,
    Nested,
}

impl Cell {
    pub const NULL: Cell = Cell::new(0..0, Kind::Null);

    #[inline]
    pub const fn new(range: Range<usize>, kind: Kind) -> Cell {
        Cell {
            start: range.start as u32,
            end: range.end as u32,
            kind,
        }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// What a column of numbers or dates makes of it: `None` for NULL, and no padding.
    #[inline]
    pub fn value(self, text: &[u8]) -> Option<&[u8]> {
        match self.kind {
            Kind::Empty | Kind::Null => None,
            Kind::Untyped => {
                Some(text[self.range()].trim_ascii()).filter(|value| !value.is_empty())
            }
            _ => Some(&text[self.range()]),
        }
    }
}

/// Where the line after the one at `from` starts.
pub fn next_line(text: &[u8], from: usize) -> Option<usize> {
    let end = from + memchr::memchr2(b'\n', b'\r', text.get(from..)?)?;
    Some(end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
}
