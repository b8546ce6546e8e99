//! Looking for four bytes that may spell a part of a pattern.
//!
//! A character has many spellings, of several lengths. Those of a window are sorted into eight
//! *shapes*, by which of its bytes continue a character. For each byte, two tables then give the
//! shapes that allow its high and its low half. Tables so small fit a SIMD shuffle, which tries 32
//! places at once.

use std::ops::Range;

const WIDTH: usize = 4;
/// The shape of a character of four bytes.
const LONG: u8 = 0b111;

/// The bytes whose halves are in two sets, each a bit for a value.
#[derive(Clone, Copy, Default)]
struct Class {
    high: u16,
    low: u16,
}

impl Class {
    const ANY: Class = Class {
        high: u16::MAX,
        low: u16::MAX,
    };
    const LONG_LEAD: Class = Class {
        high: 1 << 0xF,
        ..Class::ANY
    };
}

/// The spellings of one character of a pattern: for each length, the class of each byte.
#[derive(Default)]
pub(super) struct Letter([Vec<Class>; WIDTH]);

impl Letter {
    pub(super) fn add(&mut self, spelling: &[u8]) {
        let classes = &mut self.0[spelling.len() - 1];
        classes.resize(spelling.len(), Class::default());
        for (class, byte) in classes.iter_mut().zip(spelling) {
            class.high |= 1 << (byte >> 4);
            class.low |= 1 << (byte & 0xF);
        }
    }
}

/// For each of its bytes and each value of a half, a bit for each shape.
#[derive(Clone, Debug, Default)]
pub(super) struct Window {
    high: [[u8; 16]; WIDTH],
    low: [[u8; 16]; WIDTH],
}

impl Window {
    /// The start of `letters`. If they `lack_long` spellings, of four bytes, then any string with
    /// such a character has the window.
    pub(super) fn new(letters: &[&Letter], lack_long: bool) -> Window {
        let mut window = Window::default();
        window.add_spellings(&[], 0, letters);
        if lack_long {
            window.allow(&[Class::LONG_LEAD], LONG);
        }
        window
    }

    /// Allows each way in which `letters` can follow the bytes so far.
    fn add_spellings(&mut self, so_far: &[Class], shape: u8, letters: &[&Letter]) {
        let Some((next, rest)) = letters.split_first().filter(|_| so_far.len() < WIDTH) else {
            return self.allow(so_far, shape & LONG);
        };
        for classes in next.0.iter().filter(|it| !it.is_empty()) {
            let continuations = ((1 << (classes.len() - 1)) - 1) << so_far.len();
            self.add_spellings(&[so_far, classes].concat(), shape | continuations, rest);
        }
    }

    fn allow(&mut self, classes: &[Class], shape: u8) {
        for at in 0..WIDTH {
            let Class { high, low } = classes.get(at).unwrap_or(&Class::ANY);
            for half in 0..16 {
                self.high[at][half] |= ((high >> half & 1) as u8) << shape;
                self.low[at][half] |= ((low >> half & 1) as u8) << shape;
            }
        }
    }

    /// Keeps those of `rows` whose strings have the window, and perhaps some others.
    pub(super) fn retain(&self, buffer: &[u8], strings: &[Range<usize>], rows: &mut Vec<u32>) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the function needs nothing but AVX2.
            return unsafe { avx2::retain(self, buffer, strings, rows) };
        }
        self.retain_bytewise(buffer, strings, rows);
    }

    /// A state has a byte for each length of a beginning, with a bit for each shape that it fails.
    fn retain_bytewise(&self, buffer: &[u8], strings: &[Range<usize>], rows: &mut Vec<u32>) {
        let failures: [u32; 256] = std::array::from_fn(|byte| {
            let allowed = |at: usize| self.high[at][byte >> 4] & self.low[at][byte & 0xF];
            !u32::from_le_bytes(std::array::from_fn(allowed))
        });
        rows.retain(|&row| {
            let Range { start, end } = strings[row as usize];
            let (mut state, mut always) = (u32::MAX, u32::MAX);
            let Some(bytes) = buffer.get(start..end + WIDTH - 1) else {
                return true;
            };
            for &byte in bytes {
                state = state << 8 | failures[usize::from(byte)];
                always &= state;
            }
            always >> 24 != 0xFF
        });
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::ops::Range;

    use super::{WIDTH, Window};

    const LANES: usize = 32;
    /// Most strings end within two vectors, which makes the end of their loop easy to predict.
    const STEP: usize = 2 * LANES;
    /// Strings mostly follow each other, so the bytes this far on will soon be wanted.
    const AHEAD: usize = 2048;

    type Tables = [[__m256i; 2]; WIDTH];

    #[target_feature(enable = "avx2")]
    pub fn retain(window: &Window, buffer: &[u8], strings: &[Range<usize>], rows: &mut Vec<u32>) {
        let table = |half: [u8; 16]| load([half; 2].as_flattened());
        let tables = std::array::from_fn(|at| [table(window.high[at]), table(window.low[at])]);
        // Dropping rows in the same loop would make each string wait for the one before.
        let mut found = vec![false; rows.len()];
        for (found, &row) in found.iter_mut().zip(&*rows) {
            *found = is_in(&tables, buffer, strings[row as usize].clone());
        }
        let mut kept = 0;
        for (at, found) in found.into_iter().enumerate() {
            rows[kept] = rows[at];
            kept += usize::from(found);
        }
        rows.truncate(kept);
    }

    /// It reads past the string, and gives up at the end of the buffer.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn is_in(tables: &Tables, buffer: &[u8], mut string: Range<usize>) -> bool {
        let mut found = 0;
        while let Some(bytes) = buffer[string.start..].first_chunk::<{ STEP + WIDTH - 1 }>() {
            _mm_prefetch::<_MM_HINT_T0>(bytes.as_ptr().wrapping_add(AHEAD).cast());
            let places = starts(tables, bytes) | starts(tables, &bytes[LANES..]) << LANES;
            if string.len() < STEP {
                return found | (places & !(u64::MAX << string.len())) != 0;
            }
            found |= places;
            string.start += STEP;
        }
        true
    }

    /// A bit for each of the first places at which the window may start.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn starts(tables: &Tables, bytes: &[u8]) -> u64 {
        let (mut shapes, half) = (_mm256_set1_epi8(-1), _mm256_set1_epi8(0xF));
        for (at, &[high, low]) in tables.iter().enumerate() {
            let bytes = load(&bytes[at..]);
            let highs = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), half);
            let lows = _mm256_and_si256(bytes, half);
            shapes = _mm256_and_si256(shapes, _mm256_shuffle_epi8(high, highs));
            shapes = _mm256_and_si256(shapes, _mm256_shuffle_epi8(low, lows));
        }
        let empty = _mm256_movemask_epi8(_mm256_cmpeq_epi8(shapes, _mm256_setzero_si256()));
        u64::from(!empty.cast_unsigned())
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn load(bytes: &[u8]) -> __m256i {
        // SAFETY: the slice has the 32 bytes, and they need no alignment.
        unsafe { _mm256_loadu_si256(bytes[..LANES].as_ptr().cast()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_found_at_every_place_and_little_else() {
        let letters = [["t", "T", "ţ"], ["e", "É", "ế"], ["р", "Р", "р"]].map(|spellings| {
            let mut letter = Letter::default();
            spellings.iter().for_each(|it| letter.add(it.as_bytes()));
            letter
        });
        let window = Window::new(&letters.each_ref(), true);
        let cases = [
            ("teр", true),
            ("ţếР", true),
            ("TÉр", true),
            ("😀", true),
            ("te", false),
            ("taр", false),
            ("", false),
        ];
        for (before, (middle, expected)) in (0..140).flat_map(|it| cases.map(|case| (it, case))) {
            let text = "-".repeat(before) + middle;
            let buffer = format!("{text}-teр{}", "-".repeat(70));
            for retain in [Window::retain, Window::retain_bytewise] {
                let (mut rows, string) = (vec![0], 0..text.len());
                retain(&window, buffer.as_bytes(), &[string], &mut rows);
                assert_eq!(!rows.is_empty(), expected, "{text}");
            }
        }
    }
}
