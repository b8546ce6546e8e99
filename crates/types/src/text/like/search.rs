//! Substring search that can ignore ASCII letter case.

/// How many starting places are tested at once. The compiler makes each test a few SIMD steps.
const LANES: usize = 16;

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

    /// Compares the whole needle only in blocks where its first and last bytes both fit.
    fn find(&self, text: &[u8]) -> Option<usize> {
        let places = (text.len() + 1).checked_sub(self.len())?;
        let is_at = |&at: &usize| self.equals(&text[at..at + self.len()]);
        let (Some(last_block), Some(first), Some(last)) =
            (places.checked_sub(LANES), self.0.first(), self.0.last())
        else {
            return (0..places).find(is_at);
        };
        (0..places).step_by(LANES).find_map(|start| {
            let start = start.min(last_block);
            let firsts = &text[start..][..LANES];
            let lasts = &text[start + self.len() - 1..][..LANES];
            let fits = |lane: usize| first.accepts(firsts[lane]) & last.accepts(lasts[lane]);
            let any = (0..LANES).fold(false, |any, lane| any | fits(lane));
            any.then(|| (start..start + LANES).find(is_at))?
        })
    }
}
