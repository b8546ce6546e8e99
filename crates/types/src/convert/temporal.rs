//! Conversions to dates and times.

use std::borrow::Cow;

use super::{Conversion, Input};
use crate::temporal::{Date, DateTime, MAX_FRACTION_DIGITS, MICROS_PER_SECOND, Time};
use crate::{Code, DataType, Error, Result, Value, ValueRef};

impl Conversion<'_> {
    pub(super) fn date(&mut self, input: Input<'_>) -> Result<Value> {
        // A column rounds 23:59:59.5 up to the next day, and an expression does not.
        let digits = if self.is_storing() {
            0
        } else {
            MAX_FRACTION_DIGITS
        };
        self.with_datetime(input, "date", digits, |this, moment| {
            if this.is_storing() && moment.time() != Time::ZERO {
                let note = this.bad_temporal("date", input, this.data_truncated());
                this.warn(note);
            }
            Ok(Value::int(moment.date().0))
        })
    }

    pub(super) fn datetime(&mut self, input: Input<'_>, digits: u8) -> Result<Value> {
        self.with_datetime(input, "datetime", digits, |_, moment| {
            Ok(Value::int(moment.0))
        })
    }

    pub(super) fn timestamp(&mut self, input: Input<'_>, digits: u8) -> Result<Value> {
        self.with_datetime(input, "datetime", digits, |this, moment| {
            match moment.to_timestamp(&this.settings.time_zone) {
                Some(micros) => Ok(Value::int(micros)),
                None => this.reject(this.bad_temporal("datetime", input, this.out_of_range())),
            }
        })
    }

    /// Reads, checks and rounds a date and time, and hands it on if it is of any use.
    fn with_datetime(
        &mut self,
        input: Input<'_>,
        kind: &str,
        digits: u8,
        finish: impl FnOnce(&mut Self, DateTime) -> Result<Value>,
    ) -> Result<Value> {
        let unusable = if self.is_storing() { kind } else { "datetime" };
        let Some((moment, truncated)) = self.read_datetime(input) else {
            return self.reject(self.bad_temporal(unusable, input, self.data_truncated()));
        };
        let is_checked = self.is_storing() || !input.ty.is_temporal();
        if is_checked && !moment.date().is_allowed(self.settings.sql_mode) {
            return self.reject(self.bad_temporal(unusable, input, self.out_of_range()));
        }
        if truncated {
            self.complain(self.cut_temporal(kind, input, self.data_truncated()))?;
        }
        match self.round_moment(moment, digits) {
            Some(moment) => finish(self, moment),
            None => self.reject(crate::temporal::overflow("datetime")),
        }
    }

    /// A date and time, and whether some of the input was left over.
    fn read_datetime(&self, input: Input<'_>) -> Option<(DateTime, bool)> {
        if input.ty.is_temporal() {
            return Some((self.typed_datetime(input)?, false));
        }
        let parsed = if is_read_as_text(input.ty) {
            DateTime::parse(&self.temporal_text(input), &self.settings.time_zone)?
        } else {
            let (negative, whole, micros) = self.split_number(input);
            DateTime::from_number(whole, micros).filter(|_| !negative)?
        };
        Some((parsed.value, parsed.truncated))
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
        let Some((time, truncated)) = self.read_time(input) else {
            return self.reject(self.cut_temporal("time", input, self.out_of_range()));
        };
        if time != time.clamped() && !self.is_storing() {
            return self.reject(self.truncated_incorrect("time", input));
        }
        if time.0.abs() >= Time::MAX.0 && (truncated || time != time.clamped()) {
            self.complain(self.cut_temporal("time", input, self.out_of_range()))?;
        } else if truncated {
            self.complain(self.cut_temporal("time", input, self.data_truncated()))?;
        }
        Ok(Value::int(self.round_time(time.clamped(), digits).0))
    }

    /// A time, which may be out of range, and whether some of the input was left over.
    fn read_time(&self, input: Input<'_>) -> Option<(Time, bool)> {
        let time = match (input.value, input.ty) {
            (ValueRef::Exact(value), DataType::Time(_)) => Time(value.as_i128() as i64),
            (ValueRef::Bytes([]), _) if self.is_storing() => Time::ZERO,
            (_, ty) if ty.is_temporal() => self.typed_datetime(input)?.time(),
            (_, ty) if is_read_as_text(ty) => {
                let parsed = Time::parse(&self.temporal_text(input), &self.settings.time_zone)?;
                return Some((parsed.value, parsed.truncated));
            }
            _ => {
                let (negative, whole, micros) = self.split_number(input);
                let magnitude = Time::from_number(whole, micros)?;
                Time(if negative { -magnitude.0 } else { magnitude.0 })
            }
        };
        Some((time, false))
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

fn is_read_as_text(ty: &DataType) -> bool {
    !ty.is_numeric() && !matches!(ty, DataType::Bit(_) | DataType::Year)
}
