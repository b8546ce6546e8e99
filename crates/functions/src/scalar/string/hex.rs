//! Hexadecimal digits.

use porpoise_types::{Code, DataType, Error, Lane, Result};
use porpoise_vector::{Extent, Flat};

use super::radix::{DIGITS, digit_value, write_digits};
use super::typing::{binary_result, byte_length, connection_text};
use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param, PushDown, Written};

pub const HEX: Function = Function::new("hex", &[Param::Any], result_type, |call| {
    match call.arg_type(0).lane() {
        Lane::Bytes => Kernel::fallible(of_strings),
        _ => Kernel::fallible(of_integers),
    }
})
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The bytes of a string, or a number as 64 bits, in hexadecimal.",
    &[
        ("hex('né')", "6EC3A9"),
        ("hex(255)", "FF"),
        ("hex(-1.5)", "FFFFFFFFFFFFFFFE"),
    ],
);

pub const UNHEX: Function = Function::new(
    "unhex",
    &[Param::Text],
    |call| Ok(binary_result(byte_length(call.arg_type(0)).div_ceil(2))),
    |_| Kernel::fallible(unhex),
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The bytes that hexadecimal digits spell, or NULL with a warning for any other text.",
    &[("unhex('4f4B')", "OK"), ("unhex('4x')", "NULL")],
);

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let ty = call.arg_type(0);
    let is_number = ty.is_numeric() || matches!(ty, DataType::Bit(_) | DataType::Year);
    let param = if is_number { Param::Int } else { Param::Bytes };
    let arg = param.convert(call.args.remove(0), call.settings)?;
    let digits = if is_number {
        16
    } else {
        byte_length(&arg.ty).saturating_mul(2)
    };
    call.args.push(arg);
    Ok(connection_text(digits, call.settings))
}

fn of_integers(batch: &Batch<'_>) -> Result<Flat> {
    let numbers = batch.values(0).exact::<i128>();
    batch.strings(0, |row, out| {
        write_digits(numbers[row] as u64, 16, out);
        Ok(Written::Text)
    })
}

/// In MySQL too, this result may pass `max_allowed_packet`.
fn of_strings(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    let mut results = batch.reserve_strings(2 * texts.text_bytes())?;
    for text in texts.iter() {
        if 2 * text.len() > Extent::MAX_LENGTH {
            let message = format!("Result of hex() is over {} bytes", Extent::MAX_LENGTH);
            return Err(Error::new(Code::CAPACITY_EXCEEDED, message));
        }
        let halves = text.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
        results.write(|out| out.extend(halves.map(|half| DIGITS[usize::from(half)])));
    }
    Ok(results.finish().into())
}

fn unhex(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    batch.strings(texts.text_bytes() / 2, |row, out| {
        let text = texts.get(row);
        // Of an odd number of digits, the first is a byte by itself.
        for digits in text.rchunks(2).rev() {
            let add = |byte: u8, &digit: &u8| Some(byte << 4 | digit_value(digit, 16)?);
            let Some(byte) = digits.iter().try_fold(0, add) else {
                batch.context.warn(not_hexadecimal(text));
                return Ok(Written::Null);
            };
            out.push(byte);
        }
        Ok(Written::Text)
    })
}

fn not_hexadecimal(text: &[u8]) -> Error {
    let text = String::from_utf8_lossy(text);
    let message = format!("Incorrect string value: '{text:.128}' for function unhex");
    Error::new(Code::WRONG_VALUE_FOR_TYPE, message)
}
