//! MySQL's SQL, from bytes to a syntax tree and back.

pub mod ast;
