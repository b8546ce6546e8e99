//! Exact decimal numbers, held as integers scaled by a power of ten.

mod text;
mod wide;

use arrow_buffer::i256;

pub use text::{NumberText, parse_literal, write};
pub use wide::Wide;

/// The most digits that always fit in 256 bits.
pub const MAX_DIGITS: u8 = 76;

static POWERS: [i256; MAX_DIGITS as usize + 1] = {
    let mut powers = [i256::ONE; MAX_DIGITS as usize + 1];
    let (mut top, mut middle, mut bottom) = (0_i128, 0_u128, 1_u128);
    let mut n = 1;
    while n < powers.len() {
        bottom *= 10;
        middle = middle * 10 + (bottom >> 64);
        top = top * 10 + (middle >> 64) as i128;
        bottom &= u64::MAX as u128;
        middle &= u64::MAX as u128;
        powers[n] = i256::from_parts(middle << 64 | bottom, top);
        n += 1;
    }
    powers
};

/// Ten to the power of `n`, which is at most [`MAX_DIGITS`].
#[inline]
pub fn pow10(n: u8) -> i256 {
    POWERS[usize::from(n)]
}

/// Whether a value has at most `digits` digits.
pub fn fits(value: i256, digits: u8) -> bool {
    let limit = POWERS.get(usize::from(digits));
    limit.is_none_or(|&limit| -limit < value && value < limit)
}

/// Changes the digits held after the point, rounding half away from zero. `None` on overflow.
pub fn rescale(value: i256, from: u8, to: u8) -> Option<i256> {
    if from == to || value == i256::ZERO {
        return Some(value);
    }
    let factor = POWERS.get(usize::from(from.abs_diff(to)));
    if to > from {
        return value.checked_mul(*factor?);
    }
    let Some(&factor) = factor else {
        return Some(i256::ZERO);
    };
    let half: i256 = factor >> 1_u8;
    let nudge = if value.is_negative() { -half } else { half };
    Some(value.checked_add(nudge)? / factor)
}

/// The double nearest to a decimal.
pub fn to_f64(value: i256, held: u8) -> f64 {
    // Both operands are exact as doubles here, so the division rounds once.
    if let (Some(small), Some(divisor)) = (value.to_i128(), exact_f64_pow10(held))
        && small.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS
    {
        return small as i64 as f64 / divisor;
    }
    format!("{value}e-{held}").parse().unwrap_or(f64::NAN)
}

/// Ten to the power of `n`, if a double holds it exactly.
#[inline]
pub fn exact_f64_pow10(n: u8) -> Option<f64> {
    const EXACT: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    EXACT.get(usize::from(n)).copied()
}

/// The decimal that a double prints as, rounded to `held` digits. `None` on overflow.
pub fn from_f64(value: f64, held: u8) -> Option<i256> {
    NumberText::scan(format!("{value:e}").as_bytes()).scaled(held)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_power_is_ten_times_the_last() {
        for n in 1..=MAX_DIGITS {
            assert_eq!(pow10(n), pow10(n - 1) * i256::from(10));
        }
    }

    #[test]
    fn rescaling_rounds_half_away_from_zero() {
        for (value, expected) in [(1005, 101), (-1005, -101), (1004, 100), (-4, 0)] {
            assert_eq!(rescale(value.into(), 3, 2), Some(expected.into()));
        }
        assert_eq!(rescale(pow10(70), 0, 30), None);
    }

    #[test]
    fn conversion_to_double_rounds_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let (value, held) = (random.i64(..) >> random.u8(..40), random.u8(..30));
            let expected: f64 = format!("{value}e-{held}").parse().unwrap();
            assert_eq!(to_f64(value.into(), held), expected);
        }
    }
}
