//! Errors that have a place in a file. Lines are counted only once one has to be named.

use porpoise_memory::Pool;
use porpoise_types::{Error, Result};

use crate::files::{COPY_BYTES, Extract, malformed};

const SHOWN_CHARACTERS: usize = 40;

#[derive(Debug)]
pub struct Flaw {
    pub error: Error,
    pub offset: Option<u64>,
}

pub type Checked<T> = std::result::Result<T, Flaw>;

impl Flaw {
    pub fn new(offset: usize, cause: impl Into<String>) -> Flaw {
        Flaw::at(offset as u64, malformed(cause))
    }

    pub fn at(offset: u64, error: Error) -> Flaw {
        let offset = Some(offset);
        Flaw { error, offset }
    }

    /// For a flaw that was found in a buffer which starts at `base`.
    pub fn after(mut self, base: u64) -> Flaw {
        self.offset = self.offset.map(|offset| base + offset);
        self
    }

    pub fn located(self, text: &Extract, memory: &Pool) -> Error {
        match self.offset.map(|offset| line_at(text, offset, memory)) {
            Some(Ok(line)) => on_line(line, &self.error),
            _ => self.error,
        }
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Flaw {
        let offset = None;
        Flaw { error, offset }
    }
}

pub fn on_line(line: usize, cause: &Error) -> Error {
    Error::new(cause.code(), format!("line {line}: {}", cause.message()))
}

/// The start of a value, for a message.
pub fn shown(value: &[u8]) -> String {
    let start = String::from_utf8_lossy(&value[..value.len().min(4 * SHOWN_CHARACTERS)]);
    start.chars().take(SHOWN_CHARACTERS).collect()
}

/// Counts lines that end in LF, CR or both.
#[derive(Default)]
pub struct Lines {
    ends: usize,
    is_after_cr: bool,
}

impl Lines {
    pub fn pass(&mut self, text: &[u8]) {
        let follows_cr = |at: usize| {
            at.checked_sub(1)
                .map_or(self.is_after_cr, |before| text[before] == b'\r')
        };
        let ends = memchr::memchr2_iter(b'\n', b'\r', text);
        self.ends += ends
            .filter(|&at| text[at] == b'\r' || !follows_cr(at))
            .count();
        self.is_after_cr = follows_cr(text.len());
    }

    pub fn current(&self) -> usize {
        self.ends + 1
    }
}

fn line_at(text: &Extract, offset: u64, memory: &Pool) -> Result<usize> {
    let mut lines = Lines::default();
    for start in (0..offset).step_by(COPY_BYTES) {
        let end = offset.min(start + COPY_BYTES as u64);
        lines.pass(&text.load(start..end, memory)?.bytes);
    }
    Ok(lines.current())
}
