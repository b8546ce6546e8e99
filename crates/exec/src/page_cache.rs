//! Hints to the system's cache of files. None waits for the disk, and any may be ignored.

use std::fs::File;
use std::ops::Range;

enum Hint {
    Fetch,
    Release,
}

/// Starts fetching `span`, which is soon to be read.
pub fn fetch(file: &File, span: Range<u64>) {
    advise(file, span, Hint::Fetch);
}

/// Starts writing `span` to the disk, and drops what is there already.
pub fn release(file: &File, span: Range<u64>) {
    advise(file, span, Hint::Release);
}

#[cfg(target_os = "linux")]
fn advise(file: &File, span: Range<u64>, hint: Hint) {
    use rustix::fs::{Advice, fadvise};
    let advice = match hint {
        Hint::Fetch => Advice::WillNeed,
        Hint::Release => Advice::DontNeed,
    };
    if let Some(length) = std::num::NonZero::new(span.end - span.start) {
        fadvise(file, span.start, Some(length), advice).ok();
    }
}

#[cfg(not(target_os = "linux"))]
fn advise(_file: &File, _span: Range<u64>, _hint: Hint) {}
