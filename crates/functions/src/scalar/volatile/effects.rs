//! Spending time, reading the clock, and setting the session's last id.

use std::time::{Duration, Instant};

use porpoise_types::temporal::{self, DateTime};
use porpoise_types::{Code, Control, DataType, Error, Result, ValueRef};
use porpoise_vector::Flat;

use crate::Expr;
use crate::declare::{Batch, Call, Demand, Function, Kernel, Nulls, Param, Stability};

/// How often a sleeper looks whether it has been cancelled.
const NAP: Duration = Duration::from_millis(10);

pub const BENCHMARK: Function = Function::new(
    "benchmark",
    &[Param::Int, Param::Any],
    |_| Ok(DataType::BOOL),
    |_| Kernel::fallible(benchmark),
)
.nulls(Nulls::Handled)
.demand(Demand::Repeated)
.stability(Stability::Volatile)
.doc(
    "Evaluates the second argument as many times as the first says, and gives 0. It does so one \
     row at a time, which is far slower for each row than a query is.",
    &[("benchmark(100, md5('a'))", "0")],
);

pub const SLEEP: Function = Function::new(
    "sleep",
    &[Param::Double],
    |_| Ok(DataType::BIGINT),
    |_| Kernel::fallible(sleep),
)
.nulls(Nulls::Absorbed)
.stability(Stability::Sequential)
.doc(
    "Waits so many seconds, and gives 0.",
    &[("sleep(0.001)", "0")],
);

pub const SYSDATE: Function = Function::new(
    "sysdate",
    &[Param::Any],
    |call| Ok(Expr::call("now", call.args.clone(), call.settings)?.ty),
    sysdate,
)
.optional(1)
.stability(Stability::Volatile)
.doc(
    "The moment at which it is evaluated, where `NOW` is that at which the statement began.",
    &[("sysdate(6) >= now(6)", "1"), ("length(sysdate(2))", "22")],
);

pub const SET_LAST_INSERT_ID: Function = Function::new(
    "set_last_insert_id",
    &[Param::Int],
    |call| {
        call.cast_arg(0, &DataType::UNSIGNED_BIGINT)?;
        Ok(DataType::UNSIGNED_BIGINT)
    },
    |_| Kernel::fallible(set_last_insert_id),
)
.nulls(Nulls::Handled)
.stability(Stability::Sequential)
.internal()
.doc("`LAST_INSERT_ID(expr)`.", &[]);

fn benchmark(batch: &Batch<'_>) -> Result<Flat> {
    let counts = batch.counts(0);
    batch.numbers(|row| match counts[row] {
        _ if batch.args[0].is_null(row) => Ok(None),
        0.. => Ok(Some(0_i8)),
        count => {
            let message = format!("Incorrect count value: '{count}' for function benchmark");
            batch
                .context
                .warn(Error::new(Code::new(1411, "HY000"), message));
            Ok(None)
        }
    })
}

fn sleep(batch: &Batch<'_>) -> Result<Flat> {
    let context = batch.context;
    batch.numbers(|row| {
        let flaw = || Error::new(Code::WRONG_ARGUMENTS, "Incorrect arguments to sleep.");
        match batch.args[0].get(row) {
            ValueRef::Real(seconds @ 0.0..) => wait(seconds, &context.control)?,
            _ if context.settings.sql_mode.strict => return Err(flaw()),
            _ => context.warn(flaw()),
        }
        Ok(Some(0_i8))
    })
}

fn wait(seconds: f64, control: &Control) -> Result<()> {
    let start = Instant::now();
    let length = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
    while let Some(left) = length.checked_sub(start.elapsed()) {
        control.check()?;
        std::thread::sleep(left.min(NAP));
    }
    Ok(())
}

fn sysdate(call: &mut Call<'_>) -> Result<Kernel> {
    let &DataType::DateTime(digits) = call.result_type() else {
        return Err(Error::internal("SYSDATE gives a DATETIME"));
    };
    Kernel::fallible(move |batch| {
        let now = DateTime::from_timestamp(temporal::now(), &batch.context.settings.time_zone);
        Ok(vec![now.truncate(digits).0; batch.rows].into())
    })
}

fn set_last_insert_id(batch: &Batch<'_>) -> Result<Flat> {
    let id = match batch.args[0].get(batch.rows - 1) {
        ValueRef::Exact(id) => id.as_i128() as u64,
        _ => 0,
    };
    batch.context.effects.lock().last_insert_id = Some(id);
    Ok(batch.args[0].clone())
}
