//! The hybrid of run-length encoding and bit packing.

use std::ops::Range;

use arrow_buffer::{BooleanBufferBuilder, NullBuffer};
use porpoise_types::Result;
use porpoise_vector::Buffer;

use super::{Wanted, bits, varint};
use crate::parquet::error::{corrupt, truncated_page};

/// Reads runs forwards. Passing over values costs only the headers of their runs.
pub struct Hybrid {
    data: Buffer,
    width: usize,
    next_header: usize,
    /// The positions of the current run's values.
    run: Range<usize>,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Repeated(u32),
    /// Packed values, from this offset in the data.
    Packed(usize),
}

impl Hybrid {
    pub fn new(data: Buffer, width: usize) -> Result<Hybrid> {
        if width > 32 {
            return Err(corrupt(format!("a page has codes of {width} bits")));
        }
        Ok(Hybrid {
            data,
            width,
            next_header: 0,
            run: 0..0,
            content: Content::Repeated(0),
        })
    }

    /// Bare bits, as one packed run without a header.
    pub fn bits(data: Buffer) -> Hybrid {
        Hybrid {
            width: 1,
            next_header: data.len(),
            run: 0..8 * data.len(),
            content: Content::Packed(0),
            data,
        }
    }

    pub fn read(&mut self, wanted: &Wanted<'_>, out: &mut Vec<u32>) -> Result<()> {
        match wanted.picks {
            None => self.read_range(wanted.range.clone(), out),
            // Unpacking is so much faster than extracting that it wins even if most is dropped.
            Some(picks) if picks.len() * 8 > wanted.range.len() => {
                let mut all = Vec::with_capacity(wanted.range.len() + 8);
                self.read_range(wanted.range.clone(), &mut all)?;
                out.extend(picks.iter().map(|&pick| all[pick as usize]));
                Ok(())
            }
            Some(picks) => self.read_picks(wanted.range.start, picks, out),
        }
    }

    fn read_range(&mut self, mut range: Range<usize>, out: &mut Vec<u32>) -> Result<()> {
        while !range.is_empty() {
            self.seek(range.start)?;
            let end = range.end.min(self.run.end);
            match self.content {
                Content::Repeated(value) => out.resize(out.len() + end - range.start, value),
                Content::Packed(offset) => {
                    let in_run = range.start - self.run.start..end - self.run.start;
                    bits::unpack(&self.data[offset..], self.width, in_run, out);
                }
            }
            range.start = end;
        }
        Ok(())
    }

    fn read_picks(&mut self, base: usize, picks: &[u32], out: &mut Vec<u32>) -> Result<()> {
        for &pick in picks {
            let position = base + pick as usize;
            self.seek(position)?;
            out.push(match self.content {
                Content::Repeated(value) => value,
                Content::Packed(offset) => {
                    bits::get(&self.data[offset..], self.width, position - self.run.start)
                }
            });
        }
        Ok(())
    }

    /// Reads `count` definition levels of one bit. `None` if they are all set.
    pub fn into_validity(mut self, count: usize) -> Result<Option<NullBuffer>> {
        let mut valid = BooleanBufferBuilder::new(0);
        while valid.len() < count {
            self.seek(valid.len())?;
            let length = self.run.end.min(count) - valid.len();
            match self.content {
                Content::Repeated(1) if length == count => return Ok(None),
                Content::Repeated(level) => valid.append_n(length, level != 0),
                Content::Packed(offset) => {
                    valid.append_packed_range(0..length, &self.data[offset..])
                }
            }
        }
        Ok(Some(NullBuffer::new(valid.finish())).filter(|valid| valid.null_count() > 0))
    }

    #[inline]
    fn seek(&mut self, position: usize) -> Result<()> {
        while position >= self.run.end {
            self.next_run().ok_or_else(truncated_page)?;
        }
        Ok(())
    }

    #[inline]
    fn next_run(&mut self) -> Option<()> {
        let mut rest = self.data.get(self.next_header..)?;
        let header = u32::try_from(varint::unsigned(&mut rest)?).ok()? as usize;
        let offset = self.data.len() - rest.len();
        let (mut length, bytes) = match header & 1 {
            0 => (header >> 1, self.width.div_ceil(8)),
            _ => ((header >> 1) * 8, (header >> 1) * self.width),
        };
        if header & 1 == 0 {
            rest.get(..bytes)?;
            self.content = Content::Repeated(bits::get(rest, self.width, 0));
        } else {
            // Some writers leave out the padding of the last group.
            if bytes > rest.len() {
                length = rest.len() * 8 / self.width;
            }
            self.content = Content::Packed(offset);
        }
        self.next_header = offset + bytes;
        self.run = self.run.end..self.run.end + length;
        Some(())
    }
}
