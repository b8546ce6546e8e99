//! INSERT.

use super::*;

#[test]
fn strict_inserts_are_all_or_nothing() {
    check(
        "CREATE TABLE t (a INT AUTO_INCREMENT KEY, b CHAR(2) UNIQUE, c INT NOT NULL, d INT DEFAULT 4)
        INSERT INTO t (b, c) VALUES ('a', 1), ('b', 2)
        INSERT INTO t (b, c) VALUES ('Á', 1) => error 1062
        INSERT INTO t (b) VALUES ('x') => error 1364
        INSERT INTO t (c) VALUES (NULL) => error 1048
        INSERT INTO t (c, c) VALUES (1, 1) => error 1110
        INSERT INTO t (z) VALUES (1) => error 1054
        INSERT INTO t (c) VALUES (1), (1, 2) => error 1136
        INSERT INTO t (c) VALUES (1 / 0) => error 1365
        INSERT INTO t (c) SELECT CAST('1x' AS SIGNED) => error 1292
        INSERT INTO t (c, d) VALUES (1.5, DEFAULT)
        SELECT LAST_INSERT_ID(), ROW_COUNT() => 4 1
        INSERT INTO t (b, c) VALUES ('c', 1), ('long', 1) => error 1406
        INSERT INTO t (b, c) VALUES ('a', 1), ('long', 1) => error 1062
        SELECT * FROM t ORDER BY a => 1 a 1 4; 2 b 2 4; 4 NULL 2 4",
    );
}

#[test]
fn lax_inserts_make_do() {
    check(
        "CREATE TABLE t (a TINYINT NOT NULL, b CHAR(1) NOT NULL)
        SET sql_mode = ''
        INSERT INTO t VALUES (NULL, 'a') => error 1048
        INSERT INTO t VALUES (NULL, 'a'), (NULL, 'b')
        SHOW WARNINGS => Warning 1048 Column 'a' cannot be null
        INSERT INTO t VALUES (300, 'cd')
        INSERT INTO t (b) SELECT 'e'
        SELECT * FROM t => 0 a; 0 b; 127 c; 0 e",
    );
}

#[test]
fn a_query_is_converted_wherever_its_values_do_not_fit() {
    check(
        "CREATE TABLE s (n BIGINT, d DECIMAL(5, 2), s VARCHAR(9))
        INSERT INTO s VALUES (1, 1.25, 'a '), (200, 100, 'éé'), (NULL, -1, NULL)
        CREATE TABLE t (n TINYINT, d DECIMAL(4, 2), s CHAR(2), b BINARY(4), k INT NOT NULL DEFAULT 0)
        INSERT INTO t (n) SELECT n FROM s => error 1264
        INSERT INTO t (d) SELECT d FROM s => error 1264
        INSERT INTO t (k) SELECT n FROM s => error 1048
        INSERT INTO t (s, b) SELECT s, s FROM s
        INSERT INTO t (s, b) SELECT s, b FROM t LIMIT 1
        SELECT LENGTH(s), LENGTH(b) FROM t => 1 4; 4 4; NULL NULL; 1 4",
    );
}

#[test]
fn a_duplicate_is_quoted_with_its_key() {
    let mut connection = connect();
    let create = "CREATE TABLE t (a VARBINARY(5), b VARCHAR(9), UNIQUE (a, b(2)))";
    connection.execute(create).unwrap();
    let insert = "INSERT INTO t VALUES (x'00ff41', 'abc'), (x'00ff41', 'ABd')";
    assert_eq!(
        message(connection.execute(insert)),
        r"Duplicate entry '\x00\xFFA-AB' for key 't.a'"
    );
}
