//! Syntax errors, and refusals of valid SQL.

use porpoise_types::{Code, Error, Result};

use super::Parser;
use crate::lexer::TokenKind;

/// How much of the statement MySQL quotes.
const NEAR_CHARACTERS: usize = 80;

impl Parser<'_> {
    /// A syntax error at the next token.
    pub fn expected(&self, what: &str) -> Error {
        let token = self.peek();
        let rest = self.source[token.span.start..self.end.span.start].trim_ascii_end();
        let rest = &rest[..rest.len().min(NEAR_CHARACTERS * char::MAX.len_utf8())];
        let near: String = String::from_utf8_lossy(rest)
            .chars()
            .take(NEAR_CHARACTERS)
            .collect();
        let before = match token.kind {
            TokenKind::End => self.span_from(0).end,
            _ => token.span.start,
        };
        let line = self.first_line + memchr::memchr_iter(b'\n', &self.source[..before]).count();
        let cause = match token.kind {
            TokenKind::Invalid => "unclosed or malformed literal or comment".to_owned(),
            _ => match invisible(self.text(token)) {
                Some(character) => format!("expected {what}, but found {character}"),
                None => format!("expected {what}"),
            },
        };
        let message =
            format!("You have an error in your SQL syntax; {cause} near '{near}' at line {line}");
        Error::new(Code::PARSE, message).at(token.span)
    }

    /// The refusal of a feature that begins at the next token.
    pub(super) fn unsupported(&self, feature: &str) -> Error {
        Error::unsupported(feature).at(self.peek().span)
    }

    /// Refuses any of the phrases, naming it with `context` in front.
    pub(super) fn refuse(&self, context: &str, phrases: &[&str]) -> Result<()> {
        match phrases.iter().find(|phrase| self.at(phrase)) {
            Some(phrase) => Err(self.unsupported(format!("{context} {phrase}").trim_start())),
            None => Ok(()),
        }
    }

    /// Refuses any of the phrases, naming the feature that it begins.
    pub(super) fn refuse_features(&self, features: &[(&str, &str)]) -> Result<()> {
        match self.look_up(features) {
            Some(feature) => Err(self.unsupported(feature)),
            None => Ok(()),
        }
    }
}

/// Names what comes along unseen when SQL is copied from a web page or a terminal.
fn invisible(token: &[u8]) -> Option<&'static str> {
    match token {
        [0x1b] => Some("a terminal's escape code"),
        _ => memchr::memmem::find(token, "\u{A0}".as_bytes()).map(|_| "a no-break space"),
    }
}
