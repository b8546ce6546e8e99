//! The Parquet type of each column.

use std::sync::Arc;

use arrow_schema::DataType as ArrowType;
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::schema::types::{Type, TypePtr};
use porpoise_types::{Error, Field, Settings};
use porpoise_vector::Flat;

use crate::output::WriteResult;
use crate::output::arrow::to_array;
use crate::output::names::unique_names;

/// The most digits of a decimal that is stored as an integer of 32 bits, and of 64.
pub const INT32_DIGITS: u8 = 9;
pub const INT64_DIGITS: u8 = 18;

pub fn of(fields: &[Field], settings: &Settings) -> WriteResult<TypePtr> {
    let mut columns = Vec::new();
    for (field, name) in fields.iter().zip(unique_names(fields)) {
        let no_rows = to_array(&Flat::all_null(field.ty.lane(), 0), field, settings)?;
        columns.push(Arc::new(column(&name, no_rows.data_type())?));
    }
    let schema = Type::group_type_builder("schema").with_fields(columns);
    Ok(Arc::new(schema.build()?))
}

fn column(name: &str, ty: &ArrowType) -> WriteResult<Type> {
    let (physical, logical) = stored_as(ty)?;
    let mut column =
        Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
    if let Some(LogicalType::Decimal(decimal)) = &logical {
        column = column
            .with_precision(decimal.precision)
            .with_scale(decimal.scale);
    }
    if physical == Physical::FIXED_LEN_BYTE_ARRAY {
        column = column.with_length(ty.primitive_width().unwrap_or(0) as i32);
    }
    Ok(column.with_logical_type(logical).build()?)
}

fn stored_as(ty: &ArrowType) -> WriteResult<(Physical, Option<LogicalType>)> {
    let integer = |bits| Some(LogicalType::integer(bits, ty.is_signed_integer()));
    Ok(match *ty {
        ArrowType::Null => (Physical::INT32, Some(LogicalType::Unknown)),
        ArrowType::Int8 | ArrowType::UInt8 => (Physical::INT32, integer(8)),
        ArrowType::Int16 | ArrowType::UInt16 => (Physical::INT32, integer(16)),
        ArrowType::Int32 | ArrowType::UInt32 => (Physical::INT32, integer(32)),
        ArrowType::Int64 | ArrowType::UInt64 => (Physical::INT64, integer(64)),
        ArrowType::Float32 => (Physical::FLOAT, None),
        ArrowType::Float64 => (Physical::DOUBLE, None),
        ArrowType::Decimal128(digits, scale) | ArrowType::Decimal256(digits, scale) => {
            let physical = match digits {
                ..=INT32_DIGITS => Physical::INT32,
                _ if digits <= INT64_DIGITS => Physical::INT64,
                _ => Physical::FIXED_LEN_BYTE_ARRAY,
            };
            (
                physical,
                Some(LogicalType::decimal(scale.into(), digits.into())),
            )
        }
        ArrowType::Date32 => (Physical::INT32, Some(LogicalType::Date)),
        ArrowType::Timestamp(_, ref zone) => {
            let logical = LogicalType::timestamp(zone.is_some(), TimeUnit::MICROS);
            (Physical::INT64, Some(logical))
        }
        ArrowType::Duration(_) => (
            Physical::INT64,
            Some(LogicalType::time(false, TimeUnit::MICROS)),
        ),
        ArrowType::Utf8 => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        ArrowType::Binary => (Physical::BYTE_ARRAY, None),
        _ => return Err(unmapped(ty).into()),
    })
}

pub fn unmapped(ty: &ArrowType) -> Error {
    Error::internal(format!("no Parquet type is chosen for {ty}"))
}
