//! FLOAT and DOUBLE as MySQL prints them.

use std::io::Write;

/// The significant digits that MySQL shows of a FLOAT.
pub const FLOAT_DIGITS: usize = 6;
/// Enough digits to tell any double from its neighbours.
pub const DOUBLE_DIGITS: usize = 17;

/// Appends a number with at most `precision` significant digits.
///
/// To keep within `width` characters it turns to an exponent, and then drops digits.
pub fn write(out: &mut Vec<u8>, value: f64, precision: usize, width: usize) {
    let start = out.len();
    for precision in (1..=precision).rev() {
        out.truncate(start);
        if value.is_sign_negative() {
            out.push(b'-');
        }
        let unsigned = out.len();
        let digits = Digits::new(value.abs(), precision);
        if digits.suit_plain_notation() {
            digits.write_plain(out);
            if out.len() - start <= width {
                return;
            }
            out.truncate(unsigned);
        }
        digits.write_scientific(out);
        if out.len() - start <= width {
            return;
        }
    }
}

/// Appends a number with exactly `scale` digits after the point.
pub fn write_fixed(out: &mut Vec<u8>, value: f64, scale: u8) {
    let scale = usize::from(scale);
    let digits = Digits::new(value.abs(), DOUBLE_DIGITS);
    let fraction = (digits.count as i32 - digits.point).max(0) as usize;
    if fraction > scale {
        // Writing to a vector cannot fail.
        let _ = write!(out, "{value:.scale$}");
        return;
    }
    if value.is_sign_negative() {
        out.push(b'-');
    }
    digits.write_plain(out);
    if fraction == 0 && scale > 0 {
        out.push(b'.');
    }
    out.resize(out.len() + scale - fraction, b'0');
}

/// The significant digits of a number.
struct Digits {
    buffer: [u8; 32],
    count: usize,
    /// How many of the digits come before the point.
    point: i32,
}

impl Digits {
    fn new(magnitude: f64, precision: usize) -> Digits {
        if precision < DOUBLE_DIGITS {
            return Digits::printed(format_args!("{magnitude:.*e}", precision - 1));
        }
        if let Some(digits) = Digits::short(magnitude) {
            return digits;
        }
        let shortest = Digits::printed(format_args!("{magnitude:e}"));
        // Where two spellings are equally short and equally near, Rust takes the higher and
        // MySQL the even one. Only the last digits that a double has can be in such doubt.
        if shortest.count >= DOUBLE_DIGITS - 1 && shortest.buffer[shortest.count - 1] % 2 == 1 {
            let even = format!("{magnitude:.*e}", shortest.count - 1);
            if even.parse() == Ok(magnitude) {
                return Digits::printed(format_args!("{even}"));
            }
        }
        shortest
    }

    /// The digits of a number such as a price, found without a search. No two numbers of up to 15
    /// digits are the same double, so one that gives this double back is its shortest spelling.
    fn short(magnitude: f64) -> Option<Digits> {
        let millionths = (magnitude * 1e6 + 0.5) as u64;
        if !(1..10_u64.pow(15)).contains(&millionths) || millionths as f64 / 1e6 != magnitude {
            return None;
        }
        let mut number = itoa::Buffer::new();
        let text = number.format(millionths);
        let mut buffer = [0; 32];
        buffer[..text.len()].copy_from_slice(text.as_bytes());
        Some(Digits {
            buffer,
            count: text.trim_end_matches('0').len(),
            point: text.len() as i32 - 6,
        })
    }

    fn printed(scientific: std::fmt::Arguments<'_>) -> Digits {
        let mut buffer = [0; 32];
        // The buffer has room for any double.
        let _ = buffer.as_mut_slice().write_fmt(scientific);
        let number = crate::decimal::NumberText::scan(&buffer);
        let point = number.exponent as i32 + 1;
        let fraction = number.fraction.iter().rposition(|&digit| digit != b'0');
        let count = fraction.map_or(1, |last| last + 2);
        buffer.copy_within(2..=count, 1);
        Digits {
            buffer,
            count,
            point,
        }
    }

    fn suit_plain_notation(&self) -> bool {
        self.point >= -14 && (self.point <= 15 || self.count as i32 > self.point)
    }

    fn write_plain(&self, out: &mut Vec<u8>) {
        let before = self.point.max(0) as usize;
        let (whole, fraction) = self.buffer[..self.count].split_at(before.min(self.count));
        out.extend_from_slice(whole);
        out.resize(out.len() + before.max(1) - whole.len(), b'0');
        if !fraction.is_empty() {
            out.push(b'.');
            out.resize(out.len() + (-self.point).max(0) as usize, b'0');
            out.extend_from_slice(fraction);
        }
    }

    fn write_scientific(&self, out: &mut Vec<u8>) {
        out.push(self.buffer[0]);
        if self.count > 1 {
            out.push(b'.');
            out.extend_from_slice(&self.buffer[1..self.count]);
        }
        out.push(b'e');
        out.extend_from_slice(itoa::Buffer::new().format(self.point - 1).as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_print_as_in_mysql() {
        for (value, precision, width, expected) in [
            (1e15, DOUBLE_DIGITS, 99, "1e15"),
            (1e14, DOUBLE_DIGITS, 99, "100000000000000"),
            (
                1234567890123456.0,
                DOUBLE_DIGITS,
                99,
                "1.234567890123456e15",
            ),
            (1234567890123456.8, DOUBLE_DIGITS, 99, "1234567890123456.8"),
            (
                900719925474099.0 + 0.25,
                DOUBLE_DIGITS,
                99,
                "900719925474099.2",
            ),
            (1.5e-15, DOUBLE_DIGITS, 99, "0.0000000000000015"),
            (0.00012, DOUBLE_DIGITS, 99, "0.00012"),
            (-1200.0, DOUBLE_DIGITS, 99, "-1200"),
            (0.1 + 0.2, DOUBLE_DIGITS, 99, "0.30000000000000004"),
            (1e-16, DOUBLE_DIGITS, 99, "1e-16"),
            (-0.0, DOUBLE_DIGITS, 99, "-0"),
            (16777216.0, FLOAT_DIGITS, 99, "16777200"),
            (1234565.0, FLOAT_DIGITS, 99, "1234560"),
            (1.234567e-10, FLOAT_DIGITS, 12, "1.23457e-10"),
        ] {
            let mut out = Vec::new();
            write(&mut out, value, precision, width);
            assert_eq!(str::from_utf8(&out), Ok(expected));
        }
    }
}
