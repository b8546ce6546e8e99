//! JSON_VALUE and its clauses.

use super::{CastType, Expr};

/// `JSON_VALUE(document, path [RETURNING type] [response ON EMPTY] [response ON ERROR])`
#[derive(Clone, Debug, PartialEq)]
pub struct JsonValue {
    pub document: Expr,
    /// A string literal.
    pub path: Expr,
    pub returning: Option<CastType>,
    pub on_empty: JsonResponse,
    pub on_error: JsonResponse,
}

/// What stands in for a value that is missing or of no use.
#[derive(Clone, Debug, PartialEq)]
pub enum JsonResponse {
    Null,
    Error,
    /// A literal, perhaps with a sign.
    Default(Expr),
}
