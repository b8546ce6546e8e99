//! Division by a constant, as multiplication by its reciprocal.

use porpoise_types::i256;
use porpoise_vector::{Values, Width};
use strength_reduce::{StrengthReducedU64, StrengthReducedU128};

use super::integers::{Product, combine};
use crate::scalar::operands::zip_with;

/// A divisor of up to 64 bits, prepared for dividends of each width.
pub struct Divisor {
    value: i128,
    narrow: Option<Reciprocal>,
    medium: StrengthReducedU64,
    wide: StrengthReducedU128,
}

/// Divides magnitudes up to 2^31 with a product that fits 64 bits, which SIMD can do.
#[derive(Clone, Copy)]
struct Reciprocal {
    multiplier: u32,
    shift: u32,
}

impl Reciprocal {
    fn new(divisor: u64) -> Option<Reciprocal> {
        let divisor = u64::from(i32::try_from(divisor).ok()?.unsigned_abs());
        let shift = 31 + divisor.next_power_of_two().ilog2();
        let multiplier = (1_u64 << shift).div_ceil(divisor).try_into().ok()?;
        Some(Reciprocal { multiplier, shift })
    }

    #[inline]
    fn divide(self, magnitude: u32) -> u32 {
        ((u64::from(magnitude) * u64::from(self.multiplier)) >> self.shift) as u32
    }
}

/// Divides each value's magnitude, then restores the sign or takes the remainder.
macro_rules! divide {
    ($T:ty, $values:expr, $divisor:expr, $remainder:expr, $divide_magnitude:expr) => {{
        let quotient = |value: $T, divisor: $T| {
            let magnitude = $divide_magnitude(value.unsigned_abs()) as $T;
            if (value ^ divisor) < 0 {
                magnitude.wrapping_neg()
            } else {
                magnitude
            }
        };
        let remainder = |value: $T, divisor: $T| {
            value.wrapping_sub(quotient(value, divisor).wrapping_mul(divisor))
        };
        let (values, divisor) = ($values.exact::<$T>(), [$divisor as $T]);
        Values::from(match $remainder {
            true => zip_with(&values, &divisor, remainder),
            false => zip_with(&values, &divisor, quotient),
        })
    }};
}

impl Divisor {
    /// `None` for zero, and for a divisor of more than 64 bits.
    pub fn new(value: i256) -> Option<Divisor> {
        let value = value.to_i128().filter(|&value| value != 0)?;
        let magnitude = u64::try_from(value.unsigned_abs()).ok()?;
        Some(Divisor {
            value,
            narrow: Reciprocal::new(magnitude),
            medium: StrengthReducedU64::new(magnitude),
            wide: StrengthReducedU128::new(magnitude.into()),
        })
    }

    /// The quotients, cut towards zero. `None` for values of 256 bits.
    pub fn quotients(&self, values: &Values) -> Option<Values> {
        if self.value == -1 {
            // The negation of a width's least value needs the next width.
            return combine::<Product>(values, &vec![-1_i8].into());
        }
        self.divide(values, false)
    }

    /// The remainders, with the signs of the values. `None` for values of 256 bits.
    pub fn remainders(&self, values: &Values) -> Option<Values> {
        self.divide(values, true)
    }

    fn divide(&self, values: &Values, remainder: bool) -> Option<Values> {
        let Divisor {
            value,
            narrow,
            medium,
            wide,
        } = *self;
        Some(
            match (
                values.width().max(Width::of(i256::from_i128(value))),
                narrow,
            ) {
                (Width::I8 | Width::I32, Some(narrow)) => {
                    divide!(i32, values, value, remainder, |n| narrow.divide(n))
                }
                (Width::I256, _) => return None,
                (Width::I128, _) => divide!(i128, values, value, remainder, |n: u128| n / wide),
                _ => divide!(i64, values, value, remainder, |n: u64| n / medium),
            },
        )
    }
}
