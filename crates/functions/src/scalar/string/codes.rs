//! Characters as numbers, and numbers as characters.

use porpoise_types::text::Charset;
use porpoise_types::{Code, Coercibility, DataType, Error, Result, Settings, Value};
use porpoise_vector::{Extent, Flat};

use super::typing::{binary_result, integer_type, text_result};
use crate::Expr;
use crate::declare::{Batch, Call, Function, Kernel, Nulls, Param, PushDown, Written, map_text};

pub const ASCII: Function = Function::new(
    "ascii",
    &[Param::Bytes],
    |_| Ok(integer_type(3)),
    |_| Kernel::total(first_bytes),
)
.push_down(PushDown::Mysql)
.doc(
    "The first byte of a string as a number, or 0 if it is empty.",
    &[("ascii('dx')", "100"), ("ascii('é')", "195")],
);

pub const ORD: Function = Function::new("ord", &[Param::Bytes], |_| Ok(DataType::BIGINT), ord)
    .push_down(PushDown::Mysql)
    .doc(
        "The bytes of a string's first character as one number.",
        &[("ord('dx')", "100"), ("ord('é')", "50089")],
    );

pub const CHAR: Function = Function::new(
    "char",
    &[Param::Int],
    |call| Ok(binary_result((call.args.len() * size_of::<u32>()) as u32)),
    |_| Kernel::fallible(bytes_of_numbers),
)
.variadic()
.nulls(Nulls::Handled)
.push_down(PushDown::Mysql)
.doc(
    "A binary string of one to four bytes for each number. NULLs are skipped.",
    &[("char(79, NULL, 75)", "OK"), ("hex(char(256))", "0100")],
);

pub const CHAR_USING: Function =
    Function::rewrite("char_using", &[Param::Bytes, Param::Text], read_using).doc(
        "`CHAR(... USING charset)`: the same bytes as text of a character set.",
        &[
            ("char(233 USING latin1)", "é"),
            ("char(233 USING utf8mb4)", "NULL"),
        ],
    );

fn first_bytes(batch: &Batch<'_>) -> Flat {
    let texts = batch.texts(0);
    let data = texts.data().as_slice();
    let first = |&extent: &u64| {
        let byte = data.get(Extent::start(extent)).copied().unwrap_or(0);
        i32::from(byte) * i32::from(Extent::length(extent) > 0)
    };
    let bytes: Vec<i32> = texts.extents().iter().map(first).collect();
    bytes.into()
}

fn ord(call: &mut Call<'_>) -> Result<Kernel> {
    let charset = call.arg_type(0).charset();
    map_text(move |text| {
        let first = charset.slice(text, 0, 1).iter();
        first.fold(0_i64, |code, &byte| code << 8 | i64::from(byte))
    })
}

fn bytes_of_numbers(batch: &Batch<'_>) -> Result<Flat> {
    let columns = batch.args.iter();
    let columns: Vec<_> = columns
        .map(|arg| (arg, arg.values().exact::<i128>()))
        .collect();
    batch.strings(batch.rows * columns.len(), |row, out| {
        for (_, numbers) in columns.iter().filter(|(arg, _)| !arg.is_null(row)) {
            let code = numbers[row] as u32;
            let unused = (code | 1).leading_zeros() as usize / 8;
            out.extend_from_slice(&code.to_be_bytes()[unused..]);
        }
        Ok(Written::Text)
    })
}

/// Unlike CONVERT, this gives a string that yields its collation as a literal does.
fn read_using(mut args: Vec<Expr>, _: &Settings) -> Result<Expr> {
    let name = args[1].as_literal().and_then(Value::as_bytes);
    let name =
        name.ok_or_else(|| Error::new(Code::WRONG_ARGUMENTS, "Incorrect arguments to USING"))?;
    let collation = Charset::from_name(&String::from_utf8_lossy(name))?.default_collation();
    let bytes = args.swap_remove(0);
    let ty = text_result(bytes.ty.text_length(), (collation, Coercibility::Literal));
    bytes.cast(&ty)
}
