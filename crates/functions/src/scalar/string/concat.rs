//! Joining strings.

use porpoise_types::text::result_collation;
use porpoise_types::{Coercibility, Collation, DataType, Result, TextType};
use porpoise_vector::{Flat, Strings};

use super::typing::{byte_length, convert_args, derivation, string_type};
use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param, Written};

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
    let parts: Vec<&Strings> = (0..batch.args.len()).map(|at| batch.texts(at)).collect();
    batch.strings(0, |row, out| {
        if !out.make_room(parts.iter().map(|part| part.get(row).len()).sum())? {
            return Ok(Written::TooLong);
        }
        for part in &parts {
            out.extend_from_slice(part.get(row));
        }
        Ok(Written::Text)
    })
}
