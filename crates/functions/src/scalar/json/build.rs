//! Making documents of SQL values.

use porpoise_types::json::{self, MemberSorter};
use porpoise_types::{Code, DataType, Error, Result, Value};

use super::args::{self, is_binary, text_type};
use crate::declare::{Batch, Binding, Call, Function, Kernel, Nulls, Param, PushDown, Written};

/// The most characters that one becomes in a string, as in `\u001f`.
const LONGEST_ESCAPE: u32 = 6;

pub const FUNCTIONS: &[Function] = &[
    Function::new("json_array", &[Param::Any], array_rule, |_| array())
        .optional(1)
        .variadic()
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
        .doc(
            "An array of the values. A condition becomes `true` or `false`.",
            &[(
                "json_array(1, 'a', null, 1 < 2, 1.50)",
                r#"[1, "a", null, true, 1.50]"#,
            )],
        ),
    Function::new("json_object", &[Param::Any], object_rule, object)
        .optional(1)
        .variadic()
        .nulls(Nulls::Handled)
        .push_down(PushDown::Mysql)
        .doc(
            "An object of pairs of a key and a value. Of equal keys the last stays.",
            &[(
                "json_object('id', 1, 'a', 2, 'id', 3)",
                r#"{"a": 2, "id": 3}"#,
            )],
        ),
    Function::new("json_quote", &[Param::Any], quote_rule, quote)
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
        .doc(
            "The text of the JSON string for a string.",
            &[(r#"json_quote('a"b')"#, r#""a\"b""#)],
        ),
];

fn array_rule(call: &mut Binding<'_>) -> Result<DataType> {
    (0..call.args.len()).try_for_each(|index| args::element(call, index))?;
    Ok(DataType::Json)
}

/// About the size of a result that is made of all the arguments.
pub fn combined_bytes(batch: &Batch<'_>) -> usize {
    let bytes = |index| batch.texts(index).text_bytes() + 4 * batch.rows;
    (0..batch.args.len()).map(bytes).sum()
}

fn array() -> Result<Kernel> {
    Kernel::fallible(|batch| {
        batch.strings(combined_bytes(batch), |row, out| {
            out.push(b'[');
            for index in 0..batch.args.len() {
                json::separate(out);
                out.extend_from_slice(batch.texts(index).get(row));
            }
            out.push(b']');
            json::check_depth(out.row())?;
            Ok(Written::Text)
        })
    })
}

fn object_rule(call: &mut Binding<'_>) -> Result<DataType> {
    args::expect_pairs(call, 0)?;
    for key in (0..call.args.len()).step_by(2) {
        args::text(call, key)?;
        args::element(call, key + 1)?;
    }
    Ok(DataType::Json)
}

fn object(call: &mut Call<'_>) -> Result<Kernel> {
    let order = constant_order(call);
    let needs_sorting = order.is_none();
    let keys = order.unwrap_or_else(|| (0..call.args().len()).step_by(2).collect());
    let binary: Vec<bool> = call.args().iter().map(|arg| is_binary(&arg.ty)).collect();
    Kernel::fallible(move |batch| {
        keys.iter()
            .try_for_each(|&key| check_keys(batch, key, binary[key]))?;
        let mut sorter = MemberSorter::default();
        batch.strings(combined_bytes(batch), |row, out| {
            let start = out.len();
            out.push(b'{');
            for &key in &keys {
                json::separate(out);
                json::write_string(out, batch.texts(key).get(row));
                out.extend_from_slice(b": ");
                out.extend_from_slice(batch.texts(key + 1).get(row));
            }
            out.push(b'}');
            if needs_sorting {
                sorter.sort(out, start);
            }
            json::check_depth(out.row())?;
            Ok(Written::Text)
        })
    })
}

/// The positions of the keys in the order of the members, if they are constant and all differ.
fn constant_order(call: &Call<'_>) -> Option<Vec<usize>> {
    let entry = |index| {
        let key = call.constant(index).and_then(Value::as_bytes)?;
        Some(((key.len(), key), index))
    };
    let positions = (0..call.args().len()).step_by(2);
    let mut keys: Vec<_> = positions.map(entry).collect::<Option<_>>()?;
    keys.sort_unstable();
    let all_differ = keys.windows(2).all(|pair| pair[0].0 != pair[1].0);
    (call.fast_paths && all_differ).then(|| keys.iter().map(|&(_, index)| index).collect())
}

fn check_keys(batch: &Batch<'_>, index: usize, is_binary: bool) -> Result<()> {
    if (batch.args[index].nulls()).is_some_and(|nulls| nulls.null_count() > 0) {
        let message = "JSON documents may not contain NULL member names.";
        return Err(Error::new(Code::JSON_NULL_KEY, message));
    }
    if is_binary {
        return Err(json::binary_text());
    }
    Ok(())
}

fn quote_rule(call: &mut Binding<'_>) -> Result<DataType> {
    if matches!(call.arg_type(0), DataType::Enum(_) | DataType::Set(_)) {
        args::text(call, 0)?;
    }
    let escaped = call
        .arg_type(0)
        .text_length()
        .saturating_mul(LONGEST_ESCAPE);
    Ok(text_type(escaped.saturating_add(2)))
}

fn quote(call: &mut Call<'_>) -> Result<Kernel> {
    if let Some(refusal) = refuse_all_but_text(call.arg_type(0), "json_quote") {
        return refusal;
    }
    Kernel::fallible(|batch| {
        batch.strings(combined_bytes(batch), |row, out| {
            json::write_string(out, batch.texts(0).get(row));
            Ok(Written::Text)
        })
    })
}

/// A kernel that fails on any value, unless the type is text.
pub fn refuse_all_but_text(ty: &DataType, function: &str) -> Option<Result<Kernel>> {
    let error = match ty {
        DataType::Text(_) if !is_binary(ty) => return None,
        DataType::Text(_) => json::binary_text(),
        _ => {
            let message = format!("Incorrect type for argument 1 in function {function}.");
            Error::new(Code::INCORRECT_TYPE, message)
        }
    };
    Some(Kernel::fallible(move |_| Err(error.clone())))
}
