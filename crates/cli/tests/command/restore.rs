//! A real dump, and a data folder of each format version, against MySQL's answers for that data.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{run, success};

fn recorded(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data").join(name)
}

/// Opens a copy, under another path.
fn check_answers(data: &Path) {
    let elsewhere = tempfile::tempdir().unwrap();
    let copy = elsewhere.path().join("copy");
    assert!(Command::new("cp").arg("-R").args([data, &copy]).status().unwrap().success());
    let queries = fs::read(recorded("shop-queries.sql")).unwrap();
    let answers = fs::read_to_string(recorded("shop-answers.tsv")).unwrap();
    assert_eq!(run(&["--data", copy.to_str().unwrap()], queries), success(&answers));
}

#[test]
fn a_dump_is_restored_without_its_programs() {
    let (folder, dump) = (tempfile::tempdir().unwrap(), fs::read(recorded("shop.sql")).unwrap());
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
