//! Turning values as Parquet stores them into values as MySQL's types hold them.

use arrow_buffer::BooleanBuffer;
use multiversion::multiversion;
use porpoise_types::temporal::{Date, DateTime, MICROS_PER_DAY};
use porpoise_types::{Code, Error, Lane, Result, decimal, i256, json};
use porpoise_vector::{Extent, Flat, Strings, StringsBuilder, Values};

use super::encoding::Stored;
use super::error::corrupt;
use super::leaf::{Meaning, Unit};

const JULIAN_DAY_OF_1970: i64 = 2_440_588;

pub fn convert(stored: Stored<'_>, meaning: Meaning) -> Result<Flat> {
    Ok(match (meaning, stored) {
        (Meaning::Null, stored) => Flat::all_null(Lane::Exact, stored.len()),
        (Meaning::Text | Meaning::Binary, Stored::Bytes(strings)) => strings.into(),
        (Meaning::Json, Stored::Bytes(strings)) => documents(&strings)?.into(),
        (Meaning::Uuid, Stored::Bytes(strings)) => uuids(&strings).into(),
        (Meaning::Float16, Stored::Bytes(strings)) => finite(strings.iter().map(half).collect()),
        (Meaning::Float, Stored::Words32(words)) => {
            let floats = words.iter().map(|&word| f32::from_le_bytes(word));
            finite(floats.map(f64::from).collect())
        }
        (Meaning::Double, Stored::Words64(words)) => {
            finite(words.iter().map(|&word| f64::from_le_bytes(word)).collect())
        }
        (_, stored) => {
            let values = exact(stored, meaning).ok_or_else(|| out_of_range(meaning))?;
            values.into()
        }
    })
}

fn out_of_range(meaning: Meaning) -> Error {
    let message = format!("a value is out of range for {}", meaning.data_type());
    Error::new(Code::OUT_OF_RANGE, message)
}

/// `None` if some value lies outside its type.
fn exact(stored: Stored<'_>, meaning: Meaning) -> Option<Values> {
    match (meaning, stored) {
        (Meaning::Bool, Stored::Bytes(bytes)) => {
            let truths = bytes.iter().map(|byte| i8::from(byte != [0]));
            Some(truths.collect::<Vec<_>>().into())
        }
        (Meaning::Int(int), stored) => {
            let values = if int.unsigned {
                unsigned(stored)
            } else {
                signed(stored)
            };
            let (least, greatest) = int.range();
            within(values?, i256::from_i128(least), i256::from_i128(greatest))
        }
        (Meaning::Decimal(ty), stored) => {
            let greatest = decimal::pow10(ty.precision) - i256::ONE;
            within(signed(stored)?, -greatest, greatest)
        }
        (Meaning::Date, Stored::Words32(words)) => Some(dates(&words)?.into()),
        (Meaning::Time(unit), stored) => temporal(stored, unit, |micros| {
            (0..=MICROS_PER_DAY).contains(&micros).then_some(micros)
        }),
        (Meaning::DateTime(unit), stored) => temporal(stored, unit, datetime),
        // Zero is not an instant to MySQL, but the timestamp `0000-00-00 00:00:00`.
        (Meaning::Timestamp(unit), stored) => temporal(stored, unit, |micros| {
            datetime(micros).and((micros != 0).then_some(micros))
        }),
        (Meaning::Int96, Stored::Bytes(stamps)) => try_values(stamps.iter().map(int96)),
        _ => None,
    }
}

/// Kernels choose their arithmetic by declared type, so values must keep to it.
fn within(values: Values, least: i256, greatest: i256) -> Option<Values> {
    let holds = |low, high| least <= low && high <= greatest;
    let holds_all = |low: i64, high: i64| holds(i256::from(low), i256::from(high));
    let fits = match values {
        Values::I32(_) if holds_all(i32::MIN.into(), i32::MAX.into()) => true,
        Values::I64(_) if holds_all(i64::MIN, i64::MAX) => true,
        _ => values.bounds().is_none_or(|(low, high)| holds(low, high)),
    };
    fits.then_some(values)
}

fn signed(stored: Stored<'_>) -> Option<Values> {
    Some(match stored {
        Stored::Words32(words) => {
            let values = words.iter().map(|&word| i32::from_le_bytes(word));
            values.collect::<Vec<_>>().into()
        }
        Stored::Words64(words) => match narrow(&words) {
            Some(values) => values.into(),
            None => {
                let values = words.iter().map(|&word| i64::from_le_bytes(word));
                values.collect::<Vec<_>>().into()
            }
        },
        Stored::Bytes(numbers) => big_endian(&numbers)?,
    })
}

fn unsigned(stored: Stored<'_>) -> Option<Values> {
    let modulus = match stored {
        Stored::Words32(_) => 1_i128 << 32,
        _ => 1 << 64,
    };
    let values = signed(stored)?;
    if values.bounds().is_none_or(|(low, _)| !low.is_negative()) {
        return Some(values);
    }
    let wrapped = values.exact::<i128>();
    let unwrapped: Vec<_> = wrapped.iter().map(|value| value & (modulus - 1)).collect();
    Some(Values::from(unwrapped).narrowed())
}

/// The values in 32 bits, if they all fit. Checking is as cheap as trusting statistics.
#[multiversion(targets("x86_64+avx2"))]
fn narrow(words: &[[u8; 8]]) -> Option<Vec<i32>> {
    let mut narrowed = Vec::with_capacity(words.len());
    for block in words.chunks(512) {
        let values = block.iter().map(|&word| i64::from_le_bytes(word));
        let excess = |bits, value: i64| bits | value.wrapping_add(1 << 31);
        if values.clone().fold(0, excess) >> 32 != 0 {
            return None;
        }
        narrowed.extend(values.map(|value| value as i32));
    }
    Some(narrowed)
}

/// Two's complement numbers of any length.
fn big_endian(numbers: &Strings) -> Option<Values> {
    let data = numbers.data().as_slice();
    let small = numbers.extents().iter().map(|&extent| {
        let (start, length) = (Extent::start(extent), Extent::length(extent));
        match data[start..].first_chunk() {
            Some(&word) if (1..=8).contains(&length) => {
                Some(i64::from_be_bytes(word) >> (64 - 8 * length))
            }
            _ => i128::from_be_bytes(sign_extend(&data[start..start + length])?)
                .try_into()
                .ok(),
        }
    });
    let large = |bytes| Some(i256::from_be_bytes(sign_extend(bytes)?));
    let values = try_values(small).or_else(|| try_values(numbers.iter().map(large)))?;
    Some(values.narrowed())
}

#[inline]
fn sign_extend<const N: usize>(bytes: &[u8]) -> Option<[u8; N]> {
    if let Some(&whole) = bytes.as_array() {
        return Some(whole);
    }
    let negative = bytes.first().is_some_and(|&byte| byte >= 0x80);
    let mut extended = [if negative { 0xFF } else { 0 }; N];
    extended[N.checked_sub(bytes.len())?..].copy_from_slice(bytes);
    Some(extended)
}

/// Unlike `collect`, this allocates once.
fn try_values<T>(items: impl ExactSizeIterator<Item = Option<T>>) -> Option<Values>
where
    Vec<T>: Into<Values>,
{
    let mut values = Vec::with_capacity(items.len());
    for item in items {
        values.push(item?);
    }
    Some(values.into())
}

#[multiversion(targets("x86_64+avx2"))]
fn dates(words: &[[u8; 4]]) -> Option<Vec<i32>> {
    let mut dates = vec![0; words.len()];
    let mut signs = 0;
    for (date, &word) in dates.iter_mut().zip(words) {
        *date = Date::from_epoch_days(i32::from_le_bytes(word)).map_or(-1, |date| date.0);
        signs |= *date;
    }
    (signs >= 0).then_some(dates)
}

fn temporal(stored: Stored<'_>, unit: Unit, pack: impl Fn(i64) -> Option<i64>) -> Option<Values> {
    let counts = signed(stored)?;
    let counts = counts.exact::<i64>();
    try_values(counts.iter().map(|&count| pack(unit.to_micros(count)?)))
}

fn datetime(micros: i64) -> Option<i64> {
    Some(DateTime::from_epoch_micros(micros)?.0)
}

fn int96(bytes: &[u8]) -> Option<i64> {
    let time = Unit::Nanos.to_micros(i64::from_le_bytes(*bytes.first_chunk()?))?;
    let days = i64::from(i32::from_le_bytes(*bytes.last_chunk()?)) - JULIAN_DAY_OF_1970;
    datetime(days.checked_mul(MICROS_PER_DAY)?.checked_add(time)?)
}

fn half(bytes: &[u8]) -> f64 {
    let bits = bytes.first_chunk().map_or(0, |&b| u16::from_le_bytes(b));
    let fraction = f64::from(bits & 0x3FF);
    let magnitude = match i32::from(bits >> 10 & 31) {
        0 => fraction * 2_f64.powi(-24),
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
    };
    if bits >> 15 == 0 {
        magnitude
    } else {
        -magnitude
    }
}

/// MySQL has neither NaN nor infinity, so they become NULL.
fn finite(mut reals: Vec<f64>) -> Flat {
    if reals.iter().fold(true, |all, real| all & real.is_finite()) {
        return reals.into();
    }
    let valid = BooleanBuffer::collect_bool(reals.len(), |at| reals[at].is_finite());
    for real in reals.iter_mut().filter(|real| !real.is_finite()) {
        *real = 0.0;
    }
    Flat::new(reals, Some(valid.into()))
}

fn documents(texts: &Strings) -> Result<Strings> {
    let normalize = |text| match json::normalize(text) {
        Ok(document) if document.len() <= Extent::MAX_LENGTH => Ok(document),
        Ok(_) => Err(corrupt("a JSON document is too long")),
        Err(_) => Err(Error::new(
            Code::INVALID_JSON_TEXT,
            "a value is not valid JSON",
        )),
    };
    texts.iter().map(normalize).collect()
}

/// In the form that MySQL's `UUID()` gives.
fn uuids(ids: &Strings) -> Strings {
    let mut texts = StringsBuilder::with_capacity(ids.len(), 36 * ids.len());
    for id in ids.iter() {
        texts.write(|out| {
            for (at, byte) in id.iter().enumerate() {
                out.extend(matches!(at, 4 | 6 | 8 | 10).then_some(b'-'));
                out.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[digit as usize]));
            }
        });
    }
    texts.finish()
}
