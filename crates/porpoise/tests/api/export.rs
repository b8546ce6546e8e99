//! SELECT ... INTO OUTFILE.

use std::fs;

use tempfile::TempDir;

use crate::{answer, connect};

fn quoted(folder: &TempDir, name: &str) -> String {
    format!("'{}'", folder.path().join(name).display())
}

#[test]
fn every_type_comes_back_from_parquet() {
    let folder = TempDir::new().unwrap();
    let mut connection = connect();
    let cases = [
        ("TINYINT", "-128", "127"),
        ("TINYINT UNSIGNED", "0", "255"),
        ("SMALLINT UNSIGNED", "0", "65535"),
        ("MEDIUMINT", "-8388608", "1"),
        ("INT UNSIGNED", "1", "4294967295"),
        ("BIGINT", "-9223372036854775808", "0"),
        ("BIGINT UNSIGNED", "1", "18446744073709551615"),
        ("FLOAT", "-1.5", "0.1"),
        ("DOUBLE", "-1e300", "0.1"),
        ("DECIMAL(9,2)", "-9999999.99", "0.01"),
        ("DECIMAL(18,18)", "-0.999999999999999999", "0"),
        ("DECIMAL(38,1)", "-1e30", "1"),
        ("DECIMAL(65,30)", "-1e34", "1e-30"),
        ("YEAR", "1901", "2155"),
        ("DATE", "'1000-01-01'", "'9999-12-31'"),
        ("DATETIME(6)", "'1969-12-31 23:59:59.5'", "'2024-02-29'"),
        (
            "TIMESTAMP(6)",
            "'1999-01-01'",
            "'2038-01-01 01:02:03.000004'",
        ),
        ("TIME(6)", "'00:00:00'", "'23:59:59.999999'"),
        ("VARCHAR(5)", "''", "'né😀'"),
        ("VARBINARY(5)", "x'00'", "x'FF'"),
        ("ENUM('a','b')", "'a'", "'b'"),
        ("JSON", "'[1, 2]'", "'{}'"),
    ];
    for (number, (ty, low, high)) in cases.into_iter().enumerate() {
        let (table, file) = (
            format!("t{number}"),
            quoted(&folder, &format!("{number}.parquet")),
        );
        let mut run = |sql: String| connection.execute(&sql).unwrap();
        run(format!("CREATE TABLE {table} (c {ty})"));
        run(format!(
            "INSERT INTO {table} VALUES ({low}), (NULL), ({high})"
        ));
        assert_eq!(run(format!("TABLE {table} INTO OUTFILE {file}")), 3);
        let [stored, exported] =
            [&table, &file].map(|from| answer(&mut connection, &format!("SELECT c FROM {from}")));
        assert_eq!(exported, stored, "{ty}");
    }
}

#[test]
fn parquet_takes_no_rows_and_repeated_names() {
    let folder = TempDir::new().unwrap();
    let (file, mut connection) = (quoted(&folder, "x.parquet"), connect());
    let export = format!("SELECT 1 a, NULL a LIMIT 0 INTO OUTFILE {file}");
    assert_eq!(connection.execute(&export).unwrap(), 0);
    let result = connection.query(&format!("SELECT * FROM {file}")).unwrap();
    assert_eq!(result.columns(), ["a", "a_2"]);
    assert!(result.rows().is_empty());
}

#[test]
fn a_file_is_never_replaced() {
    let folder = TempDir::new().unwrap();
    let (file, mut connection) = (quoted(&folder, "x.csv"), connect());
    assert_eq!(
        answer(
            &mut connection,
            &format!("SELECT 'a,b' s INTO OUTFILE {file}")
        ),
        ""
    );
    assert_eq!(answer(&mut connection, "SELECT ROW_COUNT()"), "1");
    assert_eq!(
        answer(&mut connection, &format!("SELECT 2 INTO OUTFILE {file}")),
        "error 1086"
    );
    assert_eq!(
        fs::read(folder.path().join("x.csv")).unwrap(),
        b"s\r\n\"a,b\"\r\n"
    );
}

#[test]
fn an_error_leaves_no_file() {
    let folder = TempDir::new().unwrap();
    let (file, mut connection) = (quoted(&folder, "x.parquet"), connect());
    for (query, error) in [
        ("SELECT nope", "error 1054"),
        (
            "SELECT 1 UNION ALL SELECT (SELECT 1 UNION SELECT 2)",
            "error 1242",
        ),
        ("SELECT TIME '24:00:00'", "error 1292"),
        ("SELECT TIME '-00:00:01'", "error 1292"),
    ] {
        assert_eq!(
            answer(&mut connection, &format!("{query} INTO OUTFILE {file}")),
            error
        );
        assert_eq!(connection.query("SHOW WARNINGS").unwrap().rows().len(), 1);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
