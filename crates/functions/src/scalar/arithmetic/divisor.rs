//! Division by a constant, as multiplication by its reciprocal.

use porpoise_types::i256;
use porpoise_vector::Values;
use strength_reduce::{StrengthReducedU64, StrengthReducedU128};

use super::Rounding;
use super::integers::{Product, combine, magnitude_bits};
use crate::scalar::operands::map_each;

/// A divisor of up to 64 bits, prepared for dividends of each size.
pub struct Divisor {
    value: i128,
    narrow: Option<Reciprocal>,
    real: RealReciprocal,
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

/// Divides magnitudes up to 2^49 as doubles, since SIMD has no product of 128 bits.
#[derive(Clone, Copy)]
struct RealReciprocal {
    inverse: f64,
    /// Centres the dividends of one quotient on it, so that rounding errors cannot reach the next.
    offset: f64,
}

impl RealReciprocal {
    /// A small integer added to this stands in the low bits of the sum, and is rounded on the way.
    const CARRIER: f64 = (3_u64 << 51) as f64;

    fn new(divisor: u64) -> RealReciprocal {
        RealReciprocal {
            inverse: 1.0 / divisor as f64,
            offset: (divisor - 1) as f64 / 2.0,
        }
    }

    #[inline]
    fn divide(self, magnitude: u64) -> u64 {
        let carrier = Self::CARRIER.to_bits();
        let dividend = f64::from_bits(carrier | magnitude) - Self::CARRIER;
        ((dividend - self.offset) * self.inverse + Self::CARRIER).to_bits() ^ carrier
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Quotient(Rounding),
    Remainder,
}

/// Divides each magnitude in the width of `$T`, then restores the sign or takes the remainder.
macro_rules! divide {
    ($items:expr, $T:ty, $divisor:expr, $wanted:expr, $divide_magnitude:expr) => {{
        let (items, divisor) = ($items, $divisor as $T);
        let quotient = move |value: $T, [if_positive, if_negative]: [$T; 2]| {
            let nudge = if value < 0 { if_negative } else { if_positive };
            let magnitude = $divide_magnitude(value.unsigned_abs() + nudge.unsigned_abs()) as $T;
            if (value ^ divisor) < 0 {
                magnitude.wrapping_neg()
            } else {
                magnitude
            }
        };
        Values::from(match $wanted {
            Wanted::Quotient(rounding) => {
                let nudges = rounding.nudges(divisor.abs());
                map_each(&items, move |value| quotient(value as $T, nudges))
            }
            Wanted::Remainder => map_each(&items, move |value| {
                (value as $T).wrapping_sub(quotient(value as $T, [0, 0]).wrapping_mul(divisor))
            }),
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
            real: RealReciprocal::new(magnitude),
            medium: StrengthReducedU64::new(magnitude),
            wide: StrengthReducedU128::new(magnitude.into()),
        })
    }

    /// The quotients, which only a positive divisor can round up or down. `None` for values of
    /// over 128 bits.
    pub fn quotients(&self, values: &Values, rounding: Rounding) -> Option<Values> {
        if self.value == -1 {
            // The negation of a width's least value needs the next width.
            return combine::<Product>(values, &vec![-1_i8].into());
        }
        self.divide(values, Wanted::Quotient(rounding))
    }

    /// The remainders, with the signs of the values. `None` for values of over 128 bits.
    pub fn remainders(&self, values: &Values) -> Option<Values> {
        self.divide(values, Wanted::Remainder)
    }

    fn divide(&self, values: &Values, wanted: Wanted) -> Option<Values> {
        let Divisor {
            value,
            narrow,
            real,
            medium,
            wide,
        } = *self;
        let is_nudged = matches!(wanted, Wanted::Quotient(how) if how != Rounding::TowardZero);
        let own_bits = value.unsigned_abs().ilog2() + 1;
        let bits = magnitude_bits(values).max(own_bits) + u32::from(is_nudged);
        Some(match (bits, narrow, values) {
            (..=31, Some(narrow), Values::I64(items)) => {
                divide!(items, i32, value, wanted, |n| narrow.divide(n))
            }
            (..=31, Some(narrow), _) => {
                divide!(values.exact::<i32>(), i32, value, wanted, |n| narrow
                    .divide(n))
            }
            (..=49, ..) => divide!(values.exact::<i64>(), i64, value, wanted, |n| real
                .divide(n)),
            (..=63, ..) => divide!(values.exact::<i64>(), i64, value, wanted, |n: u64| n
                / medium),
            (..=127, ..) => divide!(values.exact::<i128>(), i128, value, wanted, |n: u128| n
                / wide),
            _ => return None,
        })
    }
}
