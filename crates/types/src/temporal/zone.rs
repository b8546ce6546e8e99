//! Time zones. An *instant* counts microseconds since 1970 in UTC, and a *local* time counts them
//! as a zone's clocks show them.

use std::collections::HashMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use super::{DateTime, MICROS_PER_MINUTE, MICROS_PER_SECOND};
use crate::scanner::{Scanner, value_of};
use crate::{Code, Error, Result};

/// The offsets that MySQL accepts, in minutes: from -13:59 to +14:00.
const OFFSETS: RangeInclusive<i64> = -839..=840;
/// MySQL's tables of transitions end in January 2038, after which a zone keeps its offset.
const LAST_TRANSITION_SECOND: i64 = i32::MAX as i64;

/// Every named zone by its name in lower case. Its rules are read when first used.
static NAMED: LazyLock<HashMap<String, OnceLock<Option<Rules>>>> = LazyLock::new(|| {
    let names = jiff::tz::db().available();
    let entries = names.map(|name| (name.as_str().to_ascii_lowercase(), OnceLock::new()));
    entries.collect()
});

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum TimeZone {
    /// The system's zone counts as UTC, so that answers do not depend on the machine.
    #[default]
    System,
    /// Minutes east of UTC.
    Offset(i16),
    Named(&'static Rules),
}

/// The history of a named zone.
#[derive(PartialEq, Eq)]
pub struct Rules {
    name: String,
    /// In order, and without gaps.
    periods: Vec<Period>,
}

/// The instants between two transitions, with their offset from UTC and those of the neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Period {
    start: i64,
    end: i64,
    offset: i64,
    offset_before: i64,
    offset_after: i64,
}

/// How often clocks show a local time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occurs {
    /// They jump over it.
    Never,
    Once,
    /// They are put back over it.
    Twice,
}

impl TimeZone {
    /// Reads `SYSTEM`, an offset or a name. `None` if there is no such zone.
    pub fn find(text: &[u8]) -> Result<Option<TimeZone>> {
        if let Some(minutes) = offset_minutes(text) {
            return Ok(Some(TimeZone::Offset(minutes)));
        }
        let name = String::from_utf8_lossy(text).to_ascii_lowercase();
        let name = name.trim_end_matches(' ');
        if name == "system" {
            return Ok(Some(TimeZone::System));
        }
        if name.starts_with("right/") {
            return Err(Error::unsupported("time zones with leap seconds"));
        }
        let name = name.strip_prefix("posix/").unwrap_or(name);
        let load = |rules: &'static OnceLock<_>| rules.get_or_init(|| Rules::load(name)).as_ref();
        Ok(NAMED.get(name).and_then(load).map(TimeZone::Named))
    }

    /// The error for a name that stands for no zone.
    pub fn unknown(name: &str) -> Error {
        let message = format!("Unknown or incorrect time zone: '{name:.64}'");
        Error::new(Code::UNKNOWN_TIME_ZONE, message)
    }

    /// Whether its offset ever changes, so that local times may not keep the order of instants.
    pub fn has_transitions(&self) -> bool {
        matches!(self, TimeZone::Named(rules) if rules.periods.len() > 1)
    }

    pub fn clock(&self) -> Clock {
        let fixed = |offset| Clock {
            periods: &[],
            latest: Period::endless(offset),
        };
        match self {
            TimeZone::System => fixed(0),
            TimeZone::Offset(minutes) => fixed(i64::from(*minutes) * MICROS_PER_MINUTE),
            TimeZone::Named(rules) => Clock {
                periods: &rules.periods,
                latest: rules.periods[0],
            },
        }
    }
}

impl fmt::Display for TimeZone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TimeZone::System => f.write_str("SYSTEM"),
            TimeZone::Offset(minutes) => {
                let sign = if *minutes < 0 { '-' } else { '+' };
                let size = minutes.unsigned_abs();
                write!(f, "{sign}{:02}:{:02}", size / 60, size % 60)
            }
            TimeZone::Named(rules) => f.write_str(&rules.name),
        }
    }
}

fn offset_minutes(text: &[u8]) -> Option<i16> {
    let mut scanner = Scanner::new(text);
    let negative = scanner.sign();
    let (hours, minutes) = (value_of(scanner.digits()), scanner.number_after(b':')?);
    let is_whole = matches!(text, [b'+' | b'-', _, _, _, ..]) && scanner.rest().is_empty();
    let size = (hours.min(24) * 60 + minutes.min(60)) as i64;
    let offset = if negative { -size } else { size };
    (is_whole && minutes < 60 && OFFSETS.contains(&offset)).then_some(offset as i16)
}

impl Rules {
    fn load(name: &str) -> Option<Rules> {
        let zone = jiff::tz::db().get(name).ok()?;
        let micros = |offset: jiff::tz::Offset| i64::from(offset.seconds()) * MICROS_PER_SECOND;
        let mut periods = Vec::new();
        let mut current = Period::endless(micros(zone.to_offset(jiff::Timestamp::MIN)));
        for transition in zone.following(jiff::Timestamp::MIN) {
            let second = transition.timestamp().as_second();
            if second > LAST_TRANSITION_SECOND {
                break;
            }
            let (at, offset) = (second * MICROS_PER_SECOND, micros(transition.offset()));
            periods.push(Period {
                end: at,
                offset_after: offset,
                ..current
            });
            current = Period {
                start: at,
                offset_before: current.offset,
                ..Period::endless(offset)
            };
        }
        periods.push(current);
        let name = zone.iana_name().unwrap_or(name).to_owned();
        Some(Rules { name, periods })
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Period {
    fn endless(offset: i64) -> Period {
        Period {
            start: i64::MIN / 2,
            end: i64::MAX / 2,
            offset,
            offset_before: offset,
            offset_after: offset,
        }
    }
}

/// Converts between instants and local times. It remembers the period that it last used, in
/// which a column's next value usually lies too.
#[derive(Clone, Copy)]
pub struct Clock {
    periods: &'static [Period],
    latest: Period,
}

impl Clock {
    #[inline]
    pub fn local(&mut self, instant: i64) -> i64 {
        if !(self.latest.start..self.latest.end).contains(&instant) {
            self.seek(|period| period.end <= instant);
        }
        instant.saturating_add(self.latest.offset)
    }

    /// The first instant at which clocks show a local time. For one that they jump over it is the
    /// second of the jump.
    #[inline]
    pub fn instant(&mut self, local: i64) -> (i64, Occurs) {
        let period = self.latest;
        if !(period.start + period.offset_before..period.end + period.offset).contains(&local) {
            self.seek(|period| period.end + period.offset <= local);
        }
        let period = self.latest;
        if local < period.start + period.offset {
            let fraction = local.rem_euclid(MICROS_PER_SECOND);
            (period.start + fraction, Occurs::Never)
        } else if local < period.end + period.offset_after {
            (local - period.offset, Occurs::Once)
        } else {
            (local - period.offset, Occurs::Twice)
        }
    }

    /// How a TIMESTAMP reads.
    #[inline]
    pub fn show(&mut self, timestamp: i64) -> DateTime {
        if timestamp == 0 {
            return DateTime::ZERO;
        }
        DateTime::from_epoch_micros(self.local(timestamp)).unwrap_or(DateTime::ZERO)
    }

    fn seek(&mut self, is_over: impl Fn(&Period) -> bool) {
        let found = self.periods.get(self.periods.partition_point(is_over));
        self.latest = *found.or(self.periods.last()).unwrap_or(&self.latest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_agree_with_the_database() {
        let mut random = fastrand::Rng::with_seed(1);
        for name in NAMED.keys() {
            let mut clock = TimeZone::find(name.as_bytes()).unwrap().unwrap().clock();
            let zone = jiff::tz::db().get(name).unwrap();
            for _ in 0..50 {
                let second = random.i64(0..LAST_TRANSITION_SECOND);
                let offset = zone.to_offset(jiff::Timestamp::from_second(second).unwrap());
                let instant = second * MICROS_PER_SECOND;
                let local = clock.local(instant);
                assert_eq!(
                    (local - instant) / MICROS_PER_SECOND,
                    i64::from(offset.seconds())
                );
                match clock.instant(local) {
                    (first, Occurs::Twice) => assert_eq!(clock.local(first), local, "{name}"),
                    other => assert_eq!(other, (instant, Occurs::Once), "{name}"),
                }
            }
        }
    }
}
