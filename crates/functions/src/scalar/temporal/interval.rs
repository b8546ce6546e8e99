//! Adding intervals to dates and times.

use porpoise_types::convert::Reading;
use porpoise_types::temporal::{
    Date, DateTime, Interval, IntervalUnit, MAX_FRACTION_DIGITS, MICROS_PER_DAY, Temporal, Time,
    overflow,
};
use porpoise_types::{DataType, Result};
use porpoise_vector::{Exact, Flat, Values};

use super::arguments::{Seconds, fraction_digits};
use super::loops::{null_rows, zip_or_null};
use super::{sum_as_text, unit_argument};
use crate::declare::Param::{self, Any};
use crate::declare::{Batch, Binding, Call, Function, Kernel, Nulls, PushDown, Written};
use crate::scalar::operands::{Operands, position};

pub const FUNCTIONS: &[Function] = &[
    Function::new("date_add", &[Any; 3], sum_type, |call| sum_kernel(call, 1))
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
        .doc(
            "Adds an interval to a date or a time. A string gives a string. Also written \
             `+ INTERVAL`, `ADDDATE` and `TIMESTAMPADD`.",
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
                ("timestampadd(week, 1, '2003-01-02')", "2003-01-09"),
            ],
        ),
    Function::new("date_sub", &[Any; 3], sum_type, |call| sum_kernel(call, -1))
        .nulls(Nulls::Added)
        .push_down(PushDown::Mysql)
        .doc(
            "Subtracts an interval from a date or a time. A string gives a string. Also written \
             `- INTERVAL` and `SUBDATE`.",
            &[
                ("date_sub('1998-01-02', interval 31 day)", "1997-12-02"),
                ("date_sub(time '01:00:00', interval 90 minute)", "-00:30:00"),
            ],
        ),
];

fn sum_type(call: &mut Binding<'_>) -> Result<DataType> {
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
            call.packed_arg(0, Reading::WholeDate)?;
            return Ok(sum_as_text(call.settings));
        }
    };
    call.cast_arg(0, &ty)?;
    Ok(ty)
}

/// Casts the amount to what its unit reads, and gives the digits of fraction that it may add.
fn convert_amount(call: &mut Binding<'_>, unit: IntervalUnit) -> Result<u8> {
    match unit.parts() {
        [IntervalUnit::Second] if !matches!(call.arg_type(1), DataType::Int(_)) => {
            return call.seconds_arg(1);
        }
        [_] => call.signed_arg(1)?,
        _ => call.convert_arg(1, |amount, settings| Param::Text.convert(amount, settings))?,
    }
    Ok(if unit.has_microseconds() {
        MAX_FRACTION_DIGITS
    } else {
        0
    })
}

fn sum_kernel(call: &mut Call<'_>, sign: i64) -> Result<Kernel> {
    call.take_constant(2);
    let step = Step {
        unit: unit_argument(&call.args()[2])?,
        sign,
        is_decimal: matches!(call.arg_type(1), DataType::Decimal(_)),
        digits: fraction_digits(call.result_type()),
    };
    let add: fn(Sums<'_>) -> Result<Flat> = match (call.result_type(), step.unit.length()) {
        (DataType::Date, Interval::Months(_)) => |sums| Ok(sums.of_dates(1, Date::add_months)),
        (DataType::Date, _) => |sums| Ok(sums.of_dates(MICROS_PER_DAY, Date::add_days)),
        (DataType::DateTime(_), Interval::Months(_)) => {
            |sums| Ok(sums.of_moments(Interval::Months))
        }
        (DataType::DateTime(_), _) => |sums| Ok(sums.of_moments(Interval::Micros)),
        (DataType::Time(_), _) => |sums| Ok(sums.of_times()),
        _ => |sums| sums.as_text(),
    };
    let operands = Operands::take(call);
    Kernel::fallible(move |batch| {
        let [starts, amounts] = operands.of(batch);
        add(Sums {
            batch,
            unit: step.unit,
            starts,
            amounts: step.amounts(amounts),
        })
    })
}

/// How amounts become months or microseconds.
#[derive(Clone, Copy)]
struct Step {
    unit: IntervalUnit,
    sign: i64,
    is_decimal: bool,
    /// The digits of fraction that the result keeps.
    digits: u8,
}

impl Step {
    /// One that cannot be read is so great that it overflows any date.
    fn amounts(self, values: &Values) -> Vec<i64> {
        let signed = |amount: i64| amount.saturating_mul(self.sign);
        if let Values::Bytes(texts) = values {
            let amount = |text| Interval::parse(text, self.unit).map_or(i64::MAX, Interval::amount);
            return texts.iter().map(amount).map(signed).collect();
        }
        if self.is_decimal {
            let micros =
                |seconds: Seconds| Time(seconds.truncated_micros()).truncate(self.digits).0;
            return Seconds::of(values)
                .into_iter()
                .map(micros)
                .map(signed)
                .collect();
        }
        let length = signed(self.unit.length().amount());
        let amount = |count: &i64| count.saturating_mul(length);
        values.exact().iter().map(amount).collect()
    }
}

/// The sums of one batch. Either side may have a single value for all rows.
struct Sums<'a> {
    batch: &'a Batch<'a>,
    unit: IntervalUnit,
    starts: &'a Values,
    amounts: Vec<i64>,
}

impl Sums<'_> {
    /// `add` counts in steps of `length`. All is in 32 bits, of which a vector holds most.
    #[inline]
    fn of_dates(&self, length: i64, add: impl Fn(Date, i32) -> Option<Date>) -> Flat {
        let count = |amount: &i64| i32::try_from(amount / length).unwrap_or(i32::MAX);
        let counts: Vec<i32> = self.amounts.iter().map(count).collect();
        let starts = self.starts.exact();
        let sums = zip_or_null(&starts, &counts, |date, count| {
            Some(add(Date(date), count)?.0)
        });
        self.warn_of_overflows(&sums, &starts, "datetime", |date| !Date(date).is_partial());
        sums
    }

    fn of_moments(&self, interval: impl Fn(i64) -> Interval) -> Flat {
        let starts = self.starts.exact();
        let sums = zip_or_null(&starts, &self.amounts, |moment, amount| {
            Some(DateTime(moment).add_interval(interval(amount))?.0)
        });
        self.warn_of_overflows(&sums, &starts, "datetime", |at| {
            !DateTime(at).date().is_partial()
        });
        sums
    }

    fn of_times(&self) -> Flat {
        let starts = self.starts.exact();
        let sums = zip_or_null(&starts, &self.amounts, |time: i64, micros| {
            let sum = Time(time.saturating_add(micros));
            (sum == sum.clamped()).then_some(sum.0)
        });
        self.warn_of_overflows(&sums, &starts, "time", |_| true);
        sums
    }

    /// A sum shows a time only if the start or the unit has one.
    fn as_text(&self) -> Result<Flat> {
        let (starts, has_time) = (self.starts.exact(), self.unit.has_time());
        let interval = match self.unit.length() {
            Interval::Months(_) => Interval::Months,
            Interval::Micros(_) => Interval::Micros,
        };
        let bytes = self.batch.rows * DataType::DateTime(0).text_length() as usize;
        self.batch.strings(bytes, |row, out| {
            let start = Temporal::unpack(starts[position(starts.len(), row)]);
            let interval = interval(self.amounts[position(self.amounts.len(), row)]);
            let Some(sum) = start
                .moment()
                .and_then(|start| start.add_interval(interval))
            else {
                self.batch.context.warn(overflow("datetime"));
                return Ok(Written::Null);
            };
            match start {
                Temporal::Date(_) if !has_time => sum.date().write(out),
                _ => Temporal::DateTime(sum).write(out),
            }
            Ok(Written::Text)
        })
    }

    fn warn_of_overflows<T: Exact>(
        &self,
        sums: &Flat,
        starts: &[T],
        field: &str,
        is_usable: fn(T) -> bool,
    ) {
        for row in null_rows(sums) {
            if is_usable(starts[position(starts.len(), row)]) {
                self.batch.context.warn(overflow(field));
            }
        }
    }
}
