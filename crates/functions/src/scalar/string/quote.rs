//! Strings as SQL literals.

use porpoise_types::{Coercibility, Collation, DataType, Result};
use porpoise_vector::Flat;

use super::concat::text_in;
use super::typing::{convert_strictly, derivation, text_result};
use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param, PushDown, Written};

const NULL: &[u8] = b"NULL";

pub const QUOTE: Function = Function::new("quote", &[Param::Text], result_type, |_| {
    Kernel::fallible(quote)
})
.nulls(Nulls::Handled)
.push_down(PushDown::Mysql)
.doc(
    "A string as a literal, in quotes and with escapes. For NULL it is the word.",
    &[("quote('né')", "'né'"), ("length(quote(NULL))", "4")],
);

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let length = call.arg_type(0).text_length();
    let characters = length
        .saturating_add(1)
        .saturating_mul(2)
        .max(NULL.len() as u32);
    let (collation, coercibility) = match derivation(call.arg_type(0)) {
        (_, Coercibility::Numeric) => (Collation::Latin1SwedishCi, Coercibility::Numeric),
        (Collation::Binary, coercibility) => {
            convert_strictly(call, 0, call.settings.collation)?;
            (call.settings.collation, coercibility)
        }
        own => own,
    };
    // Unlike the results of other functions, that for a number yields as a number does.
    let mut ty = text_result(characters, (collation, coercibility));
    if let DataType::Text(text) = &mut ty {
        text.coercibility = coercibility;
    }
    Ok(ty)
}

fn quote(batch: &Batch<'_>) -> Result<Flat> {
    batch.strings(0, |row, out| {
        let Some(text) = text_in(&batch.args[0], row) else {
            out.extend_from_slice(NULL);
            return Ok(Written::Text);
        };
        let escapes = text.iter().filter_map(|&byte| escape(byte)).count();
        if !out.make_room(text.len() + escapes + 2)? {
            return Ok(Written::TooLong);
        }
        out.push(b'\'');
        for &byte in text {
            match escape(byte) {
                Some(letter) => out.extend([b'\\', letter]),
                None => out.push(byte),
            }
        }
        out.push(b'\'');
        Ok(Written::Text)
    })
}

/// What stands for a byte after a backslash, if it needs one.
fn escape(byte: u8) -> Option<u8> {
    match byte {
        b'\\' | b'\'' => Some(byte),
        0 => Some(b'0'),
        0x1A => Some(b'Z'),
        _ => None,
    }
}
