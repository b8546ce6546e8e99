//! The values that quoted and prefixed tokens stand for.

/// The contents of a string or an identifier in quotes. Text without quotes comes back as it is.
pub fn unquote(text: &[u8]) -> Vec<u8> {
    let mut value = Vec::with_capacity(text.len());
    match text {
        [quote @ (b'\'' | b'"' | b'`'), inner @ ..] => _ = unquote_into(*quote, inner, &mut value),
        _ => value.extend(text),
    }
    value
}

/// Appends what stands before the closing quote, and returns what follows it, if there is one.
#[inline]
pub fn unquote_into<'a>(quote: u8, mut rest: &'a [u8], value: &mut Vec<u8>) -> Option<&'a [u8]> {
    let escape = if quote == b'`' { quote } else { b'\\' };
    loop {
        let (plain, special) = rest.split_at(memchr::memchr2(quote, escape, rest)?);
        value.extend_from_slice(plain);
        match *special {
            [b'\\', letter, ..] => push_escaped(letter, value),
            [_, next, ..] if next == quote => value.push(quote),
            _ => return special.strip_prefix(&[quote]),
        }
        rest = &special[2..];
    }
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
