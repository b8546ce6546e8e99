//! The values that quoted and prefixed tokens stand for.

use crate::Dialect;

/// Most strings in a dump end within this many bytes, for which a call of `memchr` does not pay.
const SHORT: usize = 16;

/// The contents of a string or an identifier in quotes. Text without quotes comes back as it is.
pub fn unquote(text: &[u8], dialect: Dialect) -> Vec<u8> {
    let mut value = Vec::with_capacity(text.len());
    match text {
        [quote @ (b'\'' | b'"' | b'`'), inner @ ..] => {
            unquote_into(*quote, dialect, inner, &mut value);
        }
        _ => value.extend(text),
    }
    value
}

/// Appends what stands before the closing quote, and returns what follows it, if there is one.
#[inline(always)]
pub fn unquote_into<'a>(
    quote: u8,
    dialect: Dialect,
    mut rest: &'a [u8],
    value: &mut Vec<u8>,
) -> Option<&'a [u8]> {
    let escape = dialect.escape_within(quote);
    loop {
        let (plain, special) = rest.split_at(plain_length(quote, escape, rest)?);
        match rest.first_chunk::<SHORT>() {
            // A copy of a fixed size needs no call.
            Some(head) if plain.len() <= SHORT => {
                value.extend_from_slice(head);
                value.truncate(value.len() - SHORT + plain.len());
            }
            _ => value.extend_from_slice(plain),
        }
        match *special {
            [b'\\', letter, ..] => push_escaped(letter, value),
            [_, next, ..] if next == quote => value.push(quote),
            _ => return special.strip_prefix(&[quote]),
        }
        rest = &special[2..];
    }
}

/// How many bytes come before the next quote or escape, if there is one.
#[inline(always)]
pub fn plain_length(quote: u8, escape: u8, bytes: &[u8]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 0xFF;
    if let Some(head) = bytes.first_chunk::<SHORT>() {
        // Sets the top bit of the first byte that equals `byte`, and of none before it.
        let first = |byte: u8| {
            let differences = u128::from_le_bytes(*head) ^ u128::from_ne_bytes([byte; SHORT]);
            differences.wrapping_sub(ONES) & !differences & (ONES << 7)
        };
        let found = first(quote) | first(escape);
        if found != 0 {
            return Some(found.trailing_zeros() as usize / 8);
        }
    }
    memchr::memchr2(quote, escape, bytes)
}

fn push_escaped(letter: u8, value: &mut Vec<u8>) {
    match letter {
        b'0' => value.push(0),
        b'b' => value.push(0x08),
        b'n' => value.push(b'\n'),
        b'r' => value.push(b'\r'),
        b't' => value.push(b'\t'),
        b'Z' => value.push(0x1a),
        // These keep their backslash, for LIKE to see.
        b'%' | b'_' => value.extend([b'\\', letter]),
        _ => value.push(letter),
    }
}

/// The bytes of `X'4D'` or `0x4D` (radix 16), or of `B'101'` or `0b101` (radix 2).
pub fn binary_string(text: &[u8], radix: u32) -> Vec<u8> {
    let digits = text.get(2..).unwrap_or_default();
    let digits = digits.strip_suffix(b"'").unwrap_or(digits);
    let digits_per_byte = (u8::BITS / radix.ilog2()) as usize;
    let byte = |digits: &[u8]| {
        let values = digits.iter().filter_map(|&d| char::from(d).to_digit(radix));
        values.fold(0, |byte, value| byte * radix + value) as u8
    };
    digits.rchunks(digits_per_byte).rev().map(byte).collect()
}
