//! The binary, running SQL from `-e` and from standard input.

use std::io::Read;
use std::process::Stdio;

use arrow_ipc::reader::StreamReader;

use crate::{porpoise, run, success};

#[test]
fn only_results_print() {
    let sql = "-- a comment\nCREATE TABLE t (a INT); INSERT INTO t VALUES (1), (NULL);
               SELECT * FROM main.t; SELECT 'x' b";
    assert_eq!(run(&["-e", sql], ""), success("a\n1\nNULL\nb\nx\n"));
    assert_eq!(run(&[], sql), success("a\n1\nNULL\nb\nx\n"));
    assert_eq!(run(&[], ""), success(""));
}

#[test]
fn each_text_format_prints() {
    let expected = [
        (
            "table",
            "+-----+---+\n| n   | s |\n+-----+---+\n| 1.5 | , |\n+-----+---+\n",
        ),
        ("tsv", "n\ts\n1.5\t,\n"),
        ("csv", "n,s\r\n1.5,\",\"\r\n"),
        ("json", "{\"n\":1.5,\"s\":\",\"}\n"),
    ];
    for (format, text) in expected {
        assert_eq!(
            run(&["--format", format], "SELECT 1.5 n, ',' s"),
            success(text)
        );
    }
}

#[test]
fn arrow_is_an_ipc_stream() {
    let output = porpoise(&["--format", "arrow"], "SELECT 1 n")
        .output()
        .unwrap();
    let reader = StreamReader::try_new(output.stdout.as_slice(), None).unwrap();
    assert_eq!(reader.schema().field(0).name(), "n");
    assert_eq!(
        reader.map(|batch| batch.unwrap().num_rows()).sum::<usize>(),
        1
    );
}

#[test]
fn parquet_is_a_file_of_one_result() {
    let file = tempfile::Builder::new()
        .suffix(".parquet")
        .tempfile()
        .unwrap();
    let mut command = porpoise(&["--format", "parquet"], "SELECT 1.5 n, 'é' s; SELECT 2");
    let output = command.stdout(file.reopen().unwrap()).output().unwrap();
    assert!(
        output
            .stderr
            .starts_with(b"ERROR 1221 (HY000): A Parquet file holds one result")
    );
    let read = format!("SELECT * FROM '{}'", file.path().display());
    assert_eq!(run(&[], read), success("n\ts\n1.5\té\n"));
}

#[test]
fn an_error_shows_its_place_and_stops_the_script() {
    let expected = "\
ERROR 1054 (42S22): Unknown column 'nope' in 'field list'
at line 2, column 11:
  SELECT 2, nope;
            ^^^^
";
    let result = run(&[], "SELECT 1;\nSELECT 2, nope;\nSELECT 3;");
    assert_eq!(result, (1, "1\n1\n".to_owned(), expected.to_owned()));
}

#[test]
fn deep_nesting_is_a_short_error() {
    let (status, _, stderr) = run(&[], format!("SELECT {}1", "(".repeat(100_000)));
    assert_eq!(status, 1);
    assert!(
        stderr.starts_with("ERROR ") && stderr.len() < 600,
        "{stderr}"
    );
}

#[test]
fn a_script_may_come_from_windows() {
    let script = "\u{FEFF}SELECT 'a\r\nb' s;\r\n";
    assert_eq!(run(&[], script), success("s\na\\nb\n"));

    let utf16: Vec<u8> = script.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for script in [&utf16[..], &utf16[2..]] {
        let (status, _, stderr) = run(&[], script);
        assert!(status == 1 && stderr.contains("UTF-16"), "{stderr}");
    }
}

#[test]
fn lines_that_end_with_cr_alone_are_refused() {
    let (status, _, stderr) = run(&[], "-- a comment\rSELECT 1;\r");
    assert!(status == 1 && stderr.contains("CR alone"), "{stderr}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sql = format!("SELECT '{}' s;", "x".repeat(1 << 16)).repeat(50);
    let mut command = porpoise(&[], sql);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn options_are_applied_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("new");
    let args = [
        "--data",
        data.to_str().unwrap(),
        "--threads",
        "1",
        "--memory-limit",
        "64M",
        "--memory-headroom=0",
        "--memory-growth=100",
    ];
    assert_eq!(run(&args, "SELECT 1").1, "1\n1\n");
    assert!(data.is_dir());

    let unknown = "ERROR 1049 (42000): Unknown database 'nope'\n";
    assert_eq!(
        run(&["-D", "nope"], ""),
        (1, String::new(), unknown.to_owned())
    );
    for args in [
        ["--threads", "0"],
        ["--memory-limit", "lots"],
        ["--memory-headroom", "101"],
        ["--memory-growth", "x"],
        ["--format", "xml"],
    ] {
        let (status, _, stderr) = run(&args, "");
        assert!(status != 0 && stderr.contains(args[0]), "{stderr}");
    }
}

#[test]
fn a_volatile_value_is_drawn_once_for_all_of_a_subquerys_rows() {
    let digits = crate::numbers(1);
    let sql = format!(
        "SELECT SUM(FLOOR(RAND() * 10) IN ({digits})) a FROM ({}) t",
        crate::numbers(3)
    );
    assert_eq!(run(&["-e", &sql], ""), success("a\n1000\n"));
}

#[test]
fn a_sum_over_a_text_file_rounds_alike_on_any_number_of_threads() {
    let folder = tempfile::TempDir::new().unwrap();
    let rows = (0..1200).map(|row| format!("{},{}e-7\n", row % 20, row * row * 37));
    let path = folder.path().join("d.csv");
    std::fs::write(&path, format!("k,d\n{}", String::from_iter(rows))).unwrap();
    let sql = format!("SELECT k, SUM(d) FROM '{}' GROUP BY k", path.display());
    let sums = |threads| {
        let mut command = porpoise(&["--threads", threads, "-e", &sql], "");
        crate::text_of(command.env("PORPOISE_STRESS", "1"))
    };
    let expected = sums("1");
    assert_eq!(expected.1.lines().count(), 21, "{expected:?}");
    assert_eq!([sums("2"), sums("3")], [expected.clone(), expected]);
}
