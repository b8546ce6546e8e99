//! The progress bar on standard error.

use std::io::{self, IsTerminal};
use std::ops::Range;
use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use porpoise_session::Monitor;

use crate::report::say;

pub const WHOLE: Range<f64> = 0.0..1.0;

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);
const CELLS: usize = 20;
const ERASE_LINE: &str = "\r\x1b[K";

/// Does nothing unless standard error is a terminal. Cheap to clone.
#[derive(Clone, Default)]
pub struct Progress {
    state: Arc<Mutex<State>>,
    painter: Option<Thread>,
}

#[derive(Default)]
struct State {
    /// When the work began, while there is some to show.
    started: Option<Instant>,
    /// The part of the work that the running statement is.
    share: Range<f64>,
    is_drawn: bool,
}

impl Progress {
    pub fn new(monitor: Monitor) -> Progress {
        let mut progress = Progress::default();
        if io::stderr().is_terminal() {
            let state = progress.state.clone();
            let spawned = thread::Builder::new().spawn(move || paint(&state, &monitor));
            progress.painter = spawned.ok().map(|painter| painter.thread().clone());
        }
        progress
    }

    /// Follows a statement that is `share` of the work begun at `started`.
    pub fn start(&self, started: Instant, share: Range<f64>) {
        if let Some(painter) = &self.painter {
            let mut state = self.state.lock();
            (state.started, state.share) = (Some(started), share);
            painter.unpark();
        }
    }

    /// Erases the bar, which stays away until the next start.
    pub fn stop(&self) {
        let mut state = self.state.lock();
        if state.is_drawn {
            say(ERASE_LINE);
        }
        *state = State::default();
    }
}

fn paint(state: &Mutex<State>, monitor: &Monitor) {
    loop {
        thread::sleep(REFRESH);
        let mut state = state.lock();
        match state.started.map(|started| started.elapsed()) {
            Some(elapsed) if elapsed >= DELAY => {
                state.is_drawn = true;
                let Range { start, end } = state.share;
                let share = start + (end - start) * monitor.control().progress();
                say(format!("\r{}", bar(share, elapsed)));
            }
            Some(_) => {}
            None => {
                drop(state);
                thread::park();
            }
        }
    }
}

/// The share is an estimate, so the bar is never quite full.
fn bar(share: f64, elapsed: Duration) -> String {
    let percent = ((share * 100.0) as usize).min(99);
    let filled = "#".repeat(percent * CELLS / 100);
    format!(
        "[{filled:-<CELLS$}] {percent:2}% {:.1} s",
        elapsed.as_secs_f64()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_shows_the_share_and_the_time() {
        assert_eq!(bar(0.25, DELAY), "[#####---------------] 25% 0.5 s");
        assert_eq!(bar(1.0, DELAY * 30), "[###################-] 99% 15.0 s");
    }
}
