//! LIKE patterns.
//!
//! LIKE compares one character with one character, so under the default collation `é` matches
//! `e` but `ß` does not match `ss`, and trailing spaces always count.

mod automaton;
mod general;
mod literal;
mod search;
mod sieve;
mod variants;
mod window;

use std::ops::Range;
use std::sync::OnceLock;

use self::automaton::Automaton;
use self::literal::Literals;
use self::sieve::Sieve;
use super::{Charset, Collation};
use crate::{Control, Result};

/// An automaton is worth making once so many bytes have been weighed without one.
const BYTES_BEFORE_AUTOMATON: usize = 1 << 10;
/// Fewer strings than this do not pay for choosing a sieve's windows.
const STRINGS_FOR_SIEVE: usize = 128;

/// A pattern, prepared to be matched against many strings.
#[derive(Clone, Debug)]
pub struct Pattern {
    tokens: Vec<Token>,
    collation: Collation,
    /// The faster form of a pattern that can be matched on bytes.
    literals: Option<Literals>,
    sieve: OnceLock<Sieve>,
    automaton: OnceLock<Option<Automaton>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token {
    /// `%`
    AnyText,
    /// `_`
    AnyChar,
    Char(u32),
}

impl Token {
    #[inline]
    fn accepts(self, point: u32, collation: Collation) -> bool {
        let Token::Char(wanted) = self else {
            return true;
        };
        wanted == point || collation.rule().are_alike(wanted, point)
    }
}

impl Pattern {
    /// The first character of `escape`, usually a backslash, makes the one after it literal.
    pub fn new(pattern: &[u8], escape: &[u8], collation: Collation) -> Pattern {
        let tokens = tokenize(pattern, escape, collation.charset());
        Pattern {
            literals: Literals::new(&tokens, collation),
            tokens,
            collation,
            sieve: OnceLock::new(),
            automaton: OnceLock::new(),
        }
    }

    /// Takes time in proportion to the text's length, at worst times the pattern's. It fails only
    /// when it is cancelled.
    #[inline]
    pub fn matches(&self, text: &[u8], control: &Control) -> Result<bool> {
        match self.decide(text) {
            Some(decided) => Ok(decided),
            None => general::matches(&self.tokens, text, self.collation, control),
        }
    }

    #[inline]
    fn decide(&self, text: &[u8]) -> Option<bool> {
        self.literals.as_ref()?.decide(text)
    }

    /// Matches strings that lie in one buffer, giving 1 or 0 for each. This is several times as
    /// fast as matching each alone.
    pub fn match_all(
        &self,
        buffer: &[u8],
        strings: &[Range<usize>],
        control: &Control,
    ) -> Result<Vec<i8>> {
        let mut results = vec![0; strings.len()];
        let (mut automaton, mut weighed) = (None, 0);
        for row in self.candidates(buffer, strings) {
            let text = &buffer[strings[row as usize].clone()];
            let mut decided = self.decide(text);
            weighed += if decided.is_none() { text.len() } else { 0 };
            if decided.is_none() && weighed > BYTES_BEFORE_AUTOMATON {
                let automaton = automaton.get_or_insert_with(|| self.automaton());
                decided = automaton.as_mut().map(|it| it.matches(text));
            }
            results[row as usize] = i8::from(match decided {
                Some(decided) => decided,
                None => general::matches(&self.tokens, text, self.collation, control)?,
            });
        }
        Ok(results)
    }

    /// The rows that may match.
    fn candidates(&self, buffer: &[u8], strings: &[Range<usize>]) -> Vec<u32> {
        let mut rows = Vec::from_iter(0..strings.len() as u32);
        let needs_no_search = self.literals.as_ref().is_some_and(Literals::settles_ends);
        if strings.len() >= STRINGS_FOR_SIEVE && !needs_no_search {
            let make = || Sieve::new(&self.tokens, self.collation);
            let sieve = self.sieve.get_or_init(make);
            sieve.apply(buffer, strings, &mut rows);
        }
        rows
    }

    fn automaton(&self) -> Option<Automaton> {
        let make = || Automaton::new(&self.tokens, self.collation);
        self.automaton.get_or_init(make).clone()
    }
}

fn tokenize(mut pattern: &[u8], escape: &[u8], charset: Charset) -> Vec<Token> {
    let escape = charset.split_first(escape).map(|(point, _)| point);
    let mut tokens = Vec::new();
    while let Some((point, rest)) = charset.split_first(pattern) {
        let (token, rest) = if Some(point) == escape {
            let (escaped, rest) = charset.split_first(rest).unwrap_or((point, rest));
            (Token::Char(escaped), rest)
        } else if point == u32::from('%') {
            (Token::AnyText, rest)
        } else if point == u32::from('_') {
            (Token::AnyChar, rest)
        } else {
            (Token::Char(point), rest)
        };
        tokens.push(token);
        pattern = rest;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &Pattern, text: &[u8]) -> bool {
        pattern.matches(text, &Control::default()).unwrap()
    }

    fn matches_slowly(pattern: &Pattern, text: &[u8]) -> bool {
        general::matches(
            &pattern.tokens,
            text,
            pattern.collation,
            &Control::default(),
        )
        .unwrap()
    }

    fn pick(rng: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
        let count = rng.usize(..most);
        (0..count)
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect()
    }

    #[test]
    fn matches_as_mysql_does() {
        let cases = [
            ("ß", "ss", false),
            ("ß", "_", true),
            ("ß", "ẞ", true),
            ("café au lait", "%CAFE%", true),
            ("cafe", "%é", true),
            ("a\0", "a", false),
            ("\0", "\u{1}", true),
            ("a ", "a", false),
            ("a\\", "a\\", true),
            ("a%", "a\\%", true),
            ("ab", "a\\%", false),
            ("aba", "ab%ba", false),
            ("", "%", true),
        ];
        for (text, pattern, expected) in cases {
            let prepared = Pattern::new(pattern.as_bytes(), b"\\", Collation::DEFAULT);
            assert_eq!(
                matches(&prepared, text.as_bytes()),
                expected,
                "{text:?} {pattern:?}"
            );
        }
    }

    #[test]
    fn many_wildcards_do_not_backtrack() {
        let pattern = Pattern::new("%é_".repeat(200).as_bytes(), b"\\", Collation::DEFAULT);
        assert!(!matches(&pattern, "é".repeat(399).as_bytes()));
        assert!(matches(&pattern, "é".repeat(400).as_bytes()));
    }

    #[test]
    fn a_long_match_can_be_cancelled() {
        let pattern = format!("%{}b%", "a_".repeat(100_000));
        let pattern = Pattern::new(pattern.as_bytes(), b"\\", Collation::DEFAULT);
        let control = Control::default();
        control.cancel();
        let error = pattern.matches(&vec![b'a'; 4 << 20], &control).unwrap_err();
        assert_eq!(error.code(), crate::Code::INTERRUPTED);
    }

    #[test]
    fn a_long_run_of_text_is_not_compared_at_every_place() {
        let half = "a".repeat(100_000);
        let pattern = format!("%{half}b{half}%c%");
        let pattern = Pattern::new(pattern.as_bytes(), b"\\", Collation::DEFAULT);
        for before in [100_000, 199_999, 200_000, 200_001, 300_001, 999_999] {
            let text = format!("{}B{half}c", "A".repeat(before));
            assert!(matches(&pattern, text.as_bytes()), "{before}");
            assert!(!matches(&pattern, text.replace("ac", "ca").as_bytes()));
        }
    }

    #[test]
    fn the_byte_matcher_agrees_with_the_general_one() {
        let mut rng = fastrand::Rng::with_seed(3);
        for round in 0..10_000 {
            let pattern = pick(&mut rng, &["%", "%", "%", "a", "B", "@", "b"], 9);
            let text = pick(
                &mut rng,
                &["a", "A", "b", "B", "`", "@", "\0", "á"][..7 + round % 2],
                60,
            );
            for collation in Collation::ALL {
                let prepared = Pattern::new(pattern.as_bytes(), b"\\", collation);
                let expected = matches_slowly(&prepared, text.as_bytes());
                assert_eq!(
                    matches(&prepared, text.as_bytes()),
                    expected,
                    "{text:?} {pattern:?}"
                );
            }
        }
    }

    #[test]
    fn the_automaton_agrees_with_the_general_matcher() {
        let mut rng = fastrand::Rng::with_seed(6);
        // The last two share a place among the known characters with `a` and `é`.
        let letters = [
            "a", "A", "á", "ạ", "é", "р", "Р", "修", "\0", "\u{861}", "\u{8e9}",
        ];
        for collation in Collation::ALL.into_iter().cycle().take(400) {
            let pattern = pick(&mut rng, &[&letters[..], &["%"; 9], &["_"]].concat(), 7);
            let mut pattern = pattern.into_bytes();
            pattern.extend((rng.u8(..20) == 0).then_some(0xA1));
            let prepared = Pattern::new(&pattern, b"\\", collation);
            let mut automaton = Automaton::new(&prepared.tokens, collation).unwrap();
            for _ in 0..200 {
                let mut text = pick(&mut rng, &letters, 14).into_bytes();
                text.extend((rng.u8(..4) == 0).then_some(0xA1));
                let expected = matches_slowly(&prepared, &text);
                assert_eq!(automaton.matches(&text), expected, "{text:?} {pattern:?}");
            }
        }
    }

    #[test]
    fn patterns_on_both_sides_of_the_automatons_limit_match() {
        let buffer = format!("{}z", "é".repeat(69)).repeat(40);
        let strings = Vec::from_iter((0..40).map(|at| at * 139..at * 139 + 138 + at % 2));
        for length in 61..66 {
            let pattern = format!("%{}Z", "E".repeat(length));
            let pattern = Pattern::new(pattern.as_bytes(), b"\\", Collation::DEFAULT);
            let found = pattern.match_all(buffer.as_bytes(), &strings, &Control::default());
            assert_eq!(found.unwrap(), [0, 1].repeat(20), "{length}");
        }
    }

    #[test]
    fn the_byte_matcher_knows_which_ascii_characters_are_alike() {
        for collation in Collation::ALL {
            for wanted in 0..128 {
                let prepared = Pattern::new(&[b'\\', wanted], b"\\", collation);
                for text in (0..128).map(|byte| [byte]) {
                    let expected = matches_slowly(&prepared, &text);
                    assert_eq!(matches(&prepared, &text), expected, "{text:?} {wanted}");
                }
            }
        }
    }

    #[test]
    fn a_whole_buffer_matches_as_its_strings_do() {
        let mut rng = fastrand::Rng::with_seed(4);
        let letters = [
            "a", "A", "b", "@", "á", "ạ", "𝐚", "р", "Р", "修", "\0", "\u{301}", "😀", "\u{FFFD}",
        ];
        for (round, collation) in (0..1_500).zip(Collation::ALL.into_iter().cycle()) {
            let letters = &letters[..rng.usize(4..=letters.len())];
            let pattern = pick(&mut rng, &[letters, &["%"; 5], &["_"]].concat(), 8);
            let mut pattern = ["%", ""][round % 2]
                .bytes()
                .chain(pattern.bytes())
                .collect::<Vec<_>>();
            pattern.extend((rng.u8(..20) == 0).then_some(0xA1));
            let buffer = pick(&mut rng, letters, 400).into_bytes();
            let string = |_| {
                let start = rng.usize(..=buffer.len());
                start
                    ..buffer
                        .len()
                        .min(start + rng.usize(..[12, 90][round % 3 / 2]))
            };
            let strings: Vec<_> = (0..STRINGS_FOR_SIEVE).map(string).collect();
            let prepared = Pattern::new(&pattern, b"\\", collation);
            let alone = |at: &Range<usize>| matches_slowly(&prepared, &buffer[at.clone()]);
            let expected: Vec<i8> = strings.iter().map(alone).map(i8::from).collect();
            let found = prepared.match_all(&buffer, &strings, &Control::default());
            assert_eq!(found.unwrap(), expected, "{pattern:?} {collation:?}");
        }
    }
}
