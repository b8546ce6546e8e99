//! Loops for casts from text. They read the plainest spellings, and leave the rest to the general
//! rule.

use porpoise_types::temporal::{Date, DateTime, MAX_FRACTION_DIGITS, MICROS_PER_SECOND, Time};
use porpoise_types::{DataType, DecimalType, Result, SqlMode, decimal, i256};
use porpoise_vector::{Flat, Values, Width};

use super::Pair;
use crate::declare::{Batch, Kernel};
use crate::scalar::arithmetic::Rounding;

/// Any number of this many digits fits 64 bits.
const MAX_PLAIN_DIGITS: usize = 18;

/// The loop for a pair, if it is from text to a number or a date.
pub fn kernel(pair: &Pair, mode: SqlMode) -> Option<Result<Kernel>> {
    if !matches!(pair.from, DataType::Text(_)) {
        return None;
    }
    Some(match pair.to {
        DataType::Int(to) => reading(pair, move |text| match text {
            [b'-', digits @ ..] if !to.unsigned => Some(-number(digits)?),
            digits => number(digits),
        }),
        DataType::Decimal(to) => reading(pair, move |text| plain_decimal(text, to)),
        DataType::Double(_) => reading(pair, |text| {
            let value: f64 = str::from_utf8(text).ok()?.parse().ok()?;
            value.is_finite().then_some(value)
        }),
        DataType::Date => reading(pair, move |text| {
            iso_moment(text, 0, mode).map(|moment| moment.date().0)
        }),
        DataType::DateTime(digits) => reading(pair, move |text| {
            iso_moment(text, digits, mode).map(|moment| moment.0)
        }),
        _ => return None,
    })
}

fn reading<T: Default>(
    pair: &Pair,
    read: impl Fn(&[u8]) -> Option<T> + Send + Sync + 'static,
) -> Result<Kernel>
where
    Values: From<Vec<T>>,
{
    let pair = pair.clone();
    Kernel::fallible(move |batch| {
        let mut missed = Vec::new();
        let results = batch.texts(0).iter().enumerate().map(|(row, text)| {
            read(text).unwrap_or_else(|| {
                missed.push(row as u32);
                T::default()
            })
        });
        let results = Values::from(results.collect::<Vec<T>>());
        complete(&pair, batch, results, &missed)
    })
}

/// Converts the `missed` rows by the general rule, and puts them among the results.
fn complete(pair: &Pair, batch: &Batch<'_>, results: Values, missed: &[u32]) -> Result<Flat> {
    let results = Flat::from(match results.width() {
        Width::I128 => results.narrowed(),
        _ => results,
    });
    if missed.is_empty() {
        return Ok(results);
    }
    let others = pair.convert_rows(&Batch {
        args: &[batch.args[0].take(missed)],
        rows: missed.len(),
        ..*batch
    })?;
    let mut origins: Vec<u32> = (0..batch.rows as u32).collect();
    for (origin, &row) in (batch.rows as u32..).zip(missed) {
        origins[row as usize] = origin;
    }
    Ok(Flat::concat(pair.to.lane(), &[results, others]).take(&origins))
}

/// The value of a few digits and nothing else.
#[inline]
fn number(digits: &[u8]) -> Option<i64> {
    if !(1..=MAX_PLAIN_DIGITS).contains(&digits.len()) {
        return None;
    }
    digits.iter().try_fold(0, |value, byte| {
        let digit = byte.wrapping_sub(b'0');
        (digit < 10).then(|| value * 10 + i64::from(digit))
    })
}

#[inline]
fn power_of_ten(digits: usize) -> Option<i128> {
    let digits = u8::try_from(digits).ok();
    decimal::pow10(digits.filter(|&digits| digits <= decimal::MAX_DIGITS)?).to_i128()
}

fn plain_decimal(text: &[u8], to: DecimalType) -> Option<i128> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let (digits, scale) = match unsigned.iter().position(|&byte| byte == b'.') {
        None => (number(unsigned)?.into(), 0),
        Some(point) => {
            let (whole, fraction) = (&unsigned[..point], &unsigned[point + 1..]);
            let last = i128::from(number(fraction)?);
            let first = i128::from(number(whole)?) * power_of_ten(fraction.len())?;
            (first + last, fraction.len())
        }
    };
    let factor = power_of_ten(scale.abs_diff(to.held.into()))?;
    let magnitude: i128 = match scale <= to.held.into() {
        true => factor.checked_mul(digits)?,
        false => Rounding::Nearest.divide(digits, factor),
    };
    let room = to.precision.saturating_sub(to.scale) + to.held;
    let is_negative = unsigned.len() < text.len();
    decimal::fits(i256::from_i128(magnitude), room).then_some(if is_negative {
        -magnitude
    } else {
        magnitude
    })
}

/// Reads `YYYY-MM-DD`, which ` HH:MM:SS` and up to `digits` digits of fraction may follow.
fn iso_moment(text: &[u8], digits: u8, mode: SqlMode) -> Option<DateTime> {
    let (day @ [_, _, _, _, b'-', _, _, b'-', _, _], rest) = text.split_first_chunk::<10>()? else {
        return None;
    };
    let part = |digits: &[u8]| number(digits).map(|value| value as u32);
    let date = Date::new(part(&day[..4])?, part(&day[5..7])?, part(&day[8..])?)?;
    if date.year() == 0 || date.is_partial() || !date.is_allowed(mode) {
        return None;
    }
    let time = match rest {
        [] => Time::ZERO,
        [b' ', clock @ ..] => iso_clock(clock, digits)?,
        _ => return None,
    };
    Some(DateTime::new(date, time))
}

fn iso_clock(text: &[u8], digits: u8) -> Option<Time> {
    let (clock @ [_, _, b':', _, _, b':', _, _], rest) = text.split_first_chunk::<8>()? else {
        return None;
    };
    let part = |start: usize, limit| number(&clock[start..start + 2]).filter(|&part| part < limit);
    let seconds = (part(0, 24)? * 60 + part(3, 60)?) * 60 + part(6, 60)?;
    let micros = match rest {
        [] => 0,
        [b'.', fraction @ ..] if fraction.len() <= digits.into() => {
            number(fraction)? * 10_i64.pow(u32::from(MAX_FRACTION_DIGITS) - fraction.len() as u32)
        }
        _ => return None,
    };
    Some(Time(seconds * MICROS_PER_SECOND + micros))
}
