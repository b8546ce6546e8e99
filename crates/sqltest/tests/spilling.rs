//! Queries that outgrow a small memory limit give the answers that they give without one.

use porpoise_session::{Database, Options, Outcome, Session};
use porpoise_types::{Code, Result, Value};

const SMALL_LIMIT: usize = 6 << 20;

/// `big` has 160,000 rows. `skewed` is 7 in nine rows of ten, and `word` has three spellings.
const VIEWS: [&str; 4] = [
    "CREATE VIEW d AS SELECT 0 AS v UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3",
    "CREATE TABLE h AS SELECT a.v * 100 + b.v * 20 + c.v * 4 + e.v AS v FROM d a,
        (TABLE d UNION ALL SELECT 4) b, (TABLE d UNION ALL SELECT 4) c, d e",
    "CREATE VIEW n AS SELECT (a.v * 400 + b.v) * 7919 % 160000 AS id FROM h a, h b",
    "CREATE VIEW big AS SELECT id, IF(id % 10 = 0, NULLIF(id, 50), 7) AS skewed,
        CONCAT(CASE id % 3 WHEN 0 THEN 'été ' WHEN 1 THEN 'ETE ' ELSE 'ete ' END,
               id % 80000, ' of a longer text') AS word FROM n",
];

fn session(memory_limit: Option<usize>, temp_dir: &tempfile::TempDir) -> Session {
    let temp_dir = Some(temp_dir.path().to_owned());
    let options = Options {
        memory_limit,
        temp_dir,
        threads: Some(2),
        ..Options::default()
    };
    let mut session = Database::open(options).unwrap().session();
    for sql in VIEWS {
        rows(&mut session, sql).unwrap();
    }
    session
}

fn rows(session: &mut Session, sql: &str) -> Result<Vec<Vec<Value>>> {
    let mut rows = Vec::new();
    if let Outcome::Rows(mut result) = session.execute(&porpoise_syntax::parse(sql.as_bytes())?)? {
        while let Some(chunk) = result.next_chunk()? {
            let row = |row| {
                chunk
                    .columns()
                    .iter()
                    .map(|it| it.get(row).to_value())
                    .collect()
            };
            rows.extend((0..chunk.rows()).map(row));
        }
    }
    Ok(rows)
}

/// Also checks that the rows come in the same order, and that `operator` did spill.
fn check(operator: &str, sql: &str) {
    let folder = tempfile::tempdir().unwrap();
    let expected = rows(&mut session(None, &folder), sql).unwrap();
    assert!(!expected.is_empty());
    let mut limited = session(Some(SMALL_LIMIT), &folder);
    assert!(rows(&mut limited, sql).unwrap() == expected, "{sql}");

    let plan = rows(&mut limited, &format!("EXPLAIN ANALYZE {sql}")).unwrap();
    let mut lines = plan
        .iter()
        .map(|row| String::from_utf8_lossy(row[0].as_bytes().unwrap()));
    assert!(
        lines.any(|line| line.contains(operator) && line.contains("spilled=")),
        "{sql}"
    );
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn sort() {
    check("Sort", "SELECT * FROM big ORDER BY word DESC");
}

#[test]
fn groups_show_their_earliest_spelling() {
    check(
        "aggregate",
        "SELECT word, COUNT(*), MAX(word), AVG(id) FROM big GROUP BY word ORDER BY word",
    );
}

#[test]
fn distinct_aggregates() {
    check(
        "aggregate",
        "SELECT id % 2 AS k, COUNT(DISTINCT word), COUNT(DISTINCT id, word) FROM big GROUP BY k",
    );
}

#[test]
fn inner_join_on_text() {
    check(
        "inner join",
        "SELECT a.id, b.word FROM big a JOIN big b ON a.word = b.word",
    );
}

#[test]
fn outer_join_whose_build_side_is_mostly_one_key() {
    check(
        "outer join",
        "SELECT a.word, b.word FROM big a LEFT JOIN big b ON a.id = b.skewed AND b.id % 1000 <> a.id",
    );
}

#[test]
fn outer_join_that_keeps_its_build_side() {
    check(
        "keeping the build side",
        "SELECT a.word, b.id FROM big a LEFT JOIN (TABLE big UNION ALL TABLE big) b ON a.skewed = b.id + 8",
    );
}

#[test]
fn marks_over_a_skewed_build_side() {
    check(
        "mark join",
        "SELECT a.word, a.skewed IN (SELECT CONCAT(skewed, '.0000000000000000000000') FROM big) AS x,
                EXISTS (SELECT * FROM big b WHERE b.skewed = a.id AND b.word > a.word) AS y FROM big a",
    );
}

#[test]
fn windows_over_small_and_huge_partitions() {
    check(
        "Window",
        "SELECT id, RANK() OVER (PARTITION BY word ORDER BY id) AS a,
                LAG(word, 5000) OVER (PARTITION BY skewed ORDER BY id) AS b FROM big",
    );
}

/// The ids are the numbers below 160,000, so each value has a closed form.
#[test]
fn frames_larger_than_memory() {
    let sql = "SELECT COUNT(*), SUM(
            total = (high * (high + 1) - low * (low - 1)) / 2 AND least = low AND size = high - low + 1
            AND running = id * (id + 1) / 2 AND rest = 160000 - id AND nearby = LEAST(id + 9, 159999)
        ) FROM (SELECT id, word, GREATEST(id - 50000, 0) AS low, LEAST(id + 70000, 159999) AS high,
            SUM(id) OVER w AS total, MIN(id) OVER w AS least,
            COUNT(word) OVER (ORDER BY id RANGE BETWEEN 50000 PRECEDING AND 70000 FOLLOWING) AS size,
            SUM(id * 1e0) OVER (ORDER BY id) AS running,
            COUNT(*) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS rest,
            MAX(id) OVER (ORDER BY id ROWS BETWEEN 9 PRECEDING AND 9 FOLLOWING) AS nearby
        FROM big WINDOW w AS (ORDER BY id ROWS BETWEEN 50000 PRECEDING AND 70000 FOLLOWING)) AS t";
    let folder = tempfile::tempdir().unwrap();
    let found = rows(&mut session(Some(SMALL_LIMIT), &folder), sql).unwrap();
    assert_eq!(found, [[Value::int(160_000), Value::int(160_000)]]);
}

#[test]
fn group_concat_keeps_only_what_it_shows() {
    let sql = "SELECT LEFT(GROUP_CONCAT(id, word ORDER BY id DESC), 9) FROM big";
    let folder = tempfile::tempdir().unwrap();
    let found = rows(&mut session(Some(SMALL_LIMIT), &folder), sql).unwrap();
    assert_eq!(found, [[Value::bytes("159999été")]]);
}

#[test]
fn a_common_table_expression() {
    check(
        "Shared",
        "WITH c AS (TABLE big) SELECT * FROM c UNION ALL SELECT * FROM c",
    );
}

#[test]
fn the_session_carries_on_after_a_failed_spill() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session(Some(SMALL_LIMIT), &folder);
    folder.close().unwrap();
    let error = rows(&mut session, "SELECT COUNT(DISTINCT word, id) FROM big").unwrap_err();
    assert_eq!(error.code(), Code::ERROR_ON_WRITE);
    assert!(error.message().contains("--temp-dir"));
    assert_eq!(
        rows(&mut session, "SELECT COUNT(*) FROM big").unwrap(),
        [[Value::int(160_000)]]
    );
}
