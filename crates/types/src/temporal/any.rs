//! A value whose kind shows only once it has been read.

use super::{Date, DateTime, MAX_FRACTION_DIGITS, MICROS_PER_DAY, Time};

/// What a string or a number turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporal {
    Date(Date),
    DateTime(DateTime),
    Time(Time),
}

/// Keeps a packed time from being negative.
const TIME_BIAS: i64 = 1 << 59;

impl Temporal {
    /// One number that is not negative, so that a column can hold values of any kind.
    #[inline]
    pub fn pack(self) -> i64 {
        match self {
            Temporal::Date(date) => i64::from(date.0) << 2,
            Temporal::DateTime(moment) => moment.0 << 2 | 1,
            Temporal::Time(time) => time.0.wrapping_add(TIME_BIAS) << 2 | 2,
        }
    }

    #[inline]
    pub fn unpack(packed: i64) -> Temporal {
        match (packed >> 2, packed & 3) {
            (date, 0) => Temporal::Date(Date(date as i32)),
            (moment, 1) => Temporal::DateTime(DateTime(moment)),
            (time, _) => Temporal::Time(Time(time - TIME_BIAS)),
        }
    }

    /// The zero date for a time.
    #[inline]
    pub fn date(self) -> Date {
        match self {
            Temporal::Date(date) => date,
            Temporal::DateTime(moment) => moment.date(),
            Temporal::Time(_) => Date::ZERO,
        }
    }

    #[inline]
    pub fn time(self) -> Time {
        match self {
            Temporal::Date(_) => Time::ZERO,
            Temporal::DateTime(moment) => moment.time(),
            Temporal::Time(time) => time,
        }
    }

    /// `None` for a time.
    #[inline]
    pub fn moment(self) -> Option<DateTime> {
        match self {
            Temporal::Date(date) => Some(date.into()),
            Temporal::DateTime(moment) => Some(moment),
            Temporal::Time(_) => None,
        }
    }

    /// The microseconds of a time, or else those since [day 0](Date::days).
    #[inline]
    pub fn micros(self) -> i64 {
        i64::from(self.date().days()) * MICROS_PER_DAY + self.time().0
    }

    /// Appends it, with a fraction only if it has one.
    pub fn write(self, out: &mut Vec<u8>) {
        let digits = match self.time().microsecond() {
            0 => 0,
            _ => MAX_FRACTION_DIGITS,
        };
        match self {
            Temporal::Date(date) => date.write(out),
            Temporal::DateTime(moment) => moment.write(out, digits),
            Temporal::Time(time) => time.write(out, digits),
        }
    }
}
