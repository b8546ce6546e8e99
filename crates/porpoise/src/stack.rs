//! Room for deep statements, whatever the caller's stack.

use std::thread;

use porpoise_session::STACK_BYTES;
use porpoise_types::{Code, Error, Result};

/// Does `work` on a thread with a stack large enough for any statement, and waits for it.
pub(crate) fn with_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, work).map_err(|cause| {
            Error::new(
                Code::OUT_OF_MEMORY,
                format!("Can't create a thread: {cause}"),
            )
        })?;
        thread
            .join()
            .unwrap_or_else(|_| Err(Error::internal("a panic")))
    })
}
