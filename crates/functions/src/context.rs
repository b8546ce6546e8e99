//! What a statement's expressions share while they run.

use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_types::{Control, Error, Settings};

/// MySQL's default `max_error_count`: later warnings are counted but not kept.
const KEPT_WARNINGS: usize = 1024;

#[derive(Debug, Default)]
pub struct Context {
    pub settings: Settings,
    pub control: Arc<Control>,
    warnings: Mutex<(Vec<Error>, u64)>,
}

impl Context {
    pub fn new(settings: Settings) -> Context {
        Context {
            settings,
            ..Context::default()
        }
    }

    pub fn warn(&self, warning: Error) {
        let (kept, count) = &mut *self.warnings.lock();
        *count += 1;
        if kept.len() < KEPT_WARNINGS {
            kept.push(warning);
        }
    }

    /// The first warnings so far, and how many there were in all.
    pub fn warnings(&self) -> (Vec<Error>, u64) {
        self.warnings.lock().clone()
    }
}
