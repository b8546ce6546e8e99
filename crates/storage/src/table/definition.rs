//! What CREATE TABLE declares.

use porpoise_syntax::ast;
use porpoise_types::{Field, Value};

#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub name: String,
    pub fields: Vec<Field>,
    /// One for each field.
    pub defaults: Vec<ColumnDefault>,
    /// The primary key first, if there is one.
    pub unique_keys: Vec<UniqueKey>,
    pub auto_increment: Option<AutoIncrement>,
}

#[derive(Clone, Debug)]
pub enum ColumnDefault {
    /// An INSERT must give a value.
    Missing,
    /// In the column's type.
    Value(Value),
    /// Evaluated for each INSERT.
    Expr(Box<ast::Expr>),
}

#[derive(Clone, Debug)]
pub struct UniqueKey {
    pub name: String,
    pub parts: Vec<KeyPart>,
}

#[derive(Clone, Copy, Debug)]
pub struct KeyPart {
    pub column: usize,
    /// Only this many characters count.
    pub prefix: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct AutoIncrement {
    pub column: usize,
    pub first: u64,
    /// The greatest value of the column's type.
    pub last: u64,
}
