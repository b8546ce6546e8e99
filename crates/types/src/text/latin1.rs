//! MySQL's `latin1`, which is Windows-1252 with its five unused bytes read as control characters.

/// The characters of the bytes from 0x80 to 0x9F. Every other byte is its own code point.
const WINDOWS: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8D}', 'Ž', '\u{8F}',
    '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9D}', 'ž', 'Ÿ',
];

pub(super) fn character(byte: u8) -> char {
    match byte {
        0x80..0xA0 => WINDOWS[usize::from(byte - 0x80)],
        _ => char::from(byte),
    }
}

pub(super) fn byte(point: u32) -> Option<u8> {
    if let ..0x80 | 0xA0..=0xFF = point {
        return Some(point as u8);
    }
    let position = WINDOWS.iter().position(|&c| u32::from(c) == point)?;
    Some(0x80 + position as u8)
}
