//! Decompression to a size that is known beforehand.

use std::io::{self, Cursor, ErrorKind, Read};

use parquet::basic::CompressionCodec as Codec;
use porpoise_types::{Error, Result};

use super::snappy;
use crate::parquet::error::corrupt;

/// Keeps what codecs can reuse from page to page.
#[derive(Default)]
pub struct Decompressor {
    zstd: Option<zstd::bulk::Decompressor<'static>>,
}

/// Refuses a size that `stored` bytes could not possibly expand to.
pub fn check_size(codec: Codec, stored: usize, size: usize) -> Result<()> {
    let greatest_ratio = match codec {
        Codec::UNCOMPRESSED => 1,
        Codec::SNAPPY => 22,
        Codec::LZ4 | Codec::LZ4_RAW => 255,
        Codec::GZIP => 1032,
        Codec::ZSTD => 1 << 15,
        Codec::BROTLI => 1 << 23,
        Codec::LZO => return Err(Error::unsupported("LZO compression")),
    };
    if size > stored.saturating_mul(greatest_ratio) {
        return Err(corrupt("a page claims an impossible size"));
    }
    Ok(())
}

impl Decompressor {
    /// Appends exactly `size` bytes, which has passed [`check_size`].
    pub fn run(
        &mut self,
        codec: Codec,
        input: &[u8],
        size: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let end = out.len() + size;
        let outcome = match codec {
            _ if size == 0 => Ok(()),
            Codec::UNCOMPRESSED | Codec::LZO => stream(input, size, out),
            Codec::SNAPPY => {
                snappy::decompress(input, size, out).ok_or(ErrorKind::InvalidData.into())
            }
            Codec::ZSTD => self.zstd(input, size, out),
            Codec::GZIP => stream(flate2::bufread::MultiGzDecoder::new(input), size, out),
            Codec::BROTLI => stream(brotli::Decompressor::new(input, 4096), size, out),
            Codec::LZ4_RAW => lz4_block(input, size, out),
            Codec::LZ4 => legacy_lz4(input, size, out),
        };
        match outcome {
            Ok(()) if out.len() == end => Ok(()),
            Ok(()) => Err(corrupt("a page does not have the size that it claims")),
            Err(cause) => Err(corrupt(format!("a {codec:?} page is damaged: {cause}"))),
        }
    }

    fn zstd(&mut self, input: &[u8], size: usize, out: &mut Vec<u8>) -> io::Result<()> {
        out.reserve_exact(size);
        let start = out.len() as u64;
        let mut tail = Cursor::new(out);
        tail.set_position(start);
        let context = self.zstd.get_or_insert_default();
        context.decompress_to_buffer(input, &mut tail).map(drop)
    }
}

/// Reads one byte too many if there is one, so that the caller notices.
fn stream(reader: impl Read, size: usize, out: &mut Vec<u8>) -> io::Result<()> {
    reader.take(size as u64 + 1).read_to_end(out).map(drop)
}

fn lz4_block(input: &[u8], size: usize, out: &mut Vec<u8>) -> io::Result<()> {
    let start = out.len();
    out.resize(start + size, 0);
    let written = lz4_flex::decompress_into(input, &mut out[start..]).map_err(io::Error::other)?;
    out.truncate(start + written);
    Ok(())
}

/// Writers have meant three different things by plain "LZ4".
fn legacy_lz4(input: &[u8], size: usize, out: &mut Vec<u8>) -> io::Result<()> {
    let start = out.len();
    hadoop_lz4(input, size, out)
        .or_else(|_| {
            out.truncate(start);
            stream(lz4_flex::frame::FrameDecoder::new(input), size, out)
        })
        .or_else(|_| {
            out.truncate(start);
            lz4_block(input, size, out)
        })
}

/// Blocks, each after its two sizes.
fn hadoop_lz4(mut input: &[u8], mut size: usize, out: &mut Vec<u8>) -> io::Result<()> {
    while !input.is_empty() {
        let mut sizes = [[0; 4]; 2];
        input.read_exact(sizes.as_flattened_mut())?;
        let [plain, stored] = sizes.map(|size| u32::from_be_bytes(size) as usize);
        size = size.checked_sub(plain).ok_or(ErrorKind::InvalidData)?;
        let block = input.split_off(..stored).ok_or(ErrorKind::UnexpectedEof)?;
        lz4_block(block, plain, out)?;
    }
    Ok(())
}
