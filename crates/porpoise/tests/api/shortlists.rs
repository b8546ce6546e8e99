//! Which rows a window is spared. `tests/sql/window_leaders.slt` has the answers.

use crate::{answer, connect};

#[test]
fn only_a_bound_on_a_rank_spares_a_window_rows() {
    let mut connection = connect();
    let table = "CREATE TABLE t WITH RECURSIVE r (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM r \
                 WHERE id < 99) SELECT id, id % 2 AS p, id DIV 4 AS k, HEX(id) AS s FROM r";
    assert_eq!(answer(&mut connection, table), "");
    let cases = [
        ("ROW_NUMBER() OVER w AS r", "id", "r <= 3", Some(6)),
        (
            "ROW_NUMBER() OVER w AS r",
            "id DESC",
            "r BETWEEN 2 AND 4",
            Some(8),
        ),
        ("RANK() OVER w AS r", "k", "r IN (1, 3)", Some(7)),
        ("DENSE_RANK() OVER w AS r", "k", "4 > r", Some(11)),
        ("ROW_NUMBER() OVER w AS r", "id", "r >= 3", None),
        ("ROW_NUMBER() OVER w AS r", "s", "r <= 3", None),
        ("RANK() OVER w AS r, LEAD(id) OVER w", "id", "r = 1", None),
    ];
    for (calls, order, condition, kept) in cases {
        let ranked = format!("SELECT {calls} FROM t WINDOW w AS (PARTITION BY p ORDER BY {order})");
        let sql = format!("EXPLAIN ANALYZE SELECT * FROM ({ranked}) d WHERE {condition}");
        let plan = answer(&mut connection, &sql);
        let rows = plan.split_once("Shortlist").and_then(|(_, rest)| {
            let (_, figures) = rest.split_once("(rows=")?;
            figures.split(' ').next()?.parse::<usize>().ok()
        });
        assert_eq!(rows, kept, "{sql}\n{plan}");
    }
}
