//! Repeating a string.

use porpoise_types::{DataType, Result, TextType};
use porpoise_vector::Flat;

use super::concat::MAX_DECLARED_BYTES;
use super::typing::{constant, derivation, string_type};
use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param, Written};

pub const REPEAT: Function =
    Function::new("repeat", &[Param::Text, Param::Int], result_type, |_| {
        Kernel::fallible(repeat)
    })
    .nulls(Nulls::Added)
    .doc(
        "A string so many times over.",
        &[
            ("repeat('né', 3)", "nénéné"),
            ("repeat('a', -1)", ""),
            ("repeat('', 18446744073709551615)", ""),
            ("repeat('ab', 18446744073709551615)", "NULL"),
        ],
    );

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let count = constant(call, 1).and_then(|count| u32::try_from(count.as_i128()?).ok());
    let once = call.arg_type(0);
    let characters = once.text_length().saturating_mul(count.unwrap_or(u32::MAX));
    let ty = string_type(characters, derivation(once));
    Ok(DataType::Text(TextType {
        length: ty.length.min(MAX_DECLARED_BYTES),
        ..ty
    }))
}

fn repeat(batch: &Batch<'_>) -> Result<Flat> {
    let (texts, counts) = (batch.texts(0), batch.counts(1));
    batch.strings(0, |row, out| {
        let text = texts.get(row);
        let bytes = text.len().saturating_mul(counts[row].max(0) as usize);
        if !out.make_room(bytes)? {
            return Ok(Written::TooLong);
        }
        (0..bytes / text.len().max(1)).for_each(|_| out.extend_from_slice(text));
        Ok(Written::Text)
    })
}
