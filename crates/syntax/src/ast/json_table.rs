//! JSON_TABLE.

use super::{Expr, Ident, JsonResponse, TypeName};

/// `JSON_TABLE(document, rows) AS alias`
#[derive(Clone, Debug, PartialEq)]
pub struct JsonTable {
    pub document: Expr,
    pub rows: JsonRows,
    pub alias: Ident,
}

/// `path COLUMNS (columns)`
#[derive(Clone, Debug, PartialEq)]
pub struct JsonRows {
    pub path: String,
    pub columns: Vec<JsonColumn>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JsonColumn {
    /// `name FOR ORDINALITY`
    Ordinality(Ident),
    Path(Box<JsonPathColumn>),
    /// `NESTED PATH rows`
    Nested(JsonRows),
}

/// `name type [EXISTS] PATH path [response ON EMPTY] [response ON ERROR]`
#[derive(Clone, Debug, PartialEq)]
pub struct JsonPathColumn {
    pub name: Ident,
    pub ty: TypeName,
    /// The type's tokens, for printing.
    pub spelled_type: String,
    pub exists: bool,
    pub path: String,
    pub on_empty: JsonResponse,
    pub on_error: JsonResponse,
}
