//! Connections, threads and stacks.

use std::thread;

use super::*;

#[test]
fn counts_affected_rows_and_keeps_bytes() {
    let mut connection = connect();
    let statements = [
        "CREATE DATABASE d",
        "CREATE TABLE d.t (b VARBINARY(2))",
        "INSERT INTO d.t VALUES (x'00ff'), (NULL)",
        "CREATE TABLE d.u SELECT * FROM d.t",
    ];
    let counts = statements.map(|sql| connection.execute(sql).unwrap());
    assert_eq!(counts, [1, 0, 2, 2]);

    let result = connection.query("SELECT b FROM d.u").unwrap();
    let values: Vec<_> = result.rows().iter().map(|row| row.bytes(0)).collect();
    assert_eq!(values, [Some(&[0, 255][..]), None]);
    assert_eq!(connection.execute("DROP DATABASE d").unwrap(), 2);
}

#[test]
fn concurrent_writers_store_each_key_once() {
    let database = Database::in_memory().unwrap();
    let mut connection = database.connect();
    connection.execute("CREATE TABLE t (n INT KEY)").unwrap();
    let write = || {
        let mut connection = database.connect();
        let insert = |n| connection.execute(&format!("INSERT INTO t VALUES ({n})"));
        (0..200).flat_map(insert).sum::<u64>()
    };
    let stored: u64 = thread::scope(|scope| {
        let writers = [(); 3].map(|()| scope.spawn(write));
        writers.map(|writer| writer.join().unwrap()).iter().sum()
    });
    assert_eq!(stored, 200);
    assert_eq!(answer(&mut connection, "SELECT COUNT(*) FROM t"), "200");
}

#[test]
fn deep_statements_need_little_of_the_callers_stack() {
    let work = || {
        let mut connection = connect();
        let sum = " + 1".repeat(porpoise_syntax::MAX_DEPTH - 10);
        let view = format!("CREATE VIEW v AS SELECT 0{sum} AS n");
        connection.execute(&view).unwrap();
        let expected = (porpoise_syntax::MAX_DEPTH - 10).to_string();
        assert_eq!(answer(&mut connection, "SELECT n FROM v"), expected);
        let too_deep = format!("SELECT {}1", "(".repeat(100_000));
        assert!(connection.query(&too_deep).is_err());
    };
    let small = thread::Builder::new().stack_size(64 << 10);
    small.spawn(work).unwrap().join().unwrap();
}

#[test]
fn explains_a_line_to_a_row() {
    for sql in ["EXPLAIN SELECT 1", "EXPLAIN ANALYZE SELECT 1"] {
        let result = connect().query(sql).unwrap();
        assert_eq!(result.columns(), ["EXPLAIN"]);
        let lines: Vec<_> = result.rows().iter().flat_map(|row| row.text(0)).collect();
        assert!(lines[0].starts_with("-> ") && !lines.concat().contains('\n'));
    }
}

#[test]
fn a_result_counts_against_the_limit_until_it_is_dropped() {
    let mut connection = Database::with_memory_limit(4 << 20).unwrap().connect();
    let digits = "(VALUES ROW(0), ROW(1), ROW(2), ROW(3), ROW(4))";
    let text = "x".repeat(20_000);
    let sql = format!("SELECT '{text}' s FROM {digits} a, {digits} b, {digits} c");
    let first = connection.query(&sql).unwrap();
    let error = connection.query(&sql).unwrap_err();
    assert!(error.message().contains("the result needs"), "{error}");
    drop(first);
    assert_eq!(connection.query(&sql).unwrap().rows().len(), 125);
}
