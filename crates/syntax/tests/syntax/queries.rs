//! The shapes of queries and joins.

use crate::{query, select};

fn assert_printed(pairs: &[(&str, &str)]) {
    for (written, printed) in pairs {
        assert_eq!(query(written).to_string().replace('`', ""), *printed);
    }
}

#[test]
fn clauses() {
    assert_printed(&[
        (
            "select sql_no_cache distinctrow *, d.t.*, a b from d.t use index () where c \
             group by a, 2 with rollup having e order by a asc, b desc limit 5, 10",
            "SELECT DISTINCT *, d.t.*, a AS b FROM d.t WHERE c \
             GROUP BY a, 2 WITH ROLLUP HAVING e ORDER BY a, b DESC LIMIT 10 OFFSET 5",
        ),
        (
            "with recursive c(n) as (table t) select 1 from dual",
            "WITH RECURSIVE c (n) AS (SELECT * FROM t) SELECT 1",
        ),
        (
            "select * from READ_CSV('x', Null=>'', skip => 2, header => false) x, read_json",
            "SELECT * FROM read_csv('x', null => '', skip => 2, header => FALSE) AS x, read_json",
        ),
        (
            "select 1+1 from 'a/*.parquet' f, lateral (values row(1), row(2)) v(x)",
            "SELECT 1 + 1 AS 1+1 FROM 'a/*.parquet' AS f, LATERAL (VALUES ROW(1), ROW(2)) AS v (x)",
        ),
    ]);
}

#[test]
fn set_operations() {
    assert_printed(&[
        (
            "select 1 union distinct select 2 intersect all select 3 except select 4 limit 1",
            "SELECT 1 UNION (SELECT 2 INTERSECT ALL SELECT 3) EXCEPT SELECT 4 LIMIT 1",
        ),
        ("(((select 1 limit 2)))", "SELECT 1 LIMIT 2"),
        ("(select 1) order by 1", "SELECT 1 ORDER BY 1"),
        ("(select 1 limit 2) limit 3", "(SELECT 1 LIMIT 2) LIMIT 3"),
    ]);
}

#[test]
fn parentheses_hold_queries_or_expressions() {
    for (written, printed) in [
        ("((select 1) + 1)", "(SELECT 1) + 1"),
        ("(((select 1)) union select 2)", "(SELECT 1 UNION SELECT 2)"),
        ("((select 1), 2)", "ROW((SELECT 1), 2)"),
        ("1 in ((select 1))", "1 IN (SELECT 1)"),
        ("1 in ((select 1), 2)", "1 IN ((SELECT 1), 2)"),
        (
            "1 = some ((select 1) limit 1)",
            "1 = ANY (SELECT 1 LIMIT 1)",
        ),
    ] {
        assert_eq!(crate::expr(written).to_string(), printed);
    }
}

#[test]
fn conditions_pair_with_joins() {
    for (written, meant) in [
        ("a JOIN b JOIN c ON x", "(a JOIN b) JOIN c ON x"),
        (
            "a LEFT JOIN b JOIN c ON x ON y",
            "a LEFT JOIN (b JOIN c ON x) ON y",
        ),
        (
            "a JOIN b JOIN c JOIN d ON x ON y",
            "(a JOIN b) JOIN (c JOIN d ON x) ON y",
        ),
        (
            "a JOIN b NATURAL JOIN c USING (x)",
            "a JOIN (b NATURAL JOIN c) USING (x)",
        ),
        (
            "a CROSS JOIN b RIGHT OUTER JOIN c ON x",
            "(a, b) RIGHT JOIN c ON x",
        ),
        ("a, b STRAIGHT_JOIN c ON x", "a, (b JOIN c ON x)"),
        ("(((SELECT 1)) x, t)", "(SELECT 1) AS x JOIN t"),
    ] {
        let from = |tables| select(&format!("SELECT * FROM {tables}")).from;
        assert_eq!(from(written), from(meant), "{written}");
    }
}

#[test]
fn locking_reads() {
    for (clause, exclusive, nowait) in [
        ("FOR UPDATE", true, false),
        ("LOCK IN SHARE MODE", false, false),
        ("FOR SHARE OF a NOWAIT FOR UPDATE OF b", true, true),
    ] {
        let lock = query(&format!("SELECT 1 FROM a, b LIMIT 1 {clause}"))
            .lock
            .unwrap();
        assert_eq!((lock.exclusive, lock.nowait), (exclusive, nowait));
    }
}
