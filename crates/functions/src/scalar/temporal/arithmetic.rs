//! Adding intervals to dates and times, and the distance between dates.

use porpoise_types::temporal::{
    Date, DateTime, Interval, IntervalUnit, MAX_FRACTION_DIGITS, Time, overflow,
};
use porpoise_types::{
    Coercibility, DataType, Result, TextKind, TextType, Value, ValueRef, convert, decimal, display,
    i256,
};
use porpoise_vector::{Exact, Flat, NullBuffer};

use super::{integer_type, unit_argument};
use crate::Context;
use crate::declare::{Batch, Binding, Call, Kernel, Param, map_values};

/// The digits after the point with which fractional seconds reach the kernel.
const SECONDS_SCALE: u8 = 9;
/// The length that MySQL declares for a sum that is a string.
const TEXT_LENGTH: u32 = 29;

pub fn difference_type(call: &mut Binding<'_>) -> Result<DataType> {
    call.cast_arg(0, &DataType::Date)?;
    call.cast_arg(1, &DataType::Date)?;
    Ok(integer_type(8))
}

pub fn difference_kernel(_: &mut Call<'_>) -> Result<Kernel> {
    Kernel::total(|batch| {
        let (ends, starts) = (batch.values(0).exact(), batch.values(1).exact());
        let days = |(&end, &start)| Some(Date(end).day_number()? - Date(start).day_number()?);
        collect_nullable(ends.iter().zip(starts.iter()).map(days))
    })
}

pub fn sum_type(call: &mut Binding<'_>) -> Result<DataType> {
    let unit = unit_argument(&call.args[2])?;
    let fraction = convert_amount(call, unit)?;
    // MySQL lets DAY_MICROSECOND, alone among the units with days, keep a TIME a TIME.
    let keeps_time = !unit.has_date() || unit.has_microseconds();
    let ty = match *call.arg_type(0) {
        DataType::Date if !unit.has_time() => DataType::Date,
        DataType::Date => DataType::DateTime(fraction),
        DataType::Time(digits) if keeps_time => DataType::Time(digits.max(fraction)),
        DataType::DateTime(digits) | DataType::Timestamp(digits) | DataType::Time(digits) => {
            DataType::DateTime(digits.max(fraction))
        }
        _ => {
            return Ok(DataType::Text(TextType {
                kind: TextKind::Fixed,
                length: TEXT_LENGTH,
                collation: call.settings.collation,
                coercibility: Coercibility::Literal,
            }));
        }
    };
    call.cast_arg(0, &ty)?;
    Ok(ty)
}

/// Casts the amount to what its unit reads, and gives the digits of fraction that it may add.
fn convert_amount(call: &mut Binding<'_>, unit: IntervalUnit) -> Result<u8> {
    let fraction = match call.arg_type(1) {
        _ if unit.has_microseconds() => MAX_FRACTION_DIGITS,
        _ if unit != IntervalUnit::Second => 0,
        DataType::Int(_) => 0,
        DataType::Decimal(ty) => ty.scale.min(MAX_FRACTION_DIGITS),
        _ => MAX_FRACTION_DIGITS,
    };
    match unit.parts() {
        [IntervalUnit::Second] if fraction > 0 => {
            call.cast_arg(1, &DataType::decimal(38, SECONDS_SCALE))?
        }
        [_] => call.cast_arg(1, &DataType::BIGINT)?,
        _ => call.args[1] = Param::Text.convert(call.args[1].clone(), call.settings)?,
    }
    Ok(fraction)
}

pub fn sum_kernel(call: &mut Call<'_>, sign: i64) -> Result<Kernel> {
    call.take_constant(2);
    let step = Step {
        unit: unit_argument(&call.args()[2])?,
        sign,
        fraction: match (call.arg_type(1), call.result_type()) {
            (DataType::Decimal(_), DataType::DateTime(digits) | DataType::Time(digits)) => {
                Some(*digits)
            }
            (DataType::Decimal(_), _) => Some(MAX_FRACTION_DIGITS),
            _ => None,
        },
    };
    match call.result_type() {
        DataType::Date => add_to_each(call, step, |date: i32, interval, context| {
            Some(
                add_to_datetime(Date(date).into(), interval, context)?
                    .date()
                    .0,
            )
        }),
        DataType::DateTime(_) => add_to_each(call, step, |moment, interval, context| {
            Some(add_to_datetime(DateTime(moment), interval, context)?.0)
        }),
        DataType::Time(_) => add_to_each(call, step, |time, interval, context| {
            Some(or_overflow(Time(time).add_interval(interval), "time", context)?.0)
        }),
        text => {
            let from = call.arg_type(0).clone();
            map_values(text, move |args, context| {
                add_to_text(args, &from, step, context)
            })
        }
    }
}

/// How an amount becomes an interval.
#[derive(Clone, Copy)]
struct Step {
    unit: IntervalUnit,
    sign: i64,
    /// The digits to keep, if the amount is a decimal number of seconds.
    fraction: Option<u8>,
}

impl Step {
    fn interval(self, amount: ValueRef<'_>) -> Option<Interval> {
        let interval = match (amount, self.fraction) {
            (ValueRef::Bytes(text), _) => Interval::parse(text, self.unit)?,
            (ValueRef::Exact(count), None) => Interval::new(count.as_i128() as i64, self.unit),
            (ValueRef::Exact(seconds), Some(digits)) => {
                let kept: i256 = seconds / decimal::pow10(SECONDS_SCALE - digits);
                let micros = decimal::rescale(kept, digits, MAX_FRACTION_DIGITS)?;
                Interval::Micros(micros.to_i128()?.try_into().ok()?)
            }
            _ => return None,
        };
        Some(interval.times(self.sign))
    }
}

fn add_to_each<T: Exact>(
    call: &mut Call<'_>,
    step: Step,
    add: impl Fn(T, Interval, &Context) -> Option<T> + Send + Sync + 'static,
) -> Result<Kernel> {
    let constant = call
        .take_constant(1)
        .map(|amount| step.interval(amount.as_ref()));
    Kernel::fallible(move |batch: &Batch<'_>| {
        let starts = batch.values(0).exact::<T>();
        Ok(collect_nullable(starts.iter().enumerate().map(
            |(row, &start)| {
                let interval = constant.unwrap_or_else(|| step.interval(batch.values(1).get(row)));
                add(
                    start,
                    or_overflow(interval, "date_add_interval", batch.context)?,
                    batch.context,
                )
            },
        )))
    })
}

fn add_to_datetime(start: DateTime, interval: Interval, context: &Context) -> Option<DateTime> {
    if start.date().is_partial() {
        return None;
    }
    or_overflow(start.add_interval(interval), "datetime", context)
}

/// Adds to a string or a number. The sum shows a time only if the start or the unit has one.
fn add_to_text(
    args: &[ValueRef<'_>],
    from: &DataType,
    step: Step,
    context: &Context,
) -> Result<Value> {
    let (settings, to) = (&context.settings, DataType::DateTime(MAX_FRACTION_DIGITS));
    let start = convert::cast(args[0], from, &to, settings, &mut |warning| {
        context.warn(warning)
    })?;
    let sum = start.as_i64().and_then(|start| {
        let interval = or_overflow(step.interval(args[1]), "date_add_interval", context)?;
        add_to_datetime(DateTime(start), interval, context)
    });
    let Some(sum) = sum else {
        return Ok(Value::Null);
    };
    let parsed = match args[0] {
        ValueRef::Bytes(text) => DateTime::parse(text, &settings.time_zone),
        number => {
            let text = display::to_string(number, from, settings);
            let whole = text.split('.').next().and_then(|whole| whole.parse().ok());
            whole.and_then(|whole| DateTime::from_number(whole, 0))
        }
    };
    let mut text = Vec::new();
    if step.unit.has_time() || parsed.is_some_and(|parsed| parsed.has_both) {
        sum.write(
            &mut text,
            if sum.time().microsecond() > 0 {
                MAX_FRACTION_DIGITS
            } else {
                0
            },
        );
    } else {
        sum.date().write(&mut text);
    }
    Ok(Value::bytes(text))
}

/// Warns if there is no result.
fn or_overflow<T>(result: Option<T>, field: &str, context: &Context) -> Option<T> {
    if result.is_none() {
        context.warn(overflow(field));
    }
    result
}

fn collect_nullable<T: Exact>(results: impl Iterator<Item = Option<T>>) -> Flat {
    let (values, valid): (Vec<T>, Vec<bool>) = results
        .map(|result| (result.unwrap_or_default(), result.is_some()))
        .unzip();
    Flat::new(
        values,
        valid.contains(&false).then(|| NullBuffer::from(valid)),
    )
}
