//! Decimal numbers to and from text.

use arrow_buffer::i256;

use super::{MAX_DIGITS, pow10};
use crate::DecimalType;
use crate::scanner::Scanner;

/// The number that a string starts with, split into its parts.
#[derive(Clone, Copy, Debug)]
pub struct NumberText<'a> {
    pub negative: bool,
    pub whole: &'a [u8],
    pub fraction: &'a [u8],
    pub exponent: i64,
    /// The number as written, which is empty if the string starts with none.
    pub text: &'a [u8],
    /// Whether anything but white space follows.
    pub truncated: bool,
}

impl<'a> NumberText<'a> {
    pub fn scan(text: &'a [u8]) -> NumberText<'a> {
        let mut scanner = Scanner::new(text);
        scanner.skip_spaces();
        let start = scanner.rest();
        let negative = scanner.sign();
        let whole = scanner.digits();
        let fraction = if scanner.eat(b'.') {
            scanner.digits()
        } else {
            &[]
        };
        let mut exponent = 0;
        if whole.is_empty() && fraction.is_empty() {
            scanner = Scanner::new(start);
        } else if let Some((value, after)) = scan_exponent(scanner) {
            (exponent, scanner) = (value, after);
        }
        NumberText {
            negative,
            whole,
            fraction,
            exponent,
            text: &start[..start.len() - scanner.rest().len()],
            truncated: !scanner.is_finished(),
        }
    }

    /// The number times 10 to the power of `held`, rounded half away from zero.
    /// `None` on overflow.
    pub fn scaled(&self, held: u8) -> Option<i256> {
        let kept = self.kept_digits(held);
        let mut digits = self.whole.iter().chain(self.fraction);
        let mut value = i256::ZERO;
        for digit in digits.by_ref().take(kept.max(0) as usize) {
            let digit = i256::from(i32::from(digit - b'0'));
            value = value.checked_mul(pow10(1))?.checked_add(digit)?;
        }
        let padding = kept - (self.whole.len() + self.fraction.len()) as i64;
        if padding > 0 && value != i256::ZERO {
            let padding = u8::try_from(padding).ok().filter(|&n| n <= MAX_DIGITS)?;
            value = value.checked_mul(pow10(padding))?;
        } else if kept >= 0 && digits.next().is_some_and(|&digit| digit >= b'5') {
            value = value.checked_add(i256::ONE)?;
        }
        Some(if self.negative { -value } else { value })
    }

    /// Whether [`scaled`](Self::scaled) drops only zeros.
    pub fn is_exact_at(&self, held: u8) -> bool {
        let digits = self.whole.iter().chain(self.fraction);
        let mut dropped = digits.skip(self.kept_digits(held).max(0) as usize);
        dropped.all(|&digit| digit == b'0')
    }

    /// The nearest double, which is infinite on overflow and zero if there is no number.
    pub fn to_f64(&self) -> f64 {
        let text = str::from_utf8(self.text).unwrap_or_default();
        text.parse().unwrap_or(0.0)
    }

    fn kept_digits(&self, held: u8) -> i64 {
        self.whole.len() as i64 + self.exponent + i64::from(held)
    }
}

fn scan_exponent(mut scanner: Scanner<'_>) -> Option<(i64, Scanner<'_>)> {
    if !scanner.eat(b'e') && !scanner.eat(b'E') {
        return None;
    }
    let sign = if scanner.sign() { -1 } else { 1 };
    let magnitude = scanner.number()?.min(u32::MAX.into());
    Some((sign * magnitude as i64, scanner))
}

/// Reads a literal such as `12.50`. Digits after the point that DECIMAL has no room for are
/// rounded away. `None` if the text is no number or has too many digits before the point.
pub fn parse_literal(text: impl AsRef<[u8]>) -> Option<(i256, DecimalType)> {
    let number = NumberText::scan(text.as_ref());
    if number.text.is_empty() || number.truncated || number.exponent != 0 {
        return None;
    }
    let zeros = number.whole.iter().take_while(|&&digit| digit == b'0');
    let significant = u8::try_from(number.whole.len() - zeros.count()).ok()?;
    let room = DecimalType::MAX_PRECISION.checked_sub(significant)?;
    let held = number.fraction.len().min(room.into()) as u8;
    let scale = held.min(DecimalType::MAX_SCALE);
    let whole = significant.max(u8::from(!number.whole.is_empty()));
    let ty = DecimalType {
        held,
        ..DecimalType::new(whole + scale, scale)
    };
    Some((number.scaled(held)?, ty))
}

/// Appends a decimal with `scale` digits after the point.
pub fn write(out: &mut Vec<u8>, value: i256, scale: u8) {
    if value.is_negative() {
        out.push(b'-');
    }
    let scale = usize::from(scale);
    write_magnitude(out, value, scale + 1);
    if scale > 0 {
        out.insert(out.len() - scale, b'.');
    }
}

fn write_magnitude(out: &mut Vec<u8>, value: i256, width: usize) {
    const CHUNK: u8 = 19;
    let small = value.to_i128().map(i128::unsigned_abs);
    match small.and_then(|small| u64::try_from(small).ok()) {
        Some(small) => crate::digits::write_padded(out, small, width),
        None => {
            let high = value / pow10(CHUNK);
            write_magnitude(out, high, width.saturating_sub(CHUNK.into()));
            write_magnitude(out, value - high * pow10(CHUNK), CHUNK.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_print_as_written() {
        let widest = "-10000000000000000000000000000000009.000000000000000000000000000001";
        for text in ["0.05", "-12.50", "18446744073709551616", widest] {
            let (value, ty) = parse_literal(text).unwrap();
            let mut out = Vec::new();
            write(&mut out, value, ty.held);
            assert_eq!(out, text.as_bytes());
        }
        assert_eq!(parse_literal("0.05").unwrap().1, DecimalType::new(3, 2));
    }

    #[test]
    fn exponents_move_the_point() {
        let scaled = |text: &str| NumberText::scan(text.as_bytes()).scaled(2);
        assert_eq!(scaled(" 1.2345e1x"), Some(1235.into()));
        assert_eq!(scaled("-5e-3"), Some((-1).into()));
        assert_eq!(scaled("5e-99999999999999999999"), Some(0.into()));
        assert_eq!(scaled("1e99"), None);
    }
}
