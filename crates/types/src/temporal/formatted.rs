//! Reading text by a format, as `STR_TO_DATE` does.

use super::{Date, DateTime, Locale, Names, Parsed, Time, WeekMode, resolution, with_century};
use crate::scanner::{Scanner, is_space, value_of};

impl DateTime {
    /// The parts that the text or the format lacks are zero. The caller checks the date.
    pub fn parse_formatted(text: &[u8], format: &[u8]) -> Option<Parsed<DateTime>> {
        let (mut scanner, mut parts) = (Scanner::new(text), Parts::default());
        parts.scan(&mut scanner, format)?;
        let time = Time::new(parts.hour.into(), parts.minute.into(), parts.second.into());
        let time = Time(time.filter(|_| parts.hour < 24)?.0 + parts.micros);
        Some(Parsed {
            truncated: !scanner.is_finished(),
            ..Parsed::plain(DateTime::new(parts.date()?, time))
        })
    }
}

#[derive(Default)]
struct Parts {
    year: u32,
    month: u32,
    day: u32,
    hour: u32,
    minute: u32,
    second: u32,
    micros: i64,
    day_of_year: u32,
    /// From 0 for Monday.
    weekday: Option<u32>,
    /// With the letter of its specifier.
    week: Option<(u32, u8)>,
    week_year: Option<(u32, u8)>,
    /// What to add to the hour, once it is known to be on a clock of twelve.
    half_day: Option<u32>,
}

impl Parts {
    fn scan(&mut self, text: &mut Scanner<'_>, mut format: &[u8]) -> Option<()> {
        let outer_half_day = self.half_day.take();
        while let [first, rest @ ..] = format {
            text.skip_spaces();
            if text.rest().is_empty() {
                break;
            }
            format = match (first, rest) {
                (b'%', [letter, rest @ ..]) => self.scan_part(text, *letter).map(|()| rest)?,
                _ => (is_space(first) || text.eat(*first)).then_some(rest)?,
            };
        }
        if let Some(half_day) = std::mem::replace(&mut self.half_day, outer_half_day) {
            self.hour = (1..=12)
                .contains(&self.hour)
                .then_some(self.hour % 12 + half_day)?;
        }
        Some(())
    }

    fn scan_part(&mut self, text: &mut Scanner<'_>, letter: u8) -> Option<()> {
        let before = text.rest().len();
        match letter {
            b'Y' | b'y' => {
                self.year = number(text, if letter == b'Y' { 4 } else { 2 })?;
                if before - text.rest().len() <= 2 {
                    self.year = with_century(self.year.into()) as u32;
                }
            }
            b'm' | b'c' => self.month = number(text, 2)?,
            b'M' => self.month = name(text, Names::Months)? + 1,
            b'b' => self.month = name(text, Names::ShortMonths)? + 1,
            b'd' | b'e' => self.day = number(text, 2)?,
            b'D' => {
                self.day = number(text, 2)?;
                text.take("th".len(), |_| true);
            }
            b'j' => self.day_of_year = number(text, 3)?,
            b'W' => self.weekday = Some(name(text, Names::Days)?),
            b'a' => self.weekday = Some(name(text, Names::ShortDays)?),
            b'w' => self.weekday = Some((number(text, 1).filter(|&day| day < 7)? + 6) % 7),
            b'U' | b'u' | b'V' | b'v' => {
                let weeks = u32::from(matches!(letter, b'V' | b'v'))..=53;
                self.week = Some((number(text, 2).filter(|week| weeks.contains(week))?, letter));
            }
            b'X' | b'x' => self.week_year = Some((number(text, 4)?, letter)),
            b'.' => _ = text.take_while(u8::is_ascii_punctuation),
            b'@' => _ = text.take_while(u8::is_ascii_alphabetic),
            b'#' => _ = text.digits(),
            _ => return self.scan_time_part(text, letter),
        }
        Some(())
    }

    fn scan_time_part(&mut self, text: &mut Scanner<'_>, letter: u8) -> Option<()> {
        let before = text.rest().len();
        match letter {
            b'H' | b'k' => self.hour = number(text, 2)?,
            b'h' | b'I' | b'l' => {
                self.hour = number(text, 2)?;
                self.half_day.get_or_insert(0);
            }
            b'i' => self.minute = number(text, 2)?,
            b'S' | b's' => self.second = number(text, 2)?,
            b'f' => {
                let fraction = i64::from(number(text, 6)?);
                self.micros = fraction * resolution((before - text.rest().len()) as u8);
            }
            b'p' => {
                *self.half_day.as_mut()? = match text.take(2, |_| true) {
                    [b'A' | b'a', b'M' | b'm'] => 0,
                    [b'P' | b'p', b'M' | b'm'] => 12,
                    _ => return None,
                };
            }
            b'r' => self.scan(text, b"%I:%i:%S %p")?,
            b'T' => self.scan(text, b"%H:%i:%S")?,
            _ => return None,
        }
        Some(())
    }

    fn date(&self) -> Option<Date> {
        let days = match (self.week, self.weekday) {
            (Some((week, letter)), Some(weekday)) => {
                let (year, mode) = match (letter, self.week_year) {
                    (b'U', None) => (self.year, WeekMode::SUNDAY),
                    (b'u', None) => (self.year, WeekMode::MONDAY),
                    (b'V', Some((year, b'X'))) => (year, WeekMode::SUNDAY),
                    (b'v', Some((year, b'x'))) => (year, WeekMode::MONDAY),
                    _ => return None,
                };
                mode.day_in(year, week, weekday)?
            }
            _ if self.day_of_year == 0 => return Date::new(self.year, self.month, self.day),
            _ => Date::new(self.year, 1, 1)?.days() + self.day_of_year as i32 - 1,
        };
        Date::from_days(days).filter(|_| days > 0)
    }
}

/// Takes a number of at most `width` characters, of which a plus sign is one.
fn number(text: &mut Scanner<'_>, width: usize) -> Option<u32> {
    let width = width - usize::from(text.eat(b'+'));
    let digits = text.take(width, u8::is_ascii_digit);
    (!digits.is_empty()).then(|| value_of(digits) as u32)
}

/// Takes a word, and gives the position of the one English name that begins with it.
fn name(text: &mut Scanner<'_>, names: Names) -> Option<u32> {
    let word = text.take_while(u8::is_ascii_alphabetic);
    let mut matches = (0..)
        .zip(Locale::default().names(names))
        .filter(|(_, name)| {
            let start = name.as_bytes().get(..word.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(word))
        });
    let (position, _) = matches.next()?;
    matches.next().is_none().then_some(position)
}
