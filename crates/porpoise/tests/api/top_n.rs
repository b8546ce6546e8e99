//! Where a top-N's threshold goes, and which sort keys are refused.

use crate::{answer, check, connect};

#[test]
fn a_threshold_reaches_a_scan_unless_that_could_hide_an_error() {
    let mut connection = connect();
    answer(&mut connection, "CREATE TABLE t (a BIGINT, b BIGINT)");
    answer(&mut connection, "INSERT INTO t VALUES (1, 2), (3, 4)");
    let cases = [
        (
            "SELECT b FROM t WHERE b > 1 ORDER BY a DESC, b LIMIT 1",
            true,
        ),
        (
            "SELECT t.b FROM t LEFT JOIN (SELECT 1 x) u ON x = a ORDER BY a LIMIT 1",
            true,
        ),
        ("SELECT b FROM t ORDER BY a", false),
        ("SELECT b FROM t ORDER BY -a LIMIT 1", false),
        ("SELECT b FROM t WHERE b * b > 1 ORDER BY a LIMIT 1", false),
        (
            "SELECT a FROM (SELECT 1 x) u LEFT JOIN t ON x = b ORDER BY a LIMIT 1",
            false,
        ),
    ];
    for (sql, pushed) in cases {
        let plan = answer(&mut connection, &format!("EXPLAIN {sql}"));
        assert_eq!(plan.contains("top-N threshold"), pushed, "{sql}\n{plan}");
    }
}

#[test]
fn json_is_sorted_by_value() {
    check(
        "CREATE TABLE t (j JSON)
         INSERT INTO t VALUES ('10'), ('true'), ('9.5')
         SELECT j FROM t ORDER BY j LIMIT 1 => 9.5",
    );
}
