//! What an expression is before its use is known.

use porpoise_functions::Expr;
use porpoise_types::{Code, Collation, DataType, Error, IntSize, IntType, Result, Value};

use super::literal;
use crate::bind::Binder;

#[derive(Clone)]
pub enum Operand {
    Scalar(Expr),
    /// A literal such as `0x41`: a binary string, but an integer where a number is wanted.
    Hex(Vec<u8>),
    Row(Vec<Operand>),
}

impl Operand {
    pub fn width(&self) -> usize {
        match self {
            Operand::Row(fields) => fields.len(),
            _ => 1,
        }
    }

    pub fn is_hex(&self) -> bool {
        matches!(self, Operand::Hex(_))
    }

    /// A row of the values, or the value itself if there is only one.
    pub fn from_values(values: Vec<Expr>) -> Operand {
        match <[Expr; 1]>::try_from(values) {
            Ok([only]) => Operand::Scalar(only),
            Err(values) => Operand::Row(values.into_iter().map(Operand::Scalar).collect()),
        }
    }

    pub fn into_scalar(self) -> Result<Expr> {
        self.into_scalar_for(&DataType::Null)
    }

    /// The expression, given that it is about to be converted to `target`.
    pub fn into_scalar_for(self, target: &DataType) -> Result<Expr> {
        match self {
            Operand::Scalar(expr) => Ok(expr),
            Operand::Hex(bytes) if target.is_numeric() || *target == DataType::Year => {
                Ok(integer(&bytes))
            }
            Operand::Hex(bytes) => Ok(literal::text(&bytes, Collation::Binary)),
            Operand::Row(_) => Err(wrong_width(1)),
        }
    }
}

impl Binder<'_> {
    /// A copy of an operand that a form evaluates more than once.
    pub(super) fn repeat(&mut self, operand: &Operand) -> Result<Operand> {
        Ok(match operand {
            Operand::Scalar(expr) => {
                self.spend(expr.size())?;
                operand.clone()
            }
            Operand::Hex(bytes) => {
                self.spend_on_text(bytes)?;
                operand.clone()
            }
            Operand::Row(fields) => {
                let fields = fields.iter().map(|field| self.repeat(field));
                Operand::Row(fields.collect::<Result<_>>()?)
            }
        })
    }
}

/// Settles what hexadecimal literals are where the conversions of a function's arguments do not
/// tell.
pub fn read_hex_literals(function: &str, mut args: Vec<Operand>) -> Result<Vec<Operand>> {
    // These would take a string or an integer for digits, and only BIT for a value.
    if let ("conv" | "bin" | "oct", [Operand::Hex(bytes), ..]) = (function, &args[..])
        && !bytes.is_empty()
    {
        let ty = DataType::Bit(64);
        args[0] = Operand::Scalar(Expr {
            ty,
            ..integer(bytes)
        });
    }
    let any = |args: &[Operand], test: fn(&DataType) -> bool| {
        let mut args = args.iter();
        args.any(|arg| matches!(arg, Operand::Scalar(expr) if test(&expr.ty)))
    };
    let is_binary =
        |ty: &DataType| matches!(ty, DataType::Text(text) if text.collation == Collation::Binary);
    let is_number =
        |ty: &DataType| ty.is_numeric() || matches!(ty, DataType::Bit(_) | DataType::Year);
    let as_double = matches!(
        function,
        "negate" | "abs" | "floor" | "ceil" | "ceiling" | "round" | "truncate"
    );
    let are_numbers = match function {
        "&" | "|" | "^" | "~" | "bit_count" => !any(&args, is_binary),
        "in" if !args[0].is_hex() => any(&args[..1], is_number),
        "in" | "between" | "when" | "nullif" => any(&args, is_number),
        "<<" | ">>" => true,
        _ if as_double => true,
        _ => return Ok(args),
    };
    let read = |arg: Operand| {
        Ok(Operand::Scalar(match arg {
            Operand::Hex(bytes) if as_double => integer(&bytes).cast(&DataType::DOUBLE)?,
            Operand::Hex(bytes) if are_numbers => integer(&bytes),
            arg => arg.into_scalar()?,
        }))
    };
    args.into_iter().map(read).collect()
}

/// The number that the last eight bytes spell.
fn integer(bytes: &[u8]) -> Expr {
    let value = bytes
        .iter()
        .fold(0u64, |value, &byte| value << 8 | u64::from(byte));
    let greatest = u64::MAX >> (64 - 8 * bytes.len().clamp(1, 8));
    let ty = IntType {
        digits: greatest.ilog10() as u8 + 1,
        ..IntType::new(IntSize::Big, true)
    };
    Expr::literal(Value::int(value), DataType::Int(ty))
}

pub fn wrong_width(expected: usize) -> Error {
    let message = format!("Operand should contain {expected} column(s)");
    Error::new(Code::OPERAND_COLUMNS, message)
}
