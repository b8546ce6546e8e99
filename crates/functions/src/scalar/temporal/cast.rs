//! Loops for the common casts to dates and times.

use porpoise_types::temporal::{Date, DateTime, Temporal};
use porpoise_types::{DataType, Result, Settings, convert};
use porpoise_vector::{Exact, Flat};

use super::loops::map;
use crate::declare::Kernel;

/// The loop for a cast, if it has one.
pub fn kernel(from: &DataType, to: &DataType, settings: &Settings) -> Option<Result<Kernel>> {
    use DataType::{Text, Time, Timestamp};
    Some(match (from, to) {
        (DataType::Date, DataType::DateTime(_)) => map(|date| DateTime::from(Date(date)).0),
        (DataType::DateTime(_), DataType::Date) => map(|moment| DateTime(moment).date().0),
        (DataType::DateTime(from), Time(to)) if from <= to => map(|at| DateTime(at).time().0),
        (Timestamp(_), DataType::Date) => from_timestamps(settings, |at| at.date().0),
        (Timestamp(from), DataType::DateTime(to)) if from <= to => {
            from_timestamps(settings, |at| at.0)
        }
        (Timestamp(from), Time(to)) if from <= to => from_timestamps(settings, |at| at.time().0),
        (Text(_), DataType::Date) => from_text(from, to, |read| Some(read.moment()?.date().0)),
        (Text(_), &DataType::DateTime(digits)) => from_text(from, to, move |read| {
            Some(read.moment().filter(|&at| at.truncate(digits) == at)?.0)
        }),
        (Text(_), &Time(digits)) => from_text(from, to, move |read| {
            let (time, has_time) = (read.time(), !matches!(read, Temporal::Date(_)));
            (has_time && time.truncate(digits) == time).then_some(time.0)
        }),
        _ => return None,
    })
}

fn from_timestamps<R: Exact>(
    settings: &Settings,
    part: impl Fn(DateTime) -> R + Send + Sync + 'static,
) -> Result<Kernel> {
    let clock = settings.time_zone.clock();
    Kernel::total(move |batch| {
        let (mut clock, timestamps) = (clock, batch.values(0).exact());
        let parts = timestamps.iter().map(|&at| part(clock.show(at)));
        Flat::new(parts.collect::<Vec<_>>(), None)
    })
}

/// Text in the standard form goes to `held`, which may leave it to the general conversion.
fn from_text<R: Exact>(
    from: &DataType,
    to: &DataType,
    held: impl Fn(Temporal) -> Option<R> + Send + Sync + 'static,
) -> Result<Kernel> {
    let (from, to) = (from.clone(), to.clone());
    Kernel::fallible(move |batch| {
        let (settings, warn) = (&batch.context.settings, &mut |flaw| {
            batch.context.warn(flaw)
        });
        let texts = batch.texts(0);
        batch.numbers(|row| {
            if let Some(held) = Temporal::parse_standard(texts.get(row)).and_then(&held) {
                return Ok(Some(held));
            }
            let value = convert::cast(batch.args[0].get(row), &from, &to, settings, warn)?;
            Ok(value.as_i64().map(R::from_i64))
        })
    })
}
