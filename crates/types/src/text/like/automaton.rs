//! The matcher for many strings, which weighs each distinct character about once.
//!
//! Bit `n` of a state says that the text so far fits the pattern up to its `n`th character.

use super::Token;
use crate::Collation;
use crate::text::Charset;
use crate::text::utf8::MALFORMED;

/// The characters that UTF-8 spells in one or two bytes. None of them displaces another.
const SHORT_CHARS: usize = 0x800;
const FIRST_LONG_LEAD: u8 = 0xE0;

#[derive(Clone, Debug)]
pub(super) struct Automaton {
    collation: Collation,
    /// The pattern without its `%` signs.
    chars: Vec<Token>,
    /// The states that a `%` follows, which any character keeps.
    loops: u64,
    /// The latest character in each place, and the states that it leads to.
    known: Vec<(u32, u64)>,
    /// The bytes at which a match may begin.
    openers: [bool; 256],
}

impl Automaton {
    /// `None` if the pattern has more characters than a state has bits for.
    pub(super) fn new(tokens: &[Token], collation: Collation) -> Option<Automaton> {
        let (mut chars, mut loops) = (Vec::new(), 0);
        for &token in tokens {
            match token {
                Token::AnyText => loops |= 1 << chars.len(),
                _ if chars.len() + 1 == u64::BITS as usize => return None,
                _ => chars.push(token),
            }
        }
        Some(Automaton {
            collation,
            openers: chars
                .first()
                .map_or([true; 256], |&it| openers(it, collation)),
            chars,
            loops,
            known: vec![(u32::MAX, 0); SHORT_CHARS],
        })
    }

    pub(super) fn matches(&mut self, mut text: &[u8]) -> bool {
        let (charset, last) = (self.collation.charset(), 1 << self.chars.len());
        let mut state = 1;
        while state != 0 && state & last & self.loops == 0 {
            // Nothing but a leading `%` has matched so far.
            if state == 1 && self.loops & 1 == 1 {
                text = self.skip_to_opener(text);
            }
            let Some((point, rest)) = charset.split_first(text) else {
                break;
            };
            state = (state << 1 & self.reached_by(point)) | (state & self.loops);
            text = rest;
        }
        state & last != 0
    }

    #[inline]
    fn skip_to_opener<'t>(&self, mut text: &'t [u8]) -> &'t [u8] {
        let opens = |&byte: &u8| self.openers[usize::from(byte)];
        while let Some((block, rest)) = text.split_first_chunk::<8>() {
            let found = block
                .iter()
                .rfold(0, |bits, byte| bits * 2 + u32::from(opens(byte)));
            if found != 0 {
                return &text[found.trailing_zeros() as usize..];
            }
            text = rest;
        }
        &text[text.iter().position(opens).unwrap_or(text.len())..]
    }

    #[inline]
    fn reached_by(&mut self, point: u32) -> u64 {
        let known = &mut self.known[point as usize % SHORT_CHARS];
        if known.0 != point {
            let bit = |token: &Token| u64::from(token.accepts(point, self.collation));
            let states = self.chars.iter().rfold(0, |all, it| (all | bit(it)) << 1);
            *known = (point, states);
        }
        known.1
    }
}

/// The first bytes of the characters that `token` may accept.
fn openers(token: Token, collation: Collation) -> [bool; 256] {
    let accepts = |point: u32| token.accepts(point, collation);
    if collation.charset() == Charset::Binary || (MALFORMED + 0x80..=MALFORMED + 0xFF).any(accepts)
    {
        return [true; 256];
    }
    let mut openers = std::array::from_fn(|byte| byte >= FIRST_LONG_LEAD.into());
    let short = ('\0'..).take(SHORT_CHARS);
    for character in short.filter(|&it| accepts(it.into())) {
        openers[usize::from(character.encode_utf8(&mut [0; 2]).as_bytes()[0])] = true;
    }
    openers
}
