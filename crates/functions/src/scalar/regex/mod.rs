//! Regular expressions.
//!
//! A pattern is parsed by ICU's rules ([`syntax`]) and written out again ([`translate`]) for one
//! of two [engines](engine). An [`automaton`] searches wherever its [`limits`] allow, and a
//! [`backtracker`] with a bound on its steps does the rest.

mod automaton;
mod backtracker;
mod classes;
mod engine;
mod fault;
mod fold;
mod kernels;
mod limits;
mod matcher;
mod replacement;
mod sieve;
mod stepper;
mod syntax;
#[cfg(test)]
mod tests;
mod translate;

use porpoise_types::text::{Charset, common_collation};
use porpoise_types::{Code, Coercibility, Collation, DataType, Error, Result};
use porpoise_vector::Flat;

use self::matcher::Matchers;
use self::replacement::Replacement;
use super::string::typing::{Derivation, convert_args, derivation, string_type};
use crate::Expr;
use crate::declare::Param::{Any, Int, Text};
use crate::declare::{Batch, Binding, Call, Function, Kernel, Nulls, Prepared, PushDown};

/// The characters that MySQL declares for the result of a replacement.
const REPLACED_LENGTH: u32 = 16 << 20;

pub const FUNCTIONS: &[Function] = &[
    Function::new(
        "regexp_like",
        &[Any, Any, Text],
        |call| convert_strings(call, 2).map(|_| DataType::BOOL),
        |call| kernel(call, "regexp_like", 2, kernels::like),
    )
    .optional(1)
    .push_down(PushDown::Mysql)
    .doc(
        "Whether a string has a match for a regular expression; also written `REGEXP` or `RLIKE`. \
         Case counts as the collation says. The letters of the last argument make it count (`c`) \
         or not (`i`), let `^` and `$` match at each line (`m`), let `.` match line breaks (`n`) \
         and end lines only at line feeds (`u`).",
        &[
            ("'Straße 12' REGEXP '^STRASSE [[:digit:]]+$'", "1"),
            ("regexp_like('abc', 'B', 'c')", "0"),
        ],
    ),
    Function::new(
        "regexp_instr",
        &[Any, Any, Int, Int, Int, Text],
        |call| convert_strings(call, 2).map(|_| DataType::BIGINT),
        |call| kernel(call, "regexp_instr", 5, kernels::instr),
    )
    .optional(4)
    .push_down(PushDown::Mysql)
    .doc(
        "The position of a match, or 0. The optional arguments are the position to search from, \
         which match is wanted, 1 for the position after it, and the match type of `REGEXP_LIKE`.",
        &[
            ("regexp_instr('né en 1984', '[0-9]+')", "7"),
            ("regexp_instr('a bb ccc', '[a-z]+', 1, 2, 1)", "5"),
        ],
    ),
    Function::new(
        "regexp_substr",
        &[Any, Any, Int, Int, Text],
        substr_type,
        |call| kernel(call, "regexp_substr", 4, kernels::substr),
    )
    .optional(3)
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The text of a match, or NULL. The optional arguments are the position to search from, \
         which match is wanted, and the match type of `REGEXP_LIKE`.",
        &[
            ("regexp_substr('a bb ccc', '[a-z]+', 1, 3)", "ccc"),
            ("regexp_substr('abc', '[0-9]')", "NULL"),
        ],
    ),
    Function::new(
        "regexp_replace",
        &[Any, Any, Any, Int, Int, Text],
        replace_type,
        replace_kernel,
    )
    .optional(3)
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "A string with its matches replaced, where `$1` and `${name}` stand for capture groups. \
         The optional arguments are the position to search from, which match to replace (0 for \
         all), and the match type of `REGEXP_LIKE`.",
        &[
            ("regexp_replace('Doe, Jo', '(.+), (.+)', '$2 $1')", "Jo Doe"),
            ("regexp_replace('a b c', '[a-z]', 'X', 1, 2)", "a X c"),
        ],
    ),
];

/// Makes strings of the first `count` arguments, and finds the collation of the search.
fn convert_strings(call: &mut Binding<'_>, count: usize) -> Result<Derivation> {
    let are_binary: Vec<_> = call.args[..count].iter().map(is_binary).collect();
    let mixes = |count: usize| {
        [true, false]
            .iter()
            .all(|&it| are_binary[..count].contains(&Some(it)))
    };
    for arg in &mut call.args[..count] {
        *arg = Text.convert(arg.clone(), call.settings)?;
    }
    let collation_of = |index| call.arg_type(index).collation();
    if mixes(2) {
        return Err(mismatch(collation_of(0), collation_of(1), call.name));
    }
    let common = search_collation(&call.args, call.name)?;
    if mixes(count) {
        return Err(mismatch(common.0, collation_of(2), call.name));
    }
    convert_args(call, 2, common.0)?;
    Ok(common)
}

/// `None` for a value that goes with binary strings and with text.
fn is_binary(arg: &Expr) -> Option<bool> {
    match &arg.ty {
        DataType::Text(text) if text.coercibility == Coercibility::Ignorable => None,
        DataType::Text(_) | DataType::Enum(_) | DataType::Set(_) => {
            Some(arg.ty.charset() == Charset::Binary)
        }
        _ => None,
    }
}

fn mismatch(a: Collation, b: Collation, function: &str) -> Error {
    let (a, b) = (a.name(), b.name());
    let message = format!(
        "Character set '{a}' cannot be used in conjunction with '{b}' in call to {function}."
    );
    Error::new(Code::new(3995, "HY000"), message)
}

fn search_collation(args: &[Expr], function: &str) -> Result<Derivation> {
    let operands = [0, 1].map(|index| derivation(&args[index].ty));
    Ok(match common_collation(&operands, function)? {
        (_, Coercibility::Numeric) => (Collation::Latin1SwedishCi, Coercibility::Numeric),
        common => common,
    })
}

fn substr_type(call: &mut Binding<'_>) -> Result<DataType> {
    let common = convert_strings(call, 2)?;
    let length = call.arg_type(0).text_length();
    Ok(DataType::Text(string_type(length, common)))
}

fn replace_type(call: &mut Binding<'_>) -> Result<DataType> {
    let common = convert_strings(call, 3)?;
    Ok(DataType::Text(string_type(REPLACED_LENGTH, common)))
}

fn kernel(
    call: &Call<'_>,
    function: &'static str,
    match_type: usize,
    run: impl Fn(&Matchers, &Batch<'_>) -> Result<Flat> + Send + Sync + 'static,
) -> Result<Kernel> {
    let (collation, _) = search_collation(call.args(), function)?;
    let matchers = Matchers::new(call, function, collation, match_type);
    Kernel::fallible(move |batch| run(&matchers, batch))
}

fn replace_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let (given, result) = (call.arg_type(2).charset(), call.result_type().charset());
    let replacements = Prepared::new(call, 2, move |source| match (given, result) {
        (Charset::Binary, _) | (_, Charset::Binary) => {
            Replacement::parse(&Charset::Latin1.decode(source), Charset::Latin1)
        }
        _ => Replacement::parse(source, result),
    });
    kernel(call, "regexp_replace", 5, move |matchers, batch| {
        kernels::replace(matchers, &replacements, batch)
    })
}
