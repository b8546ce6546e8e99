//! Calendar dates.

use crate::SqlMode;
use crate::digits::write_padded;

/// `year << 9 | month << 5 | day`. The month and the day may be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Date(pub i32);

// Day counts start on 1 March of the year -400, so that they are never negative and leap days
// come last in their year.
const YEAR_BIAS: u32 = 400;
const DAYS_IN_400_YEARS: u32 = 146_097;
const EPOCH_DAY: i32 = 719_468 + DAYS_IN_400_YEARS as i32;

impl Date {
    pub const ZERO: Date = Date(0);
    pub const YEAR_SHIFT: u32 = 9;
    pub const MAX_YEAR: u32 = 9999;
    /// 0000-01-01, in days since 1970.
    pub const MIN_EPOCH_DAYS: i32 = -719_528;
    /// 9999-12-31, in days since 1970.
    pub const MAX_EPOCH_DAYS: i32 = 2_932_896;
    /// The [day number](Date::days) of 0001-01-01.
    pub const FIRST_DAY: i32 = 366;

    /// Checks each part alone, so that 30 February passes: see [`Date::is_allowed`].
    #[inline]
    pub fn new(year: u32, month: u32, day: u32) -> Option<Date> {
        (year <= Date::MAX_YEAR && month <= 12 && day <= 31).then(|| Date::pack(year, month, day))
    }

    #[inline]
    fn pack(year: u32, month: u32, day: u32) -> Date {
        Date((year << Date::YEAR_SHIFT | month << 5 | day) as i32)
    }

    #[inline]
    pub fn year(self) -> u32 {
        // The mask keeps arithmetic on the slot of a NULL from overflowing.
        self.0 as u32 >> Date::YEAR_SHIFT & 0x3FFF
    }

    #[inline]
    pub fn month(self) -> u32 {
        self.0 as u32 >> 5 & 15
    }

    #[inline]
    pub fn day(self) -> u32 {
        self.0 as u32 & 31
    }

    #[inline]
    pub fn quarter(self) -> u32 {
        self.month().div_ceil(3)
    }

    /// Whether the month or the day is zero.
    #[inline]
    pub fn is_partial(self) -> bool {
        self.month() == 0 || self.day() == 0
    }

    /// Whether a session in this mode accepts the date.
    #[inline]
    pub fn is_allowed(self, mode: SqlMode) -> bool {
        if self == Date::ZERO {
            return !mode.no_zero_date;
        }
        if self.is_partial() {
            return !mode.no_zero_in_date;
        }
        mode.allow_invalid_dates || self.day() <= days_in_month(self.year(), self.month())
    }

    /// The date a number of days after 1970-01-01, by Neri and Schneider's method.
    #[inline]
    pub fn from_epoch_days(days: i32) -> Option<Date> {
        if !(Date::MIN_EPOCH_DAYS..=Date::MAX_EPOCH_DAYS).contains(&days) {
            return None;
        }
        let quarter_days = 4 * (days + EPOCH_DAY) as u32 + 3;
        let century = quarter_days / DAYS_IN_400_YEARS;
        let in_century = (quarter_days % DAYS_IN_400_YEARS) | 3;
        let year = 100 * century + in_century / 1461;
        let day_of_year = in_century % 1461 / 4;
        let month_and_day = 2141 * day_of_year + 197_913;
        let next_year = u32::from(day_of_year >= 306);
        let month = (month_and_day >> 16) - 12 * next_year;
        let day = (month_and_day & 0xFFFF) / 2141 + 1;
        Some(Date::pack(year + next_year - YEAR_BIAS, month, day))
    }

    /// Days since 1970-01-01. `None` for a partial date.
    #[inline]
    pub fn to_epoch_days(self) -> Option<i32> {
        (!self.is_partial()).then_some(self.epoch_days())
    }

    /// Day 0 counts as the last of the month before, and month 0 as the December before.
    #[inline]
    fn epoch_days(self) -> i32 {
        let last_year = u32::from(self.month() <= 2);
        let year = self.year() + YEAR_BIAS - last_year;
        let month = self.month() + 12 * last_year;
        let before_year = 365 * year + year / 4 - year / 100 + year / 400;
        let before_month = (979 * month - 2919) / 32;
        (before_year + before_month + self.day() - 1) as i32 - EPOCH_DAY
    }

    /// The day number: days since year 0, which MySQL does not count as a leap year. A partial
    /// date has one too.
    #[inline]
    pub fn days(self) -> i32 {
        let before_leap_day = i32::from(self < Date::pack(0, 3, 0));
        let days = self.epoch_days() - Date::MIN_EPOCH_DAYS + before_leap_day;
        if self < Date::pack(0, 1, 0) { 0 } else { days }
    }

    /// The date of a day number. MySQL gives the zero date for those of year 0.
    #[inline]
    pub fn from_days(days: i32) -> Option<Date> {
        let date = Date::from_epoch_days(days.wrapping_add(Date::MIN_EPOCH_DAYS))?;
        Some(if days < Date::FIRST_DAY {
            Date::ZERO
        } else {
            date
        })
    }

    /// From 0 for Monday.
    #[inline]
    pub fn weekday(self) -> u32 {
        (self.days() + 5) as u32 % 7
    }

    /// From 1 for New Year.
    #[inline]
    pub fn day_of_year(self) -> i32 {
        let month = self.month();
        let short_february = u32::from(month > 2) * (2 - u32::from(is_leap_year(self.year())));
        ((367 * month + 10) / 12 + self.day() - short_february) as i32 - 31
    }

    #[inline]
    pub fn last_of_month(self) -> Date {
        let (year, month) = (self.year(), self.month());
        Date::pack(year, month, days_in_month(year, month))
    }

    /// `None` for a partial date, or if the result is out of range.
    #[inline]
    pub fn add_days(self, days: i32) -> Option<Date> {
        Date::from_days(self.days().wrapping_add(days)).filter(|_| !self.is_partial())
    }

    /// Moves by whole months, to the month's last day if it has no such day. `None` for a partial
    /// date, or if the result is out of range.
    #[inline]
    pub fn add_months(self, months: i32) -> Option<Date> {
        let end = (self.year() * 12 + self.month()).wrapping_add_signed(months);
        let (year, month) = (end.wrapping_sub(1) / 12, end.wrapping_sub(1) % 12 + 1);
        let sum = Date::pack(year, month, self.day().min(days_in_month(year, month)));
        (year <= Date::MAX_YEAR && !self.is_partial()).then_some(sum)
    }

    /// The number `YYYYMMDD`.
    pub fn to_number(self) -> i64 {
        i64::from(self.year()) * 10_000 + i64::from(self.month() * 100 + self.day())
    }

    /// Appends `YYYY-MM-DD`.
    pub fn write(self, out: &mut Vec<u8>) {
        write_padded(out, self.year().into(), 4);
        for part in [self.month(), self.day()] {
            out.push(b'-');
            write_padded(out, part.into(), 2);
        }
    }
}

/// The year that one of two digits stands for. Any other is left as it is.
pub fn with_century(year: u64) -> u64 {
    match year {
        0..=69 => year + 2000,
        70..=99 => year + 1900,
        _ => year,
    }
}

#[inline]
pub(super) fn is_leap_year(year: u32) -> bool {
    let cycle_mask = if year.is_multiple_of(25) { 15 } else { 3 };
    year != 0 && year & cycle_mask == 0
}

/// Arithmetic and no table, so that loops over it vectorize.
#[inline]
fn days_in_month(year: u32, month: u32) -> u32 {
    match month {
        2 => 28 + u32::from(is_leap_year(year)),
        _ => 30 + ((month ^ month >> 3) & 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_follows_the_one_before() {
        let mut date = Date::pack(0, 3, 1);
        for days in Date::MIN_EPOCH_DAYS + 60..=Date::MAX_EPOCH_DAYS {
            assert_eq!(Date::from_epoch_days(days), Some(date));
            assert_eq!(date.to_epoch_days(), Some(days));
            let (year, month, day) = (date.year(), date.month(), date.day());
            let new_year = Date::pack(year, 1, 1);
            assert_eq!(date.day_of_year(), date.days() - new_year.days() + 1);
            date = match (day < days_in_month(year, month), month) {
                (true, _) => Date::pack(year, month, day + 1),
                (false, 12) => Date::pack(year + 1, 1, 1),
                (false, _) => Date::pack(year, month + 1, 1),
            };
        }
        assert_eq!(Date::from_epoch_days(0), Date::new(1970, 1, 1));
        assert_eq!(Date::from_epoch_days(Date::MAX_EPOCH_DAYS + 1), None);
    }

    #[test]
    fn day_numbers_are_mysqls() {
        assert_eq!(Date::pack(0, 1, 1).days(), 1);
        assert_eq!(Date::pack(2007, 10, 7).days(), 733_321);
        assert_eq!(
            Date::pack(2007, 0, 7).days(),
            Date::pack(2006, 12, 7).days()
        );
    }
}
