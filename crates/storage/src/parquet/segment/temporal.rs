//! Dates and times as text, for those that Parquet's types lack.
//!
//! Reading takes exactly what is written here, and so does not change with the rules of SQL.

use porpoise_types::DataType;
use porpoise_types::temporal::{Date, DateTime, MAX_FRACTION_DIGITS, MICROS_PER_DAY, Time};
use porpoise_vector::{Strings, StringsBuilder, Values};

/// `None` if some value is not of the type.
pub fn spell(values: &Values, ty: &DataType) -> Option<Strings> {
    let mut texts = StringsBuilder::default();
    for (row, &value) in values.exact::<i64>().iter().enumerate() {
        texts.write(|out| write(out, value, ty))?;
        parse(texts.get(row), ty).filter(|&parsed| parsed == value)?;
    }
    Some(texts.finish())
}

fn write(out: &mut Vec<u8>, value: i64, ty: &DataType) -> Option<()> {
    let digits = |time: Time| MAX_FRACTION_DIGITS * u8::from(time.microsecond() != 0);
    let mut write_moment = |moment: DateTime| moment.write(out, digits(moment.time()));
    match ty {
        DataType::Timestamp(_) if value != 0 => write_moment(DateTime::from_epoch_micros(value)?),
        DataType::Timestamp(_) | DataType::DateTime(_) => write_moment(DateTime(value)),
        DataType::Date => Date(value as i32).write(out),
        _ => Time(value).write(out, digits(Time(value))),
    }
    Some(())
}

pub fn parse(text: &[u8], ty: &DataType) -> Option<i64> {
    let text = str::from_utf8(text).ok()?;
    match ty {
        DataType::Date => Some(date(text)?.0.into()),
        DataType::DateTime(_) => Some(moment(text)?.0),
        DataType::Timestamp(_) => match moment(text)? {
            DateTime::ZERO => Some(0),
            moment => moment.to_epoch_micros(),
        },
        DataType::Time(_) => match text.strip_prefix('-') {
            Some(magnitude) => Some(-time(magnitude)?.0),
            None => Some(time(text)?.0),
        },
        _ => None,
    }
}

fn date(text: &str) -> Option<Date> {
    let [year, month, day] = three_numbers(text, '-')?;
    Date::new(year, month, day)
}

fn time(text: &str) -> Option<Time> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let [hour, minute, second] = three_numbers(whole, ':')?;
    let whole = Time::new(hour.into(), minute.into(), second.into())?;
    Some(Time(whole.0 + i64::from(fraction.parse::<u32>().ok()?)))
}

fn moment(text: &str) -> Option<DateTime> {
    let (day, hour) = text.split_once(' ')?;
    let time = time(hour).filter(|time| time.0 < MICROS_PER_DAY)?;
    Some(DateTime::new(date(day)?, time))
}

fn three_numbers(text: &str, separator: char) -> Option<[u32; 3]> {
    let mut parts = text.splitn(3, separator).map(|part| part.parse().ok());
    Some([parts.next()??, parts.next()??, parts.next()??])
}
