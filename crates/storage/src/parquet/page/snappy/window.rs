//! The fast path for short elements, a window of input at a time.
//!
//! A plain decoder spends its time mispredicting the kinds of elements and waiting to learn
//! where the next tag is. This one does not branch on kinds, and works out beforehand, with
//! SIMD, how far two elements would reach from every byte. It takes half to two thirds of the
//! time of the `snap` crate, which is what the `unsafe` is for.

use std::hint::select_unpredictable;
use std::ptr;

use multiversion::multiversion;

/// Short elements have at most this length, and this much is moved for each.
const SHORT: usize = 16;
/// The largest element that is paired with the one after it.
const PAIRED: u8 = 5;
/// Where in a window elements may start, and how much of it they may read.
const STARTS: usize = 512;
const READABLE: usize = STARTS + PAIRED as usize + SHORT + 1;
/// The most that the short elements of a window can write. Each has at least two bytes.
pub const SLACK: usize = READABLE / 2 * SHORT;

pub struct Window<'a> {
    bytes: &'a [u8; READABLE],
    pair_sizes: [u8; STARTS],
}

impl<'a> Window<'a> {
    /// `None` near the end of the input.
    #[inline]
    pub fn new(input: &'a [u8]) -> Option<Window<'a>> {
        let bytes = input.first_chunk()?;
        let pair_sizes = pair_sizes(bytes);
        Some(Window { bytes, pair_sizes })
    }

    pub fn holds(&self, read: usize) -> bool {
        read < STARTS
    }

    /// Decodes from `read` until the window ends or an element is not short and valid, and says
    /// where that was. The stream's output so far is `out[origin..]`.
    #[inline(never)]
    pub fn decode(&self, read: usize, out: &mut Vec<u8>, origin: usize) -> usize {
        if out.capacity() - out.len() < SLACK {
            return read;
        }
        let mut room = Room {
            written: out[origin..].len(),
            start: out.as_mut_ptr().wrapping_add(origin),
        };
        // SAFETY: there is `SLACK` for one pass over the window, and `Room` writes every byte
        // that it counts.
        unsafe {
            let read = self.integers(read, &mut room);
            let read = self.pairs(read, &mut room);
            out.set_len(origin + room.written);
            read
        }
    }

    /// Goes on for as long as the output looks like 64-bit integers.
    ///
    /// # Safety
    /// There must be room for what the rest of the window can write.
    #[inline(always)]
    unsafe fn integers(&self, mut read: usize, room: &mut Room) -> usize {
        let mut misses = 0;
        while read < STARTS && misses < 4 {
            let element = self.bytes[read..].as_ptr();
            // SAFETY: more than `SHORT` bytes are readable after any start.
            if unsafe { room.integer(element) }.is_some() {
                (read, misses) = (read + usize::from(self.pair_sizes[read]), 0);
                continue;
            }
            // SAFETY: as above.
            let Some(size) = (unsafe { room.short(element) }) else {
                break;
            };
            (read, misses) = (read + usize::from(size), misses + 1);
        }
        read
    }

    /// # Safety
    /// There must be room for what the rest of the window can write.
    #[inline(always)]
    unsafe fn pairs(&self, mut read: usize, room: &mut Room) -> usize {
        while read < STARTS {
            // SAFETY: more than `SHORT` bytes are readable after any start.
            let Some(first) = (unsafe { room.short(self.bytes.as_ptr().add(read)) }) else {
                break;
            };
            let second = read + usize::from(first);
            if first > PAIRED {
                read = second;
                continue;
            }
            // SAFETY: and that is still so `PAIRED` bytes further on.
            if unsafe { room.short(self.bytes.as_ptr().add(second)) }.is_none() {
                return second;
            }
            read += usize::from(self.pair_sizes[read]);
        }
        read
    }
}

/// The output as a pointer, since it is written past its length.
struct Room {
    start: *mut u8,
    written: usize,
}

impl Room {
    /// Decodes an element and gives its size, if it is short and valid.
    ///
    /// # Safety
    /// The tag and [`SHORT`] bytes after it must be readable, and as many must be free.
    #[inline(always)]
    unsafe fn short(&mut self, element: *const u8) -> Option<u8> {
        // SAFETY: the caller vouches for the input and for the target. A copy's source starts
        // within what was written, and so ends before the target does.
        unsafe {
            let (tag, body) = (&TAGS[usize::from(*element)], element.add(1));
            let offset = tag.offset(u16::from_le_bytes(*body.cast()));
            if offset < tag.least_offset as usize || offset > self.written {
                return None;
            }
            let target = self.start.add(self.written);
            let source = select_unpredictable(offset == 0, body, target.sub(offset).cast_const());
            ptr::copy(source, target, SHORT);
            self.written += usize::from(tag.length);
            Some(tag.size)
        }
    }

    /// Decodes a literal of up to four bytes and a copy that makes them eight, if those come
    /// next. That is how 64-bit integers compress, and one store serves for both.
    ///
    /// # Safety
    /// Eight bytes must be readable, and as many must be free.
    #[inline(always)]
    unsafe fn integer(&mut self, element: *const u8) -> Option<()> {
        // SAFETY: the caller vouches for the input and for the target, and the offset is checked
        // to lead to eight bytes that were written.
        unsafe {
            let pair = u64::from_le_bytes(*element.cast());
            if pair & 0xF3 != 0 {
                return None;
            }
            let literal_bits = 2 * (pair as u32 & 0xC) + 8;
            let copy = pair >> 8 >> literal_bits;
            let tag = &TAGS[usize::from(copy as u8)];
            let offset = tag.offset((copy >> 8) as u16);
            if literal_bits + 8 * u32::from(tag.length) != 64 || offset < 8 || offset > self.written
            {
                return None;
            }
            let target = self.start.add(self.written);
            let (earlier, copied) = (
                u64::from_le_bytes(*target.sub(offset).cast()),
                !0 << literal_bits,
            );
            *target.cast() = (earlier & copied | pair >> 8 & !copied).to_le_bytes();
            self.written += 8;
            Some(())
        }
    }
}

/// The size of an element, unless it is a literal of over 60 bytes or has a four-byte offset.
#[inline(always)]
const fn element_size(tag: u8) -> u8 {
    if tag & 3 == 0 {
        (tag >> 2) + 2
    } else {
        (tag & 3) + 1
    }
}

/// For each byte, the size of two elements from there, if the first is at most [`PAIRED`].
#[multiversion(targets("x86_64+avx2"))]
fn pair_sizes(window: &[u8; READABLE]) -> [u8; STARTS] {
    let mut sizes = [0; STARTS];
    for at in 0..STARTS {
        let first = element_size(window[at]);
        let if_next =
            |size: u8| window[at + size as usize] & u8::from(first == size).wrapping_neg();
        sizes[at] = first + element_size(if_next(2) | if_next(3) | if_next(4) | if_next(PAIRED));
    }
    sizes
}

/// What a tag says of a short element.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Tag {
    size: u8,
    length: u8,
    /// The offset is the next two bytes, masked, with these high bits. A literal's is zero.
    mask: u16,
    high: u16,
    /// A lesser offset would overlap the output. None is enough if the element is not short.
    least_offset: u32,
}

static TAGS: [Tag; 256] = {
    let mut tags = [Tag::of(0); 256];
    let mut byte = 0;
    while byte < 256 {
        tags[byte] = Tag::of(byte as u8);
        byte += 1;
    }
    tags
};

impl Tag {
    #[inline(always)]
    fn offset(&self, trailer: u16) -> usize {
        usize::from(trailer & self.mask | self.high)
    }

    const fn of(byte: u8) -> Tag {
        let (length, mask, high) = match byte & 3 {
            0 => ((byte >> 2) + 1, 0, 0),
            1 => ((byte >> 2 & 7) + 4, 0xFF, (byte as u16 >> 5) << 8),
            2 => ((byte >> 2) + 1, 0xFFFF, 0),
            _ => (u8::MAX, 0, 0),
        };
        let least_offset = match byte & 3 {
            _ if length as usize > SHORT => u32::MAX,
            0 => 0,
            _ => length as u32,
        };
        Tag {
            size: element_size(byte),
            length,
            mask,
            high,
            least_offset,
        }
    }
}
