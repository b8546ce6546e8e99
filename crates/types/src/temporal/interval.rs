//! The units of `INTERVAL` and `EXTRACT`, and adding an interval to a date.

use super::{
    DateTime, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND, Time,
    resolution,
};
use crate::scanner::{Scanner, value_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntervalUnit {
    Microsecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
    SecondMicrosecond,
    MinuteMicrosecond,
    MinuteSecond,
    HourMicrosecond,
    HourSecond,
    HourMinute,
    DayMicrosecond,
    DaySecond,
    DayMinute,
    DayHour,
    YearMonth,
}

use IntervalUnit::*;

/// Each unit in the order declared, with its name and the simple units it is made of.
const UNITS: [(IntervalUnit, &str, &[IntervalUnit]); 20] = [
    (Microsecond, "MICROSECOND", &[Microsecond]),
    (Second, "SECOND", &[Second]),
    (Minute, "MINUTE", &[Minute]),
    (Hour, "HOUR", &[Hour]),
    (Day, "DAY", &[Day]),
    (Week, "WEEK", &[Week]),
    (Month, "MONTH", &[Month]),
    (Quarter, "QUARTER", &[Quarter]),
    (Year, "YEAR", &[Year]),
    (
        SecondMicrosecond,
        "SECOND_MICROSECOND",
        &[Second, Microsecond],
    ),
    (
        MinuteMicrosecond,
        "MINUTE_MICROSECOND",
        &[Minute, Second, Microsecond],
    ),
    (MinuteSecond, "MINUTE_SECOND", &[Minute, Second]),
    (
        HourMicrosecond,
        "HOUR_MICROSECOND",
        &[Hour, Minute, Second, Microsecond],
    ),
    (HourSecond, "HOUR_SECOND", &[Hour, Minute, Second]),
    (HourMinute, "HOUR_MINUTE", &[Hour, Minute]),
    (
        DayMicrosecond,
        "DAY_MICROSECOND",
        &[Day, Hour, Minute, Second, Microsecond],
    ),
    (DaySecond, "DAY_SECOND", &[Day, Hour, Minute, Second]),
    (DayMinute, "DAY_MINUTE", &[Day, Hour, Minute]),
    (DayHour, "DAY_HOUR", &[Day, Hour]),
    (YearMonth, "YEAR_MONTH", &[Year, Month]),
];

impl IntervalUnit {
    /// Finds a unit by its name in SQL, in any case.
    pub fn from_name(name: impl AsRef<[u8]>) -> Option<IntervalUnit> {
        let mut units = UNITS.iter();
        let found = units.find(|unit| unit.1.as_bytes().eq_ignore_ascii_case(name.as_ref()));
        found.map(|unit| unit.0)
    }

    pub fn name(self) -> &'static str {
        UNITS[self as usize].1
    }

    /// The simple units that make up this one, largest first.
    pub fn parts(self) -> &'static [IntervalUnit] {
        UNITS[self as usize].2
    }

    /// Whether any part is a day or longer.
    pub fn has_date(self) -> bool {
        !matches!(self.parts(), [Hour | Minute | Second | Microsecond, ..])
    }

    /// Whether any part is shorter than a day.
    pub fn has_time(self) -> bool {
        matches!(self.parts(), [.., Hour | Minute | Second | Microsecond])
    }

    pub fn has_microseconds(self) -> bool {
        self.parts().contains(&Microsecond)
    }

    /// The length of the smallest part.
    pub fn length(self) -> Interval {
        match self {
            Year => Interval::Months(12),
            Quarter => Interval::Months(3),
            Month | YearMonth => Interval::Months(1),
            Week => Interval::Micros(7 * MICROS_PER_DAY),
            Day => Interval::Micros(MICROS_PER_DAY),
            Hour | DayHour => Interval::Micros(MICROS_PER_HOUR),
            Minute | HourMinute | DayMinute => Interval::Micros(MICROS_PER_MINUTE),
            Second | MinuteSecond | HourSecond | DaySecond => Interval::Micros(MICROS_PER_SECOND),
            _ => Interval::Micros(1),
        }
    }
}

/// An amount of time. One too long to hold saturates, and so overflows any date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interval {
    Months(i64),
    Micros(i64),
}

impl Interval {
    pub fn new(count: i64, unit: IntervalUnit) -> Interval {
        unit.length().times(count)
    }

    /// Reads the numbers of a compound unit, such as `'1 2:30'`. Those left out are the
    /// largest. `None` if there are too many.
    pub fn parse(text: &[u8], unit: IntervalUnit) -> Option<Interval> {
        let mut scanner = Scanner::new(text);
        scanner.skip_spaces();
        let sign = if scanner.eat(b'-') { -1 } else { 1 };
        let numbers = scanner.rest().rsplit(|byte| !byte.is_ascii_digit());
        let mut parts = unit.parts().iter().rev();
        let mut total = 0_i64;
        for digits in numbers.filter(|digits| !digits.is_empty()) {
            let part = *parts.next()?;
            let mut count = i64::try_from(value_of(digits)).ok()?;
            if part == Microsecond {
                count *= resolution(digits.len().try_into().unwrap_or(u8::MAX));
            }
            total = total.saturating_add(Interval::new(count, part).amount());
        }
        Some(match unit.length() {
            Interval::Months(_) => Interval::Months(sign * total),
            Interval::Micros(_) => Interval::Micros(sign * total),
        })
    }

    /// The number of months or of microseconds.
    pub fn amount(self) -> i64 {
        let (Interval::Months(amount) | Interval::Micros(amount)) = self;
        amount
    }

    pub fn times(self, factor: i64) -> Interval {
        match self {
            Interval::Months(months) => Interval::Months(months.saturating_mul(factor)),
            Interval::Micros(micros) => Interval::Micros(micros.saturating_mul(factor)),
        }
    }
}

impl DateTime {
    /// `None` for a partial date, or if the result is out of range.
    #[inline]
    pub fn add_interval(self, interval: Interval) -> Option<DateTime> {
        match interval {
            Interval::Months(months) => {
                let date = self.date().add_months(months.try_into().ok()?)?;
                Some(DateTime::new(date, self.time()))
            }
            Interval::Micros(micros) => {
                // Splitting the interval, and not the sum, leaves no division in a loop.
                let time = self.time().0 + micros.rem_euclid(MICROS_PER_DAY);
                let carry = i64::from(time >= MICROS_PER_DAY);
                let days = micros.div_euclid(MICROS_PER_DAY) + carry;
                let date = self.date().add_days(days as i32)?;
                Some(DateTime::new(date, Time(time - carry * MICROS_PER_DAY)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_declaration_order() {
        for (unit, name, _) in UNITS {
            assert_eq!(unit.name(), name);
            assert_eq!(IntervalUnit::from_name(name.to_lowercase()), Some(unit));
        }
    }

    #[test]
    fn compound_intervals_fill_from_the_right() {
        let minutes = Interval::new(62, Minute);
        assert_eq!(Interval::parse(b"1 2", DayMinute), Some(minutes));
        assert_eq!(
            Interval::parse(b"-1-2", YearMonth),
            Some(Interval::Months(-14))
        );
        assert_eq!(
            Interval::parse(b"5", SecondMicrosecond),
            Some(Interval::Micros(500_000))
        );
        assert_eq!(Interval::parse(b"1:2:3", HourMinute), None);
    }
}
