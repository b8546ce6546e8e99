//! Single values.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use porpoise_types::{Value, i256};
use serde::{Deserialize, Serialize};

/// A value as it is held, in one of these forms:
///
/// | Value | JSON |
/// |---|---|
/// | NULL | `"null"`, which an `Option` can tell from none |
/// | Exact | `{"exact":"-150"}` |
/// | Real | `{"real":"1.5e0"}`, in the fewest digits that give the same double |
/// | Bytes | `{"text":"né"}` if they are UTF-8, otherwise `{"base64":"/wA="}` |
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Spelling", try_from = "Spelling")]
pub struct StoredValue(pub Value);

#[derive(Serialize, Deserialize)]
enum Spelling {
    #[serde(rename = "null")]
    Null,
    #[serde(rename = "exact")]
    Exact(String),
    #[serde(rename = "real")]
    Real(String),
    #[serde(rename = "text")]
    Text(String),
    #[serde(rename = "base64")]
    Base64(String),
}

impl From<StoredValue> for Spelling {
    fn from(StoredValue(value): StoredValue) -> Spelling {
        match value {
            Value::Null => Spelling::Null,
            Value::Exact(number) => Spelling::Exact(number.to_string()),
            Value::Real(number) => Spelling::Real(format!("{number:e}")),
            Value::Bytes(bytes) => match str::from_utf8(&bytes) {
                Ok(text) => Spelling::Text(text.to_owned()),
                Err(_) => Spelling::Base64(BASE64.encode(bytes)),
            },
        }
    }
}

impl TryFrom<Spelling> for StoredValue {
    type Error = &'static str;

    fn try_from(spelling: Spelling) -> Result<StoredValue, &'static str> {
        let value = match spelling {
            Spelling::Null => Some(Value::Null),
            Spelling::Exact(text) => i256::from_string(&text).map(Value::Exact),
            Spelling::Real(text) => text.parse().ok().map(Value::Real),
            Spelling::Text(text) => Some(Value::bytes(text)),
            Spelling::Base64(text) => BASE64.decode(text).ok().map(Value::bytes),
        };
        value.map(StoredValue).ok_or("a value is misspelled")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(value: &Value) -> String {
        serde_json::to_string(&StoredValue(value.clone())).unwrap()
    }

    fn read(json: &str) -> Option<Value> {
        let stored: Option<StoredValue> = serde_json::from_str(json).ok()?;
        Some(stored?.0)
    }

    #[test]
    fn spellings_are_fixed() {
        for (value, json) in [
            (Value::Null, r#""null""#),
            (Value::int(-150), r#"{"exact":"-150"}"#),
            (Value::Real(-0.0), r#"{"real":"-0e0"}"#),
            (Value::Real(1.5), r#"{"real":"1.5e0"}"#),
            (Value::bytes("né\0"), r#"{"text":"né\u0000"}"#),
            (Value::bytes([0xFF, 0]), r#"{"base64":"/wA="}"#),
        ] {
            assert_eq!(write(&value), json);
            assert_eq!(read(json), Some(value));
        }
        assert_eq!(read(r#"{"exact":"1.5"}"#), None);
    }

    #[test]
    fn numbers_come_back_exactly() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let exact = i256::from_parts(random.u128(..), random.i128(..)) >> random.u8(..);
            let real = Some(f64::from_bits(random.u64(..))).filter(|real| real.is_finite());
            for value in [Value::Exact(exact), Value::Real(real.unwrap_or(f64::MAX))] {
                assert_eq!(read(&write(&value)), Some(value));
            }
        }
    }
}
