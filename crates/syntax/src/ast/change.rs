//! Statements that change rows.

use super::{ColumnName, Expr, Ident, OrderItem, Query, TableName, TableRef, With};

/// INSERT or REPLACE.
#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub table: TableName,
    pub ignore: bool,
    /// Empty when the statement lists none.
    pub columns: Vec<Ident>,
    pub source: InsertSource,
    pub on_duplicate: OnDuplicate,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InsertSource {
    /// Also `SET column = value, ...`.
    Values(ValueRows),
    Query(Box<Query>),
}

/// The rows after VALUES. A dump has millions, so plain literals take no allocation each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValueRows {
    /// Row after row.
    pub cells: Vec<Cell>,
    /// Where in `cells` each row ends. A row may be empty.
    pub row_ends: Vec<usize>,
    /// The strings that cells point into, with escapes resolved.
    pub text: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Default,
    Null,
    /// Up to 18 digits, with any sign: `-1.50` is -150 with a scale of 2. Never `-0`.
    Number {
        digits: i64,
        scale: u8,
    },
    /// A quoted string with no introducer.
    Text {
        start: u32,
        end: u32,
    },
    /// A quoted string after `_binary`.
    Binary {
        start: u32,
        end: u32,
    },
    Expr(Box<Expr>),
}

/// What becomes of a row whose key is taken.
#[derive(Clone, Debug, PartialEq)]
pub enum OnDuplicate {
    Fail,
    Replace,
    Update {
        /// `AS name [(columns)]` after the values.
        row_alias: Option<(Ident, Vec<Ident>)>,
        assignments: Vec<ColumnAssignment>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnAssignment {
    pub column: ColumnName,
    /// `None` is DEFAULT.
    pub value: Option<Expr>,
}

/// The rows that an UPDATE or a DELETE works on.
#[derive(Clone, Debug, PartialEq)]
pub struct Chosen {
    pub with: Option<With>,
    pub from: Vec<TableRef>,
    pub filter: Option<Expr>,
    pub order_by: Vec<OrderItem>,
    pub limit: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub ignore: bool,
    pub rows: Chosen,
    pub assignments: Vec<ColumnAssignment>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delete {
    pub ignore: bool,
    pub rows: Chosen,
    /// The names or aliases of the tables to delete from. Empty in the single-table form.
    pub targets: Vec<TableName>,
}

/// `LOAD DATA [LOCAL] INFILE`
#[derive(Clone, Debug, PartialEq)]
pub struct LoadData {
    pub local: bool,
    pub path: String,
    pub ignore: bool,
    pub replace: bool,
    pub table: TableName,
    pub charset: Option<Ident>,
    pub format: TextFormat,
    /// `IGNORE n LINES`
    pub skipped_lines: u64,
    /// Empty when the statement lists none.
    pub targets: Vec<LoadTarget>,
    pub assignments: Vec<ColumnAssignment>,
}

/// The FIELDS and LINES clauses, with MySQL's defaults for what they leave out.
#[derive(Clone, Debug, PartialEq)]
pub struct TextFormat {
    pub field_end: Vec<u8>,
    /// `[OPTIONALLY] ENCLOSED BY`, which read alike.
    pub quote: Option<u8>,
    pub escape: Option<u8>,
    pub line_start: Vec<u8>,
    pub line_end: Vec<u8>,
}

/// Where a field of a file goes.
#[derive(Clone, Debug, PartialEq)]
pub enum LoadTarget {
    Column(Ident),
    Variable(Ident),
}
