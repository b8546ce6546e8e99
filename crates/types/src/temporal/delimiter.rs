//! The delimiters in dates and times that MySQL still reads, but warns of.

use crate::scanner::is_space;
use crate::{Code, Error};

/// What follows each field of a date and time.
const STANDARD: &[u8; 5] = b"-- ::";

/// The first delimiter of a text that is not the standard one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OddDelimiter {
    position: usize,
    /// `None` if nothing should stand there.
    standard: Option<u8>,
}

impl OddDelimiter {
    /// Judges the `gap` at `position`, which follows the field of this index.
    pub(super) fn after_field(index: usize, gap: &[u8], position: usize) -> Option<OddDelimiter> {
        let standard = STANDARD[index];
        match gap {
            [first, ..] if *first != standard => Some(OddDelimiter {
                position,
                standard: Some(standard),
            }),
            [_, _, ..] => Some(OddDelimiter::superfluous(position + 1)),
            _ => None,
        }
    }

    pub(crate) fn leading(text: &[u8]) -> Option<OddDelimiter> {
        is_space(text.first()?).then_some(OddDelimiter::superfluous(0))
    }

    /// White space that is doubled, or ends the text.
    pub(super) fn spare_space(text: &[u8]) -> Option<OddDelimiter> {
        let is_spare = |&at: &usize| is_space(&text[at]) && text.get(at + 1).is_none_or(is_space);
        let position = (0..text.len()).find(is_spare)?;
        Some(OddDelimiter::superfluous(position))
    }

    fn superfluous(position: usize) -> OddDelimiter {
        OddDelimiter {
            position,
            standard: None,
        }
    }

    pub(crate) fn warning(self, text: &[u8], row: usize) -> Error {
        let (code, advice) = match self.standard.map(char::from) {
            Some(standard) => (
                Code::DEPRECATED_DELIMITER,
                format!("deprecated. Prefer the standard '{standard}'."),
            ),
            None => (
                Code::SUPERFLUOUS_DELIMITER,
                "superfluous and is deprecated. Please remove.".to_owned(),
            ),
        };
        let (position, value) = (self.position, String::from_utf8_lossy(text));
        let delimiter = match text[position] {
            space @ b'\t'..=b'\r' => space.escape_ascii().to_string(),
            other => char::from(other).to_string(),
        };
        let message = format!(
            "Delimiter '{delimiter}' in position {position} in datetime value '{value:.128}' \
             at row {row} is {advice}"
        );
        Error::new(code, message)
    }
}
