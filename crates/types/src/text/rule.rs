//! The kinds of collation.

use std::cmp::Ordering;

use super::order::Order;
use super::padded;
use super::simple::Simple;
use super::unicode::{END_OF_LEVEL, Level};

/// Letters, accents and case.
pub(super) const MAX_LEVELS: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Rule {
    Bytes,
    PaddedBytes,
    PaddedSimple(&'static Simple),
    PaddedUnicode(&'static Level),
    /// Each level decides only between whole strings that the earlier ones find equal.
    Unicode(&'static [&'static Level]),
}

impl Rule {
    pub fn compare(self, a: &[u8], b: &[u8]) -> Ordering {
        match self {
            Rule::Bytes => a.cmp(b),
            Rule::PaddedBytes => padded::compare(a, b),
            Rule::PaddedSimple(simple) => simple.compare_padded(a, b),
            Rule::PaddedUnicode(level) => level.compare_padded(a, b),
            Rule::Unicode(levels) => {
                let mut orders = levels.iter().map(|level| level.compare(a, b));
                let decided = orders.find(|order| order.is_ne());
                decided.unwrap_or(Ordering::Equal)
            }
        }
    }

    /// Equality under which trailing spaces count.
    pub fn equal_unpadded(self, a: &[u8], b: &[u8]) -> bool {
        match self {
            Rule::Bytes | Rule::PaddedBytes => a == b,
            Rule::PaddedSimple(simple) => simple.compare(a, b).is_eq(),
            Rule::PaddedUnicode(level) => level.compare(a, b).is_eq(),
            Rule::Unicode(_) => self.compare(a, b).is_eq(),
        }
    }

    #[inline]
    pub fn levels(self) -> usize {
        match self {
            Rule::Unicode(levels) => levels.len(),
            _ => 1,
        }
    }

    /// Hands a character's weights on one of the [levels](Rule::levels) to `each`.
    #[inline]
    pub fn weigh(self, level: usize, point: u32, mut each: impl FnMut(u32)) {
        match self {
            Rule::Bytes | Rule::PaddedBytes => each(point),
            Rule::PaddedSimple(simple) => each(simple.weight(point)),
            Rule::PaddedUnicode(level) => level.weights(point).for_each(each),
            Rule::Unicode(levels) => levels[level].weights(point).for_each(each),
        }
    }

    pub fn append_key(self, text: &[u8], out: &mut Vec<u8>) {
        match self {
            Rule::Bytes => out.extend_from_slice(text),
            Rule::PaddedBytes => padded::append_key(text, out),
            Rule::PaddedSimple(simple) => simple.append_padded_key(text, out),
            Rule::PaddedUnicode(level) => level.append_padded_key(text, out),
            Rule::Unicode(levels) => {
                for (number, level) in levels.iter().enumerate() {
                    out.extend((number > 0).then_some(END_OF_LEVEL));
                    level.append_key(text, out);
                }
            }
        }
    }

    /// Whether LIKE takes two different characters for each other.
    #[inline]
    pub fn are_alike(self, a: u32, b: u32) -> bool {
        let weigh_the_same = |level: &Level| level.table.weights(a) == level.table.weights(b);
        let are_listed = |level: &Level| level.table.is_listed(a) && level.table.is_listed(b);
        match self {
            Rule::Bytes | Rule::PaddedBytes => false,
            Rule::PaddedSimple(simple) => simple.weight(a) == simple.weight(b),
            Rule::PaddedUnicode(level) => weigh_the_same(level) && are_listed(level),
            Rule::Unicode(levels) => {
                levels.iter().all(|level| weigh_the_same(level)) && are_listed(levels[0])
            }
        }
    }
}
