//! Checksums, digests and compressed strings.

mod digest;
mod zlib;

pub(super) use digest::push_hex;

use crate::Function;

pub const FUNCTIONS: &[Function] = &[
    digest::CRC32,
    digest::MD5,
    digest::SHA1,
    digest::SHA2,
    zlib::UNCOMPRESS,
    zlib::UNCOMPRESSED_LENGTH,
];
