//! The `date_format` option, in the notation of `STR_TO_DATE`.

use super::moment::{Cursor, Moment, Order, clock, real_date};

const EXPECTED: &str = "a format with a year, a month and a day, such as '%d/%m/%Y', of the \
                        parts %Y %y %m %c %b %M %d %e %H %k %h %l %i %s %f %p %T";

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct DateFormat {
    pattern: String,
    /// Also holds for dates that are spelled a little differently, such as with a time.
    pub(super) order: Order,
}

impl DateFormat {
    pub fn new(pattern: &str) -> Result<DateFormat, &'static str> {
        let pattern = pattern.replace("%T", "%H:%i:%s");
        let letters = pattern.split('%').skip(1).map(|part| part.chars().next());
        let letters: String = letters.collect::<Option<_>>().ok_or(EXPECTED)?;
        let find = |choices: &str| letters.find(|letter| choices.contains(letter));
        let is_known = letters
            .chars()
            .all(|letter| "YymcbMdeHkhlisfp".contains(letter));
        let (Some(_), Some(month), Some(day), true) =
            (find("Yy"), find("mcbM"), find("de"), is_known)
        else {
            return Err(EXPECTED);
        };
        let order = if day < month {
            Order::DayFirst
        } else {
            Order::MonthFirst
        };
        Ok(DateFormat { pattern, order })
    }

    pub(super) fn parse(&self, text: &[u8]) -> Option<Moment> {
        let (mut cursor, mut pattern) = (Cursor(text), self.pattern.bytes());
        let [mut year, mut month, mut day, mut minute, mut second] = [0; 5];
        let (mut hour, mut micros, mut digits) = (None, 0, 0);
        while let Some(byte) = pattern.next() {
            if byte != b'%' {
                cursor.eat(byte).then_some(())?;
                continue;
            }
            match pattern.next()? {
                b'Y' => year = cursor.number(4, 4)?,
                // From 1970 to 2069, as in MySQL.
                b'y' => year = 1970 + (cursor.number(2, 2)? + 30) % 100,
                b'm' | b'c' => month = cursor.number(1, 2)?,
                b'b' | b'M' => month = cursor.month_name()?,
                b'd' | b'e' => day = cursor.number(1, 2)?,
                b'i' => minute = cursor.number(2, 2)?,
                b's' => second = cursor.number(2, 2)?,
                b'f' => (micros, digits) = cursor.fraction()?,
                b'p' => hour = Some(cursor.on_24_hours(hour?)?),
                _ => hour = Some(cursor.number(1, 2).filter(|&hour| hour < 24)?),
            }
        }
        let time = match hour {
            Some(hour) => Some(clock(hour, minute, second, micros)?),
            None => None,
        };
        let date = real_date(year, month, day).filter(|_| cursor.0.is_empty())?;
        Some(Moment {
            time,
            digits,
            ..Moment::on(date)
        })
    }
}
