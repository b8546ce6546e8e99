//! Turning values as MySQL's types hold them into values as Parquet stores them.

use multiversion::multiversion;
use porpoise_types::temporal::{Date, DateTime, MICROS_PER_DAY};
use porpoise_types::{DataType, Settings, decimal, display, i256};
use porpoise_vector::{Strings, StringsBuilder, Values};

use super::StoredType;
use crate::parquet::leaf::Meaning;

/// The values in [`StoredType::of`] their type. `None` if that lacks one of them.
pub fn natural(values: &Values, ty: &DataType) -> Option<Values> {
    if values.is_empty() {
        return Some(Values::zeros(StoredType::of(ty).lane(), 0));
    }
    let fits = match (StoredType::of(ty).leaf().meaning, values) {
        (Meaning::Int(int), _) => {
            let (least, greatest) = int.range();
            within(values, i256::from_i128(least), i256::from_i128(greatest))
        }
        (Meaning::Decimal(ty), _) => {
            let greatest = decimal::pow10(ty.precision) - i256::ONE;
            within(values, -greatest, greatest)
        }
        (Meaning::Float | Meaning::Double, Values::Real(reals)) => {
            reals.iter().fold(true, |all, real| all & real.is_finite())
        }
        (Meaning::Date, _) => return days(&values.exact()).map(Values::from),
        (Meaning::DateTime(_), _) => return micros(&values.exact()).map(Values::from),
        (Meaning::Timestamp(_), _) => !values.exact::<i64>().contains(&0),
        (Meaning::Time(_), _) => within(values, i256::ZERO, (MICROS_PER_DAY - 1).into()),
        (Meaning::Text, Values::Bytes(strings)) => is_utf8(strings),
        (Meaning::Binary, Values::Bytes(_)) => true,
        (Meaning::Text, _) => return Some(names(values, ty)).filter(is_utf8).map(Values::from),
        (Meaning::Binary, _) => return Some(names(values, ty).into()),
        _ => false,
    };
    fits.then(|| values.clone())
}

fn within(values: &Values, least: i256, greatest: i256) -> bool {
    let bounds = values.bounds();
    bounds.is_some_and(|(low, high)| least <= low && high <= greatest)
}

/// `None` for a zero or partial date, and for a day that its month lacks.
#[inline(always)]
fn epoch_days(date: Date) -> Option<i32> {
    let days = date.to_epoch_days()?;
    (Date::from_epoch_days(days) == Some(date)).then_some(days)
}

#[multiversion(targets("x86_64+avx2"))]
fn days(dates: &[i32]) -> Option<Vec<i32>> {
    let mut days = vec![0; dates.len()];
    for (day, &date) in days.iter_mut().zip(dates) {
        *day = epoch_days(Date(date)).unwrap_or(i32::MIN);
    }
    (!days.contains(&i32::MIN)).then_some(days)
}

fn micros(moments: &[i64]) -> Option<Vec<i64>> {
    let moments = moments.iter().map(|&held| DateTime(held));
    let dates: Vec<i32> = moments.clone().map(|moment| moment.date().0).collect();
    let join = |(day, moment): (i32, DateTime)| i64::from(day) * MICROS_PER_DAY + moment.time().0;
    Some(days(&dates)?.into_iter().zip(moments).map(join).collect())
}

fn is_utf8(strings: &Strings) -> bool {
    // Looking at a whole buffer is quicker, unless the strings are a small part of it.
    let data = strings.data();
    (data.len() / 4 <= strings.text_bytes() && data.is_ascii())
        || strings.iter().all(|text| str::from_utf8(text).is_ok())
}

/// The text of ENUM or SET values.
fn names(values: &Values, ty: &DataType) -> Strings {
    let (mut names, settings) = (StringsBuilder::default(), Settings::default());
    for row in 0..values.len() {
        names.write(|out| display::write_value(out, values.get(row), ty, &settings));
    }
    names.finish()
}
