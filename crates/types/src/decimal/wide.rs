//! Scratch arithmetic for decimals whose intermediate results pass 256 bits.

use std::ops::{Add, Mul, Rem, Sub};

use arrow_buffer::i256;
use num_bigint::{BigInt, Sign};

use super::{MAX_DIGITS, NumberText, fits};

/// A decimal of any size. Slow, because each one is allocated.
#[derive(Clone, Debug)]
pub struct Wide {
    digits: BigInt,
    /// The digits after the point; negative for a number with implied zeros before it.
    held: i32,
}

impl Wide {
    pub fn new(value: i256, held: u8) -> Wide {
        Wide {
            digits: BigInt::from_signed_bytes_le(&value.to_le_bytes()),
            held: held.into(),
        }
    }

    /// The decimal that a double prints as.
    pub fn from_f64(value: f64) -> Wide {
        let text = format!("{value:e}");
        let number = NumberText::scan(text.as_bytes());
        let digits = [number.whole, number.fraction].concat();
        let digits = BigInt::parse_bytes(&digits, 10).unwrap_or_default();
        Wide {
            digits: if number.negative { -digits } else { digits },
            held: number.fraction.len() as i32 - number.exponent as i32,
        }
    }

    /// The quotient, cut off after `held` digits. Zero if the divisor is.
    pub fn divide(self, divisor: Wide, held: u8) -> Wide {
        let held = i32::from(held);
        let dividend = self.digits_at(held + divisor.held);
        let digits = dividend.checked_div(&divisor.digits).unwrap_or_default();
        Wide { digits, held }
    }

    /// The value cut off after `held` digits, unless that leaves more than [`MAX_DIGITS`].
    pub fn truncate(self, held: u8) -> Option<i256> {
        let digits = self.digits_at(held.into());
        let mut bytes = [if digits.sign() == Sign::Minus {
            0xFF
        } else {
            0
        }; 32];
        let significant = digits.to_signed_bytes_le();
        bytes
            .get_mut(..significant.len())?
            .copy_from_slice(&significant);
        Some(i256::from_le_bytes(bytes)).filter(|&value| fits(value, MAX_DIGITS))
    }

    fn digits_at(self, held: i32) -> BigInt {
        let factor = BigInt::from(10).pow(held.abs_diff(self.held));
        if held >= self.held {
            self.digits * factor
        } else {
            self.digits / factor
        }
    }

    fn aligned(self, other: Wide, combine: fn(BigInt, BigInt) -> BigInt) -> Wide {
        let held = self.held.max(other.held);
        let digits = combine(self.digits_at(held), other.digits_at(held));
        Wide { digits, held }
    }
}

impl Add for Wide {
    type Output = Wide;

    fn add(self, other: Wide) -> Wide {
        self.aligned(other, BigInt::add)
    }
}

impl Sub for Wide {
    type Output = Wide;

    fn sub(self, other: Wide) -> Wide {
        self.aligned(other, BigInt::sub)
    }
}

impl Mul for Wide {
    type Output = Wide;

    fn mul(self, other: Wide) -> Wide {
        Wide {
            digits: self.digits * other.digits,
            held: self.held + other.held,
        }
    }
}

/// The remainder has the sign of the dividend, and is zero if the divisor is.
impl Rem for Wide {
    type Output = Wide;

    fn rem(self, divisor: Wide) -> Wide {
        self.aligned(divisor, |dividend, divisor| match divisor.sign() {
            Sign::NoSign => divisor,
            _ => dividend % divisor,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decimal::pow10;

    #[test]
    fn intermediate_results_may_pass_256_bits() {
        let large = || Wide::new(-pow10(60), 30);
        assert_eq!((large() * large()).truncate(10), Some(pow10(70)));
        assert_eq!((large() * large()).truncate(16), None);
        assert_eq!(large().divide(large(), 72).truncate(72), Some(pow10(72)));
    }

    #[test]
    fn quotients_are_cut_towards_zero() {
        let quotient = Wide::new((-2).into(), 0).divide(Wide::new(30.into(), 1), 4);
        assert_eq!(quotient.truncate(4), Some((-6666).into()));
    }

    #[test]
    fn doubles_count_as_they_print() {
        for (a, b, expected) in [(0.3, 0.1, 3), (-1.5e300, 1e298, -150), (1e-40, 1e-41, 10)] {
            let quotient = Wide::from_f64(a).divide(Wide::from_f64(b), 0);
            assert_eq!(quotient.truncate(0), Some(expected.into()));
        }
    }
}
