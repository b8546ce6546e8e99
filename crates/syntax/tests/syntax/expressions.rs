//! Precedence, literals and special syntax.

use porpoise_syntax::ast::{ExprKind, Literal, QueryBody, SelectItem, Statement};
use porpoise_syntax::parse;
use porpoise_types::Span;

use crate::{expr, item};

fn assert_same(pairs: &[(&str, &str)]) {
    for (written, meant) in pairs {
        assert_eq!(expr(written), expr(meant), "{written}");
    }
}

#[test]
fn operators_group_as_in_mysql() {
    assert_same(&[
        ("a OR b XOR c AND NOT d", "a OR (b XOR (c AND (NOT d)))"),
        ("a || b && c", "a OR (b AND c)"),
        ("NOT a = b", "NOT (a = b)"),
        ("! a = b", "(NOT a) = b"),
        (
            "a = b < c IS NULL IS TRUE",
            "(((a = b) < c) IS NULL) IS TRUE",
        ),
        ("a = b IN (c)", "a = (b IN (c))"),
        (
            "a | b & c << d + e * f ^ -g",
            "a | (b & (c << (d + (e * (f ^ (-g))))))",
        ),
        ("a - b - c DIV d MOD e", "(a - b) - ((c DIV d) % e)"),
        ("a BETWEEN b AND c AND d", "(a BETWEEN b AND c) AND d"),
        ("a BETWEEN b AND c IN (d)", "a BETWEEN b AND (c IN (d))"),
        ("a + b LIKE c ESCAPE d = e", "((a + b) LIKE c ESCAPE d) = e"),
        ("-a COLLATE c", "-(a COLLATE c)"),
        ("BINARY a + b", "CAST(a AS BINARY) + b"),
        ("d + INTERVAL 1 DAY * 2", "(d + INTERVAL 1 DAY) * 2"),
        (
            "INTERVAL 1 DAY + d = e AND f",
            "((d = e) + INTERVAL 1 DAY) AND f",
        ),
        ("!!2", "NOT 2"),
        ("! !2", "NOT NOT 2"),
        ("1--1", "1 - (-1)"),
    ]);
    assert_ne!(expr("a - b - c"), expr("a - (b - c)"));
}

#[test]
fn special_syntax_becomes_calls() {
    assert_same(&[
        ("SUBSTR(s FROM 1 FOR 2)", "substring(s, 1, 2)"),
        ("POSITION(a IN s)", "locate(a, s)"),
        ("TRIM(LEADING FROM s)", "ltrim(s)"),
        ("TRIM(TRAILING x FROM s)", "trim_trailing(s, x)"),
        ("TRIM(BOTH x FROM s)", "TRIM(x FROM s)"),
        ("a NOT RLIKE b", "NOT regexp_like(a, b)"),
        ("a SOUNDS LIKE b", "soundex(a) = soundex(b)"),
        ("t.j->>'$.a'", "json_unquote(json_extract(t.j, '$.a'))"),
        ("a + 1 MEMBER (b)", "(a + 1) MEMBER OF (b)"),
        (
            "JSON_VALUE(j, '$' RETURNING SIGNED NULL ON EMPTY DEFAULT -1 ON ERROR)",
            "json_value(j, '$' returning signed default -1 on error)",
        ),
        ("LOCALTIME", "now()"),
        ("CURRENT_TIME(3)", "curtime(3)"),
        ("COUNT(ALL *)", "count(*)"),
        ("MOD(a, b)", "a % b"),
        ("SUBDATE(d, 3)", "d - INTERVAL 3 DAY"),
        ("TIMESTAMPADD(SQL_TSI_WEEK, n, d)", "d + INTERVAL n WEEK"),
        (
            "d + INTERVAL (1) + 1 DAY",
            "DATE_ADD(d, INTERVAL 1 + 1 DAY)",
        ),
        ("1 + INTERVAL(1, 2)", "1 + (interval(1, 2))"),
        ("CHAR(65 USING latin1)", "char(65 USING 'latin1')"),
        ("WEIGHT_STRING(a AS CHAR(2))", "weight_string(a AS CHAR(2))"),
        ("CONVERT(a, UNSIGNED INTEGER)", "CAST(a AS UNSIGNED)"),
    ]);
}

#[test]
fn prints_only_the_parentheses_that_matter() {
    for (written, printed) in [
        ("((1 + 2)) * (3 * 4) + (5 / 6)", "(1 + 2) * (3 * 4) + 5 / 6"),
        ("1 = !2", "1 = (NOT 2)"),
        ("timestampdiff(day, 1, 2)", "timestampdiff(DAY, 1, 2)"),
        ("@@local.X + @'a`b'", "@@SESSION.`x` + @`a``b`"),
        ("1 IN (+(SELECT 1))", "1 IN (+(SELECT 1))"),
    ] {
        assert_eq!(expr(written).to_string(), printed);
    }
}

fn string(bytes: &[u8], charset: Option<&str>) -> Literal {
    Literal::String {
        bytes: bytes.to_vec(),
        charset: charset.map(str::to_owned),
    }
}

#[test]
fn literals() {
    for (written, literal) in [
        ("007.50", Literal::Number("007.50".into())),
        (".5E-3", Literal::Float(".5E-3".into())),
        ("0x141", Literal::Hex(vec![1, 0x41])),
        ("b'100000001'", Literal::Hex(vec![1, 1])),
        ("x''", Literal::Hex(vec![])),
        (r#"'a''\n' "b""\%\q\0""#, string(b"a'\nb\"\\%q\0", None)),
        ("N'a' 'b'", string(b"ab", Some("utf8mb3"))),
        ("_LATIN1 0xE9", string(b"\xe9", Some("latin1"))),
        ("date '2024-01-02'", Literal::Date("2024-01-02".into())),
    ] {
        assert_eq!(expr(written).kind, ExprKind::Literal(literal), "{written}");
    }
}

#[test]
fn strings_need_not_be_utf8() {
    let Ok(Statement::Query(query)) = parse(b"SELECT '\xff\\'\xfe'") else {
        panic!("not parsed");
    };
    assert!(query.to_string().starts_with("SELECT _binary X'FF27FE'"));
    let QueryBody::Select(select) = query.body else {
        panic!("not a SELECT");
    };
    let literal = ExprKind::Literal(string(b"\xff'\xfe", None));
    assert!(matches!(&select.items[0], SelectItem::Expr(item) if item.expr.kind == literal));
}

#[test]
fn names_may_look_like_numbers_and_keywords() {
    assert_same(&[
        ("1st", "`1st`"),
        ("0X41", "`0X41`"),
        ("t.1e3", "`t`.`1e3`"),
        ("d.t.select", "`d`.`t`.`select`"),
        ("date", "`date`"),
    ]);
}

#[test]
fn comments() {
    assert_same(&[
        ("1 /* a */ + -- b\n 2 # c", "1 + 2"),
        ("/*+ NO_ICP(t) */ 1", "1"),
        ("1 /*! + 2 */ /*!80400 + 3*/", "1 + 2 + 3"),
        ("1 /*!80401 + /* a */ 2 */ /*!100000 + 3 */", "1"),
    ]);
}

#[test]
fn columns_are_named_as_in_mysql() {
    for (written, name) in [
        ("a  +\n1 /* c */ + 2 /* d */", "a  +\n1 /* c */ + 2"),
        ("(t.A)", "A"),
        ("(+1.50)", "1.50"),
        ("(-1)", "(-1)"),
        ("(null)", "NULL"),
        ("(true)", "(true)"),
        ("'  a ' 'b'", "a "),
        (r"'a\0b'", "a"),
        ("_utf8mb4 x'61'", "_utf8mb4 x'61'"),
        ("concat('😀')", "concat('?')"),
        ("1 /*!80000 + 2 */ + 3", "1  + 2  + 3"),
        ("1 /*!90000 + 2 */ + 3", "1  + 3"),
        ("/*!80000 3+*/4", "3+ 4"),
        ("1 ' x '", "x "),
    ] {
        assert_eq!(item(written).name(), name);
    }
    let long = format!("concat('{}')", "é".repeat(300));
    assert_eq!(item(&long).name().chars().count(), 131);
}

#[test]
fn spans_cover_the_source() {
    let product = expr("(a + 1) * f(b)");
    let ExprKind::Binary { left, right, .. } = product.kind else {
        panic!("not a product");
    };
    assert_eq!(product.span, Span { start: 7, end: 21 });
    assert_eq!(left.span, Span { start: 7, end: 14 });
    assert_eq!(right.span, Span { start: 17, end: 21 });
}
