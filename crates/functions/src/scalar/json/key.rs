//! What stands in for a document where values are compared, sorted or grouped by their bytes.

use porpoise_types::json::{self, Comparer, Json};
use porpoise_types::{
    Code, Coercibility, Collation, DataType, Error, Result, Settings, TextKind, TextType,
};

use super::WarnOnce;
use super::args::json_at;
use crate::Expr;
use crate::declare::{Binding, Call, Function, Kernel, Param, Written};

const KEY: DataType = DataType::Text(TextType {
    kind: TextKind::Large,
    length: u32::MAX,
    collation: Collation::Binary,
    coercibility: Coercibility::Implicit,
});

pub const FUNCTIONS: &[Function] = &[
    Function::new("json_key", &[Param::Any], |call| on_value(call, KEY), key)
        .internal()
        .doc("Bytes that compare as the value does as JSON.", &[]),
    Function::new(
        "json_sort_key",
        &[Param::Any],
        |call| on_value(call, KEY),
        sort_key,
    )
    .internal()
    .doc("Bytes that are in the order that ORDER BY gives JSON.", &[]),
    Function::new(
        "json_identity",
        &[Param::Any],
        |call| on_value(call, KEY),
        |_| Kernel::total(|batch| batch.args[0].clone()),
    )
    .internal()
    .doc(
        "Bytes that differ for any two documents that can be told apart.",
        &[],
    ),
    Function::new(
        "json_truth",
        &[Param::Any],
        |call| on_value(call, DataType::BOOL),
        truth,
    )
    .internal()
    .doc(
        "JSON as a condition, which is true unless it is the number 0.",
        &[],
    ),
];

/// If any of the operands is JSON, replaces them all with their keys as JSON.
pub fn compare_by_keys(operands: &mut Vec<Expr>, settings: &Settings) -> Result<()> {
    if operands.iter().any(|operand| operand.ty == DataType::Json) {
        let keys = std::mem::take(operands).into_iter();
        let keys = keys.map(|operand| Expr::call("json_key", vec![operand], settings));
        *operands = keys.collect::<Result<_>>()?;
    }
    Ok(())
}

/// Makes JSON of the first argument, whatever its type.
pub fn on_value(call: &mut Binding<'_>, result: DataType) -> Result<DataType> {
    let settings = call.settings;
    call.convert_arg(0, |value, _| match value.ty {
        DataType::Json => Ok(value),
        _ => Expr::call("json_scalar", vec![value], settings),
    })?;
    Ok(result)
}

fn key(_: &mut Call<'_>) -> Result<Kernel> {
    Kernel::fallible(|batch| {
        batch.strings(batch.texts(0).text_bytes(), |row, out| {
            json::write_key(out, json_at(batch, 0, row));
            Ok(Written::Text)
        })
    })
}

fn sort_key(_: &mut Call<'_>) -> Result<Kernel> {
    let by_length = WarnOnce::new(Error::unsupported("sorting of non-scalar JSON values"));
    Kernel::fallible(move |batch| {
        batch.strings(0, |row, out| {
            let json = json_at(batch, 0, row);
            if !json.is_scalar() {
                by_length.give(batch.context);
            }
            json::write_sort_key(out, json);
            Ok(Written::Text)
        })
    })
}

fn truth(_: &mut Call<'_>) -> Result<Kernel> {
    let message = "Evaluating a JSON value in SQL boolean context does an implicit comparison \
                   against JSON integer 0; if this is not what you want, consider converting JSON \
                   to a SQL numeric type with JSON_VALUE RETURNING";
    let surprise = WarnOnce::new(Error::new(Code::JSON_AS_CONDITION, message));
    Kernel::fallible(move |batch| {
        surprise.give(batch.context);
        let mut comparer = Comparer::default();
        batch.numbers(|row| {
            let is_zero = comparer.equal(json_at(batch, 0, row), Json(b"0"));
            Ok(Some(i8::from(!is_zero)))
        })
    })
}
