//! Ruling out many strings with one search of the buffer that holds them.
//!
//! A SIMD search is at its best over a long stretch of bytes, and a string is short.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem::Finder;

use super::{Token, literal};
use crate::Collation;

/// How many bytes may be searched for each byte of the strings, before gaps make it a loss.
const MAX_SPREAD: usize = 6;
/// Of a pattern's first few runs of text, the one rarest in so many bytes is searched for.
const SAMPLE_BYTES: usize = 4096;
const SAMPLED_RUNS: usize = 4;
/// Setting this bit makes letters lower case. It merges other bytes too, which only lets a few
/// more strings pass.
const CASE_BIT: u8 = 0x20;

/// Passes the strings that contain a run of text which every match must contain.
pub(super) struct Sieve<'a> {
    finder: Finder<'static>,
    /// The part of the buffer that holds the strings, from `offset` on.
    haystack: Cow<'a, [u8]>,
    offset: usize,
    /// The whole buffer, if it has characters that may equal a letter without being one.
    accented: Option<&'a [u8]>,
    /// The run starts nowhere in this part of the buffer.
    clear: Range<usize>,
}

impl<'a> Sieve<'a> {
    /// `None` if matching each string alone is as fast.
    pub(super) fn new(
        tokens: &[Token],
        collation: Collation,
        buffer: &'a [u8],
        strings: impl Iterator<Item = Range<usize>>,
    ) -> Option<Sieve<'a>> {
        let mut runs = floating_runs(tokens, collation)?;
        let span = dense_span(strings)?;
        let mut haystack = Cow::Borrowed(&buffer[span.clone()]);
        let mut accented = None;
        if !collation.is_exact() {
            let (folded, ascii) = fold(&haystack);
            haystack = Cow::Owned(folded);
            accented = (!ascii).then_some(buffer);
            runs.iter_mut().flatten().for_each(|byte| *byte |= CASE_BIT);
        }
        let sample = &haystack[..haystack.len().min(SAMPLE_BYTES)];
        let finders = runs.iter().map(Finder::new);
        let finder = finders
            .min_by_key(|finder| finder.find_iter(sample).count())?
            .into_owned();
        let clear = span.start..span.start;
        Some(Sieve {
            finder,
            haystack,
            offset: span.start,
            accented,
            clear,
        })
    }

    /// Whether the string may match. The search only moves forward, so a string that lies
    /// before it passes.
    #[inline]
    pub(super) fn passes(&mut self, string: &Range<usize>) -> bool {
        if string.is_empty() {
            return false;
        }
        if string.start >= self.clear.end {
            let rest = &self.haystack[string.start - self.offset..];
            let distance = self.finder.find(rest).unwrap_or(rest.len());
            self.clear = string.start..string.start + distance;
        }
        string.start < self.clear.start
            || string.end > self.clear.end
            || self
                .accented
                .is_some_and(|buffer| !buffer[string.clone()].is_ascii())
    }
}

/// Runs of text between a pattern's first `%` and its last, if there are any.
fn floating_runs(tokens: &[Token], collation: Collation) -> Option<Vec<Vec<u8>>> {
    let first = tokens.iter().position(|&token| token == Token::AnyText)?;
    let last = tokens.iter().rposition(|&token| token == Token::AnyText)?;
    let runs: Vec<_> = tokens[first..last]
        .split(|token| !matches!(token, Token::Char(_)))
        .filter(|run| !run.is_empty())
        .filter_map(|run| literal::encode(run, collation))
        .take(SAMPLED_RUNS)
        .collect();
    (!runs.is_empty()).then_some(runs)
}

/// The stretch of the buffer that holds all the strings, unless it is mostly gaps.
fn dense_span(strings: impl Iterator<Item = Range<usize>>) -> Option<Range<usize>> {
    let (mut start, mut end, mut bytes) = (usize::MAX, 0, 0);
    for string in strings.filter(|string| !string.is_empty()) {
        start = start.min(string.start);
        end = end.max(string.end);
        bytes += string.len();
    }
    (end.checked_sub(start)? / MAX_SPREAD <= bytes).then_some(start..end)
}

/// The text without letter case, and whether it is all ASCII.
fn fold(text: &[u8]) -> (Vec<u8>, bool) {
    let folded: Vec<u8> = text.iter().map(|byte| byte | CASE_BIT).collect();
    let ascii = folded.is_ascii();
    (folded, ascii)
}
