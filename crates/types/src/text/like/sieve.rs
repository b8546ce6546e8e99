//! Ruling out most strings without decoding them, in any script and collation.

use std::ops::Range;

use super::window::{Letter, Window};
use super::{Token, variants};
use crate::Collation;
use crate::text::Charset;

/// Only so many of a pattern's characters are looked for.
const MOST_LETTERS: usize = 16;
/// Windows are tried in the order of how few of so many strings have them.
const SAMPLE: usize = 16;
const MOST_TRIED: usize = 3;
/// The search ends with a window that rules out less than one string in this many.
const LEAST_YIELD: usize = 8;

/// Windows on a pattern, all of which a string must have to match it.
#[derive(Clone, Debug)]
pub(super) struct Sieve(Vec<Window>);

impl Sieve {
    /// It looks for what follows the first `%`, since what comes before is quicker to compare.
    pub(super) fn new(tokens: &[Token], collation: Collation) -> Sieve {
        let floating = tokens.iter().skip_while(|&&it| it != Token::AnyText);
        let letters: Vec<_> = floating
            .take(2 * MOST_LETTERS)
            .map(|&token| letter(token, collation))
            .collect();
        let mut windows = Vec::new();
        for run in letters.split(Option::is_none).filter(|it| !it.is_empty()) {
            let run: Vec<&Letter> = run.iter().flatten().collect();
            // A last character alone says little.
            let starts = 0..(run.len() - 1).max(1);
            windows.extend(starts.map(|start| Window::new(&run[start..], !collation.is_exact())));
        }
        windows.truncate(MOST_LETTERS);
        Sieve(windows)
    }

    /// Keeps those of `rows` whose strings may match.
    pub(super) fn apply(&self, buffer: &[u8], strings: &[Range<usize>], rows: &mut Vec<u32>) {
        let step = rows.len().div_ceil(SAMPLE).max(1);
        let sample: Vec<u32> = rows.iter().copied().step_by(step).collect();
        let mut windows: Vec<&Window> = self.0.iter().collect();
        windows.sort_by_cached_key(|window| {
            let mut rows = sample.clone();
            window.retain(buffer, strings, &mut rows);
            rows.len()
        });
        for window in windows.into_iter().take(MOST_TRIED) {
            let before = rows.len();
            window.retain(buffer, strings, rows);
            if (before - rows.len()) * LEAST_YIELD < before {
                break;
            }
        }
    }
}

fn letter(token: Token, collation: Collation) -> Option<Letter> {
    let Token::Char(point) = token else {
        return None;
    };
    let mut letter = Letter::default();
    if collation.charset() == Charset::Binary {
        letter.add(&[point as u8]);
        return Some(letter);
    }
    for variant in variants::of(char::from_u32(point)?, collation) {
        letter.add(variant.encode_utf8(&mut [0; 4]).as_bytes());
    }
    Some(letter)
}
