//! What the specifiers of `DATE_FORMAT` stand for.

use porpoise_types::temporal::{Date, Names, Time, WeekMode};

use Field::*;
use Piece::{Byte, Meridiem, Name, Number, Suffix};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Piece {
    Byte(u8),
    /// With the digits that zeros fill it to.
    Number(Field, u8),
    Name(Names),
    /// The `st` of `1st`.
    Suffix,
    /// `AM` or `PM`.
    Meridiem,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Year,
    ShortYear,
    Month,
    Day,
    DayOfYear,
    /// From 0 for Sunday.
    Weekday,
    /// From 0, within the date's own year.
    Week(WeekMode),
    /// From 1, within the [`WeekYear`].
    WeekOfWeekYear(WeekMode),
    WeekYear(WeekMode),
    Hour,
    /// From 1 to 12.
    DialHour,
    Minute,
    Second,
    Microsecond,
}

pub fn parse(mut format: &[u8]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let [first, rest @ ..] = format {
        format = rest;
        let (b'%', [letter, rest @ ..]) = (first, rest) else {
            pieces.push(Byte(*first));
            continue;
        };
        format = rest;
        match letter {
            b'D' => pieces.extend([Number(Day, 1), Suffix]),
            b'T' => pieces.extend(parse(b"%H:%i:%s")),
            b'r' => pieces.extend(parse(b"%h:%i:%s %p")),
            _ => pieces.push(specifier(*letter)),
        }
    }
    pieces
}

fn specifier(letter: u8) -> Piece {
    match letter {
        b'Y' => Number(Year, 4),
        b'y' => Number(ShortYear, 2),
        b'm' => Number(Month, 2),
        b'c' => Number(Month, 1),
        b'M' => Name(Names::Months),
        b'b' => Name(Names::ShortMonths),
        b'd' => Number(Day, 2),
        b'e' => Number(Day, 1),
        b'j' => Number(DayOfYear, 3),
        b'w' => Number(Weekday, 1),
        b'W' => Name(Names::Days),
        b'a' => Name(Names::ShortDays),
        b'U' => Number(Week(WeekMode::SUNDAY), 2),
        b'u' => Number(Week(WeekMode::MONDAY), 2),
        b'V' => Number(WeekOfWeekYear(WeekMode::SUNDAY), 2),
        b'v' => Number(WeekOfWeekYear(WeekMode::MONDAY), 2),
        b'X' => Number(WeekYear(WeekMode::SUNDAY), 4),
        b'x' => Number(WeekYear(WeekMode::MONDAY), 4),
        b'H' => Number(Hour, 2),
        b'k' => Number(Hour, 1),
        b'h' | b'I' => Number(DialHour, 2),
        b'l' => Number(DialHour, 1),
        b'i' => Number(Minute, 2),
        b'S' | b's' => Number(Second, 2),
        b'f' => Number(Microsecond, 6),
        b'p' => Meridiem,
        _ => Byte(letter),
    }
}

/// The letter of each specifier in a format, and `None` for each other byte.
pub fn letters(format: &[u8]) -> impl Iterator<Item = Option<u8>> {
    let mut bytes = format.iter().copied();
    std::iter::from_fn(move || Some((bytes.next()? == b'%').then(|| bytes.next()).flatten()))
}

/// The characters that MySQL declares for a format's results.
pub fn declared_length(format: &[u8]) -> u32 {
    let lengths = letters(format).map(|letter| match letter {
        Some(b'M' | b'W') => 64,
        Some(b'a' | b'b') => 32,
        Some(b'r') => 11,
        Some(b'T') => 8,
        Some(b'H' | b'k') => 7,
        Some(b'D') => 4,
        Some(b'c' | b'e' | b'l' | b'p') => 2,
        Some(letter) if let Number(_, digits) = specifier(letter) => digits.into(),
        _ => 1,
    });
    lengths.fold(0, u32::saturating_add)
}

impl Field {
    /// `None` if the date lacks what it takes.
    #[inline]
    pub fn of(self, date: Date, time: Time) -> Option<u32> {
        let with_month = |number: i32| u32::try_from(number).ok().filter(|_| date.month() > 0);
        match self {
            Year => Some(date.year()),
            ShortYear => Some(date.year() % 100),
            Month => Some(date.month()),
            Day => Some(date.day()),
            DayOfYear if date == Date::ZERO => Some(0),
            DayOfYear => with_month(date.day_of_year()),
            Weekday => Some((weekday(date)? + 1) % 7),
            Week(mode) => with_month(mode.week(date)),
            WeekOfWeekYear(mode) => with_month(mode.year_and_week(date).1),
            WeekYear(mode) => with_month(mode.year_and_week(date).0),
            Hour => Some(time.hour()),
            DialHour => Some((time.hour() + 11) % 12 + 1),
            Minute => Some(time.minute()),
            Second => Some(time.second()),
            Microsecond => Some(time.microsecond()),
        }
    }
}

/// From 0 for Monday. A partial date has one here, unless it lacks both year and month.
#[inline]
pub fn weekday(date: Date) -> Option<u32> {
    (date.year() > 0 || date.month() > 0).then(|| date.weekday())
}
