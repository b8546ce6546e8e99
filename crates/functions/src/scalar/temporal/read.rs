//! The internal functions that read strings and numbers as dates and times.

use porpoise_types::convert::{Reading, read_temporal};
use porpoise_types::temporal::{Date, DateTime, MAX_FRACTION_DIGITS, Temporal, Time};
use porpoise_types::{DataType, Result};

use super::loops::map;
use crate::declare::{Call, Function, Kernel, KernelRule, Nulls, Param};

/// The type of a [packed](Temporal::pack) value, which has no meaning in SQL.
pub const PACKED: DataType = DataType::Bit(64);

pub const FUNCTIONS: &[Function] = &[
    reader("read_partial_date", |call| {
        kernel(call, Reading::PartialDate, None)
    })
    .doc("A date whose month or day may be zero.", &[]),
    reader("read_date_or_zero", |call| {
        kernel(call, Reading::PartialDate, Some(Temporal::Date(Date::ZERO)))
    })
    .doc("The same, with the zero date for what is no date.", &[]),
    reader("read_whole_date", |call| {
        kernel(call, Reading::WholeDate, None)
    })
    .doc("A date that has a month and a day.", &[]),
    reader("read_time", |call| kernel(call, Reading::Time, None))
        .doc("A time, or else a date with a time.", &[]),
];

/// Its result is [`PACKED`], unless the caller makes the call's type a DATETIME.
const fn reader(name: &'static str, kernel: KernelRule) -> Function {
    Function::new(name, &[Param::Any], |_| Ok(PACKED), kernel)
        .nulls(Nulls::Added)
        .internal()
}

fn kernel(call: &Call<'_>, reading: Reading, otherwise: Option<Temporal>) -> Result<Kernel> {
    let digits = match (call.arg_type(0), call.result_type()) {
        (_, DataType::DateTime(digits)) => Some(*digits),
        (DataType::Date, _) => return map(|date| Temporal::Date(Date(date)).pack()),
        (DataType::DateTime(_), _) => return map(|at| Temporal::DateTime(DateTime(at)).pack()),
        (DataType::Time(_), _) => return map(|time| Temporal::Time(Time(time)).pack()),
        _ => None,
    };
    let held = move |read: Temporal| match digits {
        None => Some(read.pack()),
        Some(MAX_FRACTION_DIGITS) => Some(read.moment()?.0),
        Some(digits) => Some(read.moment()?.truncate(digits).0),
    };
    let is_wanted = move |read: &Temporal| match read {
        Temporal::Date(_) => reading != Reading::Time,
        Temporal::DateTime(_) => true,
        Temporal::Time(_) => reading == Reading::Time,
    };
    let ty = call.arg_type(0).clone();
    let tries_standard = call.fast_paths && matches!(ty, DataType::Text(_));
    Kernel::fallible(move |batch| {
        let (settings, warn) = (&batch.context.settings, &mut |flaw| {
            batch.context.warn(flaw)
        });
        let texts = tries_standard.then(|| batch.texts(0));
        batch.numbers(|row| {
            let standard = texts.and_then(|texts| Temporal::parse_standard(texts.get(row)));
            let read = match standard.filter(is_wanted) {
                None => read_temporal(batch.args[0].get(row), &ty, reading, settings, warn)?,
                standard => standard,
            };
            Ok(read.or(otherwise).and_then(held))
        })
    })
}
