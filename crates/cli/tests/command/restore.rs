//! A real dump, and a data folder of each format version, against MySQL's answers for that data.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{run, success};

fn recorded(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../tests/data")
        .join(name)
}

/// Opens a copy, under another path.
fn check_answers(data: &Path) {
    let elsewhere = tempfile::tempdir().unwrap();
    let copy = elsewhere.path().join("copy");
    assert!(
        Command::new("cp")
            .arg("-R")
            .args([data, &copy])
            .status()
            .unwrap()
            .success()
    );
    let queries = fs::read(recorded("shop-queries.sql")).unwrap();
    let answers = fs::read_to_string(recorded("shop-answers.tsv")).unwrap();
    assert_eq!(
        run(&["--data", copy.to_str().unwrap()], queries),
        success(&answers)
    );
}

#[test]
fn a_dump_is_restored_without_its_programs() {
    let (folder, dump) = (
        tempfile::tempdir().unwrap(),
        fs::read(recorded("shop.sql")).unwrap(),
    );
    // The second time, it replaces its own tables.
    for _ in 0..2 {
        let (status, _, warnings) = run(&["--data", folder.path().to_str().unwrap()], &dump);
        let skipped = warnings.lines().filter(|line| line.contains("is skipped"));
        assert_eq!((status, skipped.count()), (0, 2), "{warnings}");
    }
    check_answers(folder.path());
}

#[test]
fn a_folder_of_format_1_opens() {
    check_answers(&recorded("format-1"));
}

#[test]
fn a_file_becomes_a_table_with_every_value() {
    let folder = tempfile::tempdir().unwrap();
    let (path, long) = (folder.path().join("x.csv"), "x".repeat(70_000));
    let text = format!("name,price,\nAnn,99999999999999.99,late\n{long},1e3,ok\n");
    fs::write(&path, text).unwrap();
    let path = path.display();
    let sql = format!(
        "CREATE VIEW v AS SELECT * FROM '{path}'; CREATE TABLE t AS SELECT * FROM v;
         SELECT LENGTH(name) n, price, column3 FROM t"
    );
    let rows = "n\tprice\tcolumn3\n3\t99999999999999.99\tlate\n70000\t1e3\tok\n";
    assert_eq!(run(&[], sql), success(rows));
}

#[test]
fn a_row_under_a_header_with_a_gap_is_not_taken_for_the_header() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.csv");
    fs::write(&path, "name,score,\nAnn,n/a,late\nBob,5,ok\nCy,7,ok\n").unwrap();
    let (_, rows, errors) = run(&[], format!("SELECT COUNT(*) n FROM '{}'", path.display()));
    assert!(
        rows == "n\n3\n" || errors.contains("header =>"),
        "{rows}{errors}"
    );
}
