//! Very deep and very wide statements.

use porpoise_syntax::ast::{ExprKind, QueryBody};
use porpoise_syntax::{MAX_DEPTH, parse};
use porpoise_types::Code;

use crate::{expr, query};

/// A start, what is repeated before a core, the core, and what is repeated after it.
const NESTINGS: &[[&str; 4]] = &[
    ["SELECT ", "(", "1", ")"],
    ["SELECT ", "NOT ", "1", ""],
    ["SELECT ", "-", "1", ""],
    ["SELECT ", "f(", "1", ")"],
    ["SELECT ", "1 + (", "1", ")"],
    ["SELECT ", "CASE WHEN 1 THEN ", "1", " END"],
    ["SELECT ", "1 BETWEEN 1 AND ", "1", ""],
    ["SELECT ", "INTERVAL 1 DAY + ", "1", ""],
    ["SELECT ", "(SELECT ", "1", ")"],
    ["SELECT ", "", "1", " + 1"],
    ["SELECT ", "", "1", " IS NULL"],
    ["SELECT ", "", "1", " COLLATE c"],
    ["", "(", "SELECT 1", ")"],
    ["", "WITH c AS (", "SELECT 1", ") SELECT 1"],
    ["SELECT * FROM ", "(SELECT * FROM ", "t", ") t"],
    ["SELECT * FROM ", "", "t", " JOIN t"],
    ["SELECT * FROM ", "t JOIN ", "t", " ON 1"],
];

fn nest([start, before, core, after]: &[&str; 4], levels: usize) -> String {
    [*start, &before.repeat(levels), core, &after.repeat(levels)].concat()
}

fn is_too_deep(sql: &str) -> bool {
    parse(sql.as_bytes()).is_err_and(|error| {
        error.code() == Code::NESTING_TOO_DEEP && error.message().contains("1000")
    })
}

/// Runs on a stack of the size that statements get.
fn on_statement_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(256 << 20);
    thread.spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_refused() {
    on_statement_stack(|| {
        for nesting in NESTINGS {
            for levels in [MAX_DEPTH + 1, 100_000] {
                assert!(is_too_deep(&nest(nesting, levels)), "{nesting:?}");
            }
        }
    });
}

#[test]
fn nesting_within_the_limit_parses_and_prints() {
    on_statement_stack(|| {
        for nesting in NESTINGS {
            query(&nest(nesting, MAX_DEPTH / 3));
        }
        query(&nest(&["SELECT ", "1 + (", "1", ")"], MAX_DEPTH - 2));
    });
}

#[test]
fn chains_inside_chains_add_up() {
    on_statement_stack(|| {
        let chain = " + 1".repeat(600);
        query(&format!("SELECT f(1{chain}, 1{chain}), 1{chain}"));
        assert!(is_too_deep(&format!("SELECT f(1{chain}){chain}")));
    });
}

#[test]
fn logical_and_set_chains_are_flat() {
    let terms = 5000;
    let condition = vec!["a AND b"; terms].join(" OR ");
    assert!(matches!(expr(&condition).kind, ExprKind::Or(all) if all.len() == terms));
    let union = vec!["SELECT 1 INTERSECT (SELECT 2)"; terms].join(" UNION ");
    let body = query(&union).body;
    assert!(matches!(body, QueryBody::SetOperation(all) if all.rest.len() == terms - 1));
}
