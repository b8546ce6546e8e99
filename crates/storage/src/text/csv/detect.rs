//! Working out a file's dialect, and where its table starts and ends.

use std::ops::Range;

use super::header::Sample;
use super::{Dialect, Table};
use crate::files::{COPY_BYTES, has_extension};
use crate::text::Options;
use crate::text::file::check_utf8;
use crate::text::flaw::{Checked, Flaw};
use crate::text::split::{Layout, MAX_ROW_BYTES, Text, next_line};
use crate::text::survey::Survey;

const DELIMITERS: [u8; 4] = *b"|,;\t";

/// The likely layout, and the one to try if the file turns out not to have it.
type Layouts = (Box<dyn Layout>, Option<Box<dyn Layout>>);

pub fn layouts(survey: &Survey<'_>, start: u64) -> Checked<Layouts> {
    let Survey {
        text,
        options,
        memory,
        ..
    } = survey;
    let start = skip_lines(survey, start, options.skip.unwrap_or(0))?;
    let (start, declared) = read_sep_line(survey, start)?;
    let end = skip_last_lines(survey, start..text.size(), options.skip_last.unwrap_or(0))?;
    let mut length = COPY_BYTES as u64;
    loop {
        let head = text.load(start..end.min(start + length), memory)?;
        let head = Text {
            bytes: &head.bytes,
            is_whole: end <= start + length,
        };
        let (likely, other) = choose(head, options.delimiter.or(declared), survey);
        if likely.is_sufficient() || head.is_whole || length >= MAX_ROW_BYTES as u64 {
            let layout = |sample: Sample| -> Checked<Box<dyn Layout>> {
                check_encoding(&head.bytes[..sample.length()]).map_err(|flaw| flaw.after(start))?;
                let table = sample
                    .into_table(start..end, options)
                    .map_err(|flaw| flaw.after(start))?;
                check_no_totals(survey, &table)?;
                Ok(Box::new(table))
            };
            return match (layout(likely), other.map(layout)) {
                (Err(_), Some(other)) => Ok((other?, None)),
                (likely, other) => Ok((likely?, other.and_then(Result::ok))),
            };
        }
        length *= 4;
    }
}

/// Takes the delimiter under which the most rows are equally wide.
fn choose(head: Text<'_>, delimiter: Option<u8>, survey: &Survey<'_>) -> (Sample, Option<Sample>) {
    let options = survey.options;
    let sample = |delimiter| Sample::new(head, Dialect::new(delimiter, options));
    let batch = Dialect::batch(head.bytes, options).map(|dialect| Sample::new(head, dialect));
    let delimiter = delimiter.unwrap_or_else(|| {
        let is_tsv = has_extension(survey.path, "tsv") || has_extension(survey.path, "tab");
        let usual = if is_tsv { b'\t' } else { b',' };
        let score = |sample: &Sample| {
            let delimiter = sample.dialect.delimiter;
            Some((sample.regularity(options)?, delimiter == usual, delimiter))
        };
        let is_free = |&byte: &u8| ![options.quote, options.escape].contains(&Some(Some(byte)));
        let candidates = DELIMITERS.into_iter().filter(is_free);
        let scores = candidates.filter_map(|delimiter| score(&sample(delimiter)));
        let best = scores.chain(batch.as_ref().and_then(score)).max();
        best.map_or(usual, |(.., delimiter)| delimiter)
    });
    match batch {
        Some(batch) if delimiter == b'\t' => (batch, Some(sample(delimiter))),
        _ => (sample(delimiter), None),
    }
}

impl Dialect {
    fn new(delimiter: u8, options: &Options) -> Dialect {
        let quote = options.quote.unwrap_or(Some(b'"'));
        let nulls = match &options.null {
            Some(null) => vec![null.clone()],
            None if delimiter == b'\t' => vec![r"\N".into(), "NULL".into()],
            None => vec![r"\N".into()],
        };
        Dialect {
            delimiter,
            quote,
            escape: options.escape.flatten().filter(|&byte| Some(byte) != quote),
            is_batch: false,
            nulls,
            trims: options.trim.unwrap_or(false),
        }
    }

    /// MySQL's dialect, unless the options or the first line rule it out.
    fn batch(head: &[u8], options: &Options) -> Option<Dialect> {
        let line = &head[..next_line(head, 0).unwrap_or(head.len())];
        let has_quotes = line
            .split(|&byte| byte == b'\t')
            .any(|cell| cell.starts_with(b"\""));
        let is_open = options.quote.is_none() && options.escape.is_none();
        (is_open && !has_quotes && !line.contains(&b'\r')).then(|| Dialect {
            quote: None,
            escape: Some(b'\\'),
            is_batch: true,
            ..Dialect::new(b'\t', options)
        })
    }
}

fn check_encoding(head: &[u8]) -> Checked<()> {
    check_utf8(head)?;
    let line = &head[..next_line(head, 0).unwrap_or(head.len())];
    if line.contains(&0) {
        let cause =
            "it has NUL bytes; if it is UTF-16 text, use encoding => 'utf-16le' or 'utf-16be'";
        return Err(Flaw::new(0, cause));
    }
    Ok(())
}

/// A first line such as `sep=;` tells Excel the delimiter.
fn read_sep_line(survey: &Survey<'_>, start: u64) -> Checked<(u64, Option<u8>)> {
    let head = survey
        .text
        .load(start..survey.text.size().min(start + 9), survey.memory)?;
    let line = &head.bytes[..next_line(&head.bytes, 0).unwrap_or(0)];
    Ok(match line.strip_prefix(b"\"").unwrap_or(line) {
        [b's', b'e', b'p', b'=', delimiter, b'"' | b'\r' | b'\n', ..]
            if !b"\"\r".contains(delimiter) =>
        {
            (start + line.len() as u64, Some(*delimiter))
        }
        _ => (start, None),
    })
}

fn skip_lines(survey: &Survey<'_>, mut start: u64, mut count: usize) -> Checked<u64> {
    let size = survey.text.size();
    while count > 0 && start < size {
        survey.opening.control.check()?;
        // One byte more, to see all of a CRLF.
        let text = survey.text.load(
            start..size.min(start + COPY_BYTES as u64 + 1),
            survey.memory,
        )?;
        let (stop, mut at) = (text.bytes.len().min(COPY_BYTES), 0);
        while count > 0 && at < stop {
            let next = next_line(&text.bytes, at)
                .filter(|&next| next <= stop || text.bytes[stop - 1] == b'\r');
            (at, count) = next.map_or((stop, count), |next| (next, count - 1));
        }
        start += at as u64;
    }
    Ok(start)
}

/// Where the last line that is not blank starts, unless it is the first.
fn last_line(text: &[u8]) -> Option<usize> {
    let is_content = |byte: &u8| !byte.is_ascii_whitespace() && !DELIMITERS.contains(byte);
    let last = text.iter().rposition(is_content)?;
    Some(memchr::memrchr2(b'\n', b'\r', &text[..last])? + 1)
}

fn tail_start(body: &Range<u64>) -> u64 {
    body.start.max(body.end.saturating_sub(COPY_BYTES as u64))
}

fn skip_last_lines(survey: &Survey<'_>, body: Range<u64>, count: usize) -> Checked<u64> {
    let base = tail_start(&body);
    let tail = survey.text.load(base..body.end, survey.memory)?;
    let end = (0..count).try_fold(tail.bytes.len(), |end, _| last_line(&tail.bytes[..end]));
    let too_many = || Flaw::new(0, "skip_last must leave a line, and covers at most 64 KiB");
    Ok(base + end.ok_or_else(too_many)? as u64)
}

/// A row of totals would be counted twice by every sum.
fn check_no_totals(survey: &Survey<'_>, table: &Table) -> Checked<()> {
    let base = tail_start(&table.body);
    let tail = survey.text.load(base..table.body.end, survey.memory)?;
    let Some(start) = last_line(&tail.bytes).filter(|_| survey.options.skip_last.is_none()) else {
        return Ok(());
    };
    let line = Text {
        bytes: &tail.bytes[start..],
        is_whole: true,
    };
    if Sample::new(line, table.dialect.clone()).starts_with_totals() {
        let cause = "the row looks like totals; leave it out with skip_last => 1, or keep it with skip_last => 0";
        return Err(Flaw::new(start, cause).after(base));
    }
    Ok(())
}
