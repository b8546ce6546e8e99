//! Watching and signalling the binary while it runs.

use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

/// Long enough for a debug build on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A process that is stopped however its test ends.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Running {
        Running(command.spawn().unwrap())
    }

    pub fn send(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// `None` if a signal ended it.
    pub fn status(&mut self) -> Option<i32> {
        wait_until(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }

    /// Waits until it has written to a file in `folder`, be that a file without a name.
    pub fn wait_for_file_in(&self, folder: &Path) {
        let folder = folder.canonicalize().unwrap();
        let is_written = |handle: &Path| {
            let is_inside = handle
                .read_link()
                .is_ok_and(|file| file.parent() == Some(&folder));
            is_inside && handle.metadata().is_ok_and(|file| file.len() > 0)
        };
        wait_until(|| {
            let handles = fs::read_dir(format!("/proc/{}/fd", self.0.id())).unwrap();
            handles.flatten().any(|handle| is_written(&handle.path()))
        });
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting");
        thread::sleep(Duration::from_millis(5));
    }
}

/// The binary, with a disk that is full once a file has a few kilobytes.
pub fn with_small_disk(args: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -f 16; exec "$0" "$@""#]);
    command.env_remove("PORPOISE_STRESS");
    command.arg(env!("CARGO_BIN_EXE_porpoise")).args(args);
    command
}
