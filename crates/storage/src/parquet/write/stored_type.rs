//! The Parquet types that are written.

use porpoise_types::{Collation, DataType, DecimalType, IntSize, IntType, Lane, decimal};
use serde::{Deserialize, Serialize};

use crate::parquet::leaf::{Layout, Leaf, Meaning, Unit};

/// A physical type with its annotation. Catalogs hold these names, so they are kept for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StoredType {
    #[serde(rename = "null")]
    Null,
    /// Of 8, 16, 32 or 64 bits.
    #[serde(rename = "int")]
    Int(u8),
    #[serde(rename = "uint")]
    Unsigned(u8),
    /// With its precision and scale.
    #[serde(rename = "decimal")]
    Decimal(u8, u8),
    #[serde(rename = "float")]
    Float,
    #[serde(rename = "double")]
    Double,
    #[serde(rename = "date")]
    Date,
    #[serde(rename = "time")]
    Time,
    #[serde(rename = "datetime")]
    DateTime,
    #[serde(rename = "timestamp")]
    Timestamp,
    #[serde(rename = "string")]
    String,
    #[serde(rename = "binary")]
    Binary,
}

impl StoredType {
    /// The type that other tools would expect, though it may lack some of the values.
    pub fn of(ty: &DataType) -> StoredType {
        let text = |collation| match collation {
            Collation::Binary => StoredType::Binary,
            _ => StoredType::String,
        };
        match ty {
            DataType::Null => StoredType::Null,
            DataType::Int(int) if int.unsigned => StoredType::Unsigned(bits(int.size)),
            DataType::Int(int) => StoredType::Int(bits(int.size)),
            DataType::Decimal(ty) => {
                let digits = ty
                    .precision
                    .saturating_sub(ty.scale)
                    .saturating_add(ty.held);
                StoredType::Decimal(digits.clamp(1, decimal::MAX_DIGITS), ty.held)
            }
            DataType::Float(_) => StoredType::Float,
            DataType::Double(_) => StoredType::Double,
            DataType::Bit(_) => StoredType::Unsigned(64),
            DataType::Year => StoredType::Int(16),
            DataType::Date => StoredType::Date,
            DataType::DateTime(_) => StoredType::DateTime,
            DataType::Timestamp(_) => StoredType::Timestamp,
            DataType::Time(_) => StoredType::Time,
            DataType::Text(ty) => text(ty.collation),
            DataType::Enum(members) | DataType::Set(members) => text(members.collation),
            DataType::Json => StoredType::String,
            DataType::Geometry => StoredType::Binary,
        }
    }

    pub(in crate::parquet) fn leaf(self) -> Leaf {
        let (layout, meaning) = match self {
            StoredType::Null => (Layout::Word32, Meaning::Null),
            StoredType::Int(bits) => integer(bits, false),
            StoredType::Unsigned(bits) => integer(bits, true),
            StoredType::Decimal(precision, scale) => {
                let layout = match precision {
                    ..=9 => Layout::Word32,
                    10..=18 => Layout::Word64,
                    19..=38 => Layout::Fixed(16),
                    _ => Layout::Fixed(32),
                };
                let precision = precision.min(decimal::MAX_DIGITS);
                (layout, Meaning::Decimal(DecimalType::new(precision, scale)))
            }
            StoredType::Float => (Layout::Word32, Meaning::Float),
            StoredType::Double => (Layout::Word64, Meaning::Double),
            StoredType::Date => (Layout::Word32, Meaning::Date),
            StoredType::Time => (Layout::Word64, Meaning::Time(Unit::Micros)),
            StoredType::DateTime => (Layout::Word64, Meaning::DateTime(Unit::Micros)),
            StoredType::Timestamp => (Layout::Word64, Meaning::Timestamp(Unit::Micros)),
            StoredType::String => (Layout::Varying, Meaning::Text),
            StoredType::Binary => (Layout::Varying, Meaning::Binary),
        };
        Leaf { layout, meaning }
    }

    /// The lane of its values as Parquet has them, in which ENUM and SET are text.
    pub fn lane(self) -> Lane {
        self.leaf().meaning.data_type().lane()
    }

    pub(super) fn is_real(self) -> bool {
        matches!(self, StoredType::Float | StoredType::Double)
    }
}

fn bits(size: IntSize) -> u8 {
    match size {
        IntSize::Tiny => 8,
        IntSize::Small => 16,
        IntSize::Medium | IntSize::Int => 32,
        IntSize::Big => 64,
    }
}

fn integer(bits: u8, unsigned: bool) -> (Layout, Meaning) {
    let (layout, size) = match bits {
        8 => (Layout::Word32, IntSize::Tiny),
        16 => (Layout::Word32, IntSize::Small),
        32 => (Layout::Word32, IntSize::Int),
        _ => (Layout::Word64, IntSize::Big),
    };
    (layout, Meaning::Int(IntType::new(size, unsigned)))
}
