//! Putting one string in the place of parts of another.

use arrow_buffer::Buffer;
use memchr::memmem::Finder;
use porpoise_types::text::Charset;
use porpoise_types::{DataType, Result, Value};
use porpoise_vector::{Extent, Flat, Strings};

use super::concat::join;
use super::search::{Sweep, constant_needle, occurrences, ordered_span, range_within};
use super::typing::{adopt_charset, length_under, text_result};
use crate::declare::{
    Batch, Binding, Call, Function, Kernel, MAX_RESULT_BYTES, Nulls, Param, PushDown, Written,
};

/// A replacement up to so many times as long as what it replaces has room set aside for its worst.
const MAX_GROWTH: usize = 8;

pub const REPLACE: Function = Function::new("replace", &[Param::Text; 3], replace_type, replace)
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The first string with the third wherever it has the second, whatever the collation.",
        &[
            ("replace('Banana', 'an', 'é')", "Bééa"),
            ("replace('Banana', 'b', '')", "Banana"),
        ],
    );

pub const INSERT: Function = Function::new(
    "insert",
    &[Param::Text, Param::Int, Param::Int, Param::Text],
    insert_type,
    insert,
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "A string with another in the place of so many characters from a position on.",
    &[
        ("insert('bélouga', 3, 3, 'lu')", "béluga"),
        ("insert('orca', 9, 1, 'x')", "orca"),
    ],
);

fn replace_type(call: &mut Binding<'_>) -> Result<DataType> {
    let first = adopt_charset(call, 0)?;
    let growth = length_under(call.arg_type(2), first.0).max(2) - 1;
    let characters = call.arg_type(0).text_length().saturating_mul(growth);
    Ok(text_result(characters, first))
}

fn replace(call: &mut Call<'_>) -> Result<Kernel> {
    let new = call.constant(2).and_then(Value::as_bytes);
    let Some((old, new)) = constant_needle(call, 1).zip(new) else {
        return Kernel::fallible(|batch| {
            let (olds, news) = (batch.texts(1), batch.texts(2));
            replace_each(batch, |row| (olds.get(row), news.get(row)))
        });
    };
    call.take_constant(1);
    call.take_constant(2);
    let (finder, new) = (Finder::new(old).into_owned(), new.to_vec());
    Kernel::fallible(move |batch| match replace_at_once(batch, &finder, &new)? {
        Some(results) => Ok(results.into()),
        None => replace_each(batch, |_| (finder.needle(), &new[..])),
    })
}

fn replace_each<'a>(
    batch: &Batch<'_>,
    old_and_new: impl Fn(usize) -> (&'a [u8], &'a [u8]),
) -> Result<Flat> {
    let texts = batch.texts(0);
    batch.strings(texts.text_bytes(), |row, out| {
        let (text, (old, new)) = (texts.get(row), old_and_new(row));
        let growth = match new.len().saturating_sub(old.len()) {
            0 => 0,
            each => each * occurrences(old, text).count(),
        };
        if growth > 0 && !out.make_room(text.len() + growth)? {
            return Ok(Written::TooLong);
        }
        let mut copied = 0;
        for at in occurrences(old, text) {
            out.extend_from_slice(&text[copied..at]);
            out.extend_from_slice(new);
            copied = at + old.len();
        }
        out.extend_from_slice(&text[copied..]);
        Ok(Written::Text)
    })
}

/// Copies from one occurrence to the next, across the strings and gaps between them.
fn replace_at_once(
    batch: &Batch<'_>,
    finder: &Finder<'static>,
    new: &[u8],
) -> Result<Option<Strings>> {
    let (texts, old) = (batch.texts(0), finder.needle());
    let growth = new.len().div_ceil(old.len()).max(1);
    let span = ordered_span(texts);
    let Some(span) =
        span.filter(|at| growth <= MAX_GROWTH && at.len() * growth <= MAX_RESULT_BYTES)
    else {
        return Ok(None);
    };
    batch.memory.reserve(span.len() * growth)?;
    let source = &texts.data()[span.clone()];
    let mut sweep = Sweep::new(finder, source);
    let (mut data, mut copied) = (Vec::with_capacity(span.len() * growth), 0);
    let mut extents = vec![0; texts.len()];
    for (result, &extent) in extents.iter_mut().zip(texts.extents()) {
        let mut rest = range_within(&span, extent);
        let start = data.len() + rest.start - copied;
        while let Some(at) = sweep.find(rest.clone()) {
            data.extend_from_slice(&source[copied..at]);
            data.extend_from_slice(new);
            copied = at + old.len();
            rest.start = copied;
        }
        *result = Extent::pack(start, data.len() + rest.end - copied - start);
    }
    data.extend_from_slice(&source[copied..]);
    Ok(Some(Strings::new(extents, Buffer::from_vec(data))))
}

fn insert_type(call: &mut Binding<'_>) -> Result<DataType> {
    let first = adopt_charset(call, 0)?;
    let added = length_under(call.arg_type(3), first.0);
    let characters = call.arg_type(0).text_length().saturating_add(added);
    Ok(text_result(characters, first))
}

fn insert(call: &mut Call<'_>) -> Result<Kernel> {
    let charset = call.arg_type(0).charset();
    Kernel::fallible(move |batch| {
        let (texts, news) = (batch.texts(0), batch.texts(3));
        let (positions, counts) = (batch.counts(1), batch.counts(2));
        batch.strings(0, |row, out| {
            let text = texts.get(row);
            let parts = match cut_out(text, positions[row], counts[row], charset) {
                Some((before, after)) => [before, news.get(row), after],
                None => [text, b"", b""],
            };
            join(parts.into_iter(), b"", out)
        })
    })
}

/// What lies before a position and after `count` characters from there. A negative count takes all.
fn cut_out(text: &[u8], position: i64, count: i64, charset: Charset) -> Option<(&[u8], &[u8])> {
    let skip = usize::try_from(position).ok()?.checked_sub(1)?;
    // The position just past the end is allowed only if the text has more bytes than characters.
    if skip >= charset.encoded_len(text) || skip > charset.char_count(text) {
        return None;
    }
    let (before, rest) = text.split_at(charset.char_offset(text, skip));
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    Some((before, &rest[charset.char_offset(rest, count)..]))
}
