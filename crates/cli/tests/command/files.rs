//! Output that is cut short: by Ctrl-C, by SIGKILL or by a full disk.

use std::io::Read;
use std::process::Stdio;

use rustix::process::Signal;
use tempfile::TempDir;

use crate::process::{Running, with_small_disk};
use crate::{endless, is_empty, numbers, porpoise};

const FILES: [&str; 2] = ["x.csv", "x.parquet"];

#[test]
fn a_signal_leaves_no_partial_file() {
    for name in FILES {
        for (signal, status) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
            let folder = TempDir::new().unwrap();
            let sql = format!("{} INTO OUTFILE '{name}'", endless());
            let mut command = porpoise(&["--memory-limit", "16M"], sql);
            let mut process = Running::start(command.current_dir(&folder));
            process.wait_for_file_in(folder.path());
            process.send(signal);
            assert_eq!(process.status(), status);
            assert!(is_empty(&folder));
        }
    }
}

#[test]
fn a_full_disk_leaves_no_partial_file() {
    for name in FILES {
        let folder = TempDir::new().unwrap();
        let sql = format!("{} INTO OUTFILE '{name}'", numbers(4));
        let output = with_small_disk(&["-e", &sql])
            .current_dir(&folder)
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            stderr.starts_with(&format!("ERROR 1026 (HY000): Error writing file '{name}'")),
            "{stderr}"
        );
        assert!(is_empty(&folder));
    }
}

#[test]
fn ctrl_c_ends_a_script_whose_reader_has_stalled() {
    let sql = format!("SELECT '{}' s", "x".repeat(1 << 20));
    let mut process = Running::start(porpoise(&[], sql).stdout(Stdio::piped()));
    process
        .0
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut [0; 10])
        .unwrap();
    process.send(Signal::INT);
    assert_eq!(process.status(), Some(130));
}
