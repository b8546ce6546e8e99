//! Hexadecimal digits.

use porpoise_types::{Code, Coercibility, DataType, Error, Lane, Result};
use porpoise_vector::{Extent, Flat, Strings};

use super::typing::{byte_length, string_type};
use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param};

const DIGITS: &[u8; 16] = b"0123456789ABCDEF";

pub const HEX: Function = Function::new("hex", &[Param::Any], result_type, |call| {
    match call.arg_type(0).lane() {
        Lane::Bytes => Kernel::fallible(of_strings),
        _ => Kernel::total(of_integers),
    }
})
.nulls(Nulls::Added)
.doc(
    "The bytes of a string, or a number as 64 bits, in hexadecimal.",
    &[
        ("hex('né')", "6EC3A9"),
        ("hex(255)", "FF"),
        ("hex(-1.5)", "FFFFFFFFFFFFFFFE"),
    ],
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
    Ok(DataType::Text(string_type(
        digits,
        (call.settings.collation, Coercibility::Literal),
    )))
}

fn of_integers(batch: &Batch<'_>) -> Flat {
    let numbers = batch.values(0).exact::<i128>();
    let digits = numbers.iter().map(|&number| format!("{:X}", number as u64));
    digits.collect::<Strings>().into()
}

fn of_strings(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.values(0).strings();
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
