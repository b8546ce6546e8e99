//! Functions of dates and times.

mod arithmetic;
pub mod clock;
mod extract;

use porpoise_types::temporal::IntervalUnit;
use porpoise_types::{Code, DataType, Error, IntSize, IntType, Result, Value};

use crate::Expr;
use crate::declare::Param::Any;
use crate::declare::{Function, Nulls};

pub const FUNCTIONS: &[Function] = &[
    Function::new(
        "extract",
        &[Any, Any],
        extract::extract_type,
        extract::extract_kernel,
    )
    .nulls(Nulls::Added)
    .doc(
        "A part of a date or a time, or several parts as one number.",
        &[
            ("extract(year from date '2019-07-02')", "2019"),
            ("extract(week from '2020-03-05')", "9"),
            ("extract(day_minute from '2019-07-02 01:02:03')", "20102"),
            ("extract(hour_minute from time '-26:02:03')", "-2602"),
        ],
    ),
    part("year").doc("The year of a date.", &[("year('1987-01-01')", "1987")]),
    part("quarter").doc(
        "The quarter of a date, from 1 to 4.",
        &[("quarter('2008-04-01')", "2")],
    ),
    part("month").doc(
        "The month of a date, from 1 to 12.",
        &[
            ("month(date '2008-02-03')", "2"),
            ("month('2008-00-03')", "0"),
        ],
    ),
    part("day")
        .aliases(&["dayofmonth"])
        .doc("The day of the month.", &[("day(20070203)", "3")]),
    part("hour").doc(
        "The hours of a time, which may exceed 23.",
        &[("hour('-272:59:59')", "272")],
    ),
    part("minute").doc(
        "The minute of a time.",
        &[("minute('2008-02-03 10:05:03')", "5")],
    ),
    part("second").doc(
        "The whole seconds of a time.",
        &[("second('10:05:03.9')", "3")],
    ),
    Function::rewrite("date", &[Any], |mut args, _| {
        args.remove(0).cast(&DataType::Date)
    })
    .doc(
        "A date without its time.",
        &[("date('2003-12-31 01:02:03')", "2003-12-31")],
    ),
    Function::new("date_add", &[Any; 3], arithmetic::sum_type, |call| {
        arithmetic::sum_kernel(call, 1)
    })
    .nulls(Nulls::Added)
    .doc(
        "Adds an interval to a date or a time. A string gives a string.",
        &[
            (
                "date_add(date '2020-01-31', interval 1 month)",
                "2020-02-29",
            ),
            (
                "date_add(date '2020-03-05', interval 1.25 second)",
                "2020-03-05 00:00:01.25",
            ),
            (
                "date_add('2020-01-01', interval '1 2' day_minute)",
                "2020-01-01 01:02:00",
            ),
        ],
    ),
    Function::new("date_sub", &[Any; 3], arithmetic::sum_type, |call| {
        arithmetic::sum_kernel(call, -1)
    })
    .nulls(Nulls::Added)
    .doc(
        "Subtracts an interval from a date or a time. A string gives a string.",
        &[
            ("date_sub('1998-01-02', interval 31 day)", "1997-12-02"),
            ("date_sub(time '01:00:00', interval 90 minute)", "-00:30:00"),
        ],
    ),
    Function::new(
        "datediff",
        &[Any, Any],
        arithmetic::difference_type,
        arithmetic::difference_kernel,
    )
    .nulls(Nulls::Added)
    .doc(
        "The days from the second date to the first, whatever their times.",
        &[("datediff('2010-11-30 23:59:59', '2010-12-31')", "-31")],
    ),
];

/// A function that is named after the unit it extracts.
const fn part(name: &'static str) -> Function {
    Function::new(name, &[Any], extract::part_type, extract::part_kernel).nulls(Nulls::Added)
}

/// The unit that an argument such as `'YEAR'` names.
fn unit_argument(arg: &Expr) -> Result<IntervalUnit> {
    unit_named(
        arg.as_literal()
            .and_then(Value::as_bytes)
            .unwrap_or_default(),
    )
}

fn unit_named(name: impl AsRef<[u8]>) -> Result<IntervalUnit> {
    let unknown = || Error::new(Code::WRONG_ARGUMENTS, "Incorrect unit of time");
    IntervalUnit::from_name(name).ok_or_else(unknown)
}

fn integer_type(digits: u8) -> DataType {
    DataType::Int(IntType {
        digits,
        ..IntType::new(IntSize::Big, false)
    })
}
