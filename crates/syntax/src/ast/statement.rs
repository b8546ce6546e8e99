//! Statements.

use super::{Encoding, Expr, Ident, Query, SystemVariable, TableName, TypeName};

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Query(Box<Query>),
    /// A query with `INTO OUTFILE 'path'`.
    Export {
        query: Box<Query>,
        path: String,
    },
    Explain {
        analyze: bool,
        query: Box<Query>,
    },
    CreateDatabase(CreateDatabase),
    DropDatabase {
        name: Ident,
        if_exists: bool,
    },
    Use(Ident),
    CreateView(Box<CreateView>),
    DropViews(DropTables),
    CreateTable(Box<CreateTable>),
    DropTables(DropTables),
    Insert(Box<Insert>),
    Set(Vec<Assignment>),
    /// `BEGIN` or `START TRANSACTION`.
    Begin,
    Commit,
    Rollback,
    Show(Show),
    /// Nothing but comments.
    Empty,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateDatabase {
    pub name: Ident,
    pub if_not_exists: bool,
    pub encoding: Encoding,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateView {
    pub name: TableName,
    pub or_replace: bool,
    pub columns: Vec<Ident>,
    pub query: Query,
}

/// What follows `DROP TABLE` or `DROP VIEW`.
#[derive(Clone, Debug, PartialEq)]
pub struct DropTables {
    pub names: Vec<TableName>,
    pub if_exists: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    pub name: TableName,
    pub if_not_exists: bool,
    pub columns: Vec<ColumnDef>,
    /// All keys in the order written, those declared as part of a column included.
    pub keys: Vec<KeyDef>,
    pub options: TableOptions,
    /// `[AS] SELECT ...`
    pub query: Option<Query>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDef {
    pub name: Ident,
    pub ty: TypeName,
    /// `NULL`, `NOT NULL`, or neither.
    pub nullable: Option<bool>,
    /// A literal, a negated number, `now()`, or any expression that was in parentheses.
    pub default: Option<Expr>,
    pub auto_increment: bool,
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyDef {
    pub kind: KeyKind,
    pub name: Option<Ident>,
    pub parts: Vec<KeyPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    Primary,
    Unique,
    /// `KEY` or `INDEX`, which constrains nothing.
    Index,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyPart {
    pub column: Ident,
    /// `column(n)`: only the first n characters count.
    pub prefix: Option<u64>,
}

/// The table options that have a meaning here. ENGINE, ROW_FORMAT and their like are dropped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableOptions {
    pub encoding: Encoding,
    pub auto_increment: Option<u64>,
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub table: TableName,
    /// Empty when the statement lists none.
    pub columns: Vec<Ident>,
    pub source: InsertSource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InsertSource {
    /// Rows, in which `None` is `DEFAULT`. A row may be empty. Also `SET column = value, ...`.
    Values(Vec<Vec<Option<Expr>>>),
    Query(Box<Query>),
}

/// One part of a SET statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Assignment {
    /// `NAMES charset [COLLATE collation]`. The charset is `None` for `NAMES DEFAULT`.
    Names {
        charset: Option<Ident>,
        collation: Option<Ident>,
    },
    /// The value is `None` for `DEFAULT`. A bare word such as `ON` is a string literal.
    System {
        variable: SystemVariable,
        value: Option<Expr>,
    },
    User {
        name: Ident,
        value: Expr,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Show {
    Databases {
        filter: Option<ShowFilter>,
    },
    Tables {
        full: bool,
        database: Option<Ident>,
        filter: Option<ShowFilter>,
    },
    Warnings,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ShowFilter {
    Like(Vec<u8>),
    Where(Expr),
}
