//! The weights of one level of Unicode's collation algorithm.
//!
//! MySQL applies no contractions in these collations, so each character is weighed alone.
//!
//! `tools/collation_data.py` writes the tables. Each starts with one byte for each 256 code points,
//! the number of their page. Little-endian 16-bit words follow: the count of pages, the pages,
//! and the expansions, each ended by a zero. An entry of a page is zero for an ignorable
//! character, its only weight, the place of its expansion, or the name of a formula.

use super::utf8::MALFORMED;

const PAGE_SIZE: usize = 256;
const INDEX_LEN: usize = MALFORMED as usize / PAGE_SIZE;

/// Entries from here on are this plus the offset of an expansion.
const EXPANSION: u16 = 0x8000;
/// A syllable, which weighs as its two or three letters do.
const HANGUL: u16 = 0xFA00;
/// A character that the table is too old for, and which weighs 0xFFFD.
const UNWEIGHED: u16 = 0xFA01;
/// Entries from here on are the base of a pair of weights derived from the code point.
const TANGUT: u16 = 0xFB00;

#[derive(Clone, Copy)]
pub(super) struct Table(pub &'static [u8]);

impl Table {
    #[inline]
    const fn word(self, position: usize) -> u16 {
        let at = INDEX_LEN + 2 * position;
        u16::from_le_bytes([self.0[at], self.0[at + 1]])
    }

    /// A code point's entry. For ASCII that is its weight, or zero.
    #[inline]
    pub const fn entry(self, point: u32) -> u16 {
        let point = point as usize;
        self.word(1 + self.0[point / PAGE_SIZE] as usize * PAGE_SIZE + point % PAGE_SIZE)
    }

    /// Whether a character has weights of its own, which no formula gives.
    pub fn is_listed(self, point: u32) -> bool {
        point < MALFORMED && self.entry(point) < HANGUL
    }

    /// Malformed bytes sort after all characters, and differ from each other.
    #[inline]
    pub fn weights(self, point: u32) -> Weights {
        if point >= MALFORMED {
            return Weights::pack([u16::MAX, point as u16]);
        }
        match self.entry(point) {
            weight @ ..EXPANSION => Weights(weight.into()),
            entry => self.several(point, entry),
        }
    }

    fn several(self, point: u32, entry: u16) -> Weights {
        match entry {
            ..HANGUL => self.expansion((entry - EXPANSION).into()),
            HANGUL => self.syllable(point - 0xAC00),
            UNWEIGHED => Weights(0xFFFD),
            TANGUT => Weights::pack([TANGUT, (point - 0x1_7000) as u16 | 0x8000]),
            base => Weights::pack([base + (point >> 15) as u16, point as u16 | 0x8000]),
        }
    }

    fn expansion(self, offset: usize) -> Weights {
        let start = 1 + usize::from(self.word(0)) * PAGE_SIZE + offset;
        let words = (start..start + 8).map(|position| self.word(position));
        Weights::pack(words.take_while(|&word| word != 0))
    }

    fn syllable(self, number: u32) -> Weights {
        let (lead, vowel, tail) = (number / (21 * 28), number / 28 % 21, number % 28);
        let tail = if tail == 0 {
            0
        } else {
            self.entry(0x11A7 + tail)
        };
        Weights::pack([self.entry(0x1100 + lead), self.entry(0x1161 + vowel), tail])
    }
}

/// The weights of one character: up to eight, none of them zero, the first in the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Weights(u128);

impl Weights {
    fn pack(weights: impl IntoIterator<Item = u16>) -> Weights {
        let placed = weights.into_iter().enumerate();
        Weights(placed.fold(0, |all, (i, weight)| all | u128::from(weight) << (16 * i)))
    }
}

impl Iterator for Weights {
    type Item = u16;

    #[inline]
    fn next(&mut self) -> Option<u16> {
        let weight = self.0 as u16;
        self.0 >>= 16;
        (weight != 0).then_some(weight)
    }
}

#[cfg(test)]
mod tests {
    use crate::text::unicode::PRIMARY;

    #[test]
    fn weights_are_those_of_weight_string() {
        let cases: &[(char, &[u16])] = &[
            ('\0', &[]),
            ('L', &[0x1D77]),
            ('й', &[0x208D]),
            ('가', &[0x3BF5, 0x3C73]),
            ('한', &[0x3C07, 0x3C73, 0x3CD4]),
            ('中', &[0xFB40, 0xCE2D]),
            ('\u{18AFF}', &[0xFB00, 0x9AFF]),
            ('\u{FFFD}', &[0xFFFD]),
            ('\u{10FFFF}', &[0xFBE1, 0xFFFF]),
            (
                '\u{FDFA}',
                &[
                    0x2364, 0x239C, 0x23C5, 0x0209, 0x230B, 0x239C, 0x239C, 0x23B1,
                ],
            ),
        ];
        for &(character, expected) in cases {
            let weights: Vec<u16> = PRIMARY.table.weights(character.into()).collect();
            assert_eq!(weights, expected, "{character:?}");
        }
    }
}
