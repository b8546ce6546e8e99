//! Seeded random input: nothing panics, and whatever parses survives printing.

use fastrand::Rng;
use porpoise_syntax::{parse, parse_expr};
use porpoise_types::Code;

use crate::query;

/// Each `$` stands for another expression.
const FORMS: &[&str] = &[
    "($)",
    "$ OR $",
    "$ XOR $",
    "$ AND $",
    "NOT $",
    "!$",
    "- $",
    "+$",
    "~$",
    "BINARY $",
    "$ = $",
    "$ <=> $",
    "$ IS NOT NULL",
    "$ IS FALSE",
    "$ | $",
    "$ & $",
    "$ >> $",
    "$ - $",
    "$ DIV $",
    "$ ^ $",
    "$ NOT BETWEEN $ AND $",
    "$ LIKE $",
    "$ LIKE $ ESCAPE $",
    "$ REGEXP $",
    "$ IN ($)",
    "$ > ALL (SELECT $)",
    "(SELECT $)",
    "($, $)",
    "$ COLLATE c",
    "$ - INTERVAL $ DAY_HOUR",
    "INTERVAL $ DAY + $",
    "CASE $ WHEN $ THEN $ ELSE $ END",
    "CAST($ AS DECIMAL(5, 2))",
    "TRIM(LEADING $ FROM $)",
    "EXTRACT(YEAR FROM $)",
    "sum(DISTINCT $)",
    "CAST($ AS UNSIGNED ARRAY)",
    "CONVERT($ USING latin1)",
    "TIMESTAMPDIFF(DAY, $, $)",
    "CHAR($ USING utf8mb4)",
    "POSITION($ IN $)",
    "INTERVAL($, $)",
    "IF($, $, $)",
    "`a b`($)",
    "EXISTS (SELECT DISTINCT $ `x``y` FROM a LEFT JOIN (b, c) ON $ WHERE $ GROUP BY $ HAVING $)",
    "(SELECT * FROM a JOIN b JOIN c ON $ NATURAL JOIN d, (SELECT $) e (f) ORDER BY $ DESC)",
    "(WITH c AS (VALUES ROW($)) (SELECT $ LIMIT 1, 2) UNION ALL TABLE c INTERSECT SELECT $)",
    "$ NOT IN ((SELECT $) EXCEPT (SELECT $ UNION SELECT 1) LIMIT 1)",
];

const ATOMS: &[&str] = &[
    "1",
    "1.",
    "2e1",
    "'a\\''",
    "t.a",
    "@v",
    "@@v",
    "x'00'",
    "NULL",
    "DEFAULT(a)",
    "VALUES(t.a)",
    "a->>'x'",
    "N'é' 'b'",
    "_latin1 x'E9'",
    "'\\%\\0\\Z\\r'",
    "DATE '1'",
    "b'101'",
    "CURRENT_USER",
    "now(3)",
    "`select`",
];

const STATEMENTS: &[&str] = &[
    "SELECT $",
    "INSERT t (a) VALUES (-1.5, 'a', $), (_binary 'b') ON DUPLICATE KEY UPDATE a = 1",
    "ALTER TABLE t ADD a INT AS ($) UNIQUE PARTITION BY LIST (a) (PARTITION p VALUES IN (1))",
    "CREATE PROCEDURE p() BEGIN DO $; END",
];

fn expression(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 || rng.u8(..4) == 0 {
        return rng.choice(ATOMS).unwrap().to_string();
    }
    let form = rng.choice(FORMS).unwrap();
    let fill = |character| match character {
        '$' => expression(rng, depth - 1),
        other => other.to_string(),
    };
    form.chars().map(fill).collect()
}

#[test]
fn random_expressions_survive_printing() {
    let mut rng = Rng::with_seed(1);
    let mut parsed = 0;
    for _ in 0..3000 {
        let sql = format!("SELECT {}", expression(&mut rng, 3));
        if parse(sql.as_bytes()).is_ok() {
            query(&sql);
            let expr = parse_expr(&sql.as_bytes()["SELECT".len()..]).unwrap();
            assert_eq!(parse_expr(expr.to_string().as_bytes()), Ok(expr), "{sql}");
            parsed += 1;
        }
    }
    assert!(parsed > 2000, "only {parsed} were valid");
}

#[test]
fn damaged_statements_fail_with_a_place() {
    let mut rng = Rng::with_seed(2);
    let noise = b"'\"`\\/*!-#;.@()0xe \n\xff";
    for _ in 0..10_000 {
        let form = rng.choice(STATEMENTS).unwrap();
        let mut sql = form.replace('$', &expression(&mut rng, 2)).into_bytes();
        for _ in 0..rng.usize(1..5) {
            sql.insert(rng.usize(..=sql.len()), *rng.choice(noise).unwrap());
        }
        sql.truncate(rng.usize(..sql.len() * 2));
        if let Err(error) = parse(&sql) {
            let placed = error
                .span()
                .is_some_and(|span| sql.get(span.start..span.end).is_some());
            assert!(placed || error.code() == Code::EMPTY_QUERY, "{error}");
        }
    }
}
