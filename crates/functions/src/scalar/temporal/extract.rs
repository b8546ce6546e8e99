//! Taking parts out of dates and times.

use porpoise_types::temporal::IntervalUnit::{
    self, Day, Hour, Microsecond, Minute, Month, Quarter, Second, Week, Year,
};
use porpoise_types::temporal::{Date, DateTime, MAX_FRACTION_DIGITS, Time};
use porpoise_types::{DataType, Error, IntType, Result, Settings, Value, ValueRef, convert};

use super::{integer_type, unit_argument, unit_named};
use crate::declare::{Binding, Call, Kernel, map_exact, map_values};

pub fn extract_type(call: &mut Binding<'_>) -> Result<DataType> {
    result_type(call, 1, unit_argument(&call.args[0])?)
}

pub fn extract_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    call.take_constant(0);
    kernel(
        call,
        1,
        Extraction {
            unit: unit_argument(&call.args()[0])?,
            signed: true,
        },
    )
}

pub fn part_type(call: &mut Binding<'_>) -> Result<DataType> {
    let unit = unit_named(call.name)?;
    Ok(match result_type(call, 0, unit)? {
        // YEAR() is unsigned in MySQL, though EXTRACT is not.
        DataType::Int(ty) => DataType::Int(IntType {
            unsigned: unit == Year,
            ..ty
        }),
        ty => ty,
    })
}

pub fn part_kernel(call: &mut Call<'_>) -> Result<Kernel> {
    let name = call.expr.as_call().map_or("", |(name, _)| name);
    kernel(
        call,
        0,
        Extraction {
            unit: unit_named(name)?,
            signed: false,
        },
    )
}

fn result_type(call: &mut Binding<'_>, index: usize, unit: IntervalUnit) -> Result<DataType> {
    match *call.arg_type(index) {
        DataType::Timestamp(digits) => call.cast_arg(index, &DataType::DateTime(digits))?,
        DataType::Time(digits) if !unit.has_time() => {
            call.cast_arg(index, &DataType::DateTime(digits))?
        }
        DataType::Date if unit.has_time() => call.cast_arg(index, &DataType::DateTime(0))?,
        _ => {}
    }
    let digits = unit.parts().iter().map(|&part| digits_of(part)).sum::<u8>();
    // A TIME has hours of three digits.
    Ok(integer_type(
        digits + u8::from(unit.parts().contains(&Hour)),
    ))
}

fn digits_of(part: IntervalUnit) -> u8 {
    match part {
        Microsecond => 6,
        Year => 4,
        Quarter => 1,
        _ => 2,
    }
}

fn kernel(call: &Call<'_>, index: usize, extraction: Extraction) -> Result<Kernel> {
    match (call.arg_type(index), extraction.unit) {
        (DataType::Date, Year) => map_exact(|date| Date(date).year() as i32),
        (DataType::Date, Quarter) => map_exact(|date| Date(date).quarter() as i8),
        (DataType::Date, Month) => map_exact(|date| Date(date).month() as i8),
        (DataType::Date, Day) => map_exact(|date| Date(date).day() as i8),
        (DataType::DateTime(_), Year) => map_exact(|at| DateTime(at).date().year() as i32),
        (DataType::DateTime(_), unit) if unit != Week => {
            map_exact(move |at| extraction.apply(DateTime(at).date(), DateTime(at).time()))
        }
        (DataType::Time(_), _) => map_exact(move |time| extraction.apply(Date::ZERO, Time(time))),
        (ty, _) => {
            let (ty, mut settings) = (ty.clone(), call.settings.clone());
            // Unlike CAST, these functions take partial dates and the number 0 in any mode.
            settings.sql_mode.no_zero_in_date = false;
            settings.sql_mode.no_zero_date &= !ty.is_numeric();
            map_values(call.result_type(), move |args, context| {
                let read = extraction.read(args[0], &ty, &settings, &mut |warning| {
                    context.warn(warning)
                })?;
                let read = read.filter(|(date, _)| extraction.unit != Week || !date.is_partial());
                Ok(read.map_or(Value::Null, |(date, time)| {
                    Value::int(extraction.apply(date, time))
                }))
            })
        }
    }
}

#[derive(Clone, Copy)]
struct Extraction {
    unit: IntervalUnit,
    /// Whether the parts of a negative time are negative.
    signed: bool,
}

impl Extraction {
    /// The unit's parts, written one after another as a number.
    fn apply(self, date: Date, time: Time) -> i64 {
        let number = self.unit.parts().iter().fold(0, |number, &part| {
            let value = match part {
                Year => date.year(),
                Quarter => date.quarter(),
                Month => date.month(),
                Week => week(date).unwrap_or(0),
                Day => date.day(),
                Hour => time.hour(),
                Minute => time.minute(),
                Second => time.second(),
                _ => time.microsecond(),
            };
            number * 10_i64.pow(digits_of(part).into()) + i64::from(value)
        });
        if self.signed && time < Time::ZERO {
            -number
        } else {
            number
        }
    }

    /// Reads a value of any type: as a time if the unit has one, and otherwise as a date.
    fn read(
        self,
        value: ValueRef<'_>,
        ty: &DataType,
        settings: &Settings,
        warn: &mut dyn FnMut(Error),
    ) -> Result<Option<(Date, Time)>> {
        let cast = |to, warn: &mut dyn FnMut(Error)| {
            convert::cast(value, ty, &to, settings, warn).map(|held| held.as_i64())
        };
        if !self.unit.has_time() {
            let moment = cast(DataType::DateTime(MAX_FRACTION_DIGITS), warn)?;
            return Ok(moment.map(|moment| (DateTime(moment).date(), Time::ZERO)));
        }
        let Some(time) = cast(DataType::Time(MAX_FRACTION_DIGITS), warn)?.map(Time) else {
            return Ok(None);
        };
        if !self.unit.has_date() {
            return Ok(Some((Date::ZERO, time)));
        }
        // The value has a day only if that time was taken from a date and time.
        let moment = cast(DataType::DateTime(MAX_FRACTION_DIGITS), &mut drop)?.map(DateTime);
        let moment = moment.filter(|moment| moment.time() == time);
        Ok(Some((moment.map_or(Date::ZERO, DateTime::date), time)))
    }
}

/// The week of the year, where week 1 begins on the first Sunday.
fn week(date: Date) -> Option<u32> {
    let day = date.day_number()?;
    let new_year = Date::new(date.year(), 1, 1)?.day_number()?;
    let since_sunday = (day + 6) % 7;
    Some((day - new_year + 7 - since_sunday) as u32 / 7)
}
