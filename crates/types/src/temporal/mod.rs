//! Dates, times and intervals.
//!
//! [`Date`], [`DateTime`] and [`Time`] wrap the integers that columns hold, so wrapping is free.

mod date;
mod datetime;
mod interval;
mod parse;
mod time;

pub use date::Date;
pub use datetime::DateTime;
pub use interval::{Interval, IntervalUnit};
pub use parse::Parsed;
pub use time::Time;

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
fn resolution(digits: u8) -> i64 {
    10_i64.pow(MAX_FRACTION_DIGITS.saturating_sub(digits).into())
}

/// The warning that a result lies outside the range of its type.
pub fn overflow(field: &str) -> crate::Error {
    let message = format!("Datetime function: {field} field overflow");
    crate::Error::new(crate::Code::DATETIME_OVERFLOW, message)
}
