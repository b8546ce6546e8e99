//! The literals `DATE '..'`, `TIME '..'` and `TIMESTAMP '..'`.

use crate::temporal::{DateTime, Time};
use crate::{Code, DataType, Error, Result, Settings, Value};

/// The keyword before a temporal literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemporalKind {
    Date,
    Time,
    Timestamp,
}

/// The value and type of a literal, which must have exactly the parts that its keyword names.
pub fn temporal_literal(
    kind: TemporalKind,
    text: &[u8],
    settings: &Settings,
) -> Result<(Value, DataType)> {
    let datetime = |has_both| {
        DateTime::parse(text, &settings.time_zone)
            .filter(|parsed| !parsed.truncated && parsed.has_both == has_both)
            .filter(|parsed| parsed.value.date().is_allowed(settings.sql_mode))
    };
    let (name, literal) = match kind {
        TemporalKind::Date => {
            let date = datetime(false).map(|parsed| parsed.value.date());
            ("DATE", date.map(|date| (date.0.into(), DataType::Date)))
        }
        TemporalKind::Timestamp => {
            let moment = datetime(true);
            (
                "DATETIME",
                moment.map(|at| (at.value.0, DataType::DateTime(at.fraction_digits))),
            )
        }
        TemporalKind::Time => {
            let time = Time::parse(text, &settings.time_zone);
            let time = time.filter(|time| !time.truncated && !time.has_both);
            (
                "TIME",
                time.map(|time| (time.value.0, DataType::Time(time.fraction_digits))),
            )
        }
    };
    let (held, ty) = literal.ok_or_else(|| {
        let text = String::from_utf8_lossy(text);
        Error::new(
            Code::WRONG_VALUE,
            format!("Incorrect {name} value: '{text:.128}'"),
        )
    })?;
    Ok((Value::int(held), ty))
}
