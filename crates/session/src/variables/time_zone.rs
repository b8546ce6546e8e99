//! `time_zone`

use porpoise_types::{Code, Error, Result, TimeZone};

/// The offsets that MySQL accepts, in minutes: from -13:59 to +14:00.
const OFFSETS: std::ops::RangeInclusive<i32> = -839..=840;

#[derive(Clone)]
pub(super) struct NamedZone {
    pub name: String,
    pub zone: TimeZone,
}

impl NamedZone {
    /// The system's zone counts as UTC, so that answers do not depend on the machine.
    pub fn system() -> NamedZone {
        NamedZone::new("SYSTEM".to_owned(), 0)
    }

    pub fn parse(text: &str) -> Result<NamedZone> {
        if text.eq_ignore_ascii_case("SYSTEM") {
            return Ok(NamedZone::system());
        }
        if text.eq_ignore_ascii_case("UTC") {
            return Ok(NamedZone::new("UTC".to_owned(), 0));
        }
        if let Some(minutes) = offset_minutes(text) {
            let sign = if minutes < 0 { '-' } else { '+' };
            let name = format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60);
            return Ok(NamedZone::new(name, minutes));
        }
        if text.starts_with(|first: char| first.is_ascii_uppercase()) {
            return Err(Error::unsupported("named time zones"));
        }
        let message = format!("Unknown or incorrect time zone: '{text:.64}'");
        Err(Error::new(Code::UNKNOWN_TIME_ZONE, message))
    }

    fn new(name: String, minutes_east: i32) -> NamedZone {
        let seconds_east = minutes_east * 60;
        let zone = TimeZone { seconds_east };
        NamedZone { name, zone }
    }
}

fn offset_minutes(text: &str) -> Option<i32> {
    let number = |digits: &str| {
        let number = digits.parse::<u8>().ok();
        number.filter(|_| !digits.starts_with('+')).map(i32::from)
    };
    let (hours, minutes) = text.strip_prefix(['+', '-'])?.split_once(':')?;
    let size = number(hours)? * 60 + number(minutes).filter(|&minutes| minutes < 60)?;
    let offset = if text.starts_with('-') { -size } else { size };
    OFFSETS.contains(&offset).then_some(offset)
}
