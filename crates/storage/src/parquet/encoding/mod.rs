//! Extracting values from a decompressed page.
//!
//! Two decoders are fast, and can pass over values: [`Hybrid`] for dictionary codes, booleans
//! and levels, and [`Plain`]. A page in any other encoding is first rewritten as a plain one.

pub mod bits;
mod hybrid;
mod plain;
mod rewrite;
pub mod varint;

use std::ops::Range;

use porpoise_memory::Reservation;
use porpoise_types::{Error, Result};
use porpoise_vector::Buffer;

pub use hybrid::Hybrid;
pub use plain::{Plain, Stored};

use super::error::truncated_page;
use super::leaf::Layout;

/// Encodings, by their numbers in the format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding(pub usize);

impl Encoding {
    pub const PLAIN: Encoding = Encoding(0);
    const PLAIN_DICTIONARY: Encoding = Encoding(2);
    pub const RLE: Encoding = Encoding(3);
    pub const DELTA_BINARY_PACKED: Encoding = Encoding(5);
    const DELTA_LENGTH_BYTE_ARRAY: Encoding = Encoding(6);
    const DELTA_BYTE_ARRAY: Encoding = Encoding(7);
    pub const RLE_DICTIONARY: Encoding = Encoding(8);
    const BYTE_STREAM_SPLIT: Encoding = Encoding(9);

    pub fn unsupported(self) -> Error {
        Error::unsupported(format!("Parquet encoding number {} here", self.0))
    }
}

/// Some of a page's values. Each request starts at or after the end of the one before.
#[derive(Clone, Debug)]
pub struct Wanted<'a> {
    pub range: Range<usize>,
    /// Ascending offsets within the range, if not all of it is wanted.
    pub picks: Option<&'a [u32]>,
}

impl Wanted<'_> {
    pub fn all(range: Range<usize>) -> Wanted<'static> {
        Wanted { range, picks: None }
    }

    pub fn len(&self) -> usize {
        self.picks.map_or(self.range.len(), <[u32]>::len)
    }
}

pub enum Decoder {
    /// Positions in the chunk's dictionary. Booleans count as positions in `[0, 1]`.
    Codes(Hybrid),
    Plain(Plain),
}

impl Decoder {
    /// `data` holds at most `count` values. If it must be rewritten, `claim` grows to match.
    pub fn new(
        data: Buffer,
        encoding: Encoding,
        layout: Layout,
        count: usize,
        claim: &mut Reservation,
    ) -> Result<Decoder> {
        let plain = match (encoding, layout) {
            // A page of NULLs may lack even the header of its encoding.
            (Encoding::RLE | Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY, _)
                if data.is_empty() =>
            {
                return Hybrid::new(data, 0).map(Decoder::Codes);
            }
            (Encoding::PLAIN, Layout::Bit) => return Ok(Decoder::Codes(Hybrid::bits(data))),
            (Encoding::RLE, Layout::Bit) => {
                return Hybrid::new(split_prefixed(&data)?.0, 1).map(Decoder::Codes);
            }
            (_, Layout::Bit) => return Err(encoding.unsupported()),
            (Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY, _) => {
                return Hybrid::new(data.slice(1), data[0].into()).map(Decoder::Codes);
            }
            _ if encoding == Encoding::PLAIN || data.is_empty() => data,
            _ => Buffer::from_vec(rewrite::as_plain(&data, encoding, layout, count, claim)?),
        };
        Ok(Decoder::Plain(Plain::new(plain, layout)))
    }
}

/// Splits off a section that starts with its length.
pub fn split_prefixed(data: &Buffer) -> Result<(Buffer, Buffer)> {
    let length = data.first_chunk().map(|&n| u32::from_le_bytes(n) as usize);
    let length = length.filter(|&length| length <= data.len() - 4);
    let length = length.ok_or_else(truncated_page)?;
    Ok((data.slice_with_length(4, length), data.slice(4 + length)))
}
