//! Weights in the form that MySQL's WEIGHT_STRING shows. Porpoise's own keys are shorter.

use super::rule::Rule;
use super::{Charset, Collation, utf8};

impl Collation {
    /// Whether strings compare as if endless spaces followed them.
    pub fn is_padded(self) -> bool {
        !matches!(self.rule(), Rule::Bytes | Rule::Unicode(_))
    }

    /// Hands the bytes of a string's weights to `write`, piece by piece.
    pub fn weight_string(self, text: &[u8], mut write: impl FnMut(&[u8])) {
        if self.is_bytewise() {
            return write(text);
        }
        let (rule, width) = (self.rule(), self.weight_width());
        let mut write_weight = |weight: u32| write(&weight.to_be_bytes()[4 - width..]);
        for level in 0..rule.levels() {
            if level > 0 {
                write_weight(0);
            }
            utf8::chars(text).for_each(|point| rule.weigh(level, point, &mut write_weight));
        }
    }

    /// The bytes that MySQL declares for the weights of so many characters.
    pub fn weight_string_length(self, characters: u32) -> u32 {
        let char_len = self.charset().max_char_len();
        let (each, between_levels) = match self.rule() {
            Rule::Unicode(levels) => (64 * levels.len() as u32, 2 * (levels.len() as u32 - 1)),
            Rule::PaddedUnicode(_) => (8 * char_len * char_len, 0),
            Rule::Bytes => (char_len * char_len, 0),
            Rule::PaddedBytes | Rule::PaddedSimple(_) => (char_len * self.weight_width() as u32, 0),
        };
        let weights = characters.saturating_mul(each);
        weights.saturating_add(between_levels)
    }

    /// The bytes of one weight.
    pub fn weight_width(self) -> usize {
        match self.charset() {
            Charset::Latin1 | Charset::Ascii | Charset::Binary => 1,
            _ if self == Collation::Utf8mb4Bin => 3,
            _ => 2,
        }
    }
}
