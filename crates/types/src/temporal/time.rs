//! Times of day and durations.

use super::{MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND, resolution};
use crate::digits::write_padded;

/// Signed microseconds. The parts of a negative time are those of its magnitude.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Time {
    pub const ZERO: Time = Time(0);
    /// 838:59:59.
    pub const MAX: Time = Time(839 * MICROS_PER_HOUR - MICROS_PER_SECOND);

    /// The hours may be past [`Time::MAX`]: see [`Time::clamped`].
    #[inline]
    pub fn new(hour: u64, minute: u64, second: u64) -> Option<Time> {
        let valid = hour <= i32::MAX as u64 && minute < 60 && second < 60;
        valid.then(|| Time((hour * 3600 + minute * 60 + second) as i64 * MICROS_PER_SECOND))
    }

    #[inline]
    pub fn hour(self) -> u32 {
        (self.0 / MICROS_PER_HOUR).unsigned_abs() as u32
    }

    #[inline]
    pub fn minute(self) -> u32 {
        (self.0 / MICROS_PER_MINUTE % 60).unsigned_abs() as u32
    }

    #[inline]
    pub fn second(self) -> u32 {
        (self.0 / MICROS_PER_SECOND % 60).unsigned_abs() as u32
    }

    #[inline]
    pub fn microsecond(self) -> u32 {
        (self.0 % MICROS_PER_SECOND).unsigned_abs() as u32
    }

    /// The nearest time within the range of TIME.
    #[inline]
    pub fn clamped(self) -> Time {
        Time(self.0.clamp(-Time::MAX.0, Time::MAX.0))
    }

    /// Rounds to `digits` digits of fraction, half away from zero.
    pub fn round(self, digits: u8) -> Time {
        let step = resolution(digits);
        Time(self.0.saturating_add(self.0.signum() * (step / 2)) / step * step)
    }

    /// Drops all but `digits` digits of fraction.
    #[inline]
    pub fn truncate(self, digits: u8) -> Time {
        Time(self.0 - self.0 % resolution(digits))
    }

    /// The number `HHMMSS.ffffff`, times a million.
    pub fn to_number(self) -> i128 {
        let whole =
            i128::from(self.hour()) * 10_000 + i128::from(self.minute() * 100 + self.second());
        let magnitude = whole * i128::from(MICROS_PER_SECOND) + i128::from(self.microsecond());
        i128::from(self.0.signum()) * magnitude
    }

    /// Appends `HH:MM:SS` and `digits` digits of fraction.
    pub fn write(self, out: &mut Vec<u8>, digits: u8) {
        if self.0 < 0 {
            out.push(b'-');
        }
        write_padded(out, self.hour().into(), 2);
        for part in [self.minute(), self.second()] {
            out.push(b':');
            write_padded(out, part.into(), 2);
        }
        if digits > 0 {
            out.push(b'.');
            let fraction = u64::from(self.microsecond()) / resolution(digits) as u64;
            write_padded(out, fraction, digits.into());
        }
    }
}
