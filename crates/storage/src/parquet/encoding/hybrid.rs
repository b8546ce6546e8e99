//! The hybrid of run-length encoding and bit packing.

use std::mem::MaybeUninit;
use std::ops::Range;

use arrow_buffer::{BooleanBufferBuilder, NullBuffer};
use multiversion::multiversion;
use porpoise_types::Result;
use porpoise_vector::Buffer;

use super::bits::{self, BLOCK, Unpacker};
use super::{Wanted, varint};
use crate::parquet::error::{corrupt, truncated_page};

/// Unpacking is so fast that extracting single values pays only below one in this many.
const SPARSE: usize = 16;

/// Reads runs forwards. Passing over values costs only the headers of their runs.
pub struct Hybrid {
    data: Buffer,
    run: Run,
}

#[derive(Clone, Copy, Default)]
struct Run {
    width: usize,
    /// The positions of its first value and of the next run's.
    start: usize,
    end: usize,
    /// Whether its bytes are packed values, or one value that repeats.
    is_packed: bool,
    offset: usize,
    next_header: usize,
}

impl Hybrid {
    pub fn new(data: Buffer, width: usize) -> Result<Hybrid> {
        if width > 32 {
            return Err(corrupt(format!("a page has codes of {width} bits")));
        }
        let run = Run {
            width,
            ..Run::default()
        };
        Ok(Hybrid { data, run })
    }

    /// Bare bits, as one packed run without a header.
    pub fn bits(data: Buffer) -> Hybrid {
        let run = Run {
            width: 1,
            end: 8 * data.len(),
            is_packed: true,
            next_header: data.len(),
            ..Run::default()
        };
        Hybrid { data, run }
    }

    pub fn read(&mut self, wanted: &Wanted<'_>) -> Result<Vec<u32>> {
        let (data, run, range) = (&self.data[..], &mut self.run, wanted.range.clone());
        let values = match wanted.picks {
            None => read_range(data, run, range),
            Some(picks) if picks.len() * SPARSE < range.len() => {
                read_picks(data, run, range.start, picks)
            }
            Some(picks) => read_range(data, run, range).map(|all| gather(&all, picks)),
        };
        values.ok_or_else(truncated_page)
    }

    /// Reads `count` definition levels of one bit. `None` if they are all set.
    pub fn into_validity(self, count: usize) -> Result<Option<NullBuffer>> {
        let Hybrid { data, mut run } = self;
        let mut valid = BooleanBufferBuilder::new(0);
        while valid.len() < count {
            run.seek(&data, valid.len()).ok_or_else(truncated_page)?;
            let length = run.end.min(count) - valid.len();
            match (run.is_packed, run.get(&data, run.start)) {
                (true, _) => valid.append_packed_range(0..length, &data[run.offset..]),
                (false, 1) if length == count => return Ok(None),
                (false, level) => valid.append_n(length, level == 1),
            }
        }
        Ok(Some(NullBuffer::new(valid.finish())).filter(|valid| valid.null_count() > 0))
    }
}

#[multiversion(targets("x86_64+avx2+bmi2"))]
fn read_range(data: &[u8], current: &mut Run, range: Range<usize>) -> Option<Vec<u32>> {
    let (mut run, unpacker) = (*current, Unpacker::new(current.width));
    let mut values = Vec::with_capacity(range.len() + BLOCK);
    let spare = values.spare_capacity_mut();
    let mut at = range.start;
    while at < range.end {
        run.seek(data, at)?;
        let (end, out) = (range.end.min(run.end), &mut spare[at - range.start..]);
        if run.is_packed {
            unpacker.unpack(&data[run.offset..], at - run.start..end - run.start, out);
        } else {
            // Whole blocks make the length of a short run irrelevant to the branch predictor.
            let block = [MaybeUninit::new(run.get(data, at)); BLOCK];
            out.as_chunks_mut().0[..(end - at).div_ceil(BLOCK)].fill(block);
        }
        at = end;
    }
    *current = run;
    // SAFETY: the runs have written every value of the range between them.
    unsafe { values.set_len(range.len()) };
    Some(values)
}

fn read_picks(data: &[u8], current: &mut Run, base: usize, picks: &[u32]) -> Option<Vec<u32>> {
    let mut run = *current;
    let mut values = vec![0; picks.len()];
    for (value, &pick) in values.iter_mut().zip(picks) {
        run.seek(data, base + pick as usize)?;
        *value = run.get(data, base + pick as usize);
    }
    *current = run;
    Some(values)
}

/// Unrolled, which the compiler does not do for a loop that checks bounds.
fn gather(values: &[u32], picks: &[u32]) -> Vec<u32> {
    let (groups, rest) = picks.as_chunks::<4>();
    let get = |pick: u32| values[pick as usize];
    let mut picked = Vec::with_capacity(groups.len() + 1);
    picked.extend(
        groups
            .iter()
            .map(|&[a, b, c, d]| [get(a), get(b), get(c), get(d)]),
    );
    let mut picked = picked.into_flattened();
    picked.extend(rest.iter().copied().map(get));
    picked
}

impl Run {
    #[inline(always)]
    fn get(&self, data: &[u8], position: usize) -> u32 {
        let index = if self.is_packed {
            position - self.start
        } else {
            0
        };
        bits::get(&data[self.offset..], self.width, index)
    }

    /// Moves on to the run that holds `position`. `None` if the data ends first.
    #[inline(always)]
    fn seek(&mut self, data: &[u8], position: usize) -> Option<()> {
        while position >= self.end {
            let mut rest = data.get(self.next_header..)?;
            let header = u32::try_from(varint::unsigned(&mut rest)?).ok()? as usize;
            self.is_packed = header & 1 == 1;
            let (mut length, bytes) = match header >> 1 {
                groups if self.is_packed => (8 * groups, groups * self.width),
                repeats => (repeats, self.width.div_ceil(8)),
            };
            // Some writers leave out the padding of the last group.
            if bytes > rest.len() {
                length = rest.len() * 8 / self.width * usize::from(self.is_packed);
            }
            self.offset = data.len() - rest.len();
            self.next_header = self.offset + bytes;
            (self.start, self.end) = (self.end, self.end + length);
        }
        Some(())
    }
}
