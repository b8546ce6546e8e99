//! Repeating a string, alone or as padding.

use porpoise_types::text::Charset;
use porpoise_types::{DataType, Result};
use porpoise_vector::Flat;

use super::typing::{adopt_charset, connection_text, constant, derivation, text_result};
use crate::declare::{
    Batch, Binding, Call, Function, Kernel, MAX_RESULT_BYTES, Nulls, Output, Param, PushDown,
    Written,
};

const PADDING: &[Param] = &[Param::Text, Param::Int, Param::Text];

pub const REPEAT: Function =
    Function::new("repeat", &[Param::Text, Param::Int], repeat_type, |_| {
        Kernel::fallible(repeat)
    })
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "A string so many times over.",
        &[
            ("repeat('né', 3)", "nénéné"),
            ("repeat('a', -1)", ""),
            ("repeat('', 18446744073709551615)", ""),
            ("repeat('ab', 18446744073709551615)", "NULL"),
        ],
    );

pub const SPACE: Function = Function::new("space", &[Param::Int], space_type, |_| {
    Kernel::fallible(spaces)
})
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc("So many spaces.", &[("concat('a', space(2), 'b')", "a  b")]);

pub const LPAD: Function = Function::new("lpad", PADDING, padded_type, |call| {
    padding_kernel(call, Side::Left)
})
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "A string cut to a length, or filled to it at the start with another.",
    &[("lpad(7, 3, 0)", "007"), ("lpad('orca', 2, '-')", "or")],
);

pub const RPAD: Function = Function::new("rpad", PADDING, padded_type, |call| {
    padding_kernel(call, Side::Right)
})
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "A string cut to a length, or filled to it at the end with another.",
    &[
        ("rpad('né', 5, 'àb')", "néàbà"),
        ("rpad('a', -1, '-')", "NULL"),
    ],
);

/// The most that the second argument may ask for.
fn greatest_count(call: &Binding<'_>) -> u32 {
    let count = constant(call, 1).and_then(|count| count.as_i128()?.try_into().ok());
    count.unwrap_or(u32::MAX)
}

fn repeat_type(call: &mut Binding<'_>) -> Result<DataType> {
    let once = call.arg_type(0);
    let characters = once.text_length().saturating_mul(greatest_count(call));
    Ok(text_result(characters, derivation(once)))
}

fn space_type(call: &mut Binding<'_>) -> Result<DataType> {
    let count = constant(call, 0).map_or(i128::MAX, |count| count.as_i128().unwrap_or(0));
    let characters = count.max(0).try_into().unwrap_or(u32::MAX);
    Ok(connection_text(characters, call.settings))
}

fn padded_type(call: &mut Binding<'_>) -> Result<DataType> {
    let first = adopt_charset(call, 0)?;
    Ok(text_result(greatest_count(call), first))
}

fn repeat(batch: &Batch<'_>) -> Result<Flat> {
    let (texts, counts) = (batch.texts(0), batch.counts(1));
    batch.strings(0, |row, out| {
        write_repeated(texts.get(row), counts[row], out)
    })
}

fn spaces(batch: &Batch<'_>) -> Result<Flat> {
    let counts = batch.counts(0);
    batch.strings(0, |row, out| write_repeated(b" ", counts[row], out))
}

pub fn write_repeated(text: &[u8], count: i64, out: &mut Output<'_>) -> Result<Written> {
    let bytes = text.len().saturating_mul(count.max(0) as usize);
    if !out.make_room(bytes)? {
        return Ok(Written::TooLong);
    }
    fill(text, bytes, out);
    Ok(Written::Text)
}

/// Appends `bytes` of `text` over and over, doubling what it has written.
fn fill(text: &[u8], bytes: usize, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(&text[..text.len().min(bytes)]);
    while out.len() - start < bytes {
        let written = out.len() - start;
        out.extend_from_within(start..start + written.min(bytes - written));
    }
}

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

fn padding_kernel(call: &Call<'_>, side: Side) -> Result<Kernel> {
    let charset = call.arg_type(0).charset();
    Kernel::fallible(move |batch| {
        let (texts, lengths, pads) = (batch.texts(0), batch.counts(1), batch.texts(2));
        batch.strings(0, |row, out| match usize::try_from(lengths[row]) {
            Ok(length) => write_padded([texts.get(row), pads.get(row)], length, side, charset, out),
            Err(_) => Ok(Written::Null),
        })
    })
}

fn write_padded(
    [text, pad]: [&[u8]; 2],
    length: usize,
    side: Side,
    charset: Charset,
    out: &mut Output<'_>,
) -> Result<Written> {
    let missing = length.saturating_sub(charset.char_count(text));
    if missing == 0 {
        return write_repeated(charset.slice(text, 0, length), 1, out);
    }
    // MySQL judges by the most bytes that so many characters could take.
    if length > MAX_RESULT_BYTES / charset.max_char_len() as usize {
        return Ok(Written::TooLong);
    }
    if pad.is_empty() {
        return Ok(Written::Text);
    }
    let pad_length = charset.char_count(pad);
    let bytes = missing / pad_length * pad.len() + charset.char_offset(pad, missing % pad_length);
    if !out.make_room(text.len() + bytes)? {
        return Ok(Written::TooLong);
    }
    match side {
        Side::Left => {
            fill(pad, bytes, out);
            out.extend_from_slice(text);
        }
        Side::Right => {
            out.extend_from_slice(text);
            fill(pad, bytes, out);
        }
    }
    Ok(Written::Text)
}
