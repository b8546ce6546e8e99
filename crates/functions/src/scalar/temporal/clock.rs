//! The present moment, which is the same throughout a statement and so becomes a literal.

use porpoise_types::temporal::{DateTime, MAX_FRACTION_DIGITS};
use porpoise_types::{Code, DataType, Error, Result, Settings, TimeZone, Value};

use crate::Expr;
use crate::declare::{Function, Param};

pub const FUNCTIONS: &[Function] = &[
    Function::rewrite("now", &[Param::Any], |args, settings| {
        Ok(moment(local(settings), digits("now", &args)?))
    })
    .aliases(&["current_timestamp", "localtime", "localtimestamp"])
    .optional(1)
    .doc(
        "When the statement began, in the session's time zone, with so many digits of fraction.",
        &[("now() <= now(6)", "1"), ("length(now(3))", "23")],
    ),
    Function::rewrite("curdate", &[], |_, settings| Ok(date(local(settings))))
        .aliases(&["current_date"])
        .doc("The date of `NOW()`.", &[("curdate() = date(now())", "1")]),
    Function::rewrite("curtime", &[Param::Any], |args, settings| {
        Ok(time(local(settings), digits("curtime", &args)?))
    })
    .aliases(&["current_time"])
    .optional(1)
    .doc(
        "The time of `NOW()`.",
        &[("concat(curdate(), ' ', curtime(2)) = now(2)", "1")],
    ),
    Function::rewrite("utc_timestamp", &[Param::Any], |args, settings| {
        Ok(moment(utc(settings), digits("utc_timestamp", &args)?))
    })
    .optional(1)
    .doc(
        "When the statement began, in UTC.",
        &[("second(utc_timestamp()) = second(now())", "1")],
    ),
    Function::rewrite("utc_date", &[], |_, settings| Ok(date(utc(settings)))).doc(
        "The date of `UTC_TIMESTAMP()`.",
        &[("utc_date() = date(utc_timestamp())", "1")],
    ),
    Function::rewrite("utc_time", &[Param::Any], |args, settings| {
        Ok(time(utc(settings), digits("utc_time", &args)?))
    })
    .optional(1)
    .doc(
        "The time of `UTC_TIMESTAMP()`.",
        &[("hour(utc_time()) = hour(utc_timestamp())", "1")],
    ),
];

fn local(settings: &Settings) -> DateTime {
    DateTime::from_timestamp(settings.now, &settings.time_zone)
}

fn utc(settings: &Settings) -> DateTime {
    DateTime::from_timestamp(settings.now, &TimeZone::default())
}

fn moment(now: DateTime, digits: u8) -> Expr {
    let value = Value::int(now.truncate(digits).0);
    Expr::literal(value, DataType::DateTime(digits))
}

fn date(now: DateTime) -> Expr {
    Expr::literal(Value::int(now.date().0), DataType::Date)
}

fn time(now: DateTime, digits: u8) -> Expr {
    let value = Value::int(now.time().truncate(digits).0);
    Expr::literal(value, DataType::Time(digits))
}

/// The digits of fraction that a call asks for.
fn digits(name: &str, args: &[Expr]) -> Result<u8> {
    let Some(arg) = args.first() else {
        return Ok(0);
    };
    let literal = arg
        .as_literal()
        .filter(|_| matches!(arg.ty, DataType::Int(_)));
    match literal.and_then(Value::as_i128) {
        Some(digits) if digits > MAX_FRACTION_DIGITS.into() => {
            let message = format!(
                "Too-big precision {digits} specified for '{name}'. Maximum is {MAX_FRACTION_DIGITS}."
            );
            Err(Error::new(Code::TOO_BIG_PRECISION, message))
        }
        Some(digits @ 0..) => Ok(digits as u8),
        _ => {
            let message = format!("The precision of {name}() must be written as a whole number");
            Err(Error::new(Code::PARSE, message))
        }
    }
}
