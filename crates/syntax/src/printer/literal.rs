//! Printing literals and the types of casts.

use std::fmt::{Display, Formatter, Result, Write, from_fn};

use super::{between, word_if};
use crate::ast::{CastType, Literal};

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Literal::Null => f.write_str("NULL"),
            Literal::Bool(true) => f.write_str("TRUE"),
            Literal::Bool(false) => f.write_str("FALSE"),
            Literal::Number(text) | Literal::Float(text) => f.write_str(text),
            Literal::String { bytes, charset } => match str::from_utf8(bytes) {
                Ok(text) => write!(f, "{}{}", between("_", charset, ""), quoted(text)),
                Err(_) => {
                    let charset = charset.as_deref().unwrap_or("binary");
                    write!(f, "_{charset} {}", hex(bytes))
                }
            },
            Literal::Hex(bytes) => hex(bytes).fmt(f),
            Literal::Date(text) => write!(f, "DATE {}", quoted(text)),
            Literal::Time(text) => write!(f, "TIME {}", quoted(text)),
            Literal::Timestamp(text) => write!(f, "TIMESTAMP {}", quoted(text)),
        }
    }
}

impl Display for CastType {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            CastType::Signed => f.write_str("SIGNED"),
            CastType::Unsigned => f.write_str("UNSIGNED"),
            CastType::Decimal { precision, scale } => match precision {
                Some(precision) => write!(f, "DECIMAL({precision}{})", between(", ", scale, "")),
                None => f.write_str("DECIMAL"),
            },
            CastType::Float(bits) => write!(f, "FLOAT{}", between("(", bits, ")")),
            CastType::Double => f.write_str("DOUBLE"),
            CastType::Char { length, encoding } => write!(
                f,
                "CHAR{}{}{}",
                between("(", length, ")"),
                between(" CHARACTER SET ", &encoding.charset, ""),
                word_if(encoding.binary, " BINARY"),
            ),
            CastType::Binary(length) => write!(f, "BINARY{}", between("(", length, ")")),
            CastType::Year => f.write_str("YEAR"),
            CastType::Date => f.write_str("DATE"),
            CastType::Time(digits) => write!(f, "TIME({digits})"),
            CastType::DateTime(digits) => write!(f, "DATETIME({digits})"),
            CastType::AtTimeZone {
                is_interval,
                zone,
                digits,
            } => {
                let (interval, zone) = (word_if(*is_interval, "INTERVAL "), quoted(zone));
                write!(f, "AT TIME ZONE {interval}{zone} AS DATETIME({digits})")
            }
            CastType::Json => f.write_str("JSON"),
            CastType::Array(element) => write!(f, "{element} ARRAY"),
        }
    }
}

pub fn quoted(text: &str) -> impl Display {
    from_fn(move |f| {
        f.write_char('\'')?;
        for character in text.chars() {
            match character {
                '\'' => f.write_str("''"),
                '\\' => f.write_str("\\\\"),
                '\0' => f.write_str("\\0"),
                '\n' => f.write_str("\\n"),
                '\r' => f.write_str("\\r"),
                _ => f.write_char(character),
            }?;
        }
        f.write_char('\'')
    })
}

fn hex(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        f.write_str("X'")?;
        bytes.iter().try_for_each(|byte| write!(f, "{byte:02X}"))?;
        f.write_char('\'')
    })
}
