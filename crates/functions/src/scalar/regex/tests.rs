//! Texts with so many costly searches that MySQL gives up on them.

use porpoise_types::{Collation, DataType, Result, Value};

use crate::{Context, Expr, evaluate_constant};

fn text(text: &str) -> Expr {
    Expr::literal(Value::bytes(text), DataType::long_text(Collation::DEFAULT))
}

fn call(name: &str, args: Vec<Expr>) -> Result<Value> {
    let context = Context::default();
    evaluate_constant(&Expr::call(name, args, &context.settings)?, &context)
}

fn replace(subject: &str, pattern: &str, replacement: &str) -> Result<Value> {
    call(
        "regexp_replace",
        [subject, pattern, replacement].map(text).into(),
    )
}

#[test]
fn searches_that_read_past_their_matches_take_linear_time() {
    for (piece, pattern, replacement, result) in [
        ("a", "a*b|a", "x", "x"),
        ("<a", "<[^>]*>|(a)", "$1$1", "<aa"),
        ("é ", r"\bé(?:.*z)?", "e", "e "),
    ] {
        let replaced = replace(&piece.repeat(50_000), pattern, replacement);
        assert!(
            replaced.unwrap() == Value::bytes(result.repeat(50_000)),
            "{pattern}"
        );
    }
}

#[test]
fn a_late_occurrence_is_found_in_linear_time() {
    let number = |number: i64| Expr::literal(Value::int(number), DataType::BIGINT);
    let args = vec![
        text(&"a".repeat(100_000)),
        text("a*b|a"),
        number(1),
        number(99_999),
    ];
    assert_eq!(call("regexp_instr", args).unwrap(), Value::int(99_999));
}

#[test]
fn the_searches_of_a_text_share_a_limit_on_backtracking() {
    let error = replace(&"a".repeat(20_000), "[ac]*+b|a", "x").unwrap_err();
    assert_eq!(error.code().number, 3699);
}

#[test]
fn thousands_of_groups_need_no_table_for_each_state() {
    for group in ["(a?)", "(a)", "(a|b)"] {
        let replaced = replace(&"a".repeat(2000), &format!("^{}", group.repeat(2000)), "$1");
        assert_eq!(replaced.unwrap(), Value::bytes("a"), "{group}");
    }
    let behind = format!("(?<={})b", "(a)".repeat(2000));
    assert_eq!(
        replace("ab", &behind, "$1").unwrap_err().code().number,
        1235
    );
}
