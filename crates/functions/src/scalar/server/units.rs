//! Sizes and durations in the largest unit that suits them.

use std::io::Write;

use porpoise_types::{Coercibility, Collation, DataType, Error, Result};
use porpoise_vector::Flat;

use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param, PushDown, Written};
use crate::scalar::string::typing::string_type;

/// From here on a number has an exponent.
const MAX_PLAIN: f64 = 100_000.0;

struct Units {
    /// The smallest, of which a whole number is shown in at least `width` characters.
    base: &'static str,
    width: usize,
    larger: &'static [(u64, &'static str)],
}

const BYTES: Units = Units {
    base: "bytes",
    width: 4,
    larger: &[
        (1 << 10, "KiB"),
        (1 << 20, "MiB"),
        (1 << 30, "GiB"),
        (1 << 40, "TiB"),
        (1 << 50, "PiB"),
        (1 << 60, "EiB"),
    ],
};

const SECOND: u64 = 1_000_000_000_000;
const PICOSECONDS: Units = Units {
    base: "ps",
    width: 3,
    larger: &[
        (1_000, "ns"),
        (1_000_000, "us"),
        (1_000_000_000, "ms"),
        (SECOND, "s"),
        (60 * SECOND, "min"),
        (3_600 * SECOND, "h"),
        (86_400 * SECOND, "d"),
    ],
};

pub const FORMAT_BYTES: Function =
    Function::new("format_bytes", &[Param::Double], result_type, |_| {
        Kernel::fallible(|batch| BYTES.format(batch))
    })
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "A number of bytes in the largest unit that it fills.",
        &[("format_bytes(1536)", "1.50 KiB")],
    );

pub const FORMAT_PICO_TIME: Function =
    Function::new("format_pico_time", &[Param::Double], result_type, |_| {
        Kernel::fallible(|batch| PICOSECONDS.format(batch))
    })
    .nulls(Nulls::Added)
    .push_down(PushDown::Mysql)
    .doc(
        "A number of picoseconds in the largest unit that it fills.",
        &[("format_pico_time(9e13)", "1.50 min")],
    );

fn result_type(_: &mut Binding<'_>) -> Result<DataType> {
    let derivation = (Collation::SYSTEM, Coercibility::Literal);
    Ok(DataType::Text(string_type(11, derivation)))
}

impl Units {
    fn format(&self, batch: &Batch<'_>) -> Result<Flat> {
        let amounts = batch.values(0).reals();
        batch.strings(batch.rows * 11, |row, out| {
            self.write(amounts[row], out).map_err(Error::internal)?;
            Ok(Written::Text)
        })
    }

    fn write(&self, amount: f64, out: &mut Vec<u8>) -> std::io::Result<()> {
        let mut larger = self.larger.iter();
        let Some(&(size, unit)) = larger.rfind(|(size, _)| amount.abs() >= *size as f64) else {
            let (whole, width) = (amount as i64, self.width);
            return write!(out, "{whole:width$} {}", self.base);
        };
        let count = amount / size as f64;
        if count.abs() < MAX_PLAIN {
            return write!(out, "{count:.2} {unit}");
        }
        // As in C, the exponent has a sign and at least two digits.
        let scientific = format!("{count:.2e}");
        let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
        write!(out, "{digits}e+{exponent:0>2} {unit}")
    }
}
