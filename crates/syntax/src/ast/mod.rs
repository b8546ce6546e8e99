//! The syntax tree.
//!
//! Two trees are equal when they say the same thing, wherever in a statement they were written:
//! equality ignores spans. Names of functions, character sets, collations and system variables
//! are in lower case; other identifiers are as written.

mod expr;
mod name;
mod query;
mod statement;
mod type_name;

pub use expr::{
    BinaryOp, Call, Case, CompareOp, Expr, ExprKind, IsTest, Literal, Quantifier, Scope,
    SystemVariable, TimeUnit, UnaryOp, When,
};
pub use name::{ColumnName, Ident, TableName};
pub use query::{
    Cte, FileReader, FileTable, Join, JoinCondition, JoinKind, Limit, OrderItem, Query, QueryBody,
    Select, SelectExpr, SelectItem, SetOperand, SetOperation, SetOperator, TableRef, With,
};
pub use statement::{
    Assignment, ColumnDef, CreateDatabase, CreateTable, CreateView, DropTables, Insert,
    InsertSource, KeyDef, KeyKind, KeyPart, Show, ShowFilter, Statement, TableOptions,
};
pub use type_name::{CastType, Encoding, LobSize, TypeKind, TypeName};
