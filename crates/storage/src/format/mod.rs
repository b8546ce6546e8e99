//! The lasting JSON form of catalog data. Every spelling here is kept for good.
//!
//! The public modules are for `#[serde(with = "...")]`.

pub mod fields;
mod sql;
mod stored_value;

pub use sql::{StoredView, expr};
pub use stored_value::StoredValue;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub mod value {
    use porpoise_types::Value;

    use super::*;

    pub fn serialize<S: Serializer>(value: &Value, out: S) -> Result<S::Ok, S::Error> {
        StoredValue(value.clone()).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
        Ok(StoredValue::deserialize(input)?.0)
    }
}

pub mod bytes {
    use porpoise_types::Value;

    use super::*;

    pub fn serialize<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
        StoredValue(Value::bytes(bytes)).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u8>, D::Error> {
        let bytes = value::deserialize(input)?.as_bytes().map(<[u8]>::to_vec);
        bytes.ok_or_else(|| D::Error::custom("a value is no string"))
    }
}

pub mod collation {
    use porpoise_types::Collation;

    use super::*;

    pub fn serialize<S: Serializer>(collation: &Collation, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(collation.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Collation, D::Error> {
        Collation::from_name(&String::deserialize(input)?).map_err(D::Error::custom)
    }
}
