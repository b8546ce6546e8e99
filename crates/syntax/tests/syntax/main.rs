//! The parser and the printer, through the public interface. Expected names, error numbers and
//! groupings are those of MySQL 8.4.

mod changes;
mod errors;
mod expressions;
mod into;
mod limits;
mod programs;
mod queries;
mod random;
mod splitting;
mod statements;
mod tables;

use porpoise_syntax::ast::{Expr, Query, QueryBody, Select, SelectExpr, SelectItem, Statement};
use porpoise_syntax::parse;
use porpoise_types::Error;

fn statement(sql: &str) -> Statement {
    parse(sql.as_bytes()).unwrap_or_else(|error| panic!("{sql}: {error}"))
}

fn error(sql: &str) -> Error {
    parse(sql.as_bytes()).expect_err(sql)
}

fn assert_same(pairs: &[(&str, &str)]) {
    for (written, meant) in pairs {
        assert_eq!(statement(written), statement(meant), "{written}");
    }
}

/// Parses a query, and checks that it survives printing.
fn query(sql: &str) -> Query {
    let parsed = statement(sql);
    let Statement::Query(query) = &parsed else {
        panic!("not a query: {sql}");
    };
    assert_eq!(statement(&query.to_string()), parsed, "{sql}");
    (**query).clone()
}

fn select(sql: &str) -> Select {
    match query(sql).body {
        QueryBody::Select(select) => *select,
        _ => panic!("not a SELECT: {sql}"),
    }
}

fn item(sql: &str) -> SelectExpr {
    match select(&format!("SELECT {sql}")).items.remove(0) {
        SelectItem::Expr(item) => item,
        SelectItem::Wildcard(_) => panic!("not an expression: {sql}"),
    }
}

fn expr(sql: &str) -> Expr {
    item(sql).expr
}
