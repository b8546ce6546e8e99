//! Where a date lies in its week, its year and the count of all days.

use porpoise_types::convert::Reading::{self, PartialDate, WholeDate};
use porpoise_types::temporal::{
    Date, DateTime, MICROS_PER_SECOND, Temporal, WeekMode, overflow, with_century,
};
use porpoise_types::{DataType, Result, Value};

use super::extract::part;
use super::integer_type;
use super::loops::{map_whole_dates, null_rows, zip_or_null};
use crate::Expr;
use crate::declare::Param::{Any, Int};
use crate::declare::{Binding, Call, Function, Kernel, Nulls, PushDown};
use crate::scalar::operands::Operands;
use crate::scalar::warning::incorrect_value;

/// FROM_DAYS overflows up to here, and from here on gives the zero date again.
const LAST_OVERFLOWING_DAY: i64 = 3_652_499;

pub const FUNCTIONS: &[Function] = &[
    part(
        "dayofweek",
        |call| number_type(call, 1),
        |_| map_whole_dates(|date| ((date.weekday() + 1) % 7 + 1) as i8),
    )
    .doc(
        "The day of the week, from 1 for Sunday.",
        &[("dayofweek('2007-02-03')", "7")],
    ),
    part(
        "weekday",
        |call| number_type(call, 1),
        |_| map_whole_dates(|date| date.weekday() as i8),
    )
    .doc(
        "The day of the week, from 0 for Monday.",
        &[("weekday('2008-02-03')", "6")],
    ),
    part(
        "dayofyear",
        |call| number_type(call, 3),
        |_| map_whole_dates(Date::day_of_year),
    )
    .doc(
        "The day of the year, from 1 to 366.",
        &[("dayofyear('2007-02-03')", "34")],
    ),
    Function::new(
        "week",
        &[Any, Any],
        |call| week_type(call, call.settings.default_week_format, 2),
        |call| week_kernel(call, |date, mode| mode.week(date)),
    )
    .optional(1)
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The number of the week in one of eight modes, by default `default_week_format`.",
        &[
            ("week('2008-02-20')", "7"),
            ("week('2008-12-31', 1)", "53"),
            ("week('2000-01-01', 2)", "52"),
        ],
    ),
    Function::new(
        "yearweek",
        &[Any, Any],
        |call| week_type(call, 0, 6),
        |call| {
            week_kernel(call, |date, mode| {
                let (year, week) = mode.year_and_week(date);
                year * 100 + week
            })
        },
    )
    .optional(1)
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The year that a date's week belongs to, and the week, in a mode of `WEEK`.",
        &[
            ("yearweek('1987-01-01')", "198652"),
            ("yearweek('2024-12-30', 3)", "202501"),
        ],
    ),
    Function::rewrite("weekofyear", &[Any], |mut args, settings| {
        args.push(mode_literal(3));
        Expr::call("week", args, settings)
    })
    .push_down(PushDown::Mysql)
    .doc(
        "The week by ISO 8601, from 1 to 53.",
        &[("weekofyear('2008-02-20')", "8")],
    ),
    part(
        "last_day",
        |call| date_type(call, PartialDate, DataType::Date),
        last_day_kernel,
    )
    .doc(
        "The last day of a date's month.",
        &[("last_day('2004-02-05')", "2004-02-29")],
    ),
    part(
        "to_days",
        |call| number_type(call, 7),
        |_| map_whole_dates(Date::days),
    )
    .doc(
        "The days since year 0.",
        &[("to_days('2007-10-07')", "733321")],
    ),
    part(
        "to_seconds",
        |call| call.moment_arg(0, WholeDate).map(|_| DataType::BIGINT),
        to_seconds_kernel,
    )
    .doc(
        "The seconds since year 0.",
        &[("to_seconds('2009-11-29 13:43:32')", "63426721412")],
    ),
    Function::new(
        "from_days",
        &[Int],
        |_| Ok(DataType::Date),
        from_days_kernel,
    )
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The date so many days after year 0, or the zero date if it lies within that year.",
        &[
            ("from_days(730669)", "2000-07-03"),
            ("from_days(365)", "0000-00-00"),
        ],
    ),
    Function::new(
        "makedate",
        &[Int, Int],
        |_| Ok(DataType::Date),
        |_| Kernel::total(|batch| zip_or_null(&batch.counts(0), &batch.counts(1), make_date)),
    )
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "The date of a year and a day in it.",
        &[
            ("makedate(2011, 32)", "2011-02-01"),
            ("makedate(2011, 0)", "NULL"),
        ],
    ),
];

fn date_type(call: &mut Binding<'_>, reading: Reading, result: DataType) -> Result<DataType> {
    call.date_arg(0, reading)?;
    Ok(result)
}

fn number_type(call: &mut Binding<'_>, digits: u8) -> Result<DataType> {
    date_type(call, WholeDate, integer_type(digits))
}

fn mode_literal(mode: u8) -> Expr {
    Expr::literal(Value::int(mode), DataType::BIGINT)
}

fn week_type(call: &mut Binding<'_>, default_mode: u8, digits: u8) -> Result<DataType> {
    if call.args.len() == 1 {
        call.args.push(mode_literal(default_mode));
    }
    call.signed_arg(1)?;
    call.convert_arg(1, |mode, _| {
        Ok(match mode.as_literal() {
            Some(Value::Exact(_)) => mode,
            _ => Expr::coalesce(vec![mode, mode_literal(0)], DataType::BIGINT),
        })
    })?;
    number_type(call, digits)
}

fn week_kernel(
    call: &mut Call<'_>,
    number: impl Fn(Date, WeekMode) -> i32 + Send + Sync + 'static,
) -> Result<Kernel> {
    let operands = Operands::take(call);
    Kernel::total(move |batch| {
        let [dates, modes] = operands.of(batch);
        zip_or_null(&dates.exact(), &modes.exact(), |date, mode| {
            Some(number(Date(date), WeekMode::new(mode))).filter(|_| !Date(date).is_partial())
        })
    })
}

fn last_day_kernel(_: &mut Call<'_>) -> Result<Kernel> {
    Kernel::fallible(|batch| {
        let dates = batch.values(0).exact();
        let results = zip_or_null(&dates, &[()], |date, ()| {
            (Date(date).month() > 0).then_some(Date(date).last_of_month().0)
        });
        for row in null_rows(&results) {
            let mut text = Vec::new();
            Date(dates[row]).write(&mut text);
            batch
                .context
                .warn(incorrect_value("Incorrect datetime", &text));
        }
        Ok(results)
    })
}

fn to_seconds_kernel(_: &mut Call<'_>) -> Result<Kernel> {
    Kernel::total(|batch| {
        zip_or_null(&batch.values(0).exact(), &[()], |moment, ()| {
            let moment = Temporal::DateTime(DateTime(moment));
            (!moment.date().is_partial()).then_some(moment.micros() / MICROS_PER_SECOND)
        })
    })
}

fn from_days_kernel(_: &mut Call<'_>) -> Result<Kernel> {
    Kernel::fallible(|batch| {
        let results = zip_or_null(&batch.counts(0), &[()], |days, ()| match days {
            0..=LAST_OVERFLOWING_DAY => Some(Date::from_days(days as i32)?.0),
            _ => Some(Date::ZERO.0),
        });
        null_rows(&results).for_each(|_| batch.context.warn(overflow("from_days")));
        Ok(results)
    })
}

fn make_date(year: i64, day: i64) -> Option<i32> {
    let year = with_century(year.try_into().ok()?).try_into().ok()?;
    let day = i32::try_from(day).ok().filter(|&day| day > 0)?;
    Some(Date::new(year, 1, 1)?.add_days(day - 1)?.0)
}
