//! Dates and times as people and programs write them.

use porpoise_types::temporal::{Date, DateTime, MAX_FRACTION_DIGITS, MICROS_PER_DAY, Time};

use super::DateFormat;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// How to read `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Default)]
pub struct Moment {
    /// The date under each [`Order`], if it is one. Neither is for a time alone.
    pub dates: [Option<Date>; 2],
    pub time: Option<Time>,
    /// The digits of the fraction of a second.
    pub digits: u8,
    /// Microseconds ahead of UTC.
    pub zone: Option<i64>,
    /// The year has two digits, so it could as well come first.
    pub has_short_year: bool,
}

impl Moment {
    pub fn on(date: Date) -> Moment {
        Moment {
            dates: [Some(date); 2],
            ..Moment::default()
        }
    }

    pub fn has_date(&self) -> bool {
        self.dates != [None; 2]
    }

    pub fn datetime(&self, order: Order) -> Option<DateTime> {
        Some(DateTime::new(
            self.dates[order as usize]?,
            self.time.unwrap_or(Time::ZERO),
        ))
    }

    /// As a TIMESTAMP holds it, to which zero is no instant.
    pub fn instant(&self, order: Order) -> Option<i64> {
        let micros = self.datetime(order)?.to_epoch_micros()? - self.zone?;
        (1..i64::from(Date::MAX_EPOCH_DAYS) * MICROS_PER_DAY)
            .contains(&micros)
            .then_some(micros)
    }
}

/// `YYYY-MM-DD` and nothing else.
#[inline]
pub fn iso_date(text: &[u8]) -> Option<Date> {
    let &[a, b, c, d, b'-', e, f, b'-', g, h] = text else {
        return None;
    };
    let digits = [a, b, c, d, e, f, g, h].map(|byte| u32::from(byte.wrapping_sub(b'0')));
    let [a, b, c, d, e, f, g, h] = digits;
    if digits
        .iter()
        .fold(false, |found, &digit| found | (digit > 9))
    {
        return None;
    }
    real_date(1000 * a + 100 * b + 10 * c + d, 10 * e + f, 10 * g + h)
}

/// A day of the calendar, or MySQL's `0000-00-00`.
#[inline]
pub fn real_date(year: u32, month: u32, day: u32) -> Option<Date> {
    let date = Date::new(year, month, day)?;
    let exists = !date.is_partial()
        && (day <= 28 || Date::from_epoch_days(date.to_epoch_days()?) == Some(date));
    (exists || date == Date::ZERO).then_some(date)
}

pub fn parse(text: &[u8], format: Option<&DateFormat>) -> Option<Moment> {
    if let Some(moment) = format.and_then(|format| format.parse(text)) {
        return Some(moment);
    }
    let mut cursor = Cursor(text);
    let Some(mut moment) = cursor.date() else {
        return time_alone(text);
    };
    if cursor.eat(b'T') || cursor.eat(b' ') {
        let (time, digits) = cursor.time_of_day()?;
        (moment.time, moment.digits, moment.zone) = (Some(time), digits, cursor.zone());
    }
    (cursor.0.is_empty() && moment.has_date()).then_some(moment)
}

/// It must have seconds, since `12:30` may as well be minutes and seconds, or a score.
fn time_alone(text: &[u8]) -> Option<Moment> {
    let mut cursor = Cursor(text);
    let sign = if cursor.eat(b'-') { -1 } else { 1 };
    let hour = cursor.number(1, 3)?;
    let minute = cursor.after(b':')?.number(2, 2)?;
    let second = cursor.after(b':')?.number(2, 2)?;
    let (micros, digits) = cursor.optional_fraction()?;
    let time = clock(cursor.on_24_hours(hour)?, minute, second, micros)?;
    let is_valid = cursor.0.is_empty() && time <= Time::MAX;
    is_valid.then(|| Moment {
        time: Some(Time(sign * time.0)),
        digits,
        ..Moment::default()
    })
}

pub fn clock(hour: u32, minute: u32, second: u32, micros: i64) -> Option<Time> {
    Some(Time(
        Time::new(hour.into(), minute.into(), second.into())?.0 + micros,
    ))
}

/// The text that is left.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl Cursor<'_> {
    pub fn eat(&mut self, byte: u8) -> bool {
        let rest = self.0.strip_prefix(&[byte]);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    fn after(&mut self, byte: u8) -> Option<&mut Self> {
        self.eat(byte).then_some(self)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let split = self.0.split_at_checked(word.len());
        let split = split.filter(|(start, _)| start.eq_ignore_ascii_case(word.as_bytes()));
        self.0 = split.map_or(self.0, |(_, rest)| rest);
        split.is_some()
    }

    fn digit_count(&self) -> usize {
        self.0
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    }

    /// Of `least` to `most` digits.
    pub fn number(&mut self, least: usize, most: usize) -> Option<u32> {
        let (digits, rest) = self.0.split_at(self.digit_count().min(most));
        self.0 = rest;
        let add = |number, digit: &u8| 10 * number + u32::from(digit - b'0');
        (digits.len() >= least).then(|| digits.iter().fold(0, add))
    }

    /// In English, in full or in three letters.
    pub fn month_name(&mut self) -> Option<u32> {
        let position = MONTHS
            .iter()
            .position(|name| self.eat_word(name) || self.eat_word(&name[..3]))?;
        Some(position as u32 + 1)
    }

    /// Microseconds, and how many digits they were written with. Finer digits must be zeros.
    pub fn fraction(&mut self) -> Option<(i64, u8)> {
        let digits = self.digit_count().min(MAX_FRACTION_DIGITS.into()) as u8;
        let micros =
            self.number(1, digits.into())? * 10_u32.pow((MAX_FRACTION_DIGITS - digits).into());
        while self.eat(b'0') {}
        Some((micros.into(), digits))
    }

    fn optional_fraction(&mut self) -> Option<(i64, u8)> {
        if self.eat(b'.') {
            self.fraction()
        } else {
            Some((0, 0))
        }
    }

    /// Applies the AM or PM that may be next.
    pub fn on_24_hours(&mut self, hour: u32) -> Option<u32> {
        match ["am", "pm", " am", " pm"]
            .iter()
            .position(|word| self.eat_word(word))
        {
            Some(half) => (1..=12)
                .contains(&hour)
                .then_some(hour % 12 + 12 * (half as u32 % 2)),
            None => Some(hour),
        }
    }

    fn date(&mut self) -> Option<Moment> {
        match self.digit_count() {
            0 => {
                let month = self.month_name()?;
                let day = self.after(b' ')?.number(1, 2)?;
                self.eat(b',');
                real_date(self.after(b' ')?.number(4, 4)?, month, day).map(Moment::on)
            }
            4 => {
                let year = self.number(4, 4)?;
                let separator = self.separator(b"-/.")?;
                // `2024.1.5` is a version.
                let least = if separator == b'.' { 2 } else { 1 };
                let month = self.number(least, 2)?;
                real_date(year, month, self.after(separator)?.number(least, 2)?).map(Moment::on)
            }
            _ => self.date_with_year_last(),
        }
    }

    fn date_with_year_last(&mut self) -> Option<Moment> {
        let first = self.number(1, 2)?;
        let separator = self.separator(b"-/. ")?;
        if let Some(month) = self.month_name() {
            return real_date(self.after(separator)?.number(4, 4)?, month, first).map(Moment::on);
        }
        let second = self.number(1, 2).filter(|_| separator != b' ')?;
        let has_short_year = self.after(separator)?.digit_count() == 2 && separator == b'/';
        let year = self.number(if has_short_year { 2 } else { 4 }, 4)?;
        // Nobody puts the month first with dots.
        let month_first = if separator == b'.' {
            (second, first)
        } else {
            (first, second)
        };
        let dates = [(second, first), month_first].map(|(month, day)| real_date(year, month, day));
        Some(Moment {
            dates,
            has_short_year,
            ..Moment::default()
        })
    }

    fn separator(&mut self, allowed: &[u8]) -> Option<u8> {
        allowed.iter().copied().find(|&byte| self.eat(byte))
    }

    fn time_of_day(&mut self) -> Option<(Time, u8)> {
        let hour = self.number(1, 2)?;
        let minute = self.after(b':')?.number(2, 2)?;
        let (second, (micros, digits)) = match self.eat(b':') {
            true => (self.number(2, 2)?, self.optional_fraction()?),
            false => (0, (0, 0)),
        };
        let hour = self.on_24_hours(hour).filter(|&hour| hour < 24)?;
        Some((clock(hour, minute, second, micros)?, digits))
    }

    /// Moves only past a whole one.
    fn zone(&mut self) -> Option<i64> {
        if self.eat(b'Z') || self.eat_word(" UTC") {
            return Some(0);
        }
        let mut ahead = *self;
        let sign = if ahead.separator(b"+-")? == b'-' {
            -1
        } else {
            1
        };
        let hour = ahead.number(2, 2).filter(|&hour| hour <= 14)?;
        let minute = if ahead.eat(b':') || !ahead.0.is_empty() {
            ahead.number(2, 2)?
        } else {
            0
        };
        let offset = clock(hour, minute, 0, 0)?;
        *self = ahead;
        Some(sign * offset.0)
    }
}
