//! How strings compare.

use std::cmp::Ordering;

use super::{Charset, known_collations, padded, unicode};
use crate::{Code, Error, Result};

/// A rule for comparing strings, which also fixes their character set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collation {
    /// Unicode's order, blind to accents and letter case. Trailing spaces count.
    Utf8mb4_0900AiCi,
    /// The order of code points. Trailing spaces count.
    Utf8mb4_0900Bin,
    /// The order of code points, with the shorter string padded with spaces.
    Utf8mb4Bin,
    /// The order of bytes.
    Binary,
}

impl Collation {
    pub const DEFAULT: Collation = Collation::Utf8mb4_0900AiCi;
    pub const ALL: [Collation; 4] = [
        Collation::Utf8mb4_0900AiCi,
        Collation::Utf8mb4_0900Bin,
        Collation::Utf8mb4Bin,
        Collation::Binary,
    ];

    pub fn from_name(name: &str) -> Result<Collation> {
        let is_named = |known: &str| known.eq_ignore_ascii_case(name);
        if let Some(collation) = Collation::ALL.into_iter().find(|c| is_named(c.name())) {
            return Ok(collation);
        }
        if known_collations().any(|(charset, rule)| is_named(&format!("{charset}_{rule}"))) {
            return Err(Error::unsupported(format_args!("collation {name}")));
        }
        let message = format!("Unknown collation: '{name}'");
        Err(Error::new(Code::UNKNOWN_COLLATION, message))
    }

    pub fn from_id(id: u16) -> Option<Collation> {
        Collation::ALL.into_iter().find(|c| c.id() == id)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Collation::Utf8mb4_0900AiCi => "utf8mb4_0900_ai_ci",
            Collation::Utf8mb4_0900Bin => "utf8mb4_0900_bin",
            Collation::Utf8mb4Bin => "utf8mb4_bin",
            Collation::Binary => "binary",
        }
    }

    /// The number by which the wire protocol names the collation.
    pub const fn id(self) -> u16 {
        match self {
            Collation::Utf8mb4_0900AiCi => 255,
            Collation::Utf8mb4_0900Bin => 309,
            Collation::Utf8mb4Bin => 46,
            Collation::Binary => 63,
        }
    }

    pub const fn charset(self) -> Charset {
        match self {
            Collation::Binary => Charset::Binary,
            _ => Charset::Utf8mb4,
        }
    }

    /// Whether a string is its own key, so that comparing bytes is enough.
    pub const fn is_bytewise(self) -> bool {
        matches!(self, Collation::Utf8mb4_0900Bin | Collation::Binary)
    }

    /// Orders two strings, reading no further than their first difference.
    #[inline]
    pub fn compare(self, a: &[u8], b: &[u8]) -> Ordering {
        match self {
            Collation::Utf8mb4_0900AiCi => unicode::compare(a, b),
            Collation::Utf8mb4Bin => padded::compare(a, b),
            Collation::Utf8mb4_0900Bin | Collation::Binary => a.cmp(b),
        }
    }

    #[inline]
    pub fn equal(self, a: &[u8], b: &[u8]) -> bool {
        a == b || (!self.is_bytewise() && self.compare(a, b).is_eq())
    }

    /// Appends the key for sorting, hashing and grouping: keys compare as plain bytes the way
    /// their strings compare under the collation. A key may hold any byte, and may be a prefix
    /// of another.
    #[inline]
    pub fn append_key(self, text: &[u8], out: &mut Vec<u8>) {
        match self {
            Collation::Utf8mb4_0900AiCi => unicode::append_key(text, out),
            Collation::Utf8mb4Bin => padded::append_key(text, out),
            Collation::Utf8mb4_0900Bin | Collation::Binary => out.extend_from_slice(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Ordering::{Equal, Greater, Less};

    use super::*;
    use crate::text::samples::random_text;

    #[test]
    fn compares_as_mysql_does() {
        // Under utf8mb4_0900_ai_ci, utf8mb4_0900_bin, utf8mb4_bin and binary.
        let cases = [
            ("a", "A", [Equal, Greater, Greater, Greater]),
            ("Straße", "STRASSE", [Equal, Greater, Greater, Greater]),
            ("e\u{301}", "é", [Equal, Less, Less, Less]),
            ("и\u{306}", "й", [Less, Less, Less, Less]),
            ("a ", "a", [Greater, Greater, Equal, Greater]),
            ("a\t", "a", [Greater, Greater, Less, Greater]),
            ("a\0", "a", [Equal, Greater, Less, Greater]),
            ("_", "-", [Less, Greater, Greater, Greater]),
        ];
        for (a, b, expected) in cases {
            let orders = Collation::ALL.map(|c| c.compare(a.as_bytes(), b.as_bytes()));
            assert_eq!(orders, expected, "{a:?} {b:?}");
        }
    }

    #[test]
    fn keys_order_as_their_strings_do() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..50_000 {
            let (a, b) = (random_text(&mut rng), random_text(&mut rng));
            for collation in Collation::ALL {
                let [key_a, key_b] = [&a, &b].map(|text| {
                    let mut key = vec![0];
                    collation.append_key(text, &mut key);
                    key
                });
                assert_eq!(key_a.cmp(&key_b), collation.compare(&a, &b), "{a:?} {b:?}");
                assert_eq!(key_a == key_b, collation.equal(&a, &b), "{a:?} {b:?}");
            }
        }
    }

    #[test]
    fn tells_unsupported_names_from_unknown_ones() {
        let number = |name| Collation::from_name(name).unwrap_err().code().number;
        assert_eq!(
            Collation::from_name("UTF8MB4_BIN"),
            Ok(Collation::Utf8mb4Bin)
        );
        let names = ["latin1_bin", "utf8_general_ci", "utf8mb4_nope"];
        assert_eq!(names.map(number), [1235, 1235, 1273]);
    }
}
