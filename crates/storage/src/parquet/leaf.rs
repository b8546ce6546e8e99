//! What a primitive column holds, and which of MySQL's types that is.

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::schema::types::ColumnDescriptor;
use porpoise_types::{Collation, DataType, DecimalType, Error, IntSize, IntType, RealType, Result};

/// The longest VARCHAR and VARBINARY. Files declare no length, and longer values are read whole.
const TEXT_LENGTH: u32 = 16_383;
const BINARY_LENGTH: u32 = 65_535;
const UUID_LENGTH: u32 = 36;

#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub layout: Layout,
    pub meaning: Meaning,
}

/// How the plain encoding lays values out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Bit,
    Word32,
    Word64,
    Fixed(usize),
    Varying,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Null,
    Bool,
    Int(IntType),
    Decimal(DecimalType),
    Float16,
    Float,
    Double,
    Text,
    Binary,
    Uuid,
    Json,
    Date,
    Time(Unit),
    DateTime(Unit),
    Timestamp(Unit),
    /// The legacy timestamp: nanoseconds of the day, then a Julian day.
    Int96,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Millis,
    Micros,
    Nanos,
}

impl Leaf {
    pub fn of(column: &ColumnDescriptor) -> Result<Leaf> {
        let layout = match column.physical_type() {
            Physical::BOOLEAN => Layout::Bit,
            Physical::INT32 | Physical::FLOAT => Layout::Word32,
            Physical::INT64 | Physical::DOUBLE => Layout::Word64,
            Physical::INT96 => Layout::Fixed(12),
            Physical::BYTE_ARRAY => Layout::Varying,
            Physical::FIXED_LEN_BYTE_ARRAY => Layout::Fixed(column.type_length().max(0) as usize),
        };
        let meaning = Meaning::of(column)?;
        Ok(Leaf { layout, meaning })
    }
}

impl Layout {
    /// The size of every value, if it is a constant number of bytes.
    pub fn width(self) -> Option<usize> {
        match self {
            Layout::Word32 => Some(4),
            Layout::Word64 => Some(8),
            Layout::Fixed(width) => Some(width),
            Layout::Bit | Layout::Varying => None,
        }
    }
}

impl Meaning {
    /// The `parquet` crate has checked that annotations suit the physical type, and has filled
    /// in the older converted type wherever one says the same as the logical type.
    fn of(column: &ColumnDescriptor) -> Result<Meaning> {
        Ok(match column.logical_type_ref() {
            Some(LogicalType::Unknown) => Meaning::Null,
            Some(LogicalType::Uuid) => Meaning::Uuid,
            Some(LogicalType::Float16) => Meaning::Float16,
            Some(LogicalType::Time(time)) => Meaning::Time(Unit::from(&time.unit)),
            Some(LogicalType::Timestamp(stamp)) if stamp.is_adjusted_to_u_t_c => {
                Meaning::Timestamp(Unit::from(&stamp.unit))
            }
            Some(LogicalType::Timestamp(stamp)) => Meaning::DateTime(Unit::from(&stamp.unit)),
            _ => Meaning::of_converted(column)?,
        })
    }

    fn of_converted(column: &ColumnDescriptor) -> Result<Meaning> {
        let int = |size, unsigned| Meaning::Int(IntType::new(size, unsigned));
        Ok(match column.converted_type() {
            ConvertedType::UTF8 | ConvertedType::ENUM => Meaning::Text,
            ConvertedType::JSON => Meaning::Json,
            ConvertedType::DECIMAL => decimal(column.type_precision(), column.type_scale())?,
            ConvertedType::DATE => Meaning::Date,
            ConvertedType::TIME_MILLIS => Meaning::Time(Unit::Millis),
            ConvertedType::TIME_MICROS => Meaning::Time(Unit::Micros),
            ConvertedType::TIMESTAMP_MILLIS => Meaning::Timestamp(Unit::Millis),
            ConvertedType::TIMESTAMP_MICROS => Meaning::Timestamp(Unit::Micros),
            ConvertedType::INT_8 => int(IntSize::Tiny, false),
            ConvertedType::INT_16 => int(IntSize::Small, false),
            ConvertedType::UINT_8 => int(IntSize::Tiny, true),
            ConvertedType::UINT_16 => int(IntSize::Small, true),
            ConvertedType::UINT_32 => int(IntSize::Int, true),
            ConvertedType::UINT_64 => int(IntSize::Big, true),
            ConvertedType::INTERVAL => return Err(Error::unsupported("Parquet's INTERVAL type")),
            _ => match column.physical_type() {
                Physical::BOOLEAN => Meaning::Bool,
                Physical::INT32 => int(IntSize::Int, false),
                Physical::INT64 => int(IntSize::Big, false),
                Physical::INT96 => Meaning::Int96,
                Physical::FLOAT => Meaning::Float,
                Physical::DOUBLE => Meaning::Double,
                Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY => Meaning::Binary,
            },
        })
    }

    pub fn data_type(self) -> DataType {
        match self {
            Meaning::Null => DataType::Null,
            Meaning::Bool => DataType::Int(IntType::new(IntSize::Tiny, false)),
            Meaning::Int(int) => DataType::Int(int),
            Meaning::Decimal(decimal) => DataType::Decimal(decimal),
            Meaning::Float16 | Meaning::Float => DataType::Float(RealType::default()),
            Meaning::Double => DataType::DOUBLE,
            Meaning::Text => DataType::varchar(TEXT_LENGTH, Collation::DEFAULT),
            Meaning::Binary => DataType::varchar(BINARY_LENGTH, Collation::Binary),
            Meaning::Uuid => DataType::varchar(UUID_LENGTH, Collation::DEFAULT),
            Meaning::Json => DataType::Json,
            Meaning::Date => DataType::Date,
            Meaning::Time(unit) => DataType::Time(unit.digits()),
            Meaning::DateTime(unit) => DataType::DateTime(unit.digits()),
            Meaning::Timestamp(unit) => DataType::Timestamp(unit.digits()),
            Meaning::Int96 => DataType::DateTime(Unit::Nanos.digits()),
        }
    }

    /// Whether a value that the file holds can read as NULL, as NaN and infinity do.
    pub fn makes_nulls(self) -> bool {
        use Meaning::{Double, Float, Float16, Null};
        matches!(self, Null | Float16 | Float | Double)
    }
}

/// A precision beyond MySQL's matters only if some value uses it.
fn decimal(precision: i32, scale: i32) -> Result<Meaning> {
    if scale > DecimalType::MAX_SCALE.into() {
        return Err(Error::unsupported(format!("DECIMAL({precision},{scale})")));
    }
    let precision = precision.min(DecimalType::MAX_PRECISION.into());
    Ok(Meaning::Decimal(DecimalType::new(
        precision as u8,
        scale as u8,
    )))
}

impl Unit {
    fn digits(self) -> u8 {
        if self == Unit::Millis { 3 } else { 6 }
    }

    /// Nanoseconds are rounded, as MySQL rounds any digits that it cannot keep.
    #[inline]
    pub fn to_micros(self, value: i64) -> Option<i64> {
        match self {
            Unit::Millis => value.checked_mul(1000),
            Unit::Micros => Some(value),
            Unit::Nanos => Some(value.saturating_add(500).div_euclid(1000)),
        }
    }
}

impl From<&TimeUnit> for Unit {
    fn from(unit: &TimeUnit) -> Unit {
        match unit {
            TimeUnit::MILLIS => Unit::Millis,
            TimeUnit::MICROS => Unit::Micros,
            TimeUnit::NANOS => Unit::Nanos,
        }
    }
}
