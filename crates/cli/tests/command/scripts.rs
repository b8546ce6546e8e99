//! Scripts as a stream.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::process::Running;
use crate::{porpoise, run, success};

const DUMP_START: &str = "/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='' */;\n";
const DUMP_END: &str = "/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;\n";

#[test]
fn a_statement_runs_as_soon_as_its_delimiter_arrives() {
    let mut command = porpoise(&[], "");
    let mut process = Running::start(
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null()),
    );
    let mut input = process.0.stdin.take().unwrap();
    let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
    for name in ["a", "b"] {
        write!(input, "SELECT 1 {name};").unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), name);
        assert_eq!(lines.next().unwrap().unwrap(), "1");
    }
    input.write_all(b"nonsense;").unwrap();
    assert_eq!(process.status(), Some(1));
}

#[test]
fn the_delimiter_can_change() {
    let script = "DELIMITER $$\nSELECT ';' a; SELECT '$$' b$$\nDELIMITER ;\nSELECT 1 c;";
    assert_eq!(run(&[], script), success("a\n;\nb\n$$\nc\n1\n"));
    assert_eq!(run(&["-e", script], ""), run(&[], script));
}

#[test]
fn an_argument_keeps_its_crlf_and_a_script_its_other_bytes() {
    assert_eq!(
        run(&["-e", "SELECT HEX('\r\n') h"], ""),
        success("h\n0D0A\n")
    );
    let script = b"SELECT HEX(_binary '\xff\0\r\r\n\r\n\\';') h";
    assert_eq!(run(&[], script), success("h\nFF000D0A0A273B\n"));
}

#[test]
fn an_error_far_into_a_script_names_its_line() {
    let start = "SET @a = 1; -- with a comment that makes the script longer\n".repeat(5000);
    for (last, place) in [
        (
            "SET @a = 1; SELECT\n1 1;",
            "at line 5002\nat line 5002, column 3:\n  1 1;\n",
        ),
        ("SET @a = 1; SELECT nope;", "at line 5001, column 20:\n"),
        ("USE nope;", "in the statement at line 5001\n"),
    ] {
        let (status, _, stderr) = run(&[], format!("{start}{last}"));
        assert!(status == 1 && stderr.contains(place), "{stderr}");
    }
}

#[test]
fn a_dump_that_is_cut_off_is_an_error() {
    let (status, stdout, stderr) = run(&[], format!("{DUMP_START}SELECT 1 a;\nSELECT 2 b"));
    assert_eq!((status, stdout.as_str()), (1, "a\n1\n"));
    assert!(
        stderr.contains("cut off in the statement that begins at line 3"),
        "{stderr}"
    );
    let (status, _, stderr) = run(&[], format!("{DUMP_START}SELECT 1 a;\n"));
    assert!(status == 0 && stderr.contains("may be cut off"), "{stderr}");
    let whole = format!("{DUMP_START}{DUMP_END}SELECT 2 b");
    assert_eq!(run(&[], whole), success("b\n2\n"));
}

#[test]
fn compression_is_named() {
    for (start, name) in [
        (&b"\x1F\x8B\x08\0"[..], "gzip"),
        (b"\x28\xB5\x2F\xFD", "zstd"),
    ] {
        let (status, _, stderr) = run(&[], start);
        assert!(status == 1 && stderr.contains(name), "{stderr}");
    }
}

#[test]
fn each_statement_is_read_in_the_mode_that_those_before_it_left() {
    let script = r#"SET sql_mode = 'NO_BACKSLASH_ESCAPES'; SELECT LENGTH('\') a;
        PREPARE back FROM 'SET sql_mode = ANSI_QUOTES'; EXECUTE back; SELECT LENGTH('\';') "b\";
        DELIMITER $$
        SET sql_mode = 'PIPES_AS_CONCAT'; SELECT 1 || 2 c; SET sql_mode = ''; SELECT 1 || 2 d$$"#;
    assert_eq!(run(&[], script), success("a\n1\nb\\\\\n2\nc\n12\nd\n1\n"));
}
