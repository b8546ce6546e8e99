//! Periods: months that are written as the number `YYYYMM` or `YYMM`.

use porpoise_types::temporal::with_century;
use porpoise_types::{Code, DataType, Error, Result};

use crate::declare::Param::Any;
use crate::declare::{Binding, Function, Kernel, PushDown};

pub const FUNCTIONS: &[Function] = &[
    Function::new("period_add", &[Any, Any], result_type, |_| {
        kernel("period_add", |period, months| {
            Some(to_period(to_months(period)?.wrapping_add_signed(months)))
        })
    })
    .push_down(PushDown::Mysql)
    .doc(
        "Adds months to a period, `YYYYMM` or `YYMM`.",
        &[("period_add(200811, 2)", "200901")],
    ),
    Function::new("period_diff", &[Any, Any], result_type, |_| {
        kernel("period_diff", |end, start| {
            Some(to_months(end)? as i64 - to_months(start)? as i64)
        })
    })
    .push_down(PushDown::Mysql)
    .doc(
        "The months from the second period to the first.",
        &[("period_diff(200802, 200703)", "11")],
    ),
];

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    call.signed_arg(0)?;
    call.signed_arg(1)?;
    Ok(DataType::BIGINT)
}

/// Fails where `apply` finds no period.
fn kernel(name: &'static str, apply: fn(i64, i64) -> Option<i64>) -> Result<Kernel> {
    let incorrect = move || {
        Error::new(
            Code::WRONG_ARGUMENTS,
            format!("Incorrect arguments to {name}"),
        )
    };
    Kernel::fallible(move |batch| {
        let (left, right) = (batch.counts(0), batch.counts(1));
        batch.numbers(|row| apply(left[row], right[row]).ok_or_else(incorrect).map(Some))
    })
}

fn to_months(period: i64) -> Option<u64> {
    let period = u64::try_from(period).ok()?;
    let month = Some(period % 100).filter(|month| (1..=12).contains(month))?;
    Some(with_century(period / 100) * 12 + month - 1)
}

fn to_period(months: u64) -> i64 {
    match months {
        0 => 0,
        _ => with_century(months / 12)
            .wrapping_mul(100)
            .wrapping_add(months % 12 + 1) as i64,
    }
}
