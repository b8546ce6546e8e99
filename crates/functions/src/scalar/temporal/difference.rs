//! The distance between two dates.

use porpoise_types::convert::Reading::WholeDate;
use porpoise_types::temporal::{Date, DateTime, Interval, Temporal};
use porpoise_types::{DataType, Result};

use super::loops::zip_or_null;
use super::{integer_type, unit_argument};
use crate::declare::Param::Any;
use crate::declare::{Binding, Call, Function, Kernel, Nulls, PushDown};
use crate::scalar::operands::Operands;

pub const FUNCTIONS: &[Function] = &[
    Function::new("datediff", &[Any, Any], days_type, days_kernel)
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
        .doc(
            "The days from the second date to the first, whatever their times.",
            &[("datediff('2010-11-30 23:59:59', '2010-12-31')", "-31")],
        ),
    Function::new("timestampdiff", &[Any; 3], units_type, units_kernel)
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
        .doc(
            "The whole units from the first date and time to the second.",
            &[
                ("timestampdiff(month, '2003-02-01', '2003-05-01')", "3"),
                ("timestampdiff(year, '2002-05-01', '2001-01-01')", "-1"),
                (
                    "timestampdiff(minute, '2003-02-01', '2003-05-01 12:05:55')",
                    "128885",
                ),
            ],
        ),
];

fn days_type(call: &mut Binding<'_>) -> Result<DataType> {
    call.date_arg(0, WholeDate)?;
    call.date_arg(1, WholeDate)?;
    Ok(integer_type(8))
}

fn days_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let operands = Operands::take(call);
    Kernel::total(move |batch| {
        let [ends, starts] = operands.of(batch);
        zip_or_null(&ends.exact(), &starts.exact(), |end, start| {
            let (end, start) = (Date(end), Date(start));
            (!end.is_partial() & !start.is_partial()).then_some(end.days() - start.days())
        })
    })
}

fn units_type(call: &mut Binding<'_>) -> Result<DataType> {
    unit_argument(&call.args[0])?;
    call.moment_arg(1, WholeDate)?;
    call.moment_arg(2, WholeDate)?;
    Ok(DataType::BIGINT)
}

fn units_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    call.take_constant(0);
    match unit_argument(&call.args()[0])?.length() {
        Interval::Months(length) => between(move |start, end| months(start, end) / length),
        Interval::Micros(length) => between(move |start, end| {
            (Temporal::DateTime(end).micros() - Temporal::DateTime(start).micros()) / length
        }),
    }
}

fn between(count: impl Fn(DateTime, DateTime) -> i64 + Send + Sync + 'static) -> Result<Kernel> {
    Kernel::total(move |batch| {
        zip_or_null(
            &batch.values(0).exact(),
            &batch.values(1).exact(),
            |start, end| {
                let (start, end) = (DateTime(start), DateTime(end));
                (!start.date().is_partial() && !end.date().is_partial()).then(|| count(start, end))
            },
        )
    })
}

/// A month is whole once its day and time have come round again.
#[inline]
fn months(start: DateTime, end: DateTime) -> i64 {
    let month = |at: DateTime| i64::from(at.date().year() * 12 + at.date().month());
    let rest = |at: DateTime| (at.date().day(), at.time());
    match month(end) - month(start) {
        months @ 1.. => months - i64::from(rest(end) < rest(start)),
        0 => 0,
        months => months + i64::from(rest(end) > rest(start)),
    }
}
