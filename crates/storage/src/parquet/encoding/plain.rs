//! The plain encoding: values one after another, strings with their lengths before them.

use std::borrow::Cow;
use std::ops::Range;

use porpoise_types::{Error, Result};
use porpoise_vector::{Buffer, Extent, Strings};

use super::Wanted;
use crate::parquet::error::truncated_page;
use crate::parquet::leaf::Layout;

/// Values as the file has them. Words are little-endian, and strings point into the page.
pub enum Stored<'a> {
    Words32(Cow<'a, [[u8; 4]]>),
    Words64(Cow<'a, [[u8; 8]]>),
    Bytes(Strings),
}

impl Stored<'_> {
    /// Values given one by one, as statistics are. `None` if one has the wrong size.
    pub fn from_items(layout: Layout, items: &[&[u8]]) -> Option<Stored<'static>> {
        let fits = |item: &&[u8]| match layout.width() {
            Some(width) => item.len() == width,
            None => item.len() <= Extent::MAX_LENGTH,
        };
        items.iter().all(fits).then(|| match layout {
            Layout::Word32 => Stored::Words32(items.concat().as_chunks().0.to_vec().into()),
            Layout::Word64 => Stored::Words64(items.concat().as_chunks().0.to_vec().into()),
            _ => Stored::Bytes(items.iter().collect()),
        })
    }

    pub fn len(&self) -> usize {
        match self {
            Stored::Words32(words) => words.len(),
            Stored::Words64(words) => words.len(),
            Stored::Bytes(strings) => strings.len(),
        }
    }
}

pub struct Plain {
    data: Buffer,
    layout: Layout,
    /// How many strings have been passed, and where the next begins.
    passed: usize,
    offset: usize,
}

impl Plain {
    pub fn new(data: Buffer, layout: Layout) -> Plain {
        Plain {
            data,
            layout,
            passed: 0,
            offset: 0,
        }
    }

    /// The most values that the data could hold.
    pub fn capacity(&self) -> usize {
        self.data.len() / self.layout.width().unwrap_or(4).max(1)
    }

    pub fn read(&mut self, wanted: &Wanted<'_>) -> Result<Stored<'_>> {
        if wanted.range.end > self.capacity() {
            return Err(truncated_page());
        }
        let extents = match self.layout {
            Layout::Word32 => return Ok(Stored::Words32(words(&self.data, wanted))),
            Layout::Word64 => return Ok(Stored::Words64(words(&self.data, wanted))),
            Layout::Fixed(width) => fixed_extents(check_length(width)?, wanted),
            Layout::Bit | Layout::Varying => self.varying_extents(wanted)?,
        };
        Ok(Stored::Bytes(Strings::new(extents, self.data.clone())))
    }

    fn varying_extents(&mut self, wanted: &Wanted<'_>) -> Result<Vec<u64>> {
        let Range { start, end } = wanted.range;
        self.walk(start)?;
        let all = self.walk(end)?;
        Ok(match wanted.picks {
            Some(picks) => picks.iter().map(|&pick| all[pick as usize]).collect(),
            None => all,
        })
    }

    /// The extents of the strings from the next up to `end`. The loop is bound by the latency of
    /// loading each length, so it leaves its checks until afterwards.
    fn walk(&mut self, end: usize) -> Result<Vec<u64>> {
        let data = self.data.as_slice();
        let (mut offset, mut lengths) = (self.offset, 0);
        let next = |_| {
            let prefix = data.get(offset..offset + 4).and_then(<[u8]>::as_array);
            let length = prefix.map_or(0, |&prefix| u32::from_le_bytes(prefix) as usize);
            let extent = Extent::pack(offset + 4, length & Extent::MAX_LENGTH);
            offset += 4 + length;
            lengths |= length;
            extent
        };
        let extents = (self.passed..end).map(next).collect();
        if offset > data.len() {
            return Err(truncated_page());
        }
        check_length(lengths)?;
        (self.passed, self.offset) = (end, offset);
        Ok(extents)
    }
}

fn check_length(length: usize) -> Result<usize> {
    if length > Extent::MAX_LENGTH {
        return Err(Error::unsupported("strings of 256 MiB or more"));
    }
    Ok(length)
}

fn words<'a, const N: usize>(data: &'a [u8], wanted: &Wanted<'_>) -> Cow<'a, [[u8; N]]> {
    let words = &data.as_chunks().0[wanted.range.clone()];
    match wanted.picks {
        Some(picks) => picks.iter().map(|&pick| words[pick as usize]).collect(),
        None => Cow::Borrowed(words),
    }
}

fn fixed_extents(width: usize, wanted: &Wanted<'_>) -> Vec<u64> {
    let extent = |offset: usize| Extent::pack((wanted.range.start + offset) * width, width);
    match wanted.picks {
        Some(picks) => picks.iter().map(|&pick| extent(pick as usize)).collect(),
        None => (0..wanted.range.len()).map(extent).collect(),
    }
}
