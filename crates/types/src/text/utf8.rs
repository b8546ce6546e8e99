//! Reading UTF-8 that may be malformed.
//!
//! Each byte that is not part of a well-formed sequence counts as one character.

/// A malformed byte decodes to this plus its value, just past the last code point.
pub(super) const MALFORMED: u32 = 0x11_0000;

pub(super) fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// The first character of `text`, and the bytes after it.
#[inline]
pub(super) fn split_first(text: &[u8]) -> Option<(u32, &[u8])> {
    let (&lead, rest) = text.split_first()?;
    if lead.is_ascii() {
        return Some((lead.into(), rest));
    }
    Some(split_sequence(lead, rest).unwrap_or((MALFORMED + u32::from(lead), rest)))
}

fn split_sequence(lead: u8, rest: &[u8]) -> Option<(u32, &[u8])> {
    let (following, least) = match lead {
        0xC0..=0xDF => (1, 0x80),
        0xE0..=0xEF => (2, 0x800),
        0xF0..=0xF7 => (3, 0x1_0000),
        _ => return None,
    };
    let (tail, rest) = rest.split_at_checked(following)?;
    let mut point = u32::from(lead & (0x3F >> following));
    for &byte in tail {
        if !is_continuation(byte) {
            return None;
        }
        point = point << 6 | u32::from(byte & 0x3F);
    }
    (point >= least && char::from_u32(point).is_some()).then_some((point, rest))
}

/// The characters of `text`.
pub(super) fn chars(mut text: &[u8]) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let (point, rest) = split_first(text)?;
        text = rest;
        Some(point)
    })
}
