//! `STR_TO_DATE`

use porpoise_types::temporal::{Date, DateTime, MAX_FRACTION_DIGITS, MICROS_PER_DAY};
use porpoise_types::{Code, DataType, Error, Result, SqlMode, Value};

use super::pattern::letters;
use crate::declare::{Binding, Call, Kernel};
use crate::scalar::temporal::arguments::constant_text;
use crate::scalar::warning::incorrect_value;

/// The day of the month is not among these: beside a time alone it counts as 24 hours.
const DATE_LETTERS: &[u8] = b"MUVWXYabcjmuvwxy";
const TIME_LETTERS: &[u8] = b"HISTfhiklrs";

pub fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    let format = constant_text(&call.args[1], call.settings);
    let Some(format) = format.as_ref().and_then(Value::as_bytes) else {
        return Ok(DataType::DateTime(MAX_FRACTION_DIGITS));
    };
    let has = |wanted: &[u8]| {
        letters(format)
            .flatten()
            .any(|letter| wanted.contains(&letter))
    };
    let digits = if has(b"f") { MAX_FRACTION_DIGITS } else { 0 };
    Ok(match (has(DATE_LETTERS), has(TIME_LETTERS)) {
        (true, true) => DataType::DateTime(digits),
        (false, true) => DataType::Time(digits),
        (_, false) => DataType::Date,
    })
}

pub fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let (kind, held): (_, fn(DateTime) -> i64) = match call.result_type() {
        DataType::Date => ("date", |at| at.date().0.into()),
        DataType::Time(_) => ("time", |at| {
            i64::from(at.date().day()) * MICROS_PER_DAY + at.time().0
        }),
        _ => ("datetime", |at| at.0),
    };
    let mut mode = call.settings.sql_mode;
    mode.no_zero_date &= !matches!(call.result_type(), DataType::Time(_));
    Kernel::fallible(move |batch| {
        let (texts, formats) = (batch.texts(0), batch.texts(1));
        batch.numbers(|row| {
            let text = texts.get(row);
            let parsed = DateTime::parse_formatted(text, formats.get(row));
            let Some(parsed) = parsed.filter(|parsed| is_allowed(parsed.value.date(), mode)) else {
                batch.context.warn(unreadable(text));
                return Ok(None);
            };
            if parsed.truncated {
                batch.context.warn(incorrect_value(
                    &format!("Truncated incorrect {kind}"),
                    text,
                ));
            }
            Ok(Some(held(parsed.value)))
        })
    })
}

/// Here `NO_ZERO_DATE` refuses any part that is zero, even the year.
fn is_allowed(date: Date, mode: SqlMode) -> bool {
    date.is_allowed(mode) && !(mode.no_zero_date && (date.is_partial() || date.year() == 0))
}

fn unreadable(text: &[u8]) -> Error {
    let text = String::from_utf8_lossy(text);
    let message = format!("Incorrect datetime value: '{text:.128}' for function str_to_date");
    Error::new(Code::WRONG_VALUE_FOR_TYPE, message)
}
