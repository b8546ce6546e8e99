//! Letter case, as UPPER and LOWER change it: one character for one character.
//!
//! `tools/collation_data.py` writes the tables. Each entry is three little-endian 32-bit code
//! points: a character, its upper case and its lower case. They are sorted by the first.

use super::{Charset, Collation};
use crate::{Error, Result};

fn table(collation: Collation) -> &'static [u8] {
    use Collation::*;
    match collation {
        Utf8mb4_0900AiCi | Utf8mb4_0900AsCi | Utf8mb4_0900AsCs | Utf8mb4_0900Bin => {
            include_bytes!("data/case_0900.bin")
        }
        Utf8mb4Unicode520Ci | Utf8mb3Unicode520Ci => include_bytes!("data/case_520.bin"),
        _ if collation.charset() == Charset::Latin1 => include_bytes!("data/case_latin1.bin"),
        _ => include_bytes!("data/case_general.bin"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Upper,
    Lower,
}

impl Case {
    /// Appends `text` in this case. A binary string has no letters, so it stays as it is.
    ///
    /// The few letters whose other case takes more bytes are refused: MySQL converts in place,
    /// and garbles the text after them.
    pub fn append(self, text: &[u8], collation: Collation, out: &mut Vec<u8>) -> Result<()> {
        match collation {
            Collation::Binary => out.extend_from_slice(text),
            _ if text.is_ascii() => out.extend(text.iter().map(|&byte| self.of_ascii(byte))),
            _ => self.append_mapped(text, collation, out)?,
        }
        Ok(())
    }

    /// Changes an ASCII letter, which is the same under every collation, and no other byte.
    #[inline]
    pub fn of_ascii(self, byte: u8) -> u8 {
        let first = match self {
            Case::Upper => b'a',
            Case::Lower => b'A',
        };
        byte ^ (u8::from(byte.wrapping_sub(first) < 26) << 5)
    }

    fn append_mapped(self, text: &[u8], collation: Collation, out: &mut Vec<u8>) -> Result<()> {
        for (point, original) in collation.charset().characters(text) {
            if let &[byte] = original {
                out.push(self.of_ascii(byte));
                continue;
            }
            match self.look_up(point, collation) {
                Some(letter) if letter.len_utf8() > original.len() => {
                    let feature = format!("changing the case of U+{point:04X}");
                    return Err(Error::unsupported(feature));
                }
                Some(letter) => out.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
                None => out.extend_from_slice(original),
            }
        }
        Ok(())
    }

    pub(super) fn look_up(self, point: u32, collation: Collation) -> Option<char> {
        let (words, _) = table(collation).as_chunks::<4>();
        let (entries, _) = words.as_chunks::<3>();
        let found = entries.binary_search_by_key(&point, |entry| u32::from_le_bytes(entry[0]));
        let [_, upper, lower] = entries[found.ok()?].map(u32::from_le_bytes);
        char::from_u32(if self == Case::Upper { upper } else { lower })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(case: Case, text: &str, collation: Collation) -> Result<String> {
        let mut out = Vec::new();
        case.append(text.as_bytes(), collation, &mut out)?;
        Ok(String::from_utf8(out).unwrap())
    }

    #[test]
    fn maps_as_mysql_does() {
        let cases = [
            (Case::Upper, "ıßé𐐨", Collation::DEFAULT, "IßÉ𐐀"),
            (Case::Lower, "İΣa", Collation::DEFAULT, "iσa"),
            (Case::Upper, "ɐⱥǆ𐐨", Collation::Utf8mb4Bin, "ɐⱥǄ𐐨"),
            (Case::Upper, "a", Collation::Binary, "a"),
        ];
        for (case, text, collation, expected) in cases {
            assert_eq!(convert(case, text, collation).unwrap(), expected);
        }
    }

    #[test]
    fn refuses_letters_that_grow() {
        let error = convert(Case::Upper, "ɐ", Collation::DEFAULT).unwrap_err();
        assert_eq!(error.code().number, 1235);
    }
}
