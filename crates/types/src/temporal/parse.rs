//! MySQL's lenient reading of strings and numbers as dates and times.

use super::{
    Date, DateTime, MAX_FRACTION_DIGITS, MICROS_PER_SECOND, OddDelimiter, Temporal, Time, TimeZone,
    resolution, with_century,
};
use crate::scanner::{Scanner, is_space, value_of};

/// A value that was read, and how it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parsed<T> {
    pub value: T,
    /// Whether both a date and a time were given.
    pub has_both: bool,
    pub fraction_digits: u8,
    /// Whether something was left over, or a time was brought into range.
    pub truncated: bool,
    pub odd_delimiter: Option<OddDelimiter>,
    /// Microseconds since 1970 in UTC, if the text gave its offset.
    pub instant: Option<i64>,
}

impl<T> Parsed<T> {
    /// A value about whose writing there is nothing to say.
    pub fn plain(value: T) -> Parsed<T> {
        Parsed {
            value,
            has_both: false,
            fraction_digits: 0,
            truncated: false,
            odd_delimiter: None,
            instant: None,
        }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Parsed<U> {
        Parsed {
            value: convert(self.value),
            has_both: self.has_both,
            fraction_digits: self.fraction_digits,
            truncated: self.truncated,
            odd_delimiter: self.odd_delimiter,
            instant: self.instant,
        }
    }
}

impl Parsed<DateTime> {
    /// What messages call it.
    pub fn kind(&self) -> &'static str {
        if self.has_both { "datetime" } else { "date" }
    }
}

impl DateTime {
    /// Reads a date with or without a time. One that gives an offset from UTC is moved into
    /// `zone`. The caller checks the date with [`Date::is_allowed`].
    pub fn parse(text: &[u8], zone: &TimeZone) -> Option<Parsed<DateTime>> {
        Fields::scan(text)?.resolve(zone)
    }

    /// Reads `[YY]YYMMDD[HHMMSS]`. The microseconds count only if there is a time.
    pub fn from_number(number: u64, micros: i64) -> Option<Parsed<DateTime>> {
        let has_both = number > 99_991_231 || number == 0;
        let (date, time) = match has_both {
            true => (number / 1_000_000, number % 1_000_000),
            false => (number, 0),
        };
        let date = match date {
            0 => 0,
            101..=691_231 => date + 20_000_000,
            700_101..=991_231 => date + 19_000_000,
            1..=700_100 => return None,
            _ => date,
        };
        let fields = [date / 10_000, date / 100 % 100, date % 100];
        let clock = [time / 10_000, time / 100 % 100, time % 100];
        let value = assemble(fields, clock, if has_both { micros } else { 0 })?;
        Some(Parsed {
            has_both,
            truncated: !has_both && micros > 0,
            ..Parsed::plain(value)
        })
    }
}

impl Time {
    /// Reads `[D ]HH:MM:SS`, a shorter form, `HHMMSS`, or the time in a date and time.
    pub fn parse(text: &[u8], zone: &TimeZone) -> Option<Parsed<Time>> {
        Some(Temporal::parse_time(text, zone)?.map(Temporal::time))
    }
}

impl Temporal {
    /// Reads a time, or a date and time if the text is clearly that.
    pub fn parse_time(text: &[u8], zone: &TimeZone) -> Option<Parsed<Temporal>> {
        let mut scanner = Scanner::new(text);
        scanner.skip_spaces();
        let sign = if scanner.eat(b'-') { -1 } else { 1 };
        if scanner.rest().len() >= "YYMMDDHHMMSS".len()
            && let Some(fields) = Fields::scan(scanner.rest()).filter(|fields| fields.is_clear)
        {
            let skipped = text.len() - scanner.rest().len();
            let inner = fields.odd_delimiter.filter(|_| skipped == 0);
            return Some(Parsed {
                odd_delimiter: OddDelimiter::leading(text).or(inner),
                ..fields.resolve(zone)?.map(Temporal::DateTime)
            });
        }
        let whole = scan_clock(&mut scanner)?;
        let (micros, fraction_digits) = scan_fraction(&mut scanner);
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
            scanner.rest()
        {
            return None;
        }
        let time = Time(sign * (whole.0 + micros));
        Some(Parsed {
            fraction_digits,
            truncated: !scanner.is_finished() || time != time.clamped(),
            odd_delimiter: OddDelimiter::leading(text).or_else(|| OddDelimiter::spare_space(text)),
            ..Parsed::plain(Temporal::Time(time.clamped()))
        })
    }

    /// Reads `HHMMSS`, or a date and time. A time of too many hours is left past [`Time::MAX`].
    pub fn from_time_number(negative: bool, number: u64, micros: i64) -> Option<Temporal> {
        if number >= 10_000_000_000
            && !negative
            && let Some(parsed) = DateTime::from_number(number, micros)
        {
            return Some(Temporal::DateTime(parsed.value));
        }
        let size = match number {
            ..=8_385_959 => (split_clock(number)?.0 + micros).min(Time::MAX.0),
            _ => Time::MAX.0 + MICROS_PER_SECOND,
        };
        Some(Temporal::Time(Time(if negative { -size } else { size })))
    }
}

/// The numbers in a date and time, not yet checked.
#[derive(Default)]
struct Fields {
    date: [u64; 3],
    clock: [u64; 3],
    count: usize,
    short_year: bool,
    /// Whether the text could not just as well be a time.
    is_clear: bool,
    micros: i64,
    fraction_digits: u8,
    seconds_east: Option<i64>,
    truncated: bool,
    odd_delimiter: Option<OddDelimiter>,
}

impl Fields {
    fn scan(text: &[u8]) -> Option<Fields> {
        let mut scanner = Scanner::new(text);
        scanner.skip_spaces();
        let compact_year = compact_year_width(scanner);
        let mut fields = Fields {
            odd_delimiter: OddDelimiter::leading(text),
            ..Fields::default()
        };
        let mut ahead = scanner;
        for (index, field) in fields.date.iter_mut().chain(&mut fields.clock).enumerate() {
            let width = compact_year.map_or(usize::MAX, |year| if index == 0 { year } else { 2 });
            let digits = ahead.take(width, u8::is_ascii_digit);
            if digits.is_empty() {
                break;
            }
            *field = value_of(digits);
            fields.count += 1;
            fields.short_year |= index == 0 && compact_year.unwrap_or(digits.len()) == 2;
            if index < 5 && !(index == 2 && ahead.eat(b'T')) {
                let position = text.len() - ahead.rest().len();
                let gap = ahead.take_while(|byte| byte.is_ascii_punctuation() || is_space(byte));
                let spaced = gap.iter().any(is_space);
                if spaced && index != 2 {
                    return None;
                }
                fields.is_clear |= spaced;
                if compact_year.is_none() || index != 2 {
                    let odd = OddDelimiter::after_field(index, gap, position);
                    fields.odd_delimiter = fields.odd_delimiter.or(odd);
                }
            }
            scanner = ahead;
        }
        if fields.count == 6 {
            (fields.micros, fields.fraction_digits) = scan_fraction(&mut scanner);
            if matches!(scanner.rest(), [b'+' | b'-', ..]) {
                fields.seconds_east = Some(scan_offset(&mut scanner)?);
            }
        }
        fields.is_clear |= compact_year.is_some() && fields.count == 6 && text.len() >= 12;
        fields.truncated = !scanner.is_finished();
        fields.odd_delimiter = fields
            .odd_delimiter
            .or_else(|| OddDelimiter::spare_space(text));
        (fields.count >= 3).then_some(fields)
    }

    fn resolve(mut self, zone: &TimeZone) -> Option<Parsed<DateTime>> {
        let is_zero = self.date == [0; 3] && self.clock == [0; 3] && self.micros == 0;
        if self.short_year && !is_zero {
            self.date[0] = with_century(self.date[0]);
        }
        let mut value = assemble(self.date, self.clock, self.micros)?;
        let mut instant = None;
        if let Some(seconds_east) = self.seconds_east {
            let utc = value.to_epoch_micros()? - seconds_east * MICROS_PER_SECOND;
            value = DateTime::from_epoch_micros(zone.clock().local(utc))?;
            instant = Some(utc);
        }
        Some(Parsed {
            value,
            has_both: self.count > 3,
            fraction_digits: self.fraction_digits,
            truncated: self.truncated,
            odd_delimiter: self.odd_delimiter,
            instant,
        })
    }
}

/// The width of the year, if the text has no separators to show where fields end.
fn compact_year_width(mut scanner: Scanner<'_>) -> Option<usize> {
    let run = scanner.take_while(|&byte| byte.is_ascii_digit() || byte == b'T');
    let width = if matches!(run.len(), 4 | 8 | 14..) {
        4
    } else {
        2
    };
    matches!(scanner.rest(), [] | [b'.', ..]).then_some(width)
}

fn assemble(date: [u64; 3], [hour, minute, second]: [u64; 3], micros: i64) -> Option<DateTime> {
    let [year, month, day] = date.map(|part| u32::try_from(part).unwrap_or(u32::MAX));
    let time = Time::new(hour, minute, second).filter(|_| hour < 24)?;
    DateTime::carrying(Date::new(year, month, day)?, Time(time.0 + micros))
}

/// Reads `.ffffff` as microseconds, rounded by the seventh digit, and counts its digits.
fn scan_fraction(scanner: &mut Scanner<'_>) -> (i64, u8) {
    if !scanner.eat(b'.') {
        return (0, 0);
    }
    let kept = scanner.take(MAX_FRACTION_DIGITS.into(), u8::is_ascii_digit);
    let round_up = matches!(scanner.digits(), [b'5'..=b'9', ..]);
    let digits = kept.len() as u8;
    (
        value_of(kept) as i64 * resolution(digits) + i64::from(round_up),
        digits,
    )
}

/// Reads a final `+HH:MM` as seconds east of UTC.
fn scan_offset(scanner: &mut Scanner<'_>) -> Option<i64> {
    let length = scanner.rest().trim_ascii_end().len();
    let negative = scanner.sign();
    let time = Time::new(scanner.number()?, scanner.number_after(b':')?, 0)?;
    let seconds = time.0 / MICROS_PER_SECOND;
    let valid = length == "+HH:MM".len() && seconds <= 14 * 3600 && !(negative && seconds == 0);
    valid.then_some(if negative { -seconds } else { seconds })
}

/// Reads the whole seconds of a time.
fn scan_clock(scanner: &mut Scanner<'_>) -> Option<Time> {
    if !matches!(
        scanner.rest(),
        [b'0'..=b'9', ..] | [b'.' | b':', b'0'..=b'9', ..]
    ) {
        return None;
    }
    let first = u64::from(u32::try_from(value_of(scanner.digits())).ok()?);
    let mut ahead = *scanner;
    let has_days = ahead.skip_spaces() && matches!(ahead.rest(), [b'0'..=b'9', _, ..]);
    let hour = match ahead.rest() {
        _ if has_days => (first * 24).saturating_add(ahead.number()?),
        [b':', b'0'..=b'9', ..] => first,
        _ => return split_clock(first),
    };
    *scanner = ahead;
    let minute = scanner.number_after(b':').unwrap_or(0);
    Time::new(hour, minute, scanner.number_after(b':').unwrap_or(0))
}

fn split_clock(number: u64) -> Option<Time> {
    Time::new(number / 10_000, number / 100 % 100, number % 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_mysql_reads_them() {
        for (text, expected) in [
            ("2024-1-2 3", Some(20240102030000)),
            ("2024.01.02", Some(20240102000000)),
            ("20240102T030405", Some(20240102030405)),
            ("2401020304", Some(20240102030400)),
            ("1-2-3", Some(10203000000)),
            ("2024-01-02 03:04:05+01:00", Some(20240102020405)),
            ("2024-01-02 23:59:59.9999999", Some(20240103000000)),
            ("2024-01", None),
            ("2024 01 02", None),
            ("2024-01-02 25:00:00", None),
            ("20240102 030405", None),
        ] {
            let parsed = DateTime::parse(text.as_bytes(), &TimeZone::default());
            let number = parsed.map(|parsed| parsed.value.to_number() / 1_000_000);
            assert_eq!(number, expected, "{text}");
        }
    }

    #[test]
    fn times_are_read_as_mysql_reads_them() {
        for (text, expected) in [
            ("1 2", Some((1, true))),
            ("1 2:3", Some((260_300, false))),
            ("-12:34", Some((-123_400, false))),
            ("1234", Some((1234, false))),
            ("900:00:00", Some((8_385_959, true))),
            ("2024-01-02", Some((2024, true))),
            ("2024-01-02 03:04:05", Some((30_405, false))),
            ("10:11:12.131415", Some((101_112, false))),
            ("1:61", None),
            ("x", None),
        ] {
            let parsed = Time::parse(text.as_bytes(), &TimeZone::default());
            let read = parsed.map(|time| (time.value.to_number() / 1_000_000, time.truncated));
            assert_eq!(read, expected, "{text}");
        }
    }
}
