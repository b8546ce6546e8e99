//! The description of result columns: type code, length, decimals, collation and flags.

use crate::root;

#[test]
fn columns_of_a_table_are_described_as_mysql_describes_them() {
    let cases = [
        ("tinyint", (1, 4, 0, 63, 0)),
        ("tinyint(1)", (1, 1, 0, 63, 0)),
        ("bool", (1, 1, 0, 63, 0)),
        ("int(3)", (3, 3, 0, 63, 0)),
        ("smallint unsigned", (2, 5, 0, 63, 0x20)),
        ("mediumint", (9, 9, 0, 63, 0)),
        ("int not null default 0", (3, 11, 0, 63, 1)),
        ("int(5) zerofill", (3, 5, 0, 63, 0x60)),
        ("bigint unsigned", (8, 20, 0, 63, 0x20)),
        ("decimal(10,2)", (246, 12, 2, 63, 0)),
        ("float", (4, 12, 31, 63, 0)),
        ("double", (5, 22, 31, 63, 0)),
        ("double(8,2)", (5, 8, 2, 63, 0)),
        ("bit(5)", (16, 5, 0, 63, 0x20)),
        ("year", (13, 4, 0, 63, 0x60)),
        ("date", (10, 10, 0, 63, 0x80)),
        ("time(3)", (11, 14, 3, 63, 0x80)),
        ("datetime(6)", (12, 26, 6, 63, 0x80)),
        ("timestamp null", (7, 19, 0, 63, 0x80)),
        ("char(5)", (254, 20, 0, 255, 0)),
        ("varchar(7) collate utf8mb4_bin", (253, 28, 0, 255, 0x80)),
        ("varbinary(9)", (253, 9, 0, 63, 0x80)),
        ("text", (252, 262_140, 0, 255, 0x10)),
        ("longtext", (252, u32::MAX, 0, 255, 0x10)),
        ("blob", (252, 65_535, 0, 63, 0x90)),
        ("enum('a','bcd')", (254, 12, 0, 255, 0x100)),
        ("set('a','bcd')", (254, 20, 0, 255, 0x800)),
        ("json", (245, u32::MAX, 0, 63, 0x90)),
    ];
    let mut client = root();
    for (number, (ty, expected)) in cases.into_iter().enumerate() {
        client
            .query(&format!("CREATE TABLE t{number} (c {ty})"))
            .unwrap();
        let answer = client.query(&format!("SELECT c FROM t{number}")).unwrap();
        assert_eq!(answer.columns, [expected], "{ty}");
    }
}

#[test]
fn expressions_are_described_as_mysql_describes_them() {
    let answer = root().query("SELECT 1, 1.5, 'a', NULL, DATE '2020-01-01'");
    let expected = [
        (8, 2, 0, 63, 0x81),
        (246, 4, 1, 63, 0x81),
        (253, 4, 31, 255, 1),
        (6, 0, 0, 63, 0x80),
        (10, 10, 0, 63, 0x81),
    ];
    assert_eq!(answer.unwrap().columns, expected);
}

#[test]
fn an_expression_on_a_boolean_column_is_no_boolean() {
    let mut client = root();
    client.query("CREATE TABLE t (c BOOL)").unwrap();
    client
        .query("CREATE TABLE u SELECT c, MAX(c) m FROM t GROUP BY c")
        .unwrap();
    let answer = client.query("SELECT c, m, COALESCE(c) FROM u").unwrap();
    let lengths: Vec<_> = answer.columns.iter().map(|column| column.1).collect();
    assert_eq!(lengths, [1, 4, 4]);
}
