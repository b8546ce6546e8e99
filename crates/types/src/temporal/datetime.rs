//! Dates with a time of day.

use std::ops::Range;

use super::{Date, MICROS_PER_DAY, MICROS_PER_SECOND, Occurs, Time, TimeZone};

/// `date << 37 | microsecond of the day`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DateTime(pub i64);

impl DateTime {
    pub const ZERO: DateTime = DateTime(0);
    pub const DATE_SHIFT: u32 = 37;
    /// The instants that a TIMESTAMP column holds.
    pub const TIMESTAMPS: Range<i64> = MICROS_PER_SECOND..(1 << 31) * MICROS_PER_SECOND;

    /// Joins a date and a time that lies within the day.
    #[inline]
    pub fn new(date: Date, time: Time) -> DateTime {
        DateTime(i64::from(date.0) << DateTime::DATE_SHIFT | time.0)
    }

    /// The moment `time` after the start of `date`, which may be on another day.
    pub fn carrying(date: Date, time: Time) -> Option<DateTime> {
        if (0..MICROS_PER_DAY).contains(&time.0) {
            return Some(DateTime::new(date, time));
        }
        DateTime::from(date).add_micros(time.0)
    }

    #[inline]
    pub fn date(self) -> Date {
        Date((self.0 >> DateTime::DATE_SHIFT) as i32)
    }

    #[inline]
    pub fn time(self) -> Time {
        Time(self.0 & ((1 << DateTime::DATE_SHIFT) - 1))
    }

    #[inline]
    pub fn from_epoch_micros(micros: i64) -> Option<DateTime> {
        let date = Date::from_epoch_days(micros.div_euclid(MICROS_PER_DAY) as i32)?;
        Some(DateTime::new(date, Time(micros.rem_euclid(MICROS_PER_DAY))))
    }

    /// Microseconds since 1970-01-01 00:00. `None` for a partial date.
    #[inline]
    pub fn to_epoch_micros(self) -> Option<i64> {
        let days = i64::from(self.date().to_epoch_days()?);
        days.checked_mul(MICROS_PER_DAY)?.checked_add(self.time().0)
    }

    /// How a TIMESTAMP reads in a zone.
    pub fn from_timestamp(micros: i64, zone: &TimeZone) -> DateTime {
        zone.clock().show(micros)
    }

    /// The TIMESTAMP that reads so in a zone, if that type's range has exactly one. Other
    /// TIMESTAMPs then compare with it as their local times do.
    pub fn to_timestamp(self, zone: &TimeZone) -> Option<i64> {
        if self == DateTime::ZERO {
            return Some(0);
        }
        let (instant, occurs) = zone.clock().instant(self.to_epoch_micros()?);
        (occurs == Occurs::Once && DateTime::TIMESTAMPS.contains(&instant)).then_some(instant)
    }

    pub fn add_micros(self, micros: i64) -> Option<DateTime> {
        DateTime::from_epoch_micros(self.to_epoch_micros()?.checked_add(micros)?)
    }

    /// Rounds to `digits` digits of fraction. `None` if that carries into a day that is not there.
    pub fn round(self, digits: u8) -> Option<DateTime> {
        DateTime::carrying(self.date(), self.time().round(digits))
    }

    /// Drops all but `digits` digits of fraction.
    #[inline]
    pub fn truncate(self, digits: u8) -> DateTime {
        DateTime::new(self.date(), self.time().truncate(digits))
    }

    /// The number `YYYYMMDDHHMMSS.ffffff`, times a million.
    pub fn to_number(self) -> i128 {
        i128::from(self.date().to_number()) * 1_000_000_000_000 + self.time().to_number()
    }

    /// Appends `YYYY-MM-DD HH:MM:SS` and `digits` digits of fraction.
    pub fn write(self, out: &mut Vec<u8>, digits: u8) {
        self.date().write(out);
        out.push(b' ');
        self.time().write(out, digits);
    }
}

impl From<Date> for DateTime {
    #[inline]
    fn from(date: Date) -> DateTime {
        DateTime::new(date, Time::ZERO)
    }
}
