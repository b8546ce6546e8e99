//! Joining strings.

use porpoise_types::text::result_collation;
use porpoise_types::{Code, Coercibility, Collation, DataType, Error, Result, TextType};
use porpoise_vector::{Flat, NullBuffer, Strings};

use super::typing::{byte_length, convert_args, derivation, string_type};
use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param};

/// MySQL's default `max_allowed_packet`. A longer result is NULL.
pub(super) const MAX_RESULT_BYTES: usize = 64 << 20;
/// The longest result that MySQL declares, whatever the arguments.
pub(super) const MAX_DECLARED_BYTES: u32 = 16 << 20;

pub const CONCAT: Function = Function::new("concat", &[Param::Text], result_type, |_| {
    Kernel::fallible(concat)
})
.variadic()
.nulls(Nulls::Added)
.doc(
    "The arguments joined into one string, or NULL if any of them is.",
    &[
        ("concat('né', '-', 1.50)", "né-1.50"),
        ("concat('a', NULL)", "NULL"),
    ],
);

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let operands: Vec<_> = call.args.iter().map(|arg| derivation(&arg.ty)).collect();
    let mut common = result_collation(&operands, call.name)?;
    if common.1 == Coercibility::Numeric {
        common.1 = Coercibility::Literal;
    }
    convert_args(call, operands.len(), common.0)?;

    let length = if common.0 == Collation::Binary {
        byte_length
    } else {
        DataType::text_length
    };
    let characters = call
        .args
        .iter()
        .map(|arg| length(&arg.ty))
        .fold(0, u32::saturating_add);
    let ty = string_type(characters, common);
    Ok(DataType::Text(TextType {
        length: ty.length.min(MAX_DECLARED_BYTES),
        ..ty
    }))
}

fn concat(batch: &Batch<'_>) -> Result<Flat> {
    let parts: Vec<&Strings> = batch
        .args
        .iter()
        .map(|arg| arg.values().strings())
        .collect();
    let mut lengths = vec![0; batch.rows];
    for part in &parts {
        lengths
            .iter_mut()
            .zip(part.iter())
            .for_each(|(length, text)| *length += text.len());
    }
    let fits = |length: &usize| *length <= MAX_RESULT_BYTES;

    let mut results = batch.reserve_strings(lengths.iter().copied().filter(fits).sum())?;
    for (row, length) in lengths.iter().enumerate() {
        if fits(length) {
            results.write(|out| {
                parts
                    .iter()
                    .for_each(|part| out.extend_from_slice(part.get(row)))
            });
        } else {
            batch.context.warn(too_long("concat"));
            results.push(b"");
        }
    }
    let nulls: NullBuffer = lengths.iter().map(fits).collect();
    Ok(Flat::new(results.finish(), Some(nulls)))
}

pub(super) fn too_long(function: &str) -> Error {
    let message = format!(
        "Result of {function}() was larger than max_allowed_packet ({MAX_RESULT_BYTES}) - truncated"
    );
    Error::new(Code::RESULT_TOO_LONG, message)
}
