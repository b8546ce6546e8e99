//! Checksums and digests.

use md5::Md5;
use porpoise_types::{Code, DataType, Error, IntSize, IntType, Result};
use porpoise_vector::Flat;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param, PushDown, Written, map_text};
use crate::scalar::string::typing::{connection_text, constant};

/// MySQL 9.6 moved these out of the server.
const LEGACY: PushDown = PushDown::MysqlBefore((9, 6));
const CHECKSUM: DataType = DataType::Int(IntType {
    digits: 10,
    ..IntType::new(IntSize::Big, true)
});

pub const CRC32: Function = Function::new(
    "crc32",
    &[Param::Bytes],
    |_| Ok(CHECKSUM),
    |_| map_text(|bytes| i64::from(crc32fast::hash(bytes))),
)
.push_down(PushDown::Mysql)
.doc(
    "The 32-bit cyclic redundancy check of a string.",
    &[("crc32('MySQL')", "3259397556")],
);

pub const MD5: Function = Function::new(
    "md5",
    &[Param::Bytes],
    |call| Ok(connection_text(32, call.settings)),
    |_| Kernel::fallible(digests::<Md5>),
)
.nulls(Nulls::Added)
.push_down(LEGACY)
.doc(
    "The MD5 digest of a string, in hexadecimal.",
    &[("md5('abc')", "900150983cd24fb0d6963f7d28e17f72")],
);

pub const SHA1: Function = Function::new(
    "sha1",
    &[Param::Bytes],
    |call| Ok(connection_text(40, call.settings)),
    |_| Kernel::fallible(digests::<Sha1>),
)
.aliases(&["sha"])
.nulls(Nulls::Added)
.push_down(LEGACY)
.doc(
    "The SHA-1 digest of a string, in hexadecimal.",
    &[("sha1('abc')", "a9993e364706816aba3e25717850c26c9cd0d89d")],
);

pub const SHA2: Function = Function::new("sha2", &[Param::Bytes, Param::Int], sha2_type, |_| {
    Kernel::fallible(sha2_digests)
})
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The SHA-2 digest of a string with 224, 256 (or 0), 384 or 512 bits, in hexadecimal.",
    &[
        (
            "sha2('abc', 224)",
            "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7",
        ),
        ("sha2('abc', 100)", "NULL"),
    ],
);

/// Appends two lower-case digits for each byte.
#[inline]
pub fn push_hex(bytes: &[u8], out: &mut Vec<u8>) {
    let digit = |half: u8| half + if half < 10 { b'0' } else { b'a' - 10 };
    out.extend(
        bytes
            .iter()
            .flat_map(|byte| [byte >> 4, byte & 0xF].map(digit)),
    );
}

fn digests<D: Digest>(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    batch.strings(batch.rows * 2 * <D as Digest>::output_size(), |row, out| {
        push_hex(&D::digest(texts.get(row)), out);
        Ok(Written::Text)
    })
}

fn sha2_type(call: &mut Binding<'_>) -> Result<DataType> {
    let bits = match constant(call, 1).map(|bits| bits.as_i64()) {
        Some(Some(bits @ (224 | 384 | 512))) => bits as u32,
        Some(_) => 256,
        None => 512,
    };
    Ok(connection_text(bits / 4, call.settings))
}

fn sha2_digests(batch: &Batch<'_>) -> Result<Flat> {
    let (texts, bits) = (batch.texts(0), batch.counts(1));
    batch.strings(batch.rows * 64, |row, out| {
        let text = texts.get(row);
        match bits[row] {
            224 => push_hex(&Sha224::digest(text), out),
            0 | 256 => push_hex(&Sha256::digest(text), out),
            384 => push_hex(&Sha384::digest(text), out),
            512 => push_hex(&Sha512::digest(text), out),
            _ => {
                let message = "Incorrect parameters in the call to native function 'sha2'";
                batch
                    .context
                    .warn(Error::new(Code::WRONG_PARAMETERS, message));
                return Ok(Written::Null);
            }
        }
        Ok(Written::Text)
    })
}
