//! How the functions of dates and times read a string or a number, which is not quite as CAST does.

use super::{Conversion, Input};
use crate::temporal::{Date, DateTime, MAX_FRACTION_DIGITS, Parsed, Temporal};
use crate::{Code, Collation, DataType, Error, Result, Settings, SqlMode, ValueRef};

/// What a function wants of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// A date, with or without a time, whose month or day may be zero in any SQL mode.
    PartialDate,
    /// A date, with or without a time, whose month and day are not zero in any SQL mode.
    WholeDate,
    /// A time, or else a date with a time.
    Time,
}

/// Reads a value that has no temporal type. Warns if it gives `None`.
pub fn read_temporal(
    value: ValueRef<'_>,
    ty: &DataType,
    reading: Reading,
    settings: &Settings,
    warn: &mut dyn FnMut(Error),
) -> Result<Option<Temporal>> {
    let mut conversion = Conversion {
        settings,
        warn,
        place: None,
    };
    conversion.read(Input { value, ty }, reading)
}

impl Conversion<'_> {
    fn read(&mut self, input: Input<'_>, reading: Reading) -> Result<Option<Temporal>> {
        match reading {
            _ if *input.ty == DataType::Json => self.read_json(input, reading),
            Reading::Time => self.checked_time(input),
            _ => Ok(self.read_date(input, reading)),
        }
    }

    fn read_json(&mut self, input: Input<'_>, reading: Reading) -> Result<Option<Temporal>> {
        let ty = match reading {
            Reading::Time => DataType::Time(MAX_FRACTION_DIGITS),
            _ => DataType::DateTime(MAX_FRACTION_DIGITS),
        };
        // The cast says whether the document is of use, and its text says what it holds.
        let (cast, document) = (self.run(input, &ty)?, self.text_of(input));
        let (false, [b'"', text @ .., b'"']) = (cast.is_null(), &*document) else {
            return Ok(None);
        };
        let value = ValueRef::Bytes(text);
        let ty = &DataType::varchar(u32::MAX, Collation::DEFAULT);
        self.read(Input { value, ty }, reading)
    }

    fn read_date(&mut self, input: Input<'_>, reading: Reading) -> Option<Temporal> {
        let parsed = self.read_datetime(input);
        let Some(parsed) = parsed.filter(|parsed| self.suits(parsed, input, reading)) else {
            self.warn(self.incorrect(Code::TRUNCATED_WRONG_VALUE, "datetime", input));
            return None;
        };
        if parsed.truncated {
            self.warn(self.truncated_incorrect(parsed.kind(), input));
        }
        self.warn_of_delimiter(parsed.odd_delimiter, input);
        Some(match parsed.has_both {
            true => Temporal::DateTime(parsed.value),
            false => Temporal::Date(parsed.value.date()),
        })
    }

    fn suits(&self, parsed: &Parsed<DateTime>, input: Input<'_>, reading: Reading) -> bool {
        let (date, mode) = (parsed.value.date(), self.settings.sql_mode);
        let (is_whole, is_text) = (reading == Reading::WholeDate, self.reads_as_text(input));
        if date == Date::ZERO && !is_whole {
            return !(mode.no_zero_date && is_text && parsed.value.0 == 0);
        }
        // A number of seven digits is a date only where its parts may be zero.
        let is_short = !is_text && !parsed.has_both && date.year() < 1000;
        let mode = SqlMode {
            no_zero_date: true,
            no_zero_in_date: is_whole,
            ..mode
        };
        date.is_allowed(mode) && !(is_whole && is_short)
    }
}
