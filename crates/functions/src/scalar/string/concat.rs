//! Joining strings.

use std::borrow::Cow;

use arrow_buffer::Buffer;
use porpoise_types::{DataType, Result};
use porpoise_vector::{Extent, Flat, Strings};

use super::typing::{length_under, text_result, unite};
use crate::declare::{
    Batch, Binding, Demand, Function, Kernel, MAX_RESULT_BYTES, Nulls, Output, Param, PushDown,
    Written,
};

/// Short strings are copied in blocks of this size, and the next overwrites the excess.
const BLOCK: usize = 32;
/// A buffer this small, as that of a constant or a dictionary, is copied to add room for a block.
const SMALL_BUFFER: usize = 4096;

pub const CONCAT: Function = Function::new(
    "concat",
    &[Param::Text],
    |call| result_type(call, 1),
    |_| Kernel::fallible(concat),
)
.variadic()
.demand(Demand::UntilNull)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The arguments joined into one string, or NULL if any of them is.",
    &[
        ("concat('né', '-', 1.50)", "né-1.50"),
        ("concat('a', NULL)", "NULL"),
    ],
);

pub const CONCAT_WS: Function = Function::new(
    "concat_ws",
    &[Param::Text, Param::Text],
    |call| result_type(call, call.args.len() as u32 - 2),
    |_| Kernel::fallible(concat_with_separator),
)
.variadic()
.demand(Demand::UnlessFirstIsNull)
.nulls(Nulls::Handled)
.push_down(PushDown::Mysql)
.doc(
    "The later arguments that are not NULL, with the first between them.",
    &[
        ("concat_ws(', ', 'a', NULL, '', 1)", "a, , 1"),
        ("concat_ws(NULL, 'a')", "NULL"),
    ],
);

/// The type of all the arguments together, with the first of them `firsts` times.
fn result_type(call: &mut Binding<'_>, firsts: u32) -> Result<DataType> {
    let common = unite(call, 0..call.args.len())?;
    let length = |index| length_under(call.arg_type(index), common.0);
    let later = (1..call.args.len()).map(length);
    let characters = later.fold(length(0).saturating_mul(firsts), u32::saturating_add);
    Ok(text_result(characters, common))
}

/// Writes the parts with a separator between them.
pub fn join<'a>(
    parts: impl Iterator<Item = &'a [u8]> + Clone,
    separator: &[u8],
    out: &mut Output<'_>,
) -> Result<Written> {
    let bytes: usize = parts.clone().map(|part| part.len() + separator.len()).sum();
    if !out.make_room(bytes.saturating_sub(separator.len()))? {
        return Ok(Written::TooLong);
    }
    for (index, part) in parts.enumerate() {
        if index > 0 && !separator.is_empty() {
            out.extend_from_slice(separator);
        }
        out.extend_from_slice(part);
    }
    Ok(Written::Text)
}

/// An argument's string in a row, unless it is NULL.
pub fn text_in(arg: &Flat, row: usize) -> Option<&[u8]> {
    (!arg.is_null(row)).then(|| arg.values().strings().get(row))
}

fn concat_with_separator(batch: &Batch<'_>) -> Result<Flat> {
    batch.strings(0, |row, out| {
        let parts = batch.args[1..].iter().filter_map(|arg| text_in(arg, row));
        match text_in(&batch.args[0], row) {
            Some(separator) => join(parts, separator, out),
            None => Ok(Written::Null),
        }
    })
}

fn concat(batch: &Batch<'_>) -> Result<Flat> {
    let parts: Vec<&Strings> = (0..batch.args.len()).map(|at| batch.texts(at)).collect();
    let bytes = parts.iter().map(|part| part.text_bytes()).sum();
    if batch.context.fast_paths && bytes <= MAX_RESULT_BYTES {
        batch.memory.reserve(bytes)?;
        return Ok(concat_by_blocks(&parts, batch.rows, bytes).into());
    }
    batch.strings(0, |row, out| {
        join(parts.iter().map(|part| part.get(row)), b"", out)
    })
}

/// For results that are known to take `bytes` in all, so that no row has anything to check.
fn concat_by_blocks(parts: &[&Strings], rows: usize, bytes: usize) -> Strings {
    let buffers: Vec<_> = parts.iter().map(|part| with_slack(part.data())).collect();
    let sources = parts.iter().zip(&buffers);
    let sources: Vec<(&[u64], &[u8])> = sources
        .map(|(part, buffer)| (&part.extents()[..], &buffer[..]))
        .collect();
    let (mut data, mut end) = (vec![0; bytes + BLOCK], 0);
    let mut extents = vec![0; rows];
    for (row, extent) in extents.iter_mut().enumerate() {
        let start = end;
        for &(extents, buffer) in &sources {
            let length = Extent::length(extents[row]);
            let text = &buffer[Extent::start(extents[row])..];
            match text.first_chunk::<BLOCK>() {
                Some(block) if length <= BLOCK => data[end..end + BLOCK].copy_from_slice(block),
                _ => copy_exactly(&text[..length], &mut data[end..]),
            }
            end += length;
        }
        *extent = Extent::pack(start, end - start);
    }
    Strings::new(extents, Buffer::from_vec(data))
}

/// Kept apart, or the compiler merges it with the copy of a block into one call of `memcpy`.
#[inline(never)]
fn copy_exactly(text: &[u8], out: &mut [u8]) {
    out[..text.len()].copy_from_slice(text);
}

fn with_slack(buffer: &[u8]) -> Cow<'_, [u8]> {
    match buffer.len() {
        ..=SMALL_BUFFER => [buffer, &[0; BLOCK]].concat().into(),
        _ => buffer.into(),
    }
}
