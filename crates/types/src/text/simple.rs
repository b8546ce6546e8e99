//! The older orders, in which each character has exactly one weight.
//!
//! `tools/collation_data.py` writes the tables. Each starts with one byte for each 256 code points
//! of the basic plane: the number of their page from 1, or 0 if they weigh their own numbers. The
//! pages follow, as little-endian 16-bit words.

use super::order::{NOT_PLAIN, Order};
use super::utf8::MALFORMED;

pub(super) static GENERAL_CI: Simple = Simple::new(include_bytes!("data/general_ci.bin"));
pub(super) static LATIN1_BIN: Simple = Simple::new(include_bytes!("data/latin1_bin.bin"));
pub(super) static LATIN1_GENERAL_CI: Simple =
    Simple::new(include_bytes!("data/latin1_general_ci.bin"));
pub(super) static LATIN1_GENERAL_CS: Simple =
    Simple::new(include_bytes!("data/latin1_general_cs.bin"));
pub(super) static LATIN1_SWEDISH_CI: Simple =
    Simple::new(include_bytes!("data/latin1_swedish_ci.bin"));

const PAGE_SIZE: usize = 256;
const INDEX_LEN: usize = 256;
/// The least weights that take two bytes and three bytes in a key.
const TWO_BYTES: u32 = 0xC0;
const THREE_BYTES: u32 = 0x2000;

pub(super) struct Simple {
    table: &'static [u8],
    codes: [u8; 256],
}

impl Simple {
    const fn new(table: &'static [u8]) -> Simple {
        let mut simple = Simple {
            table,
            codes: [NOT_PLAIN; 256],
        };
        let mut byte = 0;
        while byte < 128 {
            if let weight @ ..TWO_BYTES = simple.weight(byte) {
                simple.codes[byte as usize] = weight as u8;
            }
            byte += 1;
        }
        simple
    }

    /// All characters beyond the basic plane weigh as U+FFFD. Malformed bytes come after them.
    #[inline]
    pub const fn weight(&self, point: u32) -> u32 {
        let page = match point {
            MALFORMED.. => return point,
            0x1_0000.. => return char::REPLACEMENT_CHARACTER as u32,
            _ => self.table[point as usize / PAGE_SIZE] as usize,
        };
        if page == 0 {
            return point;
        }
        let at = INDEX_LEN + 2 * ((page - 1) * PAGE_SIZE + point as usize % PAGE_SIZE);
        u16::from_le_bytes([self.table[at], self.table[at + 1]]) as u32
    }
}

impl Order for Simple {
    #[inline]
    fn codes(&self) -> &[u8; 256] {
        &self.codes
    }

    #[inline]
    fn weights(&self, point: u32) -> impl Iterator<Item = u32> {
        std::iter::once(self.weight(point))
    }

    #[inline]
    fn append_weight(&self, weight: u32, out: &mut Vec<u8>) {
        let [_, top, high, low] = weight.to_be_bytes();
        match weight {
            ..TWO_BYTES => out.push(low),
            TWO_BYTES..THREE_BYTES => out.extend([0xC0 | high, low]),
            THREE_BYTES.. => out.extend([0xE0 | top, high, low]),
        }
    }
}
