//! Parts of strings. The results point into their argument's buffer, so no text is copied.

use std::ops::Range;

use memchr::memmem;
use porpoise_types::text::Charset;
use porpoise_types::{DataType, Result, Value};
use porpoise_vector::{Extent, Flat, Strings};

use super::search::occurrences;
use super::typing::{constant, derivation, like_first, text_result};
use crate::declare::{Batch, Binding, Call, Function, Kernel, Nulls, Param, PushDown};

pub const SUBSTRING: Function = Function::new(
    "substring",
    &[Param::Text, Param::Int, Param::Int],
    |call| part_type(call, 2, substring_length(call)),
    |call| kernel(call, substring),
)
.aliases(&["substr", "mid"])
.optional(1)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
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
    |call| kernel(call, left),
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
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
.push_down(PushDown::Mysql)
.doc(
    "The last characters of a string.",
    &[("right('été', 2)", "té"), ("right('a', 5)", "a")],
);

pub const SUBSTRING_INDEX: Function = Function::new(
    "substring_index",
    &[Param::Text, Param::Text, Param::Int],
    like_first,
    substring_index,
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "What lies before so many delimiters, or for a negative count after so many from the end.",
    &[
        ("substring_index('a.b.c', '.', 2)", "a.b"),
        ("substring_index('a.b.c', '.', -1)", "c"),
    ],
);

/// The type of a part of at most `longest` characters, and of no more than an argument says.
fn part_type(call: &Binding<'_>, count_arg: usize, longest: u32) -> Result<DataType> {
    let length = match small_constant(call, count_arg) {
        Some(count) => longest.min(count.try_into().unwrap_or(0)),
        None => longest,
    };
    Ok(text_result(length, derivation(call.arg_type(0))))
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

/// Given a string's length and the call's numbers, how many characters to skip and to keep.
trait Pick: Fn(i64, [i64; 2]) -> (i64, i64) + Copy + Send + Sync + 'static {}

impl<F: Fn(i64, [i64; 2]) -> (i64, i64) + Copy + Send + Sync + 'static> Pick for F {}

#[inline]
fn substring(length: i64, [position, count]: [i64; 2]) -> (i64, i64) {
    let skip = if position > 0 {
        position - 1
    } else {
        length + position
    };
    let skip = if skip < 0 { length } else { skip.min(length) };
    (skip, count.max(0).min(length - skip))
}

#[inline]
fn left(length: i64, [count, _]: [i64; 2]) -> (i64, i64) {
    (0, count.max(0).min(length))
}

#[inline]
fn right(length: i64, [count, _]: [i64; 2]) -> (i64, i64) {
    let kept = count.max(0).min(length);
    (length - kept, kept)
}

/// A number that the call leaves out is unlimited.
fn kernel(call: &mut Call<'_>, pick: impl Pick) -> Result<Kernel> {
    let charset = call.arg_type(0).charset();
    let Some(numbers) = take_numbers(call) else {
        return Kernel::total(move |batch| {
            let (firsts, seconds) = (batch.counts(1), batch.args.get(2).map(|_| batch.counts(2)));
            let second = |row| seconds.as_ref().map_or(i64::MAX, |seconds| seconds[row]);
            pick_characters(batch, charset, |row, length| {
                pick(length, [firsts[row], second(row)])
            })
        });
    };
    Kernel::total(move |batch| {
        let texts = batch.texts(0);
        if charset == Charset::Binary || batch.is_ascii(0) {
            let extents = pick_bytes(texts.extents(), numbers, pick);
            return Strings::new(extents, texts.data().clone()).into();
        }
        pick_characters(batch, charset, |_, length| pick(length, numbers))
    })
}

/// The call's numbers, if they are all constants.
fn take_numbers(call: &mut Call<'_>) -> Option<[i64; 2]> {
    let mut numbers = [i64::MAX; 2];
    for (number, arg) in numbers.iter_mut().zip(&call.args()[1..]) {
        // Only an unsigned BIGINT can be too large.
        let value = arg.as_literal().and_then(Value::as_i128)?;
        *number = value.try_into().unwrap_or(i64::MAX);
    }
    for index in 1..call.args().len() {
        call.take_constant(index);
    }
    Some(numbers)
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn pick_bytes<P: Pick>(extents: &[u64], numbers: [i64; 2], pick: P) -> Vec<u64> {
    let mut results = vec![0; extents.len()];
    for (result, &extent) in results.iter_mut().zip(extents) {
        let (skip, count) = pick(Extent::length(extent) as i64, numbers);
        *result = Extent::pack(Extent::start(extent) + skip as usize, count as usize);
    }
    results
}

fn pick_characters(
    batch: &Batch<'_>,
    charset: Charset,
    pick: impl Fn(usize, i64) -> (i64, i64),
) -> Flat {
    let parts = batch.parts(0, |row, text| {
        let length = charset.char_count(text);
        let (skip, count) = pick(row, length as i64);
        if length == text.len() {
            return skip as usize..(skip + count) as usize;
        }
        let start = charset.char_offset(text, skip as usize);
        start..start + charset.char_offset(&text[start..], count as usize)
    });
    parts.into()
}

fn substring_index(call: &mut Call<'_>) -> Result<Kernel> {
    let charset = call.arg_type(0).charset();
    Kernel::total(move |batch| {
        let (delimiters, counts) = (batch.texts(1), batch.counts(2));
        let part = |row, text: &[u8]| delimited(text, delimiters.get(row), counts[row], charset);
        batch.parts(0, part).into()
    })
}

fn delimited(text: &[u8], delimiter: &[u8], count: i64, charset: Charset) -> Range<usize> {
    if count == 0 || delimiter.is_empty() {
        return 0..0;
    }
    let passed = (count.unsigned_abs() - 1) as usize;
    if count > 0 {
        return 0..occurrences(delimiter, text)
            .nth(passed)
            .unwrap_or(text.len());
    }
    // Delimiters that overlap are told apart from the start, unless each character is a byte.
    let found = match *delimiter {
        [byte] => memchr::memrchr_iter(byte, text).nth(passed),
        _ if charset.max_char_len() == 1 => memmem::rfind_iter(text, delimiter).nth(passed),
        _ => {
            let earlier = occurrences(delimiter, text).count().checked_sub(passed + 1);
            earlier.and_then(|earlier| occurrences(delimiter, text).nth(earlier))
        }
    };
    found.map_or(0, |at| at + delimiter.len())..text.len()
}
