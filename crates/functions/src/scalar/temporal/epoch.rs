//! Instants: seconds since 1970 in UTC, and moving between time zones.

use std::ops::Range;

use porpoise_types::convert::Reading;
use porpoise_types::temporal::{DateTime, MICROS_PER_SECOND, Time, resolution};
use porpoise_types::{DataType, Result, SqlMode, TimeZone, Value};
use porpoise_vector::Flat;

use super::arguments::{Seconds, as_moment, fraction_digits, moment_digits};
use super::loops::zip_or_null;
use crate::Expr;
use crate::declare::Param::{Any, Text};
use crate::declare::{Binding, Call, Function, Kernel, Nulls, Prepared};

/// The instants that these functions convert, up to 3001-01-18.
const INSTANTS: Range<i64> = MICROS_PER_SECOND..32_536_771_200 * MICROS_PER_SECOND;
const SECONDS_DIGITS: u8 = 11;

pub const FUNCTIONS: &[Function] = &[
    Function::new("unix_timestamp", &[Any], seconds_type, seconds_kernel)
        .optional(1)
        .doc(
            "The seconds from 1970 in UTC to a moment in the session's time zone, by default \
             `NOW()`. It is 0 for a moment before 1970 or after January 3001.",
            &[
                (
                    "unix_timestamp('2015-11-13 10:20:19.012')",
                    "1447410019.012",
                ),
                ("unix_timestamp('1969-07-20')", "0"),
            ],
        ),
    Function::rewrite("from_unixtime", &[Any, Any], |mut args, settings| {
        let moment = Expr::call("local_moment", vec![args.remove(0)], settings)?;
        match args.pop() {
            Some(format) => Expr::call("date_format", vec![moment, format], settings),
            None => Ok(moment),
        }
    })
    .optional(1)
    .doc(
        "The moment in the session's time zone that lies so many seconds after 1970 in UTC, \
         written as `DATE_FORMAT` does if a format is given.",
        &[
            ("from_unixtime(1447430881)", "2015-11-13 16:08:01"),
            (
                "from_unixtime(1447430881, '%D %M %Y')",
                "13th November 2015",
            ),
        ],
    ),
    Function::new(
        "local_moment",
        &[Any],
        |call| call.seconds_arg(0).map(DataType::DateTime),
        local_kernel,
    )
    .nulls(Nulls::Added)
    .internal()
    .doc("`FROM_UNIXTIME` without a format.", &[]),
    Function::new("utc_moment", &[Any], utc_type, utc_kernel)
        .nulls(Nulls::Added)
        .internal()
        .doc(
            "`CAST(... AT TIME ZONE 'UTC' AS DATETIME)`, with the digits of the call's type.",
            &[],
        ),
    Function::new(
        "convert_tz",
        &[Any, Text, Text],
        |call| {
            call.moment_arg(0, Reading::WholeDate)
                .map(DataType::DateTime)
        },
        convert_kernel,
    )
    .nulls(Nulls::Added)
    .doc(
        "Moves a moment from one time zone to another, or is NULL if either is unknown. A moment \
         before 1970 or after January 3001 stays as it is.",
        &[
            (
                "convert_tz('2004-01-01 12:00:00', '+00:00', '+10:00')",
                "2004-01-01 22:00:00",
            ),
            (
                "convert_tz('2024-07-01 12:00:00', 'Europe/Berlin', 'Asia/Tokyo')",
                "2024-07-01 19:00:00",
            ),
        ],
    ),
];

fn seconds_type(call: &mut Binding<'_>) -> Result<DataType> {
    if call.args.is_empty() {
        let now = Time(call.settings.now).truncate(0).0;
        call.args
            .push(Expr::literal(Value::int(now), DataType::Timestamp(0)));
    }
    let digits = moment_digits(&call.args[0], call.settings);
    if !matches!(call.arg_type(0), DataType::Timestamp(_)) {
        call.convert_arg(0, |arg, settings| {
            let nullable = arg.nullable;
            let moment = as_moment(arg, "read_date_or_zero", digits, settings)?;
            Ok(Expr { nullable, ..moment })
        })?;
    }
    Ok(match digits {
        0 => DataType::BIGINT,
        _ => DataType::decimal(SECONDS_DIGITS + digits, digits),
    })
}

fn seconds_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let unit = resolution(fraction_digits(call.result_type()));
    let is_local = !matches!(call.arg_type(0), DataType::Timestamp(_));
    let clock = call.settings.time_zone.clock();
    Kernel::total(move |batch| {
        let mut clock = clock;
        let seconds = |&held: &i64| {
            let instant = match is_local {
                true => Some(DateTime(held))
                    .filter(|moment| moment.date().is_allowed(SqlMode::default()))
                    .and_then(DateTime::to_epoch_micros)
                    .map(|local| clock.instant(local).0),
                false => Some(held),
            };
            instant
                .filter(|instant| INSTANTS.contains(instant))
                .map_or(0, |instant| instant / unit)
        };
        Flat::new(
            batch
                .values(0)
                .exact()
                .iter()
                .map(seconds)
                .collect::<Vec<_>>(),
            None,
        )
    })
}

fn local_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let digits = fraction_digits(call.result_type());
    let (clock, mode) = (call.settings.time_zone.clock(), call.settings.sql_mode);
    Kernel::fallible(move |batch| {
        let (mut clock, seconds) = (clock, Seconds::of(batch.values(0)));
        batch.numbers(|row| {
            if seconds[row].is_beyond_integers {
                batch
                    .context
                    .warn(Seconds::truncated("DECIMAL", batch, row));
            }
            let instant = seconds[row].micros(mode);
            let is_valid = !seconds[row].is_negative() && instant < INSTANTS.end;
            let local = is_valid.then(|| clock.local(instant));
            let moment = local.and_then(DateTime::from_epoch_micros);
            Ok(moment.map(|moment| moment.truncate(digits).0))
        })
    })
}

fn utc_type(call: &mut Binding<'_>) -> Result<DataType> {
    let digits = fraction_digits(call.arg_type(0));
    call.cast_arg(0, &DataType::Timestamp(digits))?;
    Ok(DataType::DateTime(digits))
}

fn utc_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let digits = fraction_digits(call.result_type());
    Kernel::total(move |batch| {
        zip_or_null(&batch.values(0).exact(), &[digits], |instant, digits| {
            Some(DateTime::from_epoch_micros(instant)?.truncate(digits).0)
        })
    })
}

fn convert_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let clocks = [1, 2].map(|index| {
        Prepared::new(call, index, |name| {
            let clock = TimeZone::find(name)?.map(|zone| zone.clock());
            Result::<_>::Ok(clock)
        })
    });
    Kernel::fallible(move |batch| {
        let moments = batch.values(0).exact();
        let mut rows = clocks.each_ref().map(|clocks| clocks.rows(batch));
        // A constant zone keeps its clock, which then remembers where it was.
        let (mut latest, varies) = (
            [None; 2],
            clocks.each_ref().map(|it| it.constant().is_none()),
        );
        batch.numbers(|row| {
            for side in 0..2 {
                if row == 0 || varies[side] {
                    latest[side] = rows[side].get(row).clone()?;
                }
            }
            let ([Some(from), Some(to)], Some(local)) =
                (&mut latest, DateTime(moments[row]).to_epoch_micros())
            else {
                return Ok(None);
            };
            Ok(match from.instant(local).0 {
                instant if INSTANTS.contains(&instant) => {
                    DateTime::from_epoch_micros(to.local(instant)).map(|moment| moment.0)
                }
                _ => Some(moments[row]),
            })
        })
    })
}
