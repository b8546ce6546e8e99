//! Strings and their escapes.

use std::borrow::Cow;

use super::{Json, Kind};

/// The bytes that have an escape of one letter, with that letter.
const SHORT_ESCAPES: [(u8, u8); 7] = [
    (b'"', b'"'),
    (b'\\', b'\\'),
    (b'\n', b'n'),
    (b'\t', b't'),
    (b'\r', b'r'),
    (0x08, b'b'),
    (0x0C, b'f'),
];

/// The position of the first quote, backslash or control character from `at` on, or the length.
///
/// Most strings are too short for a call of `memchr` to pay, so this reads a word at a time.
#[inline]
pub(super) fn next_special(text: &[u8], mut at: usize) -> usize {
    let each = |byte| u64::from_ne_bytes([byte; 8]);
    // Of the bytes that this flags, the first is surely below the limit.
    let below = |word: u64, limit| word.wrapping_sub(each(limit)) & !word & each(0x80);
    while let Some(bytes) = text.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*bytes);
        let found = below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1) | below(word, b' ');
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    let is_special = |&at: &usize| matches!(text[at], b'"' | b'\\' | ..b' ');
    (at..text.len()).find(is_special).unwrap_or(text.len())
}

/// Appends a string in quotes.
#[inline]
pub fn write_string(out: &mut Vec<u8>, text: impl AsRef<[u8]>) {
    out.push(b'"');
    write_escaped(out, text.as_ref());
    out.push(b'"');
}

/// Appends what stands between the quotes of a string.
pub fn write_escaped(out: &mut Vec<u8>, text: &[u8]) {
    let mut start = 0;
    loop {
        let at = next_special(text, start);
        out.extend_from_slice(&text[start..at]);
        let Some(&byte) = text.get(at) else { return };
        let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit)];
        match SHORT_ESCAPES.iter().find(|(plain, _)| *plain == byte) {
            Some(&(_, letter)) => out.extend([b'\\', letter]),
            None => out.extend([b'\\', b'u', b'0', b'0', hex(byte >> 4), hex(byte & 15)]),
        }
        start = at + 1;
    }
}

/// The text that the content of a valid string stands for.
#[inline]
pub fn unescape(content: &[u8]) -> Cow<'_, [u8]> {
    if next_special(content, 0) == content.len() {
        return Cow::Borrowed(content);
    }
    let mut text = Vec::with_capacity(content.len());
    write_unescaped(&mut text, content);
    Cow::Owned(text)
}

pub fn write_unescaped(out: &mut Vec<u8>, mut content: &[u8]) {
    while let Some(at) = memchr::memchr(b'\\', content) {
        out.extend_from_slice(&content[..at]);
        let (character, length) = read_escape(&content[at..]).unwrap_or(('\\', 1));
        out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        content = &content[at + length..];
    }
    out.extend_from_slice(content);
}

/// The character for the escape that `text` starts with and the escape's length, or what is wrong.
pub(super) fn read_escape(text: &[u8]) -> Result<(char, usize), &'static str> {
    match text.get(1) {
        Some(b'u') => read_unicode_escape(text),
        Some(b'/') => Ok(('/', 2)),
        letter => {
            let found = SHORT_ESCAPES.iter().find(|(_, own)| Some(own) == letter);
            let (plain, _) = found.ok_or("Invalid escape character in string.")?;
            Ok((char::from(*plain), 2))
        }
    }
}

fn read_unicode_escape(text: &[u8]) -> Result<(char, usize), &'static str> {
    const BAD_PAIR: &str = "The surrogate pair in string is invalid.";
    let unit = |at: usize| {
        let add = |unit: u16, byte: &u8| Some(unit << 4 | char::from(*byte).to_digit(16)? as u16);
        let digits = text.get(at + 2..at + 6);
        let unit = digits.and_then(|digits| digits.iter().try_fold(0, add));
        unit.ok_or("Incorrect hex digit after \\u escape in string.")
    };
    let first = unit(0)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Ok((character, 6));
    }
    if !text[6..].starts_with(b"\\u") {
        return Err(BAD_PAIR);
    }
    let paired = char::decode_utf16([first, unit(6)?]).next();
    Ok((paired.and_then(Result::ok).ok_or(BAD_PAIR)?, 12))
}

/// The contents of a document that is one string.
pub fn as_string(document: &[u8]) -> Option<String> {
    let json = Json(document);
    (json.kind() == Kind::String).then(|| String::from_utf8_lossy(&json.unquoted()).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_agree_with_another_library() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let characters = [
                'a', ' ', '!', 'é', '😀', '"', '\\', '\n', '\0', '\x1f', '\x7f',
            ];
            let pick = |_| characters[rng.usize(..characters.len()).min(rng.usize(..20))];
            let text: String = (0..23).map(pick).collect();
            let mut quoted = Vec::new();
            write_string(&mut quoted, &text);
            assert_eq!(quoted, serde_json::to_vec(&text).unwrap());
            assert_eq!(as_string(&quoted), Some(text));
        }
    }
}
