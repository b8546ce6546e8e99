//! The ways to number weeks.

use super::Date;
use super::date::is_leap_year;

/// One of the eight modes of `WEEK`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WeekMode(u8);

impl WeekMode {
    /// Weeks start on Sunday, and the first is the first that lies wholly in the year.
    pub const SUNDAY: WeekMode = WeekMode(0);
    /// Weeks start on Monday, and the first is the first that lies mostly in the year.
    pub const MONDAY: WeekMode = WeekMode(1);
    pub const GREATEST: u8 = 7;

    /// Only the lowest three bits count.
    #[inline]
    pub fn new(mode: i64) -> WeekMode {
        WeekMode(mode as u8 & WeekMode::GREATEST)
    }

    /// Where a day, counted from Monday, comes in its week.
    #[inline]
    fn position(self, weekday: u32) -> i32 {
        let starts_on_sunday = self.0 & 1 == 0;
        ((weekday + u32::from(starts_on_sunday)) % 7) as i32
    }

    /// The position of the day that decides which year a week belongs to.
    #[inline]
    fn anchor(self) -> i32 {
        if matches!(self.0, 1 | 3 | 4 | 6) {
            3
        } else {
            0
        }
    }

    /// How many days after New Year the anchor of a date's week comes.
    #[inline]
    fn anchor_in_year(self, date: Date) -> i32 {
        date.day_of_year() - 1 - self.position(date.weekday()) + self.anchor()
    }

    /// The year that a date's week belongs to, and its number there.
    #[inline]
    pub fn year_and_week(self, date: Date) -> (i32, i32) {
        let length = |year: i32| 365 + i32::from(is_leap_year(year as u32));
        let (year, anchor) = (date.year() as i32, self.anchor_in_year(date));
        if anchor < 0 {
            (year - 1, (anchor + length(year - 1)) / 7 + 1)
        } else if anchor >= length(year) {
            (year + 1, 1)
        } else {
            (year, anchor / 7 + 1)
        }
    }

    /// What `WEEK` gives. Half of the modes keep to the date's own year, and so have a week 0.
    #[inline]
    pub fn week(self, date: Date) -> i32 {
        match self.0 & 2 {
            0 => (self.anchor_in_year(date) + 7) / 7,
            _ => self.year_and_week(date).1,
        }
    }

    /// The [day number](Date::days) of a day, counted from Monday, in a week of a year.
    pub fn day_in(self, year: u32, week: u32, weekday: u32) -> Option<i32> {
        let new_year = Date::new(year, 1, 1)?;
        let first_anchor = new_year.days() + self.anchor_in_year(new_year).rem_euclid(7);
        Some(first_anchor - self.anchor() + (week as i32 - 1) * 7 + self.position(weekday))
    }
}
