//! The loops of the four functions.

use std::borrow::Cow;
use std::ops::Range;

use porpoise_types::text::Charset;
use porpoise_types::{Code, Error, Result};
use porpoise_vector::Flat;

use super::fault::Fault;
use super::matcher::{Matchers, Search};
use super::replacement::Replacement;
use super::sieve::Candidate;
use crate::declare::{Batch, Output, Prepared, Written};

pub fn like(matchers: &Matchers, batch: &Batch<'_>) -> Result<Flat> {
    let mut rows = matchers.rows(batch);
    let mut candidates = None;
    if matchers.is_constant() && batch.context.fast_paths && batch.rows > 1 {
        let required = rows.get(0)?.1.required.as_ref();
        candidates = required.and_then(|required| required.candidates(batch.texts(0)));
    }
    let every_row = || (0..batch.rows).map(|row| Candidate { row, only_at: None });
    let mut results = vec![0; batch.rows];
    for Candidate { row, only_at } in candidates.unwrap_or_else(|| every_row().collect()) {
        let (text, matcher) = rows.get(row)?;
        results[row] = i8::from(matcher.search(&text, 0, batch.context)?.matches(only_at)?);
    }
    Ok(results.into())
}

pub fn instr(matchers: &Matchers, batch: &Batch<'_>) -> Result<Flat> {
    let [positions, occurrences] = [2, 3].map(|index| counts_or(batch, index, 1));
    let ends = counts_or(batch, 4, 0);
    let mut rows = matchers.rows(batch);
    batch.numbers(|row| {
        let (text, matcher) = rows.get(row)?;
        if !matches!(ends[row], 0 | 1) {
            let message = "Incorrect arguments to regexp_instr: return_option must be 1 or 0.";
            return Err(Error::new(Code::WRONG_ARGUMENTS, message));
        }
        // Here alone the search sees nothing before its position, and an empty text has them all.
        let rest = match offset(&text, positions[row]) {
            Some(at) if at < text.len() => &text[at..],
            _ if text.is_empty() => &[],
            _ => return Err(Fault::OutOfBounds.into()),
        };
        let mut search = matcher.search(rest, 0, batch.context)?;
        let found = search.advance(occurrences[row], &mut [])?;
        Ok(Some(found.map_or(0, |found| {
            let before = if ends[row] == 1 {
                found.end
            } else {
                found.start
            };
            positions[row] + Charset::Utf8mb4.char_count(&rest[..before]) as i64
        })))
    })
}

pub fn substr(matchers: &Matchers, batch: &Batch<'_>) -> Result<Flat> {
    let [positions, occurrences] = [2, 3].map(|index| counts_or(batch, index, 1));
    let mut rows = matchers.rows(batch);
    batch.strings(0, |row, out| {
        let (text, matcher) = rows.get(row)?;
        let at = start(&text, positions[row], "regexp_substr")?;
        let mut search = matcher.search(&text, at, batch.context)?;
        let Some(found) = search.advance(occurrences[row], &mut [])? else {
            return Ok(Written::Null);
        };
        append(out, &text[found], matchers.encoding)?;
        Ok(Written::Text)
    })
}

pub fn replace(
    matchers: &Matchers,
    replacements: &Prepared<Result<Replacement>>,
    batch: &Batch<'_>,
) -> Result<Flat> {
    let (positions, occurrences) = (counts_or(batch, 3, 1), counts_or(batch, 4, 0));
    let (mut rows, mut replacements) = (matchers.rows(batch), replacements.rows(batch));
    let mut groups = Vec::new();
    batch.strings(batch.texts(0).text_bytes(), |row, out| {
        let (text, matcher) = rows.get(row)?;
        let at = start(&text, positions[row], "regexp_replace")?;
        // MySQL leaves an empty text alone, even where the pattern matches it.
        if !text.is_empty() {
            let search = matcher.search(&text, at, batch.context)?;
            let replacement = replacements.get(row);
            let reads_groups = replacement.as_ref().is_ok_and(|it| it.reads_groups);
            groups.resize(if reads_groups { search.groups.len() } else { 0 }, 0..0);
            let emit = |part: &[u8]| append(out, part, matchers.encoding);
            replace_matches(
                &text,
                search,
                occurrences[row],
                replacement,
                &mut groups,
                emit,
            )?;
        }
        Ok(Written::Text)
    })
}

/// Replaces one occurrence, or all if that is 0. A faulty replacement fails only at a match.
fn replace_matches(
    text: &[u8],
    mut search: Search<'_>,
    occurrence: i64,
    replacement: &Result<Replacement>,
    groups: &mut [Range<usize>],
    mut emit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut copied = 0;
    while let Some(found) = search.advance(occurrence, groups)? {
        emit(&text[copied..found.start])?;
        for piece in &replacement.as_ref().map_err(Error::clone)?.pieces {
            let (group, literal) = piece.resolve(search.groups)?;
            match group {
                Some(0) => emit(&text[found.clone()])?,
                Some(group) => emit(text.get(groups[group - 1].clone()).unwrap_or_default())?,
                None => {}
            }
            emit(literal)?;
        }
        copied = found.end;
        if occurrence != 0 {
            break;
        }
    }
    emit(&text[copied..])
}

fn counts_or<'a>(batch: &Batch<'a>, index: usize, default: i64) -> Cow<'a, [i64]> {
    match index < batch.args.len() {
        true => batch.counts(index),
        false => vec![default; batch.rows].into(),
    }
}

/// The byte at a position that counts characters from 1. It may be just past the last.
fn offset(text: &[u8], position: i64) -> Option<usize> {
    let Some(last_skipped) = usize::try_from(position).ok()?.checked_sub(2) else {
        return (position == 1).then_some(0);
    };
    let at = Charset::Utf8mb4.char_offset(text, last_skipped);
    (at < text.len()).then(|| at + Charset::Utf8mb4.char_offset(&text[at..], 1))
}

fn start(text: &[u8], position: i64, function: &str) -> Result<usize> {
    offset(text, position).ok_or_else(|| match position {
        1.. => Fault::OutOfBounds.into(),
        _ => {
            let message =
                format!("Incorrect parameters in the call to native function '{function}'");
            Error::new(Code::WRONG_PARAMETERS, message)
        }
    })
}

#[inline]
fn append(out: &mut Output<'_>, text: &[u8], encoding: Charset) -> Result<()> {
    let bytes = encoding.encode(text);
    if !out.make_room(bytes.len())? {
        return Err(Fault::ResultTooLong.into());
    }
    out.extend_from_slice(&bytes);
    Ok(())
}
