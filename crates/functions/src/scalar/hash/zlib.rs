//! Strings that MySQL's COMPRESS made: the length in four bytes, and then a zlib stream.
//!
//! COMPRESS itself is missing, because only zlib's own deflater would give the same bytes.

use flate2::{Decompress, FlushDecompress, Status};
use porpoise_types::{Code, Error, Result};
use porpoise_vector::Flat;

use crate::declare::{
    Batch, Function, Kernel, MAX_RESULT_BYTES, Nulls, Output, Param, PushDown, Written,
};
use crate::scalar::string::typing::{LENGTH_TYPE, binary_result};

/// Deflate makes nothing smaller by more than this factor.
const MAX_RATIO: usize = 1032;
const LENGTH_MASK: u32 = (1 << 30) - 1;

pub const UNCOMPRESS: Function = Function::new(
    "uncompress",
    &[Param::Bytes],
    |_| Ok(binary_result(16 << 20)),
    |_| Kernel::fallible(uncompress),
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The string that MySQL's `COMPRESS` was given, or NULL if this is not what it made.",
    &[("uncompress(x'01000000789C4B040000620062')", "a")],
);

pub const UNCOMPRESSED_LENGTH: Function = Function::new(
    "uncompressed_length",
    &[Param::Bytes],
    |_| Ok(LENGTH_TYPE),
    |_| Kernel::fallible(lengths),
)
.push_down(PushDown::Mysql)
.doc(
    "The length that a compressed string says it had.",
    &[("uncompressed_length(x'01000000789C4B040000620062')", "1")],
);

fn lengths(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    batch.numbers(|row| {
        let parts = split(texts.get(row)).map_err(|warning| batch.context.warn(warning));
        Ok(Some(parts.map_or(0, |(length, _)| length as i64)))
    })
}

fn uncompress(batch: &Batch<'_>) -> Result<Flat> {
    let (texts, mut inflater) = (batch.texts(0), Decompress::new(true));
    batch.strings(0, |row, out| {
        batch.context.control.check()?;
        let warning = match split(texts.get(row)) {
            Ok((_, [])) => None,
            Ok((length, stream)) => inflate(&mut inflater, stream, length, out)?,
            Err(warning) => Some(warning),
        };
        Ok(warning.map_or(Written::Text, |warning| {
            batch.context.warn(warning);
            Written::Null
        }))
    })
}

/// The stated length and the stream. Only an empty string has no stream.
fn split(compressed: &[u8]) -> Result<(usize, &[u8])> {
    match compressed.split_first_chunk() {
        _ if compressed.is_empty() => Ok((0, compressed)),
        Some((&length, stream)) if !stream.is_empty() => {
            Ok(((u32::from_le_bytes(length) & LENGTH_MASK) as usize, stream))
        }
        _ => Err(corrupted()),
    }
}

/// Gives a warning if the stream is not whole, or holds more than `length` bytes.
fn inflate(
    inflater: &mut Decompress,
    stream: &[u8],
    length: usize,
    out: &mut Output<'_>,
) -> Result<Option<Error>> {
    const HINT: &str = "(probably, length of uncompressed data was corrupted)";
    let room = length.min(stream.len() * MAX_RATIO);
    if length > MAX_RESULT_BYTES || !out.make_room(room)? {
        let message = format!(
            "Uncompressed data size too large; the maximum size is {MAX_RESULT_BYTES} {HINT}"
        );
        return Ok(Some(Error::new(Code::new(1256, "HY000"), message)));
    }
    // The spare byte shows whether there is more.
    let start = out.len();
    out.reserve_exact(room + 1);
    out.resize(start + room + 1, 0);
    inflater.reset(true);
    let status = inflater.decompress(stream, out.row(), FlushDecompress::Finish);
    let written = inflater.total_out() as usize;
    out.truncate(start + written);
    Ok(match status {
        _ if written > length => {
            let message = format!("ZLIB: Not enough room in the output buffer {HINT}");
            Some(Error::new(Code::new(1258, "HY000"), message))
        }
        Ok(Status::StreamEnd) => None,
        _ => Some(corrupted()),
    })
}

fn corrupted() -> Error {
    Error::new(Code::new(1259, "HY000"), "ZLIB: Input data corrupted")
}
