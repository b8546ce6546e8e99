//! Binding: from a syntax tree to a typed logical plan.

use porpoise_functions::{Context, Expr};
use porpoise_syntax::ast;
use porpoise_types::{Collation, DataType, Error, Field, Result};

use crate::{Catalog, logical};

#[derive(Clone, Debug)]
pub struct BoundQuery {
    pub query: logical::Query,
    /// One for each of the query's output columns.
    pub columns: Vec<ResultColumn>,
}

/// What a client is told about a column of a result.
#[derive(Clone, Debug)]
pub struct ResultColumn {
    pub field: Field,
    pub origin: Origin,
}

/// Where a result column comes from. Each part is empty where it does not apply.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub database: String,
    /// What the query calls the table.
    pub alias: String,
    pub table: String,
    pub column: String,
}

pub fn bind_query(_: &ast::Query, _: &dyn Catalog, _: &Context) -> Result<BoundQuery> {
    Err(Error::unsupported("queries"))
}

/// Binds an expression that reads no table, as in INSERT, DEFAULT and SET.
pub fn bind_constant(_: &ast::Expr, _: &dyn Catalog, _: &Context) -> Result<Expr> {
    Err(Error::unsupported("expressions"))
}

/// The type of the column `name`, in a table whose collation is `default`.
pub fn bind_type(_name: &str, _: &ast::TypeName, _default: Collation) -> Result<DataType> {
    Err(Error::unsupported("column types"))
}

/// The collation that CHARACTER SET and COLLATE ask for, or `default` if neither is given.
pub fn bind_encoding(_: &ast::Encoding, _default: Collation) -> Result<Collation> {
    Err(Error::unsupported("collations"))
}
