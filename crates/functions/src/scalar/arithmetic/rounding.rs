//! Dropping the last digits of exact values.

use porpoise_types::{decimal, i256};
use porpoise_vector::{Values, Width};

use super::divisor::Divisor;
use super::integers::Integer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// Halves go away from zero.
    Nearest,
    TowardZero,
    Down,
    Up,
}

impl Rounding {
    /// What to add to the magnitude of a positive value, and to that of a negative one, before it
    /// is divided by `unit`.
    #[inline]
    pub(super) fn nudges<T: Integer>(self, unit: T) -> [T; 2] {
        let [zero, one, two] = [0, 1, 2].map(T::from_i64);
        match self {
            Rounding::Nearest => [unit / two; 2],
            Rounding::TowardZero => [zero; 2],
            Rounding::Down => [zero, unit - one],
            Rounding::Up => [unit - one, zero],
        }
    }

    /// The rounded quotient of a value and a positive `unit`.
    #[inline]
    pub fn divide<T: Integer>(self, value: T, unit: T) -> T {
        let [if_positive, if_negative] = self.nudges(unit);
        let (quotient, rest) = (value / unit, value % unit);
        let one = T::from_i64(1);
        if rest >= unit - if_positive {
            quotient + one
        } else if rest <= if_negative - unit {
            quotient - one
        } else {
            quotient
        }
    }

    /// Divides each value by ten to the power of `digits`.
    pub fn drop_digits(self, values: &Values, digits: u8) -> Values {
        if digits == 0 {
            return values.clone();
        }
        let unit = decimal::pow10(digits.min(decimal::MAX_DIGITS));
        let quick = Divisor::new(unit).and_then(|divisor| divisor.quotients(values, self));
        let results = quick.unwrap_or_else(|| {
            let items = values.exact::<i256>();
            let quotients = items.iter().map(|&item| self.divide(item, unit));
            quotients.collect::<Vec<_>>().into()
        });
        match results.width() {
            Width::I128 | Width::I256 => results.narrowed(),
            _ => results,
        }
    }
}
