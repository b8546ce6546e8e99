//! Whole numbers in the bases from 2 to 36.

use porpoise_types::{DataType, Lane, Result, Settings, Value};
use porpoise_vector::Flat;

use super::base64::is_space;
use super::typing::connection_text;
use crate::Expr;
use crate::declare::{Batch, Binding, Function, Kernel, Nulls, Param, PushDown, Written};
use crate::scalar::warning::incorrect_value;

pub const DIGITS: &[u8; 36] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

pub const CONV: Function = Function::new(
    "conv",
    &[Param::Any, Param::Int, Param::Int],
    result_type,
    |call| match call.arg_type(0).lane() {
        Lane::Bytes => Kernel::fallible(of_digits),
        _ => Kernel::fallible(of_bits),
    },
)
.nulls(Nulls::Added)
.push_down(PushDown::Mysql)
.doc(
    "The digits of a 64-bit number, from one base to another. A negative base makes it signed.",
    &[
        ("conv('ff', 16, 2)", "11111111"),
        ("conv(-17, 10, 16)", "FFFFFFFFFFFFFFEF"),
        ("conv(-17, 10, -16)", "-11"),
    ],
);

pub const BIN: Function = Function::rewrite("bin", &[Param::Any], |args, settings| {
    from_decimal(args, 2, settings)
})
.push_down(PushDown::Mysql)
.doc("A whole number in base 2.", &[("bin(12)", "1100")]);

pub const OCT: Function = Function::rewrite("oct", &[Param::Any], |args, settings| {
    from_decimal(args, 8, settings)
})
.push_down(PushDown::Mysql)
.doc("A whole number in base 8.", &[("oct(12)", "14")]);

fn from_decimal(mut args: Vec<Expr>, base: u8, settings: &Settings) -> Result<Expr> {
    args.extend([10, base].map(|base| Expr::literal(Value::int(base), DataType::BIGINT)));
    CONV.bind(args, settings)
}

fn result_type(call: &mut Binding<'_>) -> Result<DataType> {
    if !matches!(call.arg_type(0), DataType::Bit(_)) {
        call.convert_arg(0, |arg, settings| Param::Bytes.convert(arg, settings))?;
    }
    Ok(connection_text(u64::BITS + 1, call.settings))
}

#[derive(Clone, Copy)]
struct Base {
    radix: u8,
    signed: bool,
}

impl Base {
    /// MySQL reads only 32 bits of the number.
    fn new(number: i128) -> Option<Base> {
        let radix = (number as i32).unsigned_abs();
        (2..=DIGITS.len() as u32).contains(&radix).then_some(Base {
            radix: radix as u8,
            signed: (number as i32) < 0,
        })
    }

    /// The 64 bits that the leading digits spell. Without digits or past the range it is an `Err`.
    fn read(self, text: &[u8]) -> std::result::Result<u64, u64> {
        let blanks = text.iter().take_while(|&&byte| is_space(byte)).count();
        let (negative, digits) = match &text[blanks..] {
            [b'-', digits @ ..] => (true, digits),
            [b'+', digits @ ..] | digits => (false, digits),
        };
        let mut digits = digits
            .iter()
            .map_while(|&digit| digit_value(digit, self.radix));
        let first = digits.next().ok_or(0_u64)?;
        let magnitude = digits.try_fold(u64::from(first), |number, digit| {
            number
                .checked_mul(self.radix.into())?
                .checked_add(digit.into())
        });
        let (most, otherwise) = match (self.signed, negative) {
            (true, true) => (i64::MIN as u64, i64::MIN as u64),
            (true, false) => (i64::MAX as u64, i64::MAX as u64),
            (false, true) => (u64::MAX, 0),
            (false, false) => (u64::MAX, u64::MAX),
        };
        let magnitude = magnitude
            .filter(|&number| number <= most)
            .ok_or(otherwise)?;
        Ok(if negative {
            magnitude.wrapping_neg()
        } else {
            magnitude
        })
    }

    fn write(self, bits: u64, out: &mut Vec<u8>) {
        if self.signed && (bits as i64) < 0 {
            out.push(b'-');
            return write_digits(bits.wrapping_neg(), self.radix, out);
        }
        write_digits(bits, self.radix, out);
    }
}

#[inline]
pub fn digit_value(digit: u8, radix: u8) -> Option<u8> {
    Some(char::from(digit).to_digit(radix.into())? as u8)
}

#[inline]
pub fn write_digits(mut number: u64, radix: u8, out: &mut Vec<u8>) {
    let start = out.len();
    while number > 0 || out.len() == start {
        out.push(DIGITS[(number % u64::from(radix)) as usize]);
        number /= u64::from(radix);
    }
    out[start..].reverse();
}

fn of_digits(batch: &Batch<'_>) -> Result<Flat> {
    let texts = batch.texts(0);
    convert(batch, |row, base| {
        let text = Some(texts.get(row)).filter(|text| !text.is_empty())?;
        let warning = || incorrect_value("Truncated incorrect DECIMAL", text);
        let warn = |_: &u64| batch.context.warn(warning());
        let (Ok(bits) | Err(bits)) = base.read(text).inspect_err(warn);
        Some(bits)
    })
}

/// A BIT value is a number already, whatever base it is said to be in.
fn of_bits(batch: &Batch<'_>) -> Result<Flat> {
    let numbers = batch.values(0).exact::<i128>();
    convert(batch, |row, _| Some(numbers[row] as u64))
}

fn convert(batch: &Batch<'_>, read: impl Fn(usize, Base) -> Option<u64>) -> Result<Flat> {
    let [sources, targets] = [1, 2].map(|index| batch.values(index).exact::<i128>());
    let write = |row: usize, out: &mut Vec<u8>| {
        let (from, to) = (Base::new(sources[row])?, Base::new(targets[row])?);
        to.write(read(row, from)?, out);
        Some(Written::Text)
    };
    batch.strings(0, |row, out| Ok(write(row, out).unwrap_or(Written::Null)))
}
