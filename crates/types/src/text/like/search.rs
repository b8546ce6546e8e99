//! Substring search that can ignore ASCII letter case.

use memchr::memmem::Finder;

/// How many starting places are tested at once.
const LANES: usize = 16;
/// A needle of up to so many bytes may be compared afresh wherever it could be.
const SHORT_NEEDLE: usize = 64;

/// A byte to look for. Setting the `case_bit` of a letter makes it lower case.
#[derive(Clone, Copy, Debug)]
struct Probe {
    wanted: u8,
    case_bit: u8,
}

impl Probe {
    #[inline]
    fn accepts(self, byte: u8) -> bool {
        byte | self.case_bit == self.wanted
    }

    /// Sets to zero the lanes whose byte is not accepted. Inlining this makes the search slower.
    #[inline(never)]
    fn test_block(self, block: &[u8; LANES], lanes: &mut [u8; LANES]) {
        for (lane, &byte) in lanes.iter_mut().zip(block) {
            *lane &= u8::from(self.accepts(byte));
        }
    }
}

/// Bytes to look for.
#[derive(Clone, Debug)]
pub(super) struct Needle(Vec<Probe>);

impl Needle {
    pub(super) fn new(bytes: &[u8], ignore_case: bool) -> Needle {
        let probe = |&byte: &u8| {
            let case_bit = if ignore_case && byte.is_ascii_alphabetic() {
                0x20
            } else {
                0
            };
            Probe {
                wanted: byte | case_bit,
                case_bit,
            }
        };
        Needle(bytes.iter().map(probe).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn equals(&self, text: &[u8]) -> bool {
        text.len() == self.len() && self.0.iter().zip(text).all(|(p, &byte)| p.accepts(byte))
    }

    /// The text after the needle's first occurrence.
    #[inline]
    pub(super) fn skip_past<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        self.find(text).map(|at| &text[at + self.len()..])
    }

    /// Compares the whole needle only where its first and last bytes both fit.
    fn find(&self, text: &[u8]) -> Option<usize> {
        let places = (text.len() + 1).checked_sub(self.len())?;
        if self.len() > SHORT_NEEDLE {
            return self.find_long(text, places);
        }
        let is_at = |&at: &usize| self.equals(&text[at..at + self.len()]);
        let (Some(last_block), Some(first), Some(last)) =
            (places.checked_sub(LANES), self.0.first(), self.0.last())
        else {
            return (0..places).find(is_at);
        };
        (0..places).step_by(LANES).find_map(|start| {
            let start = start.min(last_block);
            let firsts = text[start..].first_chunk()?;
            let lasts = text[start + self.len() - 1..].first_chunk()?;
            let mut lanes = [1; LANES];
            first.test_block(firsts, &mut lanes);
            last.test_block(lasts, &mut lanes);
            let mut fitting = u128::from_le_bytes(lanes);
            while fitting != 0 {
                let at = start + fitting.trailing_zeros() as usize / 8;
                if is_at(&at) {
                    return Some(at);
                }
                fitting &= fitting - 1;
            }
            None
        })
    }

    /// Takes linear time, by searching overlapping stretches of the text in lower case.
    #[cold]
    fn find_long(&self, text: &[u8], places: usize) -> Option<usize> {
        let wanted: Vec<u8> = self.0.iter().map(|probe| probe.wanted).collect();
        let finder = Finder::new(&wanted);
        if self.0.iter().all(|probe| probe.case_bit == 0) {
            return finder.find(text);
        }
        (0..places).step_by(self.len()).find_map(|start| {
            let stretch = &text[start..text.len().min(start + 2 * self.len())];
            Some(start + finder.find(&stretch.to_ascii_lowercase())?)
        })
    }
}
