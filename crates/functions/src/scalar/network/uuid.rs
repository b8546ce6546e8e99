//! UUIDs as text and as 16 bytes.

use std::ops::Range;

use porpoise_types::{DataType, Result};
use porpoise_vector::Flat;

use super::address::hexadecimal;
use super::wrong_string;
use crate::declare::{Batch, Function, Kernel, Nulls, Param, PushDown, Written, map_text};
use crate::scalar::hash::push_hex;
use crate::scalar::string::typing::{binary_result, connection_text};

pub type Uuid = [u8; 16];

pub const TEXT_LENGTH: usize = 36;
/// The bytes between the dashes.
const FIELDS: [Range<usize>; 5] = [0..4, 4..6, 6..8, 8..10, 10..16];

pub const IS_UUID: Function = Function::new(
    "is_uuid",
    &[Param::Text],
    |_| Ok(DataType::BOOL),
    |_| map_text(|text| i8::from(parse(text).is_some())),
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "Whether a string is a UUID: 32 hexadecimal digits, perhaps with dashes, and then braces.",
    &[
        ("is_uuid('{6ccd780c-baba-1026-9564-5b8c656024db}')", "1"),
        ("is_uuid('6ccd')", "0"),
    ],
);

pub const UUID_TO_BIN: Function = Function::new(
    "uuid_to_bin",
    &[Param::Text, Param::Double],
    |_| Ok(binary_result(16)),
    |_| Kernel::fallible(to_bytes),
)
.optional(1)
.nulls(Nulls::Handled)
.push_down(PushDown::Mysql)
.doc(
    "A UUID as 16 bytes. If the second argument is true, the high part of its time comes first.",
    &[(
        "hex(uuid_to_bin('6ccd780c-baba-1026-9564-5b8c656024db', 1))",
        "1026BABA6CCD780C95645B8C656024DB",
    )],
);

pub const BIN_TO_UUID: Function = Function::new(
    "bin_to_uuid",
    &[Param::Bytes, Param::Double],
    |call| Ok(connection_text(TEXT_LENGTH as u32, call.settings)),
    |_| Kernel::fallible(from_bytes),
)
.optional(1)
.nulls(Nulls::Handled)
.push_down(PushDown::Mysql)
.doc(
    "The reverse of `UUID_TO_BIN`.",
    &[(
        "bin_to_uuid(x'1026BABA6CCD780C95645B8C656024DB', 1)",
        "6ccd780c-baba-1026-9564-5b8c656024db",
    )],
);

pub fn parse(text: &[u8]) -> Option<Uuid> {
    let (mut rest, has_dashes) = match (text, text.len()) {
        (_, 32) => (text, false),
        (_, TEXT_LENGTH) => (text, true),
        ([b'{', inner @ .., b'}'], _) if inner.len() == TEXT_LENGTH => (inner, true),
        _ => return None,
    };
    let mut uuid = [0; 16];
    for field in FIELDS {
        if has_dashes && field.start > 0 {
            rest = rest.strip_prefix(b"-")?;
        }
        for byte in &mut uuid[field] {
            *byte = hexadecimal(rest.split_off(..2)?)? as u8;
        }
    }
    Some(uuid)
}

pub fn write(uuid: &Uuid, out: &mut Vec<u8>) {
    for field in FIELDS {
        if field.start > 0 {
            out.push(b'-');
        }
        push_hex(&uuid[field], out);
    }
}

fn to_bytes(batch: &Batch<'_>) -> Result<Flat> {
    convert(batch, 16, |text, swaps, out| {
        let mut uuid = parse(text).ok_or_else(|| wrong_string(text, "uuid_to_bin"))?;
        if swaps {
            uuid[..6].rotate_right(2);
            uuid[..8].rotate_right(2);
        }
        out.extend(uuid);
        Ok(())
    })
}

fn from_bytes(batch: &Batch<'_>) -> Result<Flat> {
    convert(batch, TEXT_LENGTH, |bytes, swaps, out| {
        let mut uuid = Uuid::try_from(bytes).map_err(|_| wrong_string(bytes, "bin_to_uuid"))?;
        if swaps {
            uuid[..8].rotate_left(2);
            uuid[..6].rotate_left(2);
        }
        write(&uuid, out);
        Ok(())
    })
}

/// Calls `f` on each UUID that is not NULL. A flag that is NULL is false.
fn convert(
    batch: &Batch<'_>,
    length: usize,
    f: impl Fn(&[u8], bool, &mut Vec<u8>) -> Result<()>,
) -> Result<Flat> {
    let uuids = batch.texts(0);
    let flags = batch
        .args
        .get(1)
        .map(|flags| (flags, flags.values().reals()));
    batch.strings(batch.rows * length, |row, out| {
        if batch.args[0].is_null(row) {
            return Ok(Written::Null);
        }
        let swaps = flags.is_some_and(|(flags, values)| !flags.is_null(row) && values[row] != 0.0);
        f(uuids.get(row), swaps, out).map(|()| Written::Text)
    })
}
