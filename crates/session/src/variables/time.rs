//! `time_zone`, `lc_time_names` and `timestamp`.

use porpoise_types::temporal::{Locale, MICROS_PER_SECOND};
use porpoise_types::{Code, Error, Result, TimeZone};

use super::setting::{Assigned, Setting};
use super::wrong_value;

pub(super) fn zone(given: &Assigned<'_>) -> Result<TimeZone> {
    let name = given.text()?;
    TimeZone::find(name.as_bytes())?.ok_or_else(|| TimeZone::unknown(name))
}

pub(super) fn locale(given: &Assigned<'_>) -> Result<Locale> {
    let (locale, name) = match given.value {
        Setting::Number(number) => {
            let locale = number.try_into().ok().and_then(Locale::from_number);
            (locale, number.to_string())
        }
        _ => (Locale::from_name(given.text()?), given.text()?.to_owned()),
    };
    locale.ok_or_else(|| {
        Error::new(
            Code::UNKNOWN_LOCALE,
            format!("Unknown locale: '{name:.64}'"),
        )
    })
}

/// The microseconds since 1970 at which the clock is to stand still. With 0 it runs again.
pub(super) fn fixed_moment(given: &Assigned<'_>) -> Result<Option<i64>> {
    let seconds = given.real_from(0.0)?;
    if seconds == 0.0 {
        return Ok(None);
    }
    if !(1.0..=i32::MAX.into()).contains(&seconds) {
        return Err(wrong_value(given.name, &seconds.to_string()));
    }
    Ok(Some((seconds * MICROS_PER_SECOND as f64).round() as i64))
}
