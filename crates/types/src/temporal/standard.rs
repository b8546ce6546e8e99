//! Quick reading of text that is written as MySQL writes it, and is valid in every SQL mode.

use super::{Date, DateTime, Temporal, Time, resolution};
use crate::SqlMode;

impl Temporal {
    /// Reads `YYYY-MM-DD`, `HH:MM:SS[.ffffff]` or both. `None` for anything else.
    #[inline]
    pub fn parse_standard(text: &[u8]) -> Option<Temporal> {
        if text.get(2) == Some(&b':') {
            return time(text).map(Temporal::Time);
        }
        let (start, rest) = text.split_first_chunk()?;
        let date = date(start)?;
        match rest {
            [] => Some(Temporal::Date(date)),
            [b' ', clock @ ..] => Some(Temporal::DateTime(DateTime::new(date, time(clock)?))),
            _ => None,
        }
    }
}

#[inline]
fn date(text: &[u8; 10]) -> Option<Date> {
    let [year @ .., b'-', _, _, b'-', _, _] = text else {
        return None;
    };
    let date = Date::new(number(year)?, number(&text[5..7])?, number(&text[8..])?)?;
    date.is_allowed(SqlMode::default()).then_some(date)
}

#[inline]
fn time(text: &[u8]) -> Option<Time> {
    let micros = match text {
        [_, _, b':', _, _, b':', _, _] => 0,
        [_, _, b':', _, _, b':', _, _, b'.', fraction @ ..] if fraction.len() <= 6 => {
            i64::from(number(fraction)?) * resolution(fraction.len() as u8)
        }
        _ => return None,
    };
    let part = |start: usize| number(&text[start..start + 2]).map(u64::from);
    let whole = Time::new(part(0).filter(|&hour| hour < 24)?, part(3)?, part(6)?)?;
    Some(Time(whole.0 + micros))
}

#[inline]
fn number(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |number, &digit| {
        Some(number * 10 + char::from(digit).to_digit(10)?)
    })
}
