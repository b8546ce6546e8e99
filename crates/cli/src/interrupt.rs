//! Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use std::{io, thread};

use porpoise_session::Monitor;
use signal_hook::consts::SIGINT;
use signal_hook::iterator::Signals;

/// How shells report a command that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;

/// How long a cancelled script has to end by itself. It may be stuck writing to a pipe.
const GRACE: Duration = Duration::from_millis(50);

static PENDING: AtomicBool = AtomicBool::new(false);

/// From now on, Ctrl-C cancels the running statement and calls `then`, on a thread of its own.
pub fn listen(monitor: Monitor, then: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT])?;
    thread::Builder::new().spawn(move || {
        for _ in &mut signals {
            PENDING.store(true, SeqCst);
            monitor.control().cancel();
            then();
        }
    })?;
    Ok(())
}

/// Whether Ctrl-C was pressed since the last [`take`].
pub fn is_pending() -> bool {
    PENDING.load(SeqCst)
}

pub fn take() -> bool {
    PENDING.swap(false, SeqCst)
}

pub fn exit_soon() {
    thread::sleep(GRACE);
    signal_hook::low_level::exit(EXIT_STATUS.into());
}
