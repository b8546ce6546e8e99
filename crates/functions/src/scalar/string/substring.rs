//! Parts of strings. The results point into their argument's buffer, so no text is copied.

use std::ops::Range;

use porpoise_types::text::Charset;
use porpoise_types::{DataType, Result, Value};
use porpoise_vector::{Extent, Strings};

use super::typing::{constant, derivation, string_type};
use crate::declare::{Batch, Binding, Call, Function, Kernel, Nulls, Param};

pub const SUBSTRING: Function = Function::new(
    "substring",
    &[Param::Text, Param::Int, Param::Int],
    |call| part_type(call, 2, substring_length(call)),
    |call| kernel(call, substring),
)
.aliases(&["substr", "mid"])
.optional(1)
.nulls(Nulls::Added)
.doc(
    "The characters from a position on, or only so many. The first is at 1 and the last at -1.",
    &[
        ("substring('dauphin', 4)", "phin"),
        ("substring('bélouga', 2, 3)", "élo"),
        ("substring('bélouga', -3, 2)", "ug"),
        ("substring('bélouga', 0)", ""),
    ],
);

pub const LEFT: Function = Function::new(
    "left",
    &[Param::Text, Param::Int],
    |call| part_type(call, 1, call.arg_type(0).text_length()),
    |call| {
        kernel(call, |charset, text, [count, _]| {
            0..charset.char_offset(text, at_least_0(count))
        })
    },
)
.nulls(Nulls::Added)
.doc(
    "The first characters of a string.",
    &[("left('bélouga', 3)", "bél"), ("left('a', -1)", "")],
);

pub const RIGHT: Function = Function::new(
    "right",
    &[Param::Text, Param::Int],
    |call| part_type(call, 1, call.arg_type(0).text_length()),
    |call| kernel(call, right),
)
.nulls(Nulls::Added)
.doc(
    "The last characters of a string.",
    &[("right('été', 2)", "té"), ("right('a', 5)", "a")],
);

/// The type of a part of at most `longest` characters, and of no more than an argument says.
fn part_type(call: &Binding<'_>, count_arg: usize, longest: u32) -> Result<DataType> {
    let length = match small_constant(call, count_arg) {
        Some(count) => longest.min(count.try_into().unwrap_or(0)),
        None => longest,
    };
    Ok(DataType::Text(string_type(
        length,
        derivation(call.arg_type(0)),
    )))
}

fn substring_length(call: &Binding<'_>) -> u32 {
    let whole = call.arg_type(0).text_length();
    match small_constant(call, 1) {
        None => whole,
        Some(position) if position == 0 || position.unsigned_abs() > whole => 0,
        Some(position @ ..0) => position.unsigned_abs(),
        Some(position) => whole - (position.unsigned_abs() - 1),
    }
}

/// MySQL narrows a result's type only by constants that fit 32 bits.
fn small_constant(call: &Binding<'_>, index: usize) -> Option<i32> {
    constant(call, index)?.as_i64()?.try_into().ok()
}

fn substring(charset: Charset, text: &[u8], [position, count]: [i64; 2]) -> Range<usize> {
    let skip = match position {
        0 => None,
        1.. => Some(at_least_0(position - 1)),
        _ => charset
            .char_count(text)
            .checked_sub(at_least_0(position.saturating_neg())),
    };
    let start = skip.map_or(text.len(), |skip| charset.char_offset(text, skip));
    start..start + charset.char_offset(&text[start..], at_least_0(count))
}

fn right(charset: Charset, text: &[u8], [count, _]: [i64; 2]) -> Range<usize> {
    let skip = charset.char_count(text).saturating_sub(at_least_0(count));
    charset.char_offset(text, skip)..text.len()
}

fn at_least_0(count: i64) -> usize {
    count.max(0).try_into().unwrap_or(usize::MAX)
}

/// Runs `part` on each string with its row's numbers. One that the call leaves out is unlimited.
fn kernel(
    call: &mut Call<'_>,
    part: impl Fn(Charset, &[u8], [i64; 2]) -> Range<usize> + Send + Sync + 'static,
) -> Result<Kernel> {
    let charset = call.arg_type(0).collation().charset();
    let fixed = [1, 2].map(|index| match call.args().get(index) {
        Some(_) => call
            .take_constant(index)
            .and_then(Value::as_i128)
            .map(saturate),
        None => Some(i64::MAX),
    });
    Kernel::total(move |batch| {
        let texts = batch.values(0).strings();
        let [firsts, seconds] = numbers(batch, fixed);
        let rows = texts
            .iter()
            .zip(texts.extents())
            .zip(firsts.into_iter().zip(seconds));
        let extents = rows.map(|((text, &extent), numbers)| {
            let part = part(charset, text, numbers.into());
            Extent::pack(Extent::start(extent) + part.start, part.len())
        });
        Strings::new(extents.collect::<Vec<_>>(), texts.data().clone()).into()
    })
}

/// The numeric arguments for each row: the fixed value if there is one, else the next column.
fn numbers(batch: &Batch<'_>, fixed: [Option<i64>; 2]) -> [Vec<i64>; 2] {
    let mut column = 0;
    fixed.map(|fixed| match fixed {
        Some(number) => vec![number; batch.rows],
        None => {
            column += 1;
            batch
                .values(column)
                .exact::<i128>()
                .iter()
                .copied()
                .map(saturate)
                .collect()
        }
    })
}

/// Only an unsigned BIGINT can be too large.
fn saturate(number: i128) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
