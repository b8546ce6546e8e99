//! Sorting more than the memory limit holds.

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
