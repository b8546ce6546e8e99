//! What MySQL says about a value that does not fit.

use super::{Conversion, Input};
use crate::{Code, Error, Result, Value};

/// The most bytes of a value that a message quotes.
const QUOTED_BYTES: usize = 128;

impl Conversion<'_> {
    /// Whether a flawed value is an error rather than a warning.
    pub(super) fn is_strict(&self) -> bool {
        self.is_storing() && self.settings.sql_mode.strict
    }

    pub(super) fn warn(&mut self, flaw: Error) {
        (self.warn)(flaw);
    }

    /// Fails if strict, and otherwise warns so that the caller can make do.
    pub(super) fn complain(&mut self, flaw: Error) -> Result<()> {
        if self.is_strict() {
            return Err(flaw);
        }
        self.warn(flaw);
        Ok(())
    }

    /// Complains of a value that is of no use: it becomes zero in a column, and otherwise NULL.
    pub(super) fn reject(&mut self, flaw: Error) -> Result<Value> {
        self.complain(flaw)?;
        Ok(if self.is_storing() {
            Value::int(0)
        } else {
            Value::Null
        })
    }

    pub(super) fn out_of_range(&self) -> Error {
        self.placed(Code::OUT_OF_RANGE_FOR_COLUMN, "Out of range value")
    }

    pub(super) fn data_truncated(&self) -> Error {
        self.placed(Code::DATA_TRUNCATED, "Data truncated")
    }

    /// What strict mode calls too long, and a lax one calls `otherwise`.
    pub(super) fn too_long(&self, otherwise: Error) -> Error {
        match self.is_strict() {
            true => self.placed(Code::DATA_TOO_LONG, "Data too long"),
            false => otherwise,
        }
    }

    pub(super) fn incorrect(&self, code: Code, kind: &str, input: Input<'_>) -> Error {
        self.placed(
            code,
            &format!("Incorrect {kind} value: '{}'", self.quote(input)),
        )
    }

    pub(super) fn truncated_incorrect(&self, kind: &str, input: Input<'_>) -> Error {
        let message = format!("Truncated incorrect {kind} value: '{}'", self.quote(input));
        Error::new(Code::TRUNCATED_WRONG_VALUE, message)
    }

    pub(super) fn placed(&self, code: Code, message: &str) -> Error {
        match self.place {
            Some((name, row)) => {
                Error::new(code, format!("{message} for column '{name}' at row {row}"))
            }
            None => Error::new(code, message),
        }
    }

    pub(super) fn quote(&self, input: Input<'_>) -> String {
        let text = self.text_of(input);
        String::from_utf8_lossy(&text[..text.len().min(QUOTED_BYTES)]).into_owned()
    }
}
