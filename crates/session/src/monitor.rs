//! Reaching a session's running statement from another thread.

use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_types::Control;

/// A handle on whichever statement a session is running. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<Mutex<Arc<Control>>>);

impl Monitor {
    /// The control of the running statement, or else of the last. Cancelling it has no effect on
    /// later ones.
    pub fn control(&self) -> Arc<Control> {
        self.0.lock().clone()
    }

    pub(crate) fn follow(&self, control: Arc<Control>) {
        *self.0.lock() = control;
    }
}
