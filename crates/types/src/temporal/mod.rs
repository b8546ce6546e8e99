//! Dates, times and intervals.
//!
//! [`Date`], [`DateTime`] and [`Time`] wrap the integers that columns hold, so wrapping is free.

mod any;
mod date;
mod datetime;
mod delimiter;
mod formatted;
mod interval;
mod locale;
mod parse;
mod standard;
mod time;
mod week;
mod zone;

pub use any::Temporal;
pub use date::{Date, with_century};
pub use datetime::DateTime;
pub use delimiter::OddDelimiter;
pub use interval::{Interval, IntervalUnit};
pub use locale::{Locale, Names};
pub use parse::Parsed;
pub use time::Time;
pub use week::WeekMode;
pub use zone::{Clock, Occurs, Rules, TimeZone};

/// The most digits that a fraction of a second has.
pub const MAX_FRACTION_DIGITS: u8 = 6;

pub const MICROS_PER_SECOND: i64 = 1_000_000;
pub const MICROS_PER_MINUTE: i64 = 60 * MICROS_PER_SECOND;
pub const MICROS_PER_HOUR: i64 = 60 * MICROS_PER_MINUTE;
pub const MICROS_PER_DAY: i64 = 24 * MICROS_PER_HOUR;

/// The present moment, in microseconds since 1970.
pub fn now() -> i64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed();
    elapsed.map_or(0, |elapsed| elapsed.as_micros() as i64)
}

/// The microseconds that the last of `digits` digits of fraction stands for.
#[inline]
pub fn resolution(digits: u8) -> i64 {
    const STEPS: [i64; 6] = [1_000_000, 100_000, 10_000, 1000, 100, 10];
    STEPS.get(usize::from(digits)).copied().unwrap_or(1)
}

/// The warning that a result lies outside the range of its type.
pub fn overflow(field: &str) -> crate::Error {
    let message = format!("Datetime function: {field} field overflow");
    crate::Error::new(crate::Code::DATETIME_OVERFLOW, message)
}
