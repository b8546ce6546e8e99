//! The weights of `utf8mb4_0900_ai_ci`: the primary level of Unicode 9.0's collation algorithm.
//!
//! MySQL applies no contractions in this collation, so each character is weighed alone.
//!
//! `tools/collation_data.py` writes the table. It starts with one byte for each 256 code points,
//! the number of their page. Little-endian 16-bit words follow: the count of pages, the pages,
//! and the expansions, each ended by a zero. An entry of a page is zero for an ignorable
//! character, its only weight, the place of its expansion, or the name of a formula.

use super::utf8::MALFORMED;

static TABLE: &[u8] = include_bytes!("data/weights.bin");

const PAGE_SIZE: usize = 256;
const INDEX_LEN: usize = MALFORMED as usize / PAGE_SIZE;

/// Entries from here on are this plus the offset of an expansion.
const EXPANSION: u16 = 0x8000;
/// A syllable, which weighs as its two or three letters do.
const HANGUL: u16 = 0xFA00;
/// Entries from here on are the base of a pair of weights derived from the code point.
const TANGUT: u16 = 0xFB00;

const fn word(position: usize) -> u16 {
    let at = INDEX_LEN + 2 * position;
    u16::from_le_bytes([TABLE[at], TABLE[at + 1]])
}

/// A code point's entry. For ASCII that is its weight, or zero.
pub(super) const fn entry(point: u32) -> u16 {
    let point = point as usize;
    word(1 + TABLE[point / PAGE_SIZE] as usize * PAGE_SIZE + point % PAGE_SIZE)
}

/// The weights of one character: up to eight, none of them zero, the first in the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Weights(u128);

impl Weights {
    /// Malformed bytes sort after all characters, and differ from each other.
    #[inline]
    pub(super) fn of(point: u32) -> Weights {
        if point >= MALFORMED {
            return Weights::pack([u16::MAX, point as u16]);
        }
        match entry(point) {
            weight @ ..EXPANSION => Weights(weight.into()),
            entry => Weights::several(point, entry),
        }
    }

    fn several(point: u32, entry: u16) -> Weights {
        match entry {
            ..HANGUL => Weights::expansion((entry - EXPANSION).into()),
            HANGUL => Weights::syllable(point - 0xAC00),
            TANGUT => Weights::pack([TANGUT, (point - 0x1_7000) as u16 | 0x8000]),
            base => Weights::pack([base + (point >> 15) as u16, point as u16 | 0x8000]),
        }
    }

    fn expansion(offset: usize) -> Weights {
        let start = 1 + usize::from(word(0)) * PAGE_SIZE + offset;
        Weights::pack((start..start + 8).map(word).take_while(|&word| word != 0))
    }

    fn syllable(number: u32) -> Weights {
        let (lead, vowel, tail) = (number / (21 * 28), number / 28 % 21, number % 28);
        let tail = if tail == 0 { 0 } else { entry(0x11A7 + tail) };
        Weights::pack([entry(0x1100 + lead), entry(0x1161 + vowel), tail])
    }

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
    use super::*;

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
            let weights: Vec<u16> = Weights::of(character.into()).collect();
            assert_eq!(weights, expected, "{character:?}");
        }
    }

    #[test]
    fn every_character_has_the_weights_mysql_gives() {
        let checksum = ('\0'..=char::MAX)
            .flat_map(|character| Weights::of(character.into()).chain([0]))
            .fold(0u32, |sum, weight| {
                sum.wrapping_mul(31).wrapping_add(weight.into())
            });
        assert_eq!(checksum, 3_703_807_960);
    }
}
