//! Messages on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use porpoise_syntax::{Piece, Place};
use porpoise_types::{Error, Span};
use unicode_width::UnicodeWidthStr;

/// How many characters of a long line are shown on each side of an error.
const CONTEXT: usize = 50;

/// Unlike `eprint!`, does not panic when standard error is closed.
pub fn say(message: impl Display) {
    let _ = write!(io::stderr(), "{message}");
}

/// Shows an error, and where in the script it arose.
pub fn error(error: &Error, piece: Option<&Piece>) {
    let place = piece.and_then(|Piece { text, place, .. }| {
        let exact = error.span().and_then(|span| excerpt(text, *place, span));
        let line = place.line;
        exact.or((line > 1).then(|| format!("in the statement at line {line}\n")))
    });
    say(format_args!("{error}\n{}", place.unwrap_or_default()));
}

pub fn warning(warning: &Error) {
    let (number, message) = (warning.code().number, warning.message());
    say(format_args!("Warning (Code {number}): {message}\n"));
}

/// The line and column of `span`, and that line with carets under it. `sql` begins at `start`.
fn excerpt(sql: &[u8], start: Place, span: Span) -> Option<String> {
    let is_newline = |byte: &u8| *byte == b'\n';
    // The end of the input is shown after its last word, not on a blank line below.
    let (head, tail) = sql.split_at_checked(span.start)?;
    let head = if tail.is_empty() {
        head.trim_ascii_end()
    } else {
        head
    };
    let Place { line, column } = start.after(head);
    let before = String::from_utf8_lossy(head.rsplit(is_newline).next()?);
    let rest = tail.split(is_newline).next()?;
    let marked = &rest[..rest.len().min(span.end.saturating_sub(span.start))];

    let before = match before.chars().count().saturating_sub(CONTEXT) {
        0 => printable(before.chars()),
        hidden => format!("...{}", printable(before.chars().skip(hidden))),
    };
    let rest = String::from_utf8_lossy(rest);
    let after = printable(rest.chars().take(CONTEXT));
    let more = if rest.chars().nth(CONTEXT).is_some() {
        "..."
    } else {
        ""
    };
    let marked = printable(String::from_utf8_lossy(marked).chars().take(CONTEXT));
    let (indent, carets) = (
        " ".repeat(before.width()),
        "^".repeat(marked.width().max(1)),
    );
    Some(format!(
        "at line {line}, column {column}:\n  {before}{after}{more}\n  {indent}{carets}\n"
    ))
}

/// Tabs and other control characters become spaces, so that the carets line up.
fn printable(text: impl Iterator<Item = char>) -> String {
    text.map(|c| if c.is_control() { ' ' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pointing_at(word: &str, sql: &str) -> String {
        let start = sql.rfind(word).unwrap();
        let end = start + word.len();
        excerpt(sql.as_bytes(), Place::START, Span { start, end }).unwrap()
    }

    #[test]
    fn carets_line_up_under_wide_characters() {
        assert_eq!(
            pointing_at("né", "SELECT\n\t'中', né\nFROM t"),
            "at line 2, column 7:\n   '中', né\n         ^^\n"
        );
    }

    #[test]
    fn the_end_of_the_input_follows_its_last_word() {
        assert_eq!(
            pointing_at("", "1 +\n"),
            "at line 1, column 4:\n  1 +\n     ^\n"
        );
    }

    #[test]
    fn a_long_line_is_cut_around_the_error() {
        let shown = pointing_at("x", &format!("{0}x{0}", "(".repeat(100_000)));
        assert!(shown.starts_with("at line 1, column 100001:\n  ...(("));
        assert!(shown.len() < 250);
    }

    #[test]
    fn a_span_outside_the_text_shows_nothing() {
        assert_eq!(excerpt(b"x", Place::START, Span { start: 5, end: 6 }), None);
    }
}
