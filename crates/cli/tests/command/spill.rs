//! Working on more than the memory limit holds.

use std::io::Read;
use std::process::{Command, Stdio};

use rustix::process::Signal;
use tempfile::TempDir;

use crate::process::{Running, with_small_disk};
use crate::terminal::Terminal;
use crate::{endless, is_empty, numbers, porpoise, run};

fn sort(numbers: &str) -> String {
    let padding = "x".repeat(80);
    format!("SELECT n, CONCAT(n, '{padding}') s FROM ({numbers}) t ORDER BY n % 1000 DESC, s")
}

/// It sorts about twice the limit.
fn large_sort() -> String {
    sort(&numbers(5))
}

fn limited(folder: &TempDir) -> [&str; 4] {
    [
        "--memory-limit",
        "6M",
        "--temp-dir",
        folder.path().to_str().unwrap(),
    ]
}

#[test]
fn spilling_changes_no_byte() {
    let folder = TempDir::new().unwrap();
    let (status, spilled, stderr) = run(&limited(&folder), large_sort());
    assert_eq!((status, spilled.lines().count()), (0, 100_001), "{stderr}");
    assert!(spilled == run(&[], large_sort()).1);
    assert!(is_empty(&folder));
}

#[test]
fn explain_analyze_says_what_was_spilled() {
    let folder = TempDir::new().unwrap();
    let (_, plan, stderr) = run(
        &limited(&folder),
        format!("EXPLAIN ANALYZE {}", large_sort()),
    );
    let (_, spilled) = plan.split_once("spilled").expect(&stderr);
    let spilled = spilled.lines().next().unwrap();
    assert!(
        ["iB", "rows", "runs"]
            .iter()
            .all(|unit| spilled.contains(unit)),
        "{plan}"
    );
}

/// The one row of `sql` under the small limit.
fn limited_row(sql: String) -> String {
    let (status, stdout, stderr) = run(&limited(&TempDir::new().unwrap()), sql);
    assert_eq!(status, 0, "{stderr}");
    stdout.lines().nth(1).unwrap().to_owned()
}

#[test]
fn many_distinct_aggregates_fit_together() {
    let counts = Vec::from_iter((0..20).map(|n| format!("COUNT(DISTINCT n + {n})")));
    let sql = format!("SELECT {} FROM ({}) t", counts.join(", "), numbers(4));
    assert_eq!(limited_row(sql), ["10000"; 20].join("\t"));
}

#[test]
fn a_correlated_limit_keeps_no_table_of_outer_rows() {
    let sql = format!(
        "WITH t AS ({}), u AS (TABLE t UNION ALL SELECT n + 100000 FROM t)
         SELECT SUM((SELECT b.n FROM u b WHERE b.n DIV 2 = a.n ORDER BY b.n DESC LIMIT 1)),
                COUNT((SELECT b.n FROM u b WHERE b.n = a.n LIMIT 1)) FROM u a",
        numbers(5)
    );
    assert_eq!(limited_row(sql), "10000000000\t200000");
}

#[test]
fn a_signal_leaves_no_spill_file() {
    for (signal, status) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
        let folder = TempDir::new().unwrap();
        let mut process =
            Running::start(porpoise(&limited(&folder), sort(&endless())).stdout(Stdio::null()));
        process.wait_for_file_in(folder.path());
        process.send(signal);
        assert_eq!(process.status(), status);
        assert!(is_empty(&folder));
    }
}

/// Types `sql`, whose error must name `setting`, and then a query that must work.
fn fails_and_carries_on(terminal: &mut Terminal, sql: &str, setting: &str) {
    terminal.enter(sql);
    terminal.read_until("ERROR");
    let error = terminal.read_until("porpoise> ");
    assert!(error.contains(setting), "{error}");
    terminal.enter("SELECT 6 * 7");
    terminal.read_until(" 42 |");
}

fn shell(command: Command) -> Terminal {
    let mut terminal = Terminal::start(command);
    terminal.read_until("porpoise> ");
    terminal
}

#[test]
fn a_full_disk_names_the_setting() {
    let folder = TempDir::new().unwrap();
    let mut terminal = shell(with_small_disk(&limited(&folder)));
    fails_and_carries_on(&mut terminal, &large_sort(), "--temp-dir");
    assert!(is_empty(&folder));
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error() {
    let folder = TempDir::new().unwrap();
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -f 16; exec "$0" "$@""#]);
    command.arg(env!("CARGO_BIN_EXE_porpoise"));
    command.args(limited(&folder)).args(["-e", &large_sort()]);
    let output = command.env_remove("PORPOISE_STRESS").output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr.contains("file too large"), "{stderr}");
}

#[test]
fn resident_memory_stays_far_below_the_size_of_the_data() {
    // The rows take 150 MB.
    let (padding, numbers) = ("x".repeat(1500), numbers(5));
    let sql = format!("SELECT CONCAT(n, '{padding}') s FROM ({numbers}) t ORDER BY n % 1000");
    let mut command = porpoise(&["--memory-limit", "48M"], sql);
    let mut process = Running::start(command.stdout(Stdio::piped()));
    let output = process.0.stdout.as_mut().unwrap();
    output.read_exact(&mut vec![0; 5 << 20]).unwrap();

    let status = std::fs::read_to_string(format!("/proc/{}/status", process.0.id())).unwrap();
    let (_, peak) = status.split_once("VmHWM:").unwrap();
    let kibibytes: usize = peak.split_whitespace().next().unwrap().parse().unwrap();
    assert!(kibibytes < 120 << 10, "{kibibytes} KiB");
}

#[test]
fn an_unusable_folder_names_the_setting() {
    let folder = TempDir::new().unwrap();
    let mut terminal = shell(porpoise(&limited(&folder), ""));
    folder.close().unwrap();
    fails_and_carries_on(&mut terminal, &large_sort(), "--temp-dir");

    let file = tempfile::NamedTempFile::new().unwrap();
    let (status, _, stderr) = run(&["--temp-dir", file.path().to_str().unwrap()], "SELECT 1");
    assert!(status == 1 && stderr.contains("--temp-dir"), "{stderr}");
}

#[test]
fn a_limit_that_is_too_small_names_the_setting() {
    let mut terminal = shell(porpoise(&["--memory-limit", "64K"], ""));
    fails_and_carries_on(&mut terminal, &large_sort(), "--memory-limit");

    let (status, _, stderr) = run(&["--memory-limit", "1"], "SELECT 1");
    assert!(status == 1 && stderr.contains("--memory-limit"), "{stderr}");
}
