//! The LIKE operator.

use porpoise_types::text::like::Pattern;
use porpoise_types::text::{Charset, illegal_mix};
use porpoise_types::{Code, Collation, DataType, Error, Result, Value};
use porpoise_vector::{Extent, Flat};

use super::typing::{compared_under, constant, convert_args, derivation};
use crate::Expr;
use crate::declare::{Batch, Binding, Call, Function, Kernel, Param, Prepared, PushDown, bounded};

const DEFAULT_ESCAPE: &[u8] = b"\\";

pub const LIKE: Function = Function::new("like", &[Param::Text; 3], result_type, kernel)
    .optional(1)
    .push_down(PushDown::Mysql)
    .doc(
        "Whether a string matches a pattern, in which `%` is any text and `_` any character.",
        &[
            ("'Café noir' LIKE '%cafe_n%'", "1"),
            ("'ß' LIKE 'ss'", "0"),
            ("'50%' LIKE '50|%' ESCAPE '|'", "1"),
        ],
    );

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let collation = compared_under(&call.args, call.name)?;
    let escape = call.args.get(2).map(|_| escape(call, collation));
    convert_args(call, 2, collation)?;
    if let Some(escape) = escape.transpose()? {
        call.args.truncate(2);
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
        // MySQL compares such an escape with single bytes of the pattern.
        Some(_) if charset == Charset::Binary || collation.is_exact() => Err(Error::unsupported(
            "a non-ASCII ESCAPE under a binary collation",
        )),
        Some(text) if collation.charset().is_valid(text) => Ok(text.to_vec()),
        Some(_) => {
            let operands = [0, 1, 2].map(|index| derivation(call.arg_type(index)));
            Err(illegal_mix(&operands, call.name))
        }
    }
}

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let collation = compared_under(call.args(), "like")?;
    let escape = call
        .take_constant(2)
        .and_then(Value::as_bytes)
        .unwrap_or(DEFAULT_ESCAPE)
        .to_vec();
    let parse = move |pattern: &[u8]| -> Result<Pattern> {
        Ok(Pattern::new(bounded(pattern)?, &escape, collation))
    };

    if call.fast_paths
        && let Some(pattern) = call.take_constant(1).and_then(Value::as_bytes)
    {
        let pattern = parse(pattern)?;
        return Kernel::cancellable(move |batch| match_all(&pattern, batch));
    }
    let patterns = Prepared::new(call, 1, parse);
    Kernel::fallible(move |batch| {
        let (texts, mut patterns) = (batch.texts(0), patterns.rows(batch));
        batch.numbers(|row| {
            let pattern = patterns.get(row).as_ref().map_err(Error::clone)?;
            let matches = pattern.matches(texts.get(row), &batch.context.control)?;
            Ok(Some(i8::from(matches)))
        })
    })
}

fn match_all(pattern: &Pattern, batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    let ranges = texts.extents().iter().map(|&extent| {
        let start = Extent::start(extent);
        start..start + Extent::length(extent)
    });
    let results = pattern.match_all(
        texts.data(),
        &Vec::from_iter(ranges),
        &batch.context.control,
    )?;
    Ok(results.into())
}
