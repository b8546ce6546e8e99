//! Bringing arguments of any type to the few that kernels take, and the digits of fraction that
//! they give a result.

use porpoise_types::convert::Reading;
use porpoise_types::temporal::{DateTime, MAX_FRACTION_DIGITS, MICROS_PER_SECOND, Time};
use porpoise_types::{
    DataType, DecimalType, Error, Result, Settings, SqlMode, Value, display, i256,
};
use porpoise_vector::{Values, Width};

use super::read::PACKED;
use crate::Expr;
use crate::declare::{Batch, Binding, Param};
use crate::scalar::constant::typing_value;
use crate::scalar::warning::incorrect_value;

const NANOS_PER_SECOND: i64 = 1_000_000_000;
/// What a number of seconds is cast to. MySQL too reads nine digits of fraction.
const SECONDS: DataType = DataType::decimal(DecimalType::MAX_PRECISION, 9);

/// The conversions of a type rule's arguments. Those that give a number give the digits of
/// fraction that the argument had.
impl Binding<'_> {
    pub(super) fn date_arg(&mut self, index: usize, reading: Reading) -> Result<()> {
        if !self.arg_type(index).is_temporal() {
            self.moment_arg(index, reading)?;
        }
        self.cast_arg(index, &DataType::Date)
    }

    pub(super) fn moment_arg(&mut self, index: usize, reading: Reading) -> Result<u8> {
        let digits = moment_digits(&self.args[index], self.settings);
        self.convert_arg(index, |arg, settings| {
            as_moment(arg, reader(reading), digits, settings)
        })?;
        Ok(digits)
    }

    pub(super) fn time_arg(&mut self, index: usize) -> Result<()> {
        match self.arg_type(index) {
            DataType::Time(_) => Ok(()),
            _ => self.cast_arg(index, &DataType::Time(MAX_FRACTION_DIGITS)),
        }
    }

    /// Makes it [`PACKED`], so that the kernel learns whether it is a date, a time or both.
    pub(super) fn packed_arg(&mut self, index: usize, reading: Reading) -> Result<()> {
        self.convert_arg(index, |arg, settings| match arg.ty {
            DataType::Timestamp(digits) => {
                let moment = arg.cast(&DataType::DateTime(digits))?;
                read(moment, reader(reading), PACKED, settings)
            }
            _ => read(arg, reader(reading), PACKED, settings),
        })
    }

    /// Makes it what [`Seconds::of`] reads.
    pub(super) fn seconds_arg(&mut self, index: usize) -> Result<u8> {
        let digits = fraction_digits(self.arg_type(index));
        self.cast_arg(index, &SECONDS)?;
        Ok(digits)
    }

    /// Makes it a signed BIGINT, to which a large unsigned one wraps.
    pub(super) fn signed_arg(&mut self, index: usize) -> Result<()> {
        self.convert_arg(index, |arg, settings| {
            Param::Int.convert(arg, settings)?.cast(&DataType::BIGINT)
        })
    }
}

pub fn reader(reading: Reading) -> &'static str {
    match reading {
        Reading::PartialDate => "read_partial_date",
        Reading::WholeDate => "read_whole_date",
        Reading::Time => "read_time",
    }
}

/// A DATETIME, from a string or a number through the function named `reader`.
pub fn as_moment(arg: Expr, reader: &str, digits: u8, settings: &Settings) -> Result<Expr> {
    match arg.ty.is_temporal() {
        true => arg.cast(&DataType::DateTime(digits)),
        false => read(arg, reader, DataType::DateTime(digits), settings),
    }
}

fn read(arg: Expr, reader: &str, ty: DataType, settings: &Settings) -> Result<Expr> {
    let arg = match arg.ty {
        DataType::Null => return arg.cast(&ty),
        DataType::Enum(_) | DataType::Set(_) | DataType::Bit(_) => {
            Param::Text.convert(arg, settings)?
        }
        _ => arg,
    };
    let call = Expr::call(reader, vec![arg], settings)?;
    Ok(Expr { ty, ..call })
}

/// The digits of fraction that any value of a type may have.
pub fn fraction_digits(ty: &DataType) -> u8 {
    use DataType::*;
    let digits = match ty {
        Null | Int(_) | Bit(_) | Year | Date => 0,
        DateTime(digits) | Timestamp(digits) | Time(digits) => *digits,
        Decimal(ty) => ty.scale,
        Float(ty) | Double(ty) => ty.digits.map_or(MAX_FRACTION_DIGITS, |(_, scale)| scale),
        _ => MAX_FRACTION_DIGITS,
    };
    digits.min(MAX_FRACTION_DIGITS)
}

/// The digits of fraction of an argument that is read as a date and time.
pub fn moment_digits(arg: &Expr, settings: &Settings) -> u8 {
    let mode = SqlMode {
        no_zero_date: false,
        no_zero_in_date: false,
        ..SqlMode::default()
    };
    written_digits(arg, settings, |text| {
        let parsed = DateTime::parse(text, &settings.time_zone)?;
        parsed
            .value
            .date()
            .is_allowed(mode)
            .then_some(parsed.fraction_digits)
    })
}

/// The digits of fraction of an argument that is read as a time.
pub fn time_digits(arg: &Expr, settings: &Settings) -> u8 {
    written_digits(arg, settings, |text| {
        Some(Time::parse(text, &settings.time_zone)?.fraction_digits)
    })
}

/// A constant string has the digits that it is written with.
fn written_digits(arg: &Expr, settings: &Settings, count: impl Fn(&[u8]) -> Option<u8>) -> u8 {
    let text = constant_text(arg, settings);
    let written = text.as_ref().and_then(Value::as_bytes).and_then(count);
    written.unwrap_or_else(|| fraction_digits(&arg.ty))
}

pub fn constant_text(arg: &Expr, settings: &Settings) -> Option<Value> {
    matches!(arg.ty, DataType::Text(_)).then(|| typing_value(arg, settings))?
}

/// A number of seconds. Both parts have its sign, and the whole part saturates.
#[derive(Clone, Copy)]
pub struct Seconds {
    pub whole: i64,
    nanos: i32,
    /// Whether not even an unsigned BIGINT holds the whole part.
    pub is_beyond_integers: bool,
}

impl Seconds {
    pub fn of(values: &Values) -> Vec<Seconds> {
        if values.width() <= Width::I64 {
            let split = |&nanos: &i64| Seconds {
                whole: nanos / NANOS_PER_SECOND,
                nanos: (nanos % NANOS_PER_SECOND) as i32,
                is_beyond_integers: false,
            };
            return values.exact().iter().map(split).collect();
        }
        let unit = i128::from(NANOS_PER_SECOND);
        let limit = i256::from_i128(unit << u64::BITS);
        let split = |&nanos: &i256| {
            let nanos = nanos.clamp(-limit, limit).as_i128();
            Seconds {
                whole: (nanos / unit).clamp(i64::MIN.into(), i64::MAX.into()) as i64,
                nanos: (nanos % unit) as i32,
                is_beyond_integers: u64::try_from((nanos / unit).abs()).is_err(),
            }
        };
        values.exact().iter().map(split).collect()
    }

    /// The warning about a row's number, which is out of range, as the kind of value named.
    pub fn truncated(kind: &str, batch: &Batch<'_>, row: usize) -> Error {
        let text = display::to_string(batch.args[0].get(row), &SECONDS, &batch.context.settings);
        let text = text.trim_end_matches('0').trim_end_matches('.');
        incorrect_value(&format!("Truncated incorrect {kind}"), text.as_bytes())
    }

    pub fn is_negative(self) -> bool {
        self.whole < 0 || self.nanos < 0
    }

    pub fn truncated_micros(self) -> i64 {
        self.micros_with(0)
    }

    /// Rounded, unless the SQL mode says otherwise.
    pub fn micros(self, mode: SqlMode) -> i64 {
        self.micros_with(if mode.time_truncate_fractional {
            0
        } else {
            500
        })
    }

    fn micros_with(self, rounding: i32) -> i64 {
        let fraction = (self.nanos + self.nanos.signum() * rounding) / 1000;
        let whole = self.whole.saturating_mul(MICROS_PER_SECOND);
        whole.saturating_add(fraction.into())
    }
}
