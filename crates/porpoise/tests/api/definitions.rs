//! Definitions that Porpoise takes though it cannot run them, and those that have to wait.

use super::*;

#[test]
fn what_cannot_run_is_still_defined() {
    let mut connection = connect();
    for sql in [
        "CREATE TABLE t (a INT, b TEXT DEFAULT (ST_GeoHash(a, a, 5)))",
        "CREATE TABLE c (a INT CHECK (ST_GeoHash(a, a, 5) > ''))",
        "CREATE VIEW unbound AS SELECT *, ST_GeoHash(a, a, 5) FROM t",
        "CREATE VIEW unparsed AS SELECT a FROM t PARTITION (p0)",
        "CREATE VIEW above AS SELECT * FROM unparsed",
        "CREATE VIEW calling AS SELECT skipped(a) FROM t",
    ] {
        assert_eq!(answer(&mut connection, sql), "", "{sql}");
        let warnings = answer(&mut connection, "SHOW WARNINGS");
        assert!(warnings.starts_with("Warning 1235"), "{sql}");
    }
    for (sql, expected) in [
        ("INSERT INTO t VALUES (1, 'x')", ""),
        ("INSERT INTO t (a) VALUES (2)", "error 1235"),
        ("ALTER TABLE t ADD z INT FIRST", ""),
        ("SELECT * FROM t", "NULL 1 x"),
        ("INSERT INTO c VALUES (1)", "error 1235"),
        ("SELECT * FROM unbound", "error 1235"),
        ("SELECT * FROM above", "error 1235"),
        ("SELECT * FROM calling", "error 1305"),
        ("CREATE UNIQUE INDEX k ON t ((a + 1))", "error 1235"),
    ] {
        assert_eq!(answer(&mut connection, sql), expected, "{sql}");
    }
}

#[test]
fn dumps_of_other_servers() {
    check(
        "SET sql_mode = '', foreign_key_checks = 0
        CREATE TABLE p (k INT, note TEXT NOT NULL DEFAULT 'x', KEY (k))
        CREATE TABLE c (k INT, FOREIGN KEY (k) REFERENCES p (k))
        INSERT INTO p (k) VALUES (1)
        SELECT * FROM p => 1 x",
    );
}

#[test]
fn a_new_foreign_key_waits_for_a_writer_of_its_parent() {
    let database = Database::in_memory().unwrap();
    let (mut writer, mut definer) = (database.connect(), database.connect());
    for sql in [
        "CREATE TABLE p (id INT PRIMARY KEY) SELECT 1 AS id",
        "CREATE TABLE c SELECT 1 AS id",
        "BEGIN",
        "DELETE FROM p",
    ] {
        writer.execute(sql).unwrap();
    }
    let add = "ALTER TABLE c ADD FOREIGN KEY (id) REFERENCES p (id)";
    definer.execute("SET innodb_lock_wait_timeout = 1").unwrap();
    assert_eq!(answer(&mut definer, add), "error 1205");
    writer.execute("COMMIT").unwrap();
    assert_eq!(answer(&mut definer, add), "error 1452");
}
