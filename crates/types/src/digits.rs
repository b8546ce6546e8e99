//! Writing whole numbers without allocating.

/// Appends a number, with zeros before it to fill `width`.
#[inline]
pub fn write_padded(out: &mut Vec<u8>, value: u64, width: usize) {
    match (value, width) {
        (..100, 2) => out.extend_from_slice(&two_digits(value as u8)),
        _ => write_any(out, value, width),
    }
}

/// The text of a number under 100.
#[inline]
pub fn two_digits(value: u8) -> [u8; 2] {
    [b'0' + value / 10, b'0' + value % 10]
}

fn write_any(out: &mut Vec<u8>, value: u64, width: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value).as_bytes();
    out.resize(out.len() + width.saturating_sub(digits.len()), b'0');
    out.extend_from_slice(digits);
}
