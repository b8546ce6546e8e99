//! Byte strings that point into a shared buffer.

use std::ops::Range;

use arrow_buffer::{Buffer, ScalarBuffer};

/// Strings that are shorter than this on average nearly all fit a cache line.
const SHORT_STRING: usize = 48;

/// Where a string lies in its buffer: 36 bits of offset and 28 of length.
pub struct Extent;

impl Extent {
    const LENGTH_BITS: u32 = 28;
    /// The longest string. Whatever makes strings from outside input must refuse longer ones.
    pub const MAX_LENGTH: usize = (1 << Self::LENGTH_BITS) - 1;

    #[inline]
    pub fn pack(start: usize, length: usize) -> u64 {
        debug_assert!(length <= Self::MAX_LENGTH);
        (start as u64) << Self::LENGTH_BITS | length as u64
    }

    #[inline]
    pub fn start(extent: u64) -> usize {
        (extent >> Self::LENGTH_BITS) as usize
    }

    #[inline]
    pub fn length(extent: u64) -> usize {
        extent as usize & Self::MAX_LENGTH
    }
}

/// Strings as [`Extent`]s of one buffer, in any order and with gaps. Filtering or taking a
/// substring moves no text, and a decoded file page can serve as the buffer.
#[derive(Clone, Debug)]
pub struct Strings {
    extents: ScalarBuffer<u64>,
    data: Buffer,
}

impl Strings {
    /// What [`append_text`](Self::append_text) needs beyond the text.
    pub const SLACK: usize = 128;

    pub fn new(extents: impl Into<ScalarBuffer<u64>>, data: Buffer) -> Strings {
        Strings {
            extents: extents.into(),
            data,
        }
    }

    pub fn len(&self) -> usize {
        self.extents.len()
    }

    pub fn is_empty(&self) -> bool {
        self.extents.is_empty()
    }

    pub fn extents(&self) -> &ScalarBuffer<u64> {
        &self.extents
    }

    pub fn data(&self) -> &Buffer {
        &self.data
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        resolve(&self.data, self.extents[row])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let data = self.data.as_slice();
        self.extents
            .iter()
            .map(move |&extent| resolve(data, extent))
    }

    /// Appends all the strings, one after another.
    pub fn append_text(&self, out: &mut Vec<u8>) {
        let (source, bytes) = (self.data.as_slice(), self.text_bytes());
        let adjacent =
            |&a: &u64, &b: &u64| Extent::start(a) + Extent::length(a) == Extent::start(b);
        if let Some(&first) = self.extents.first()
            && self.extents.iter().is_sorted_by(|a, b| adjacent(a, b))
        {
            return out.extend_from_slice(&source[Extent::start(first)..][..bytes]);
        }
        out.reserve(bytes + Self::SLACK);
        match bytes / self.len().max(1) {
            ..SHORT_STRING => self.append_blocks::<{ Self::SLACK / 2 }>(out),
            _ => self.append_blocks::<{ Self::SLACK }>(out),
        }
    }

    /// Short strings are copied in blocks, and the next overwrites the excess. With no call and no
    /// branch on the length, the cache misses of many strings overlap.
    fn append_blocks<const BLOCK: usize>(&self, out: &mut Vec<u8>) {
        let source = self.data.as_slice();
        for &extent in self.extents.iter() {
            let (text, length) = (&source[Extent::start(extent)..], Extent::length(extent));
            let end = out.len() + length;
            match text.first_chunk::<BLOCK>() {
                Some(block) if length <= BLOCK => out.extend_from_slice(block),
                _ => out.extend_from_slice(&text[..length]),
            }
            out.truncate(end);
        }
    }

    /// Brings the ends of all strings into the cache together. A loop that branches on their bytes
    /// would wait for each in turn.
    pub fn fetch(&self) {
        let data = self.data.as_slice();
        let byte = |at: usize| data.get(at).copied().unwrap_or(0);
        let ends = self.extents.iter().map(|&extent| {
            let start = Extent::start(extent);
            byte(start) | byte(start + Extent::length(extent))
        });
        std::hint::black_box(ends.fold(0, |all, ends| all | ends));
    }

    /// The part of the buffer that holds all the strings, unless it is mostly gaps. One pass over
    /// it is far quicker than one over each short string.
    pub fn dense_span(&self) -> Option<Range<usize>> {
        let (span, used) = survey(&self.extents);
        (!self.is_empty() && span.len() <= 2 * used + 8 * self.len()).then_some(span)
    }

    pub fn is_ascii(&self) -> bool {
        // A file's page has lengths between its strings, and those may have high bits.
        let at_once = |span: Range<usize>| self.data[span].is_ascii();
        self.dense_span().is_some_and(at_once) || self.iter().all(<[u8]>::is_ascii)
    }

    /// The sum of the strings' lengths.
    pub fn text_bytes(&self) -> usize {
        self.extents
            .iter()
            .map(|&extent| Extent::length(extent))
            .sum()
    }
}

/// From where the first string starts to where the last ends, and the sum of their lengths.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn survey(extents: &[u64]) -> (Range<usize>, usize) {
    let (mut start, mut end, mut used) = (i64::MAX, 0, 0);
    for &extent in extents {
        let (from, length) = (Extent::start(extent) as i64, Extent::length(extent) as i64);
        start = start.min(from);
        end = end.max(from + length);
        used += length;
    }
    (start as usize..end as usize, used as usize)
}

#[inline]
fn resolve(data: &[u8], extent: u64) -> &[u8] {
    let start = Extent::start(extent);
    &data[start..start + Extent::length(extent)]
}

impl<T: AsRef<[u8]>> FromIterator<T> for Strings {
    fn from_iter<I: IntoIterator<Item = T>>(strings: I) -> Strings {
        let mut builder = StringsBuilder::default();
        for string in strings {
            builder.push(string.as_ref());
        }
        builder.finish()
    }
}

#[derive(Debug, Default)]
pub struct StringsBuilder {
    extents: Vec<u64>,
    data: Vec<u8>,
}

impl StringsBuilder {
    pub fn with_capacity(rows: usize, bytes: usize) -> StringsBuilder {
        StringsBuilder {
            extents: Vec::with_capacity(rows),
            data: Vec::with_capacity(bytes + Strings::SLACK),
        }
    }

    pub fn len(&self) -> usize {
        self.extents.len()
    }

    pub fn is_empty(&self) -> bool {
        self.extents.is_empty()
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        resolve(&self.data, self.extents[row])
    }

    #[inline]
    pub fn push(&mut self, string: &[u8]) {
        self.write(|out| out.extend_from_slice(string));
    }

    pub fn extend(&mut self, strings: &Strings) {
        let mut end = self.data.len();
        self.extents.extend(strings.extents.iter().map(|&extent| {
            end += Extent::length(extent);
            Extent::pack(end - Extent::length(extent), Extent::length(extent))
        }));
        strings.append_text(&mut self.data);
    }

    /// Adds one string: whatever `write` appends to the buffer.
    #[inline]
    pub fn write<R>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> R) -> R {
        let start = self.data.len();
        let result = write(&mut self.data);
        self.extents
            .push(Extent::pack(start, self.data.len() - start));
        result
    }

    pub fn bytes(&self) -> usize {
        self.extents.capacity() * size_of::<u64>() + self.data.capacity()
    }

    pub fn finish(self) -> Strings {
        Strings::new(self.extents, Buffer::from_vec(self.data))
    }
}
