//! The bytes that give delimited text its structure, found 64 at a time by SIMD comparisons.

use std::ops::Range;

use wide::u8x16;

const STRIDE: usize = 64;

/// A cell as it is written, with its quotes and padding.
#[derive(Clone, Copy)]
pub struct Span(u32, u32);

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Span {
        Span(start as u32, end as u32)
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

/// The places of the delimiter and of four other bytes, in order.
pub struct Marks<'a> {
    bytes: &'a [u8],
    wanted: [u8x16; 5],
    /// The two masks hold the marks that are left among the bytes from here on.
    base: usize,
    delimiters: u64,
    others: u64,
}

impl<'a> Marks<'a> {
    /// The delimiter comes first in `wanted`.
    pub fn new(bytes: &'a [u8], base: usize, wanted: [u8; 5]) -> Marks<'a> {
        let wanted = wanted.map(u8x16::splat);
        let (delimiters, others) = find(&bytes[base..], &wanted);
        Marks {
            bytes,
            wanted,
            base,
            delimiters,
            others,
        }
    }

    pub fn includes(&self, byte: u8) -> bool {
        self.wanted.contains(&u8x16::splat(byte))
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<usize> {
        while self.delimiters | self.others == 0 {
            self.advance()?;
        }
        let bit = (self.delimiters | self.others).trailing_zeros();
        self.delimiters &= !(1 << bit);
        self.others &= !(1 << bit);
        Some(self.base + bit as usize)
    }

    /// Appends the cells from `start` up to the next other mark, or stops soon after there are
    /// `most`. Gives the start of the cell that is left open.
    #[inline(always)]
    pub fn pass_cells(&mut self, mut start: usize, spans: &mut Vec<Span>, most: usize) -> usize {
        loop {
            let (base, before_others) = (self.base, self.others.wrapping_sub(1) & !self.others);
            let mut bits = self.delimiters & before_others;
            self.delimiters ^= bits;
            spans.extend((0..bits.count_ones()).map(|_| {
                let span = Span::new(start, base + bits.trailing_zeros() as usize);
                (start, bits) = (span.range().end + 1, bits & (bits - 1));
                span
            }));
            if self.others != 0 || spans.len() >= most || self.advance().is_none() {
                return start;
            }
        }
    }

    #[inline(always)]
    fn advance(&mut self) -> Option<()> {
        (self.delimiters, self.others) = find(self.bytes.get(self.base + STRIDE..)?, &self.wanted);
        self.base += STRIDE;
        Some(())
    }
}

#[inline(always)]
fn find(bytes: &[u8], wanted: &[u8x16; 5]) -> (u64, u64) {
    match bytes.first_chunk() {
        Some(stride) => find_in_stride(stride, wanted),
        None => find_in_tail(bytes, wanted),
    }
}

#[inline(always)]
fn find_in_stride(stride: &[u8; STRIDE], &[delimiter, a, b, c, d]: &[u8x16; 5]) -> (u64, u64) {
    let (mut delimiters, mut others) = (0, 0);
    for &lane in stride.as_chunks::<16>().0.iter().rev() {
        let lane = u8x16::from_array(lane);
        let found = lane.simd_eq(a) | lane.simd_eq(b) | lane.simd_eq(c) | lane.simd_eq(d);
        delimiters = delimiters << 16 | u64::from(lane.simd_eq(delimiter).to_bitmask());
        others = others << 16 | u64::from(found.to_bitmask());
    }
    (delimiters, others & !delimiters)
}

#[cold]
fn find_in_tail(tail: &[u8], wanted: &[u8x16; 5]) -> (u64, u64) {
    let mut stride = [0; STRIDE];
    stride[..tail.len()].copy_from_slice(tail);
    let ((delimiters, others), present) = (find_in_stride(&stride, wanted), (1 << tail.len()) - 1);
    (delimiters & present, others & present)
}
