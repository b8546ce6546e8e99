//! Functions of dates and times.
//!
//! Type rules bring [arguments] of any type to a DATE, a DATETIME or a TIME, so that each kernel
//! is one loop over integers.

mod arguments;
mod calendar;
pub mod cast;
mod clock;
mod difference;
mod duration;
mod epoch;
mod extract;
mod format;
mod interval;
mod loops;
mod period;
mod read;

pub use extract::COMPUTED_YEAR;
use porpoise_types::temporal::IntervalUnit;
use porpoise_types::{
    Code, Coercibility, DataType, Error, Result, Settings, TextKind, TextType, Value,
};

use super::string::typing::integer_type;
use crate::{Expr, Function};

pub const TABLES: &[&[Function]] = &[
    clock::FUNCTIONS,
    extract::FUNCTIONS,
    calendar::FUNCTIONS,
    interval::FUNCTIONS,
    difference::FUNCTIONS,
    duration::FUNCTIONS,
    period::FUNCTIONS,
    epoch::FUNCTIONS,
    format::FUNCTIONS,
    read::FUNCTIONS,
];

/// The unit that an argument such as `'YEAR'` names.
fn unit_argument(arg: &Expr) -> Result<IntervalUnit> {
    let name = arg.as_literal().and_then(Value::as_bytes);
    let unknown = || Error::new(Code::WRONG_ARGUMENTS, "Incorrect unit of time");
    name.and_then(IntervalUnit::from_name).ok_or_else(unknown)
}

/// Text that a function makes up itself.
fn text_type(kind: TextKind, length: u32, settings: &Settings) -> DataType {
    DataType::Text(TextType {
        kind,
        length,
        collation: settings.collation,
        coercibility: Coercibility::Literal,
    })
}

/// The type of a sum whose start is a string or a number, and so may be a date, a time or both.
fn sum_as_text(settings: &Settings) -> DataType {
    text_type(TextKind::Fixed, 29, settings)
}
