//! Snappy decompression, which is most of the work of reading most files.
//!
//! A stream is a series of elements, each a tag byte and then either literal bytes or the offset
//! of earlier output to copy. Pages are mostly made of very short ones, which [`window`] is for.

mod window;

use window::{SLACK, Window};

use crate::parquet::encoding::varint;

/// Appends exactly `size` bytes. `None` if the input is anything but that.
pub fn decompress(mut input: &[u8], size: usize, out: &mut Vec<u8>) -> Option<()> {
    if varint::unsigned(&mut input)? != size as u64 {
        return None;
    }
    let (origin, end) = (out.len(), out.len() + size);
    out.reserve_exact(size + SLACK);
    let mut output = Output { out, origin, end };
    let mut since_counting = 0;
    while !input.is_empty() {
        // Counting stops at each carry, and resumes within a few elements.
        since_counting = match output.count(&mut input) {
            0..=1 => since_counting + 1,
            _ => 0,
        };
        if since_counting > 4
            && let Some(window) = Window::new(input)
        {
            input = output.window(input, &window)?;
        } else if !input.is_empty() {
            input = output.element(input)?;
        }
    }
    (output.out.len() == end).then_some(())
}

/// The stream's bytes are `out[origin..end]`, and there is capacity for [`SLACK`] more.
struct Output<'a> {
    out: &'a mut Vec<u8>,
    origin: usize,
    end: usize,
}

impl Output<'_> {
    /// Decodes the elements that start in a window of `input`, and gives what follows them.
    fn window<'a>(&mut self, input: &'a [u8], window: &Window<'_>) -> Option<&'a [u8]> {
        let mut read = window.decode(0, self.out, self.origin);
        while window.holds(read) {
            read = input.len() - self.element(&input[read..])?.len();
            read = window.decode(read, self.out, self.origin);
        }
        input.get(read..)
    }

    /// Decodes ascending 64-bit integers, each of which is one new byte and then seven that
    /// repeat the integer before. Copying would wait on every store. Says how many there were.
    #[inline]
    fn count(&mut self, input: &mut &[u8]) -> usize {
        let Some(&last) = self.out[self.origin..].last_chunk() else {
            return 0;
        };
        let is_next = |pair: &&[u8; 4]| u32::from_le_bytes(**pair) & 0xFFFF_00FF == 0x080D_0000;
        let pairs = input.as_chunks().0;
        let room = self.end.saturating_sub(self.out.len()) / 8;
        let upper = u64::from_le_bytes(last) & !0xFF;
        let mut count = 0;
        for pair in pairs.iter().take(room).take_while(is_next) {
            self.out
                .extend_from_slice(&(upper | u64::from(pair[1])).to_le_bytes());
            count += 1;
        }
        *input = &input[4 * count..];
        count
    }

    /// Decodes one element of any kind, and gives what follows it.
    fn element<'a>(&mut self, mut input: &'a [u8]) -> Option<&'a [u8]> {
        let tag = usize::from(*input.split_off_first()?);
        let mut number = |size| {
            let bytes = input.split_off(..size)?.iter();
            Some(bytes.rfold(0, |number, &byte| number << 8 | usize::from(byte)))
        };
        let (length, offset) = match (tag & 3, tag >> 2) {
            (0, upper @ ..60) => (upper + 1, None),
            (0, upper) => (number(upper - 59)? + 1, None),
            (1, upper) => ((upper & 7) + 4, Some((upper >> 3) << 8 | number(1)?)),
            (2, upper) => (upper + 1, Some(number(2)?)),
            (_, upper) => (upper + 1, Some(number(4)?)),
        };
        let out = &mut *self.out;
        let end = Some(out.len() + length).filter(|&end| end <= self.end)?;
        match offset {
            None => out.extend_from_slice(input.split_off(..length)?),
            Some(offset) if offset == 0 || offset > out.len() - self.origin => return None,
            // A copy that overlaps its own output repeats a pattern, which doubles each time.
            Some(offset) => {
                let start = out.len() - offset;
                while out.len() < end {
                    out.extend_from_within(start..start + (out.len() - start).min(end - out.len()));
                }
            }
        }
        Some(input)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Stretches of text, ascending and random integers, repeats and noise.
    fn sample(random: &mut Rng) -> Vec<u8> {
        let mut data = Vec::new();
        for _ in 0..random.usize(..6) {
            let (kind, mut key) = (random.u8(..5), 0);
            for _ in 0..random.usize(..700) {
                key += random.u64(1..9);
                match kind {
                    0 => data.extend(
                        format!("w{} ", random.u8(..40))
                            .repeat(random.usize(1..4))
                            .bytes(),
                    ),
                    1 => data.extend(key.to_le_bytes()),
                    2 => data.extend(random.u64(..1 << 20).to_le_bytes()),
                    3 => data.resize(data.len() + random.usize(..40), random.u8(..3)),
                    _ => data.push(random.u8(..)),
                }
            }
        }
        data
    }

    #[test]
    fn whole_and_damaged_streams_decode_as_in_the_snap_crate() {
        let mut random = Rng::with_seed(3);
        for _ in 0..150 {
            let data = sample(&mut random);
            let mut stream = snap::raw::Encoder::new().compress_vec(&data).unwrap();
            for _ in 0..4 {
                let mut expected = vec![0; data.len()];
                let written = snap::raw::Decoder::new().decompress(&stream, &mut expected);
                let expected = (written == Ok(data.len())).then_some(&expected[..]);
                let mut out = b"levels".to_vec();
                let outcome = decompress(&stream, data.len(), &mut out);
                assert!(outcome.map(|()| &out[6..]) == expected);

                let at = random.usize(..stream.len());
                stream[at] = random.u8(..);
            }
        }
    }
}
