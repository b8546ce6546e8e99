//! Sessions side by side. Porpoise locks tables where MySQL locks rows, so it waits more often.

use std::thread;

use super::*;

/// Like [`check`], but each line starts with the session that runs it, `A:` or `B:`.
fn check_both(script: &str) {
    let database = Database::in_memory().unwrap();
    let mut sessions = [database.connect(), database.connect()];
    for line in script.lines().map(str::trim) {
        let (sql, expected) = line[3..].split_once(" => ").unwrap_or((&line[3..], ""));
        let session = &mut sessions[usize::from(line.starts_with('B'))];
        assert_eq!(answer(session, sql), expected, "{line}");
    }
}

#[test]
fn a_reader_keeps_its_snapshot_and_a_writer_starts_from_the_latest_commit() {
    check_both(
        "A: CREATE TABLE t (n INT)
        A: INSERT INTO t VALUES (1)
        A: SET autocommit = 0
        A: SELECT n FROM t => 1
        B: BEGIN
        B: UPDATE t SET n = n + 1
        A: SELECT n FROM t => 1
        B: COMMIT
        A: SELECT n FROM t => 1
        A: SELECT n FROM t FOR UPDATE => 2
        A: UPDATE t SET n = n * 10
        A: SELECT n FROM t => 20
        B: SELECT n FROM t => 2
        A: ROLLBACK
        A: SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED
        A: SELECT n FROM t => 2
        B: DELETE FROM t
        A: SELECT COUNT(*) FROM t => 0",
    );
}

#[test]
fn a_second_writer_times_out_and_keeps_its_transaction() {
    check_both(
        "A: CREATE TABLE t (n INT)
        A: CREATE TABLE u (n INT)
        A: BEGIN
        A: INSERT INTO t VALUES (1)
        B: SET innodb_lock_wait_timeout = 1
        B: BEGIN
        B: INSERT INTO u VALUES (2)
        B: DELETE FROM t => error 1205
        B: SELECT n FROM t FOR SHARE NOWAIT => error 3572
        A: COMMIT
        B: INSERT INTO u SELECT n FROM t
        B: COMMIT
        A: SELECT n FROM u => 2; 1",
    );
}

#[test]
fn a_parent_cannot_go_while_a_child_is_uncommitted() {
    check_both(
        "A: CREATE TABLE parent (id INT PRIMARY KEY)
        A: CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id))
        A: INSERT INTO parent VALUES (1)
        A: BEGIN
        A: INSERT INTO child VALUES (1)
        B: SET innodb_lock_wait_timeout = 1
        B: DELETE FROM parent => error 1205
        A: COMMIT
        B: DELETE FROM parent => error 1451",
    );
}

#[test]
fn no_update_is_lost_among_many_writers() {
    const ROUNDS: usize = 40;
    let database = Database::in_memory().unwrap();
    let mut connection = database.connect();
    let create = "CREATE TABLE t (id INT PRIMARY KEY, n INT) SELECT 0 id, 0 n";
    connection.execute(create).unwrap();
    let add_three = |mut connection: Connection, round: usize| {
        let mut run = |sql: &str| assert_eq!(answer(&mut connection, sql), "", "{sql}");
        run("UPDATE t SET n = n + 1 WHERE id = 0");
        run("INSERT INTO t VALUES (0, 1) ON DUPLICATE KEY UPDATE n = n + 1");
        run("BEGIN");
        run("SET @n = (SELECT n FROM t WHERE id = 0 FOR UPDATE)");
        run("UPDATE t SET n = @n + 1 WHERE id = 0");
        // These rows give the compactor something to do meanwhile.
        let rows: Vec<_> = (1..=600)
            .map(|it| format!("({}, 0)", round * 600 + it))
            .collect();
        run(&format!("REPLACE INTO t VALUES {}", rows.join(",")));
        run("COMMIT");
    };
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..ROUNDS).for_each(|round| add_three(database.connect(), round)));
        }
    });
    let expected = format!("{} {}", 9 * ROUNDS, 600 * ROUNDS + 1);
    assert_eq!(
        answer(&mut connection, "SELECT SUM(n), COUNT(*) FROM t"),
        expected
    );
}

#[test]
fn a_failed_statement_does_not_bring_back_a_transaction_that_it_ended() {
    check_both(
        "A: CREATE TABLE t (n INT)
        A: SET autocommit = 0
        A: INSERT INTO t VALUES (1)
        A: LOCK TABLES missing WRITE => error 1146
        B: INSERT INTO t VALUES (2)
        A: COMMIT
        A: SELECT n FROM t => 1; 2",
    );
}

#[test]
fn what_a_write_has_read_stays_as_it_is() {
    check_both(
        "A: CREATE TABLE queue SELECT 1 n
        A: CREATE TABLE archive SELECT 0 n
        B: SET innodb_lock_wait_timeout = 1
        A: BEGIN
        A: INSERT INTO archive SELECT n FROM queue
        B: INSERT INTO queue VALUES (2) => error 1205
        A: BEGIN
        A: DELETE FROM archive WHERE n IN (SELECT n FROM queue)
        B: SELECT n FROM queue FOR UPDATE NOWAIT => error 3572",
    );
}
