//! CAST, which also carries out every implicit conversion.
//!
//! [`convert::cast`] defines the answers. The common pairs of types have loops of their own.

mod exact;
mod integer;
mod narrow;
mod origin;
mod parse;
mod print;
mod store;
#[cfg(test)]
mod tests;

pub use integer::as_unsigned;
pub use origin::TextOrigin;
use porpoise_types::decimal::NumberText;
use porpoise_types::text::Charset;
use porpoise_types::{
    Code, Collation, DataType, Error, Result, Settings, TextKind, TextType, ValueRef, convert,
};
use porpoise_vector::{Flat, FlatBuilder, Values};

use crate::declare::{Batch, Call, Function, Kernel, Nulls, Param, PushDown};
use crate::scalar::temporal;

/// The target is the call's result type, which [`Expr::cast`](crate::Expr::cast) sets.
pub const FUNCTIONS: &[Function] = &[
    Function::new(
        "cast",
        &[Param::Any],
        |call| Ok(call.arg_type(0).clone()),
        kernel,
    )
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "Converts a value to another type, with a warning if it does not fit.",
        &[
            ("cast(1.005 as decimal(5, 2))", "1.01"),
            ("cast(-1 as unsigned)", "18446744073709551615"),
            ("cast('12 monkeys' as signed)", "12"),
            ("cast(20240229 as date)", "2024-02-29"),
        ],
    ),
    Function::new(
        "widen",
        &[Param::Any],
        |call| Ok(call.arg_type(0).clone()),
        kernel,
    )
    .nulls(Nulls::Added)
    .internal()
    .doc(
        "A cast that only gives a number the DECIMAL type of its alternatives.",
        &[],
    ),
    integer::AS_INTEGER,
    narrow::NARROW,
    store::ASSIGNED,
    store::STORED,
];

fn kernel(call: &mut Call<'_>) -> Result<Kernel> {
    if let Some(kernel) = super::json::cast(call) {
        return kernel;
    }
    let mut pair = Pair::of(call);
    let origin = TextOrigin::of(&call.args()[0]);
    let is_decimal = matches!(pair.to, DataType::Decimal(_));
    let ignores_rest = match origin {
        Some(TextOrigin::Lenient | TextOrigin::Silent) => {
            pair.to.is_numeric() && !matches!(pair.to, DataType::Int(_))
        }
        Some(TextOrigin::Computed) => is_decimal,
        _ => false,
    };
    if ignores_rest {
        pair.unsaid = &[Code::TRUNCATED_WRONG_VALUE];
    }
    pair.expects_number = is_decimal
        && origin.is_some_and(|it| !matches!(it, TextOrigin::Literal | TextOrigin::Silent));
    pair.kernel(call)
}

#[derive(Clone)]
struct Pair {
    from: DataType,
    to: DataType,
    /// The warnings that this conversion keeps to itself.
    unsaid: &'static [Code],
    /// Whether text that starts with no number draws a warning of its own.
    expects_number: bool,
}

impl Pair {
    fn of(call: &Call<'_>) -> Pair {
        Pair {
            from: call.arg_type(0).clone(),
            to: call.result_type().clone(),
            unsaid: &[],
            expects_number: false,
        }
    }

    fn kernel(self, call: &Call<'_>) -> Result<Kernel> {
        if self.keeps_values() {
            return Kernel::total(|batch| batch.args[0].clone());
        }
        if call.fast_paths
            && let Some(kernel) = self.typed_loop(call.settings)
        {
            return kernel;
        }
        if self.always_fits() {
            return Kernel::total(move |batch| self.convert_quietly(batch));
        }
        Kernel::fallible(move |batch| {
            batch.memory.reserve(self.text_bytes(batch))?;
            self.convert_rows(batch)
        })
    }

    fn typed_loop(&self, settings: &Settings) -> Option<Result<Kernel>> {
        Some(match (&self.from, &self.to) {
            (from, to) if let Some(kernel) = temporal::cast::kernel(from, to, settings) => kernel,
            _ => integer::kernel(self)
                .or_else(|| exact::kernel(self))
                .or_else(|| parse::kernel(self, settings.sql_mode))
                .or_else(|| print::kernel(self))?,
        })
    }

    /// Whether only the type changes.
    fn keeps_values(&self) -> bool {
        use DataType::{DateTime, Double, Float, Int, Text, Time, Timestamp};
        match (&self.from, &self.to) {
            (Int(from), Int(to)) => {
                if to.unsigned {
                    from.unsigned
                } else {
                    from.range().1 <= i64::MAX.into()
                }
            }
            (DataType::Year | DataType::Enum(_), Int(_)) => true,
            (Float(_), Float(_)) | (Float(_) | Double(_), Double(_)) => true,
            (DateTime(from), DateTime(to))
            | (Timestamp(from), Timestamp(to))
            | (Time(from), Time(to)) => from <= to,
            (Text(_), Text(to)) => self.fits_as_text(to),
            (from, to) => from == to,
        }
    }

    /// Whether no value can draw a warning or an error.
    fn always_fits(&self) -> bool {
        match (&self.from, &self.to) {
            (_, DataType::Text(to)) => self.fits_as_text(to),
            (DataType::Int(_) | DataType::Bit(_) | DataType::Set(_), DataType::Int(_)) => true,
            (DataType::Int(_) | DataType::Decimal(_), DataType::Float(_)) => {
                self.from.text_length() <= f32::MAX_10_EXP as u32
            }
            (from, DataType::Decimal(to)) if from.is_temporal() => {
                let digits = match from {
                    DataType::Time(_) => "HHHMMSS",
                    DataType::Date => "YYYYMMDD",
                    _ => "YYYYMMDDHHMMSS",
                };
                usize::from(to.precision.saturating_sub(to.scale)) >= digits.len()
            }
            (from, DataType::Int(_) | DataType::Float(_) | DataType::Double(_))
            | (from, DataType::Time(_) | DataType::Date) => from.is_temporal(),
            _ => false,
        }
    }

    fn fits_as_text(&self, to: &TextType) -> bool {
        to.collation.charset().includes(self.from.charset()) && !convert::may_cut(&self.from, to)
    }

    /// About how much text the results take, where their number does not bound it.
    fn text_bytes(&self, batch: &Batch<'_>) -> usize {
        match (&self.to, batch.values(0)) {
            (DataType::Text(to), _)
                if to.kind == TextKind::Fixed && to.collation == Collation::Binary =>
            {
                batch.rows.saturating_mul(to.length as usize)
            }
            (DataType::Text(to), Values::Bytes(texts)) => {
                // A byte of latin1 may take three to hold.
                let is_decoded = self.from.charset() == Charset::Binary
                    && to.collation.charset() == Charset::Latin1;
                let growth = if is_decoded { 3 } else { 1 };
                let longest = to.length as usize * char::MAX.len_utf8();
                texts
                    .iter()
                    .map(|text| (growth * text.len()).min(longest))
                    .sum()
            }
            _ => 0,
        }
    }

    fn convert_rows(&self, batch: &Batch<'_>) -> Result<Flat> {
        let (context, mut results) = (batch.context, FlatBuilder::new(self.to.lane()));
        let warn = &mut |warning: Error| {
            if !self.unsaid.contains(&warning.code()) {
                context.warn(warning);
            }
        };
        for row in 0..batch.rows {
            let value = batch.args[0].get(row);
            if self.expects_number
                && matches!(value, ValueRef::Bytes(text) if NumberText::scan(text).text.is_empty())
            {
                let message = "Incorrect DECIMAL value: '0' for column '' at row -1";
                context.warn(Error::new(Code::WRONG_VALUE_FOR_FIELD, message));
            }
            results.push(
                convert::cast(value, &self.from, &self.to, &context.settings, warn)?.as_ref(),
            );
        }
        Ok(results.finish())
    }

    /// Converts a pair that [always fits](Pair::always_fits), so there is nothing to report.
    fn convert_quietly(&self, batch: &Batch<'_>) -> Flat {
        let rows = self.convert_rows(batch);
        rows.unwrap_or_else(|_| Flat::all_null(self.to.lane(), batch.rows))
    }
}
