//! Base 64.

use base64::engine::general_purpose::{GeneralPurpose, PAD};
use base64::{Engine, alphabet};
use porpoise_types::{DataType, Error, Result};
use porpoise_vector::Flat;

use super::typing::{binary_result, byte_length, connection_text};
use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param, PushDown, Written};

const ENGINE: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    PAD.with_decode_allow_trailing_bits(true),
);
const LINE_LENGTH: usize = 76;

pub const TO_BASE64: Function = Function::new("to_base64", &[Param::Bytes], encoded_type, |_| {
    Kernel::fallible(encode)
})
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The bytes of a string in base 64, in lines of 76 characters.",
    &[("to_base64('orca')", "b3JjYQ==")],
);

pub const FROM_BASE64: Function =
    Function::new("from_base64", &[Param::Bytes], decoded_type, |_| {
        Kernel::fallible(decode)
    })
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The bytes that base 64 spells, or NULL for any other text. White space is skipped.",
        &[
            ("from_base64('b3Jj YQ==')", "orca"),
            ("from_base64('b3JjYQ')", "NULL"),
        ],
    );

fn encoded_type(call: &mut Binding<'_>) -> Result<DataType> {
    let characters = encoded_length(byte_length(call.arg_type(0)) as usize);
    Ok(connection_text(
        characters.try_into().unwrap_or(u32::MAX),
        call.settings,
    ))
}

fn decoded_type(call: &mut Binding<'_>) -> Result<DataType> {
    let characters = byte_length(call.arg_type(0));
    Ok(binary_result(characters - characters.div_ceil(4)))
}

/// With the breaks between lines.
fn encoded_length(bytes: usize) -> usize {
    let digits = bytes.div_ceil(3) * 4;
    digits + digits.saturating_sub(1) / LINE_LENGTH
}

fn encode(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    batch.strings(0, |row, out| {
        let (text, start) = (texts.get(row), out.len());
        let length = encoded_length(text.len());
        if !out.make_room(length)? {
            return Ok(Written::TooLong);
        }
        out.resize(start + length, b'\n');
        let lines = out.row().chunks_mut(LINE_LENGTH + 1);
        for (bytes, line) in text.chunks(LINE_LENGTH / 4 * 3).zip(lines) {
            let written = ENGINE.encode_slice(bytes, line);
            written.map_err(|error| Error::internal(error.to_string()))?;
        }
        Ok(Written::Text)
    })
}

fn decode(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    let mut digits = Vec::new();
    batch.strings(texts.text_bytes(), |row, out| {
        digits.clear();
        digits.extend(
            texts
                .get(row)
                .iter()
                .copied()
                .filter(|&byte| !is_space(byte)),
        );
        let decoded = ENGINE.decode_vec(&digits, out);
        Ok(decoded.map_or(Written::Null, |()| Written::Text))
    })
}

/// White space as latin1 has it, with the space that does not break.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ' | 0xA0)
}
