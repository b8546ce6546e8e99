//! SET.

use super::*;

#[test]
fn user_variables() {
    check(
        "SET @a = 1, @b = @a + 1, @Text = 'Hé', @d = 1.50, @day = DATE '2024-02-29'
        SELECT @a, @b, @text = 'HE', @d, @day, @unset => 1 NULL 1 1.50 2024-02-29 NULL
        SET @a = (SELECT MAX(n) FROM (SELECT 5 n) t)
        SET @a = 0, autocommit = 2 => error 1231
        SELECT @a => 5",
    );
}

#[test]
fn system_variables() {
    check(
        "SET div_precision_increment = 1
        SELECT 1 / 3, @@global.div_precision_increment => 0.3 4
        SET div_precision_increment = 40
        SHOW WARNINGS => Warning 1292 Truncated incorrect div_precision_increment value: '40'
        SET div_precision_increment = 'a' => error 1232
        SET sql_mode = 'no_zero_date,only_full_group_by'
        SELECT @@sql_mode => ONLY_FULL_GROUP_BY,NO_ZERO_DATE
        SET sql_mode = 'foo' => error 1231
        SET version = 'a' => error 1238
        SET foo = 1 => error 1193
        SET NAMES utf8mb4 COLLATE utf8mb4_bin
        SELECT 'a' = 'A' => 0
        SET NAMES utf8mb4 COLLATE latin1_bin => error 1253
        SET NAMES utf8
        SELECT 'a' = 'A' => 1",
    );
}

#[test]
fn what_only_the_dumps_of_other_servers_set() {
    check(
        "SET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ '3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5'
        SHOW WARNINGS => Note 1235 Setting gtid_purged has no effect in Porpoise
        SET gtid_purged = '' => error 1229
        SET @OLD_NOTE_VERBOSITY=@@NOTE_VERBOSITY, NOTE_VERBOSITY=0
        SET NOTE_VERBOSITY=@OLD_NOTE_VERBOSITY
        SET sql_mode = 'STRICT_TRANS_TABLES,NO_AUTO_CREATE_USER'
        SHOW WARNINGS => Warning 1231 sql_mode NO_AUTO_CREATE_USER no longer exists, and is ignored
        SELECT @@sql_mode => STRICT_TRANS_TABLES",
    );
}

#[test]
fn time_zones() {
    check(
        "CREATE TABLE t (at TIMESTAMP)
        SET time_zone = '+00:00'
        INSERT INTO t VALUES ('2024-01-01 00:00:00')
        SET time_zone = '-5:3'
        SELECT @@time_zone, at FROM t => -05:03 2023-12-31 18:57:00
        SET time_zone = 'Europe/Paris'
        SELECT @@time_zone, at FROM t => Europe/Paris 2024-01-01 01:00:00
        SET time_zone = '+14:01' => error 1298",
    );
}

#[test]
fn refuses_settings_that_it_would_not_honour() {
    check(
        "SET sql_safe_updates = 1 => error 1235
        SET NAMES latin2 => error 1235
        SET time_zone = 'right/Europe/Paris' => error 1235
        SET GLOBAL autocommit = 0 => error 1235",
    );
}

#[test]
fn a_session_holds_a_limited_number_of_prepared_statements() {
    let mut connection = connect();
    let limit = answer(&mut connection, "SELECT @@max_prepared_stmt_count");
    for number in 0..limit.parse().unwrap() {
        let sql = format!("PREPARE s{number} FROM 'COMMIT'");
        connection.execute(&sql).unwrap();
    }
    let another = "PREPARE another FROM 'COMMIT'";
    assert_eq!(answer(&mut connection, another), "error 1461");
    connection.execute("PREPARE s0 FROM 'DO 1'").unwrap();
    connection.execute("DEALLOCATE PREPARE s0").unwrap();
    connection.execute(another).unwrap();
}

/// MySQL would take the escape from the mode of the reader.
#[test]
fn a_stored_like_keeps_its_escape() {
    check(
        r"CREATE VIEW usual AS SELECT 'a_' LIKE 'a\_' a
        SET sql_mode = 'NO_BACKSLASH_ESCAPES'
        CREATE VIEW plain AS SELECT 'a\b' LIKE 'a\_' b
        SELECT * FROM usual, plain => 1 1
        SET sql_mode = DEFAULT
        SELECT * FROM usual, plain => 1 1",
    );
}
