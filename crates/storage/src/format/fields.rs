//! Columns and their types.

use std::sync::Arc;

use porpoise_types::{
    Coercibility, Collation, DataType, DecimalType, Field, IntSize, IntType, Members, RealType,
    TextKind, TextType,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{bytes, collation};

pub fn serialize<S: Serializer>(fields: &[Field], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(fields.iter().map(|field| StoredField {
        name: field.name.clone(),
        nullable: field.nullable,
        ty: StoredType::from(&field.ty),
    }))
}

pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Field>, D::Error> {
    let field = |stored: StoredField| Field {
        name: stored.name,
        ty: stored.ty.into(),
        nullable: stored.nullable,
    };
    Ok(Vec::deserialize(input)?.into_iter().map(field).collect())
}

#[derive(Serialize, Deserialize)]
struct StoredField {
    name: String,
    nullable: bool,
    #[serde(rename = "type")]
    ty: StoredType,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredType {
    Null,
    Int {
        #[serde(with = "Size")]
        size: IntSize,
        unsigned: bool,
        digits: u8,
        zerofill: Option<u8>,
        display_width: Option<u8>,
    },
    Decimal {
        precision: u8,
        scale: u8,
        unsigned: bool,
    },
    Float(#[serde(with = "Real")] RealType),
    Double(#[serde(with = "Real")] RealType),
    Bit(u8),
    Year,
    Date,
    DateTime(u8),
    Timestamp(u8),
    Time(u8),
    Text {
        #[serde(with = "Kind")]
        kind: TextKind,
        length: u32,
        #[serde(with = "collation")]
        collation: Collation,
    },
    Enum(StoredMembers),
    Set(StoredMembers),
    Json,
    Geometry,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "IntSize", rename_all = "snake_case")]
enum Size {
    Tiny,
    Small,
    Medium,
    Int,
    Big,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TextKind", rename_all = "snake_case")]
enum Kind {
    Fixed,
    Varying,
    Large,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RealType")]
struct Real {
    digits: Option<(u8, u8)>,
    unsigned: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredMembers {
    names: Vec<Member>,
    #[serde(with = "collation")]
    collation: Collation,
}

#[derive(Serialize, Deserialize)]
struct Member(#[serde(with = "bytes")] Vec<u8>);

impl From<&DataType> for StoredType {
    fn from(ty: &DataType) -> StoredType {
        let members = |members: &Members| StoredMembers {
            names: members.names.iter().cloned().map(Member).collect(),
            collation: members.collation,
        };
        match *ty {
            DataType::Null => StoredType::Null,
            DataType::Int(int) => StoredType::Int {
                size: int.size,
                unsigned: int.unsigned,
                digits: int.digits,
                zerofill: int.zerofill,
                display_width: int.display_width,
            },
            DataType::Decimal(decimal) => StoredType::Decimal {
                precision: decimal.precision,
                scale: decimal.scale,
                unsigned: decimal.unsigned,
            },
            DataType::Float(real) => StoredType::Float(real),
            DataType::Double(real) => StoredType::Double(real),
            DataType::Bit(bits) => StoredType::Bit(bits),
            DataType::Year => StoredType::Year,
            DataType::Date => StoredType::Date,
            DataType::DateTime(digits) => StoredType::DateTime(digits),
            DataType::Timestamp(digits) => StoredType::Timestamp(digits),
            DataType::Time(digits) => StoredType::Time(digits),
            DataType::Text(text) => StoredType::Text {
                kind: text.kind,
                length: text.length,
                collation: text.collation,
            },
            DataType::Enum(ref names) => StoredType::Enum(members(names)),
            DataType::Set(ref names) => StoredType::Set(members(names)),
            DataType::Json => StoredType::Json,
            DataType::Geometry => StoredType::Geometry,
        }
    }
}

impl From<StoredType> for DataType {
    fn from(ty: StoredType) -> DataType {
        let members = |StoredMembers { names, collation }| {
            let names = names.into_iter().map(|name: Member| name.0).collect();
            Arc::new(Members { names, collation })
        };
        match ty {
            StoredType::Null => DataType::Null,
            StoredType::Int {
                size,
                unsigned,
                digits,
                zerofill,
                display_width,
            } => DataType::Int(IntType {
                size,
                unsigned,
                digits,
                zerofill,
                display_width,
            }),
            StoredType::Decimal {
                precision,
                scale,
                unsigned,
            } => DataType::Decimal(DecimalType {
                unsigned,
                ..DecimalType::new(precision, scale)
            }),
            StoredType::Float(real) => DataType::Float(real),
            StoredType::Double(real) => DataType::Double(real),
            StoredType::Bit(bits) => DataType::Bit(bits),
            StoredType::Year => DataType::Year,
            StoredType::Date => DataType::Date,
            StoredType::DateTime(digits) => DataType::DateTime(digits),
            StoredType::Timestamp(digits) => DataType::Timestamp(digits),
            StoredType::Time(digits) => DataType::Time(digits),
            StoredType::Text {
                kind,
                length,
                collation,
            } => DataType::Text(TextType {
                kind,
                length,
                collation,
                coercibility: Coercibility::Implicit,
            }),
            StoredType::Enum(names) => DataType::Enum(members(names)),
            StoredType::Set(names) => DataType::Set(members(names)),
            StoredType::Json => DataType::Json,
            StoredType::Geometry => DataType::Geometry,
        }
    }
}
