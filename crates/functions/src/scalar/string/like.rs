//! The LIKE operator.

use porpoise_types::text::like::Pattern;
use porpoise_types::text::{Charset, common_collation};
use porpoise_types::{Code, Collation, DataType, Error, Result, Value};
use porpoise_vector::{Extent, Flat, Strings};

use super::typing::{constant, convert_args, derivation};
use crate::Expr;
use crate::declare::{Binding, Call, Function, Kernel, Param};

const DEFAULT_ESCAPE: &[u8] = b"\\";

pub const LIKE: Function = Function::new("like", &[Param::Text; 3], result_type, kernel)
    .optional(1)
    .doc(
        "Whether a string matches a pattern, in which `%` is any text and `_` any character.",
        &[
            ("'Café noir' LIKE '%cafe_n%'", "1"),
            ("'ß' LIKE 'ss'", "0"),
            ("'50%' LIKE '50|%' ESCAPE '|'", "1"),
        ],
    );

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let operands = [0, 1].map(|index| derivation(call.arg_type(index)));
    let (collation, _) = common_collation(&operands, call.name)?;
    convert_args(call, operands.len(), collation)?;
    if call.args.len() > operands.len() {
        let escape = escape(call, collation)?;
        call.args.truncate(operands.len());
        if escape != DEFAULT_ESCAPE {
            call.args.push(Expr::literal(
                Value::bytes(escape),
                DataType::varchar(1, collation),
            ));
        }
    }
    Ok(DataType::BOOL)
}

/// The character that an ESCAPE clause stands for.
fn escape(call: &Binding<'_>, collation: Collation) -> Result<Vec<u8>> {
    let wrong = || Error::new(Code::WRONG_ARGUMENTS, "Incorrect arguments to ESCAPE");
    let given = constant(call, 2).ok_or_else(wrong)?;
    let charset = call.arg_type(2).collation().charset();
    match given.as_bytes() {
        None => Ok(DEFAULT_ESCAPE.to_vec()),
        Some([]) => Ok(vec![0]),
        Some(text) if charset.char_count(text) > 1 => Err(wrong()),
        Some(text) if text.is_ascii() => Ok(text.to_vec()),
        Some(text) if charset == Charset::Utf8mb4 && collation == Collation::Utf8mb4_0900AiCi => {
            Ok(text.to_vec())
        }
        Some(_) => Err(Error::unsupported(
            "a non-ASCII ESCAPE outside the default collation",
        )),
    }
}

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let operands = [0, 1].map(|index| derivation(call.arg_type(index)));
    let (collation, _) = common_collation(&operands, "like")?;
    let escape = call
        .take_constant(2)
        .and_then(Value::as_bytes)
        .unwrap_or(DEFAULT_ESCAPE)
        .to_vec();

    if let Some(pattern) = call.take_constant(1).and_then(Value::as_bytes) {
        let pattern = Pattern::new(pattern, &escape, collation);
        return Kernel::total(move |batch| match_all(&pattern, batch.values(0).strings()));
    }
    Kernel::total(move |batch| {
        let pairs = batch
            .values(0)
            .strings()
            .iter()
            .zip(batch.values(1).strings().iter());
        let matches = |(text, pattern)| Pattern::new(pattern, &escape, collation).matches(text);
        pairs.map(matches).map(i8::from).collect::<Vec<_>>().into()
    })
}

fn match_all(pattern: &Pattern, texts: &Strings) -> Flat {
    let ranges = texts.extents().iter().map(|&extent| {
        let start = Extent::start(extent);
        start..start + Extent::length(extent)
    });
    pattern.match_all(texts.data(), ranges).into()
}
