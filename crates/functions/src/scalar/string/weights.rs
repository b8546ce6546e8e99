//! What a collation makes of strings: their order and their weights.

use porpoise_types::{Collation, DataType, Error, Lane, Result};
use porpoise_vector::Flat;

use super::repeat::write_repeated;
use super::typing::{
    compared_under, constant, convert_args, derivation, integer_type, length_under, text_result,
};
use crate::Expr;
use crate::declare::{
    Batch, Binding, Call, Function, Kernel, MAX_RESULT_BYTES, Nulls, Output, Param, PushDown,
    Written,
};

pub const STRCMP: Function = Function::new("strcmp", &[Param::Any; 2], order_type, order)
    .push_down(PushDown::Mysql)
    .doc(
        "-1, 0 or 1, as the first string sorts before, with or after the second.",
        &[("strcmp('é', 'E')", "0"), ("strcmp(10, 9)", "-1")],
    );

pub const WEIGHT_STRING: Function = Function::new(
    "weight_string",
    &[Param::Any, Param::Int],
    weights_type,
    weights,
)
.optional(1)
.nulls(Nulls::Added)
.doc(
    "The weights by which MySQL sorts a string. `AS CHAR(n)` and `AS BINARY(n)` cut or pad it first.",
    &[
        ("hex(weight_string('aB'))", "1C471C60"),
        ("hex(weight_string(_latin1'aB' AS CHAR(3)))", "414220"),
        ("hex(weight_string('aB' AS BINARY(3)))", "614200"),
    ],
);

fn order_type(call: &mut Binding<'_>) -> Result<DataType> {
    let imposed = imposed_collation(call)?;
    for index in 0..2 {
        let text = Param::Text.convert(call.args.remove(index), call.settings)?;
        let text = match imposed {
            Some(collation) => {
                let length = length_under(&text.ty, collation);
                text.cast(&DataType::varchar(length, collation))?
            }
            None => text,
        };
        call.args.insert(index, text);
    }
    let collation = compared_under(&call.args, call.name)?;
    convert_args(call, 2, collation)?;
    Ok(integer_type(1))
}

/// A number makes MySQL compare bytes, and a date latin1, whatever the other argument.
fn imposed_collation(call: &Binding<'_>) -> Result<Option<Collation>> {
    let has = |test: fn(&Expr) -> bool| call.args.iter().any(test);
    if has(|arg| arg.ty.is_numeric() || matches!(arg.ty, DataType::Year | DataType::Bit(_))) {
        return Ok(Some(Collation::Binary));
    }
    if !has(|arg| arg.ty.is_temporal() && !matches!(arg.ty, DataType::Time(_))) {
        return Ok(None);
    }
    if has(|arg| matches!(arg.ty, DataType::Text(_)) && arg.is_constant()) {
        // As in a comparison, a constant that is no date is an error.
        Expr::call("=", call.args.clone(), call.settings)?;
    }
    Ok(Some(Collation::Latin1SwedishCi))
}

fn order(call: &mut Call<'_>) -> Result<Kernel> {
    let collation = compared_under(call.args(), "strcmp")?;
    Kernel::total(move |batch| {
        let pairs = batch.texts(0).iter().zip(batch.texts(1).iter());
        let orders = pairs.map(|(a, b)| collation.compare(a, b) as i8);
        orders.collect::<Vec<_>>().into()
    })
}

fn weights_type(call: &mut Binding<'_>) -> Result<DataType> {
    let text = Param::Text.convert(Expr::null(call.arg_type(0).clone()), call.settings)?;
    let (_, coercibility) = derivation(&text.ty);
    let value = weighable(call.args.remove(0), call)?;
    call.args.insert(0, value);
    let ty = call.arg_type(0);
    let bytes = match ty {
        DataType::Text(text) => {
            let padded = constant(call, 1).and_then(|count| u32::try_from(count.as_i128()?).ok());
            let padded = padded
                .unwrap_or(0)
                .saturating_mul(text.collation.weight_width() as u32);
            let whole = text.collation.weight_string_length(text.length);
            whole.max(padded)
        }
        _ => ty.text_length(),
    };
    let bytes = bytes.max(size_of::<u64>() as u32);
    Ok(text_result(bytes, (Collation::Binary, coercibility)))
}

/// A string or an integer. Other numbers have no weights.
fn weighable(value: Expr, call: &Binding<'_>) -> Result<Expr> {
    match value.ty {
        DataType::Int(_) => Ok(value),
        DataType::Bit(_) | DataType::Year => value.cast(&DataType::UNSIGNED_BIGINT),
        DataType::Enum(_) | DataType::Set(_) => value.cast(&DataType::BIGINT),
        _ if value.ty.is_numeric() => Ok(Expr::null(DataType::BIGINT)),
        _ if value.ty.is_temporal() => Err(Error::unsupported("WEIGHT_STRING of a date or a time")),
        _ => Param::Text.convert(value, call.settings),
    }
}

fn weights(call: &mut Call<'_>) -> Result<Kernel> {
    let ty = call.arg_type(0);
    if ty.lane() == Lane::Exact {
        let is_unsigned = matches!(ty, DataType::Int(int) if int.unsigned);
        return Kernel::fallible(move |batch| of_integers(batch, is_unsigned));
    }
    let collation = ty.collation();
    let mut padding = Vec::new();
    if collation.is_padded() {
        collation.weight_string(b" ", |bytes| padding.extend_from_slice(bytes));
    }
    Kernel::fallible(move |batch| of_strings(batch, collation, &padding))
}

fn of_integers(batch: &Batch<'_>, is_unsigned: bool) -> Result<Flat> {
    let numbers = batch.values(0).exact::<i128>();
    let sign = if is_unsigned { 0 } else { i64::MIN as u64 };
    batch.strings(batch.rows * size_of::<u64>(), |row, out| {
        out.extend((numbers[row] as u64 ^ sign).to_be_bytes());
        Ok(Written::Text)
    })
}

fn of_strings(batch: &Batch<'_>, collation: Collation, padding: &[u8]) -> Result<Flat> {
    let (texts, charset) = (batch.texts(0), collation.charset());
    let lengths = batch.args.get(1).map(|_| batch.counts(1));
    batch.strings(0, |row, out| {
        let Some(length) = lengths.as_ref().map(|lengths| lengths[row] as usize) else {
            return write_weights(texts.get(row), collation, out);
        };
        let text = charset.slice(texts.get(row), 0, length);
        if length > MAX_RESULT_BYTES || write_weights(text, collation, out)? == Written::TooLong {
            return Ok(Written::TooLong);
        }
        write_repeated(padding, (length - charset.char_count(text)) as i64, out)
    })
}

fn write_weights(text: &[u8], collation: Collation, out: &mut Output<'_>) -> Result<Written> {
    let mut length = 0;
    collation.weight_string(text, |bytes| length += bytes.len());
    if !out.make_room(length)? {
        return Ok(Written::TooLong);
    }
    collation.weight_string(text, |bytes| out.extend_from_slice(bytes));
    Ok(Written::Text)
}
