//! The engine for what an automaton cannot do, with limits on its work.

use std::cell::Cell;
use std::ops::Range;

use fancy_regex::{Input, Regex, RegexInput, RegexOptionsBuilder, RuntimeError};
use porpoise_types::{Error, Result};

use super::engine::{MAX_AUTOMATON_BYTES, Start, read_groups};
use super::fault::Fault;

/// Of one search. MySQL's default `regexp_time_limit` allows 320,000, but counts fewer kinds.
const MAX_STEPS: usize = 4_000_000;
/// A long text gets this many more for each byte, as merely passing over it takes some.
const STEPS_PER_BYTE: usize = 4;
/// How often all the searches of a text may look at it: a sum, and more for each byte.
const MAX_READS: (usize, usize) = (16 << 20, 64);

// The library does not tell its size, so these are estimates from above.
const BYTES_PER_SOURCE_BYTE: usize = 32;
const BYTES_PER_GROUP: usize = 2 << 10;
const STACK_BYTES_PER_READ: usize = 64;
const MAX_STACK_BYTES: usize = 64 << 20;

pub struct Backtracker {
    regex: Regex,
    /// That of its [dialect](super::translate::Dialect::reach).
    pub reach: usize,
    program_bytes: usize,
    /// Of the longest search so far, whose stack the library keeps.
    most_reads: usize,
    /// Whether [`MAX_READS`] applies.
    is_rationed: bool,
}

impl Backtracker {
    pub fn new(source: String, reach: usize, is_rationed: bool) -> Result<Backtracker> {
        let groups = source.matches('(').count();
        let program_bytes = source.len() * BYTES_PER_SOURCE_BYTE + groups * BYTES_PER_GROUP;
        let regex = RegexOptionsBuilder::new()
            .allow_input_assertion_overrides(true)
            .backtrack_limit(MAX_STEPS + STEPS_PER_BYTE * reach)
            .delegate_size_limit(MAX_AUTOMATON_BYTES)
            .build(source)
            .map_err(failure)?;
        Ok(Backtracker {
            regex,
            reach,
            program_bytes,
            most_reads: 0,
            is_rationed,
        })
    }

    pub fn bytes(&self) -> usize {
        self.program_bytes + self.stack_bytes()
    }

    pub fn stack_bytes(&self) -> usize {
        (self.most_reads * STACK_BYTES_PER_READ).min(MAX_STACK_BYTES)
    }

    pub fn is_match(&mut self, text: &[u8], only_at: Option<usize>) -> Result<bool> {
        let (text, at) = (Metered::new(text), only_at.unwrap_or(0));
        let continues = at == 0;
        let input = text.input(Start { at, continues });
        let found = self.regex.is_match_input(input.anchored(only_at.is_some()));
        self.most_reads = self.most_reads.max(text.reads.get());
        found.map_err(failure)
    }

    /// `reads` counts the work of all the text's searches.
    pub fn find(
        &mut self,
        text: &[u8],
        start: Start,
        groups: &mut [Range<usize>],
        reads: &mut usize,
    ) -> Result<Option<Range<usize>>> {
        if self.is_rationed && *reads > MAX_READS.0 + MAX_READS.1 * text.len() {
            return Err(Fault::Timeout.into());
        }
        let text = Metered::new(text);
        let found = match groups {
            [] => self.regex.find_input(text.input(start)),
            _ => (self.regex.captures_input(text.input(start)))
                .map(|found| read_groups(groups, |group| found.as_ref()?.get(group))),
        };
        *reads += text.reads.get();
        self.most_reads = self.most_reads.max(text.reads.get());
        found.map_err(failure)
    }
}

/// A text that counts how often it is looked at, as the library does not tell how many steps it took.
struct Metered<'a> {
    text: &'a [u8],
    reads: Cell<usize>,
}

impl<'a> Metered<'a> {
    fn new(text: &'a [u8]) -> Metered<'a> {
        let reads = Cell::new(0);
        Metered { text, reads }
    }

    fn input(&self, start: Start) -> RegexInput<'_, Self> {
        let input = RegexInput::new(self).from_pos(start.at);
        input.continue_from_previous_match_end(start.continues)
    }
}

impl Input for Metered<'_> {
    type Match<'t>
        = Range<usize>
    where
        Self: 't;

    #[inline]
    fn len(&self) -> usize {
        self.text.len()
    }

    #[inline]
    fn as_bytes(&self) -> &[u8] {
        self.reads.set(self.reads.get() + 1);
        self.text
    }

    fn is_char_boundary(&self, at: usize) -> bool {
        Input::is_char_boundary(self.text, at)
    }

    fn is_ascii(&self) -> bool {
        self.text.is_ascii()
    }

    fn prev_codepoint_ix(&self, at: usize) -> usize {
        self.text.prev_codepoint_ix(at)
    }

    fn make_match(&self, start: usize, end: usize) -> Range<usize> {
        start..end
    }

    fn advance_position(&self, at: usize) -> usize {
        self.text.advance_position(at)
    }
}

fn failure(error: fancy_regex::Error) -> Error {
    use fancy_regex::Error::RuntimeError as Stopped;
    match error {
        Stopped(RuntimeError::StackOverflow) => Fault::StackOverflow.into(),
        Stopped(_) => Fault::Timeout.into(),
        _ => Error::unsupported("a regular expression this intricate"),
    }
}
