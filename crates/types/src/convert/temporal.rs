//! Conversions to dates and times.

use std::borrow::Cow;

use super::{Conversion, Input};
use crate::temporal::{
    Date, DateTime, MAX_FRACTION_DIGITS, MICROS_PER_SECOND, Occurs, OddDelimiter, Parsed, Temporal,
    Time,
};
use crate::{Code, DataType, Error, Result, SqlMode, Value, ValueRef};

impl Conversion<'_> {
    pub(super) fn date(&mut self, input: Input<'_>) -> Result<Value> {
        // A column rounds 23:59:59.5 up to the next day, and an expression does not.
        let digits = if self.is_storing() {
            0
        } else {
            MAX_FRACTION_DIGITS
        };
        self.with_datetime(input, "date", digits, |this, read| {
            let moment = read.value;
            if this.is_storing() && moment.time() != Time::ZERO {
                let note = this.bad_temporal("date", input, this.data_truncated());
                this.warn(note);
            }
            Ok(Value::int(moment.date().0))
        })
    }

    pub(super) fn datetime(&mut self, input: Input<'_>, digits: u8) -> Result<Value> {
        self.with_datetime(input, "datetime", digits, |_, read| {
            Ok(Value::int(read.value.0))
        })
    }

    pub(super) fn timestamp(&mut self, input: Input<'_>, digits: u8) -> Result<Value> {
        self.with_datetime(input, "datetime", digits, |this, read| {
            if read.value == DateTime::ZERO {
                return Ok(Value::int(0));
            }
            let found = this.instant_of(read, digits);
            let found = found.filter(|(instant, _)| DateTime::TIMESTAMPS.contains(instant));
            let Some((instant, occurs)) = found else {
                return this.reject(this.bad_temporal("datetime", input, this.out_of_range()));
            };
            if occurs == Occurs::Never {
                this.complain(this.bad_temporal("datetime", input, this.skipped_time()))?;
            }
            Ok(Value::int(instant))
        })
    }

    /// A value that knows its instant keeps it, even where clocks show the same time twice.
    fn instant_of(&self, read: Parsed<DateTime>, digits: u8) -> Option<(i64, Occurs)> {
        if let Some(instant) = read.instant {
            return Some((self.round_time(Time(instant), digits).0, Occurs::Once));
        }
        let exists = read.value.date().is_allowed(SqlMode::default());
        let local = read.value.to_epoch_micros().filter(|_| exists)?;
        Some(self.settings.time_zone.clock().instant(local))
    }

    fn skipped_time(&self) -> Error {
        let (name, row) = self.place.unwrap_or_default();
        let message = format!("Invalid TIMESTAMP value in column '{name}' at row {row}");
        Error::new(Code::INVALID_TIMESTAMP, message)
    }

    /// Reads, checks and rounds a date and time, and hands it on if it is of any use.
    fn with_datetime(
        &mut self,
        input: Input<'_>,
        kind: &str,
        digits: u8,
        finish: impl FnOnce(&mut Self, Parsed<DateTime>) -> Result<Value>,
    ) -> Result<Value> {
        let unusable = if self.is_storing() { kind } else { "datetime" };
        let Some(read) = self.read_datetime(input) else {
            return self.reject(self.bad_temporal(unusable, input, self.data_truncated()));
        };
        let is_checked = self.is_storing() || !input.ty.is_temporal();
        if is_checked && !read.value.date().is_allowed(self.settings.sql_mode) {
            return self.reject(self.bad_temporal(unusable, input, self.out_of_range()));
        }
        if read.truncated && self.reads_as_text(input) {
            let kind = if self.is_storing() { kind } else { read.kind() };
            self.complain(self.cut_temporal(kind, input, self.data_truncated()))?;
        }
        self.warn_of_delimiter(read.odd_delimiter, input);
        match self.round_moment(read.value, digits) {
            Some(value) => finish(self, Parsed { value, ..read }),
            None => self.reject(crate::temporal::overflow("datetime")),
        }
    }

    /// A date and time that is not yet checked.
    pub(super) fn read_datetime(&self, input: Input<'_>) -> Option<Parsed<DateTime>> {
        if input.ty.is_temporal() {
            let instant = match (input.value, input.ty) {
                (ValueRef::Exact(held), DataType::Timestamp(_)) => Some(held.as_i128() as i64),
                _ => None,
            };
            let typed = Parsed::plain(self.typed_datetime(input)?);
            return Some(Parsed { instant, ..typed });
        }
        if self.reads_as_text(input) {
            return DateTime::parse(&self.temporal_text(input), &self.settings.time_zone);
        }
        let (negative, whole, micros) = self.split_number(input);
        DateTime::from_number(whole, micros).filter(|_| !negative)
    }

    pub(super) fn reads_as_text(&self, input: Input<'_>) -> bool {
        match input.ty {
            DataType::Bit(_) => !self.is_storing(),
            ty => !ty.is_numeric() && *ty != DataType::Year,
        }
    }

    pub(super) fn warn_of_delimiter(&mut self, odd: Option<OddDelimiter>, input: Input<'_>) {
        if let Some(odd) = odd {
            let row = self.place.map_or(1, |(_, row)| row);
            self.warn(odd.warning(&self.text_of(input), row));
        }
    }

    /// The moment that a value of a temporal type stands for. A TIME counts from today.
    pub(super) fn typed_datetime(&self, input: Input<'_>) -> Option<DateTime> {
        let ValueRef::Exact(value) = input.value else {
            return None;
        };
        let (held, zone) = (value.as_i128() as i64, &self.settings.time_zone);
        match input.ty {
            DataType::Date => Some(Date(held as i32).into()),
            DataType::DateTime(_) => Some(DateTime(held)),
            DataType::Timestamp(_) => Some(DateTime::from_timestamp(held, zone)),
            DataType::Time(_) => {
                let today = DateTime::from_timestamp(self.settings.now, zone).date();
                DateTime::carrying(today, Time(held))
            }
            _ => None,
        }
    }

    pub(super) fn time(&mut self, input: Input<'_>, digits: u8) -> Result<Value> {
        Ok(match self.checked_time(input)? {
            Some(read) => Value::int(self.round_time(read.time().clamped(), digits).0),
            None if self.is_storing() => Value::int(0),
            None => Value::Null,
        })
    }

    /// Reads a time, or a date and time, and reports its flaws. Only a column takes one that is
    /// out of range.
    pub(super) fn checked_time(&mut self, input: Input<'_>) -> Result<Option<Temporal>> {
        let Some(read) = self.read_time(input) else {
            self.complain(self.cut_temporal("time", input, self.out_of_range()))?;
            if let ValueRef::Bytes(text) = input.value {
                self.warn_of_delimiter(OddDelimiter::leading(text), input);
            }
            return Ok(None);
        };
        let time = read.value.time();
        if time != time.clamped() && !self.is_storing() {
            self.warn(self.truncated_incorrect("time", input));
            return Ok(None);
        }
        if time.0.abs() >= Time::MAX.0 && (read.truncated || time != time.clamped()) {
            self.complain(self.cut_temporal("time", input, self.out_of_range()))?;
        } else if read.truncated {
            self.complain(self.cut_temporal("time", input, self.data_truncated()))?;
        }
        self.warn_of_delimiter(read.odd_delimiter, input);
        Ok(Some(read.value))
    }

    fn read_time(&self, input: Input<'_>) -> Option<Parsed<Temporal>> {
        let time = match (input.value, input.ty) {
            (ValueRef::Exact(value), DataType::Time(_)) => Time(value.as_i128() as i64),
            (ValueRef::Bytes([]), _) if self.is_storing() => Time::ZERO,
            (_, ty) if ty.is_temporal() => self.typed_datetime(input)?.time(),
            _ => return self.read_untyped_time(input),
        };
        Some(Parsed::plain(Temporal::Time(time)))
    }

    /// A date that comes with the time must exist, though in text it may be partial.
    fn read_untyped_time(&self, input: Input<'_>) -> Option<Parsed<Temporal>> {
        let is_text = self.reads_as_text(input);
        let read = if is_text {
            Temporal::parse_time(&self.temporal_text(input), &self.settings.time_zone)?
        } else {
            let (negative, whole, micros) = match (input.value, input.ty) {
                // An expression reads an integer as signed, so that a large one wraps.
                (ValueRef::Exact(number), DataType::Int(_)) if !self.is_storing() => {
                    let signed = number.as_i128() as i64;
                    (signed < 0, signed.unsigned_abs(), 0)
                }
                _ => self.split_number(input),
            };
            Parsed::plain(Temporal::from_time_number(negative, whole, micros)?)
        };
        let mode = SqlMode {
            no_zero_date: false,
            no_zero_in_date: !is_text,
            ..self.settings.sql_mode
        };
        read.value.date().is_allowed(mode).then_some(read)
    }

    /// A number's sign, whole part and millionths.
    fn split_number(&self, input: Input<'_>) -> (bool, u64, i64) {
        // MySQL reads nanoseconds, which it then rounds or drops.
        let dropped = if self.truncates() { 3 } else { 0 };
        let scaled = self.number_of(input).scaled(MAX_FRACTION_DIGITS + dropped);
        let magnitude = scaled.to_i128().map_or(u128::MAX, i128::unsigned_abs);
        let magnitude = magnitude / 10_u128.pow(dropped.into());
        let unit = MICROS_PER_SECOND as u128;
        let whole = (magnitude / unit).try_into().unwrap_or(u64::MAX);
        (scaled.is_negative(), whole, (magnitude % unit) as i64)
    }

    fn truncates(&self) -> bool {
        self.settings.sql_mode.time_truncate_fractional
    }

    pub(super) fn round_moment(&self, moment: DateTime, digits: u8) -> Option<DateTime> {
        match self.truncates() {
            true => Some(moment.truncate(digits)),
            false => moment.round(digits),
        }
    }

    pub(super) fn round_time(&self, time: Time, digits: u8) -> Time {
        match self.truncates() {
            true => time.truncate(digits),
            false => time.round(digits),
        }
    }

    /// The text to parse, without a seventh digit of fraction if that must not round the sixth.
    fn temporal_text<'v>(&self, input: Input<'v>) -> Cow<'v, [u8]> {
        let mut text = self.text_of(input);
        if self.truncates()
            && let Some(point) = memchr::memrchr(b'.', &text)
        {
            let fraction = text.to_mut()[point + 1..].iter_mut();
            let mut digits = fraction.take_while(|byte| byte.is_ascii_digit());
            if let Some(seventh) = digits.nth(MAX_FRACTION_DIGITS.into()) {
                *seventh = b'0';
            }
        }
        text
    }

    /// The complaint about an unusable value, for which a lax column has its own words.
    fn bad_temporal(&self, kind: &str, input: Input<'_>, if_lax: Error) -> Error {
        if self.is_storing() && !self.is_strict() {
            return if_lax;
        }
        self.incorrect(Code::TRUNCATED_WRONG_VALUE, kind, input)
    }

    /// The complaint about a value of which only a part was usable.
    fn cut_temporal(&self, kind: &str, input: Input<'_>, if_lax: Error) -> Error {
        match self.is_storing() {
            true => self.bad_temporal(kind, input, if_lax),
            false => self.truncated_incorrect(kind, input),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Field, Settings, TimeZone, convert};

    /// MySQL goes through local time here, and so moves the value back by an hour.
    #[test]
    fn a_copied_timestamp_keeps_its_instant_in_an_overlap() {
        let settings = Settings {
            time_zone: TimeZone::find(b"Europe/Berlin").unwrap().unwrap(),
            ..Settings::default()
        };
        let field = Field {
            name: "at".to_owned(),
            ty: DataType::Timestamp(0),
            nullable: true,
        };
        let (second_half_past_two, from) = (
            Value::int(1_729_992_600 * MICROS_PER_SECOND),
            DataType::Timestamp(3),
        );
        let stored = convert::assign(
            second_half_past_two.as_ref(),
            &from,
            &field,
            1,
            &settings,
            &mut drop,
        );
        assert_eq!(stored, Ok(second_half_past_two));
    }
}
