//! Some rows of one column, as Parquet stores them.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Decimal128Type, Decimal256Type, DurationMicrosecondType, Float32Type, Float64Type,
    Int8Type, Int16Type, Int32Type, Int64Type, TimestampMicrosecondType, UInt8Type, UInt16Type,
    UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrowPrimitiveType};
use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType as ArrowType;
use bytes::Bytes;
use parquet::data_type::{self as stored, ByteArray};
use parquet::file::writer::SerializedColumnWriter;
use porpoise_types::temporal::MICROS_PER_DAY;
use porpoise_types::{Code, Error, Field, Result, Settings, Value, display};

use super::schema::{INT32_DIGITS, INT64_DIGITS, unmapped};
use crate::output::WriteResult;

/// It shares no buffer with the chunk that it came from, so its size is what it keeps alive.
pub struct Piece {
    /// Which rows have one of the values. The rest are NULL.
    present: BooleanBuffer,
    values: Values,
}

enum Values {
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Float(Vec<f32>),
    Double(Vec<f64>),
    Varying { data: Bytes, lengths: Vec<u32> },
    Fixed { data: Bytes, width: usize },
}

impl Piece {
    pub fn new(array: &dyn Array, field: &Field, settings: &Settings) -> Result<Piece> {
        let present = match array.logical_nulls() {
            Some(nulls) => nulls.iter().collect(),
            None => BooleanBuffer::new_set(array.len()),
        };
        let values = Values::of(array)?;
        if let (ArrowType::Duration(_), Values::Int64(times)) = (array.data_type(), &values) {
            check_times(times, field, settings)?;
        }
        Ok(Piece { present, values })
    }

    pub fn bytes(&self) -> usize {
        let values = match &self.values {
            Values::Int32(values) => size_of_val(&values[..]),
            Values::Int64(values) => size_of_val(&values[..]),
            Values::Float(values) => size_of_val(&values[..]),
            Values::Double(values) => size_of_val(&values[..]),
            Values::Varying { data, lengths } => data.len() + size_of_val(&lengths[..]),
            Values::Fixed { data, .. } => data.len(),
        };
        size_of::<Piece>() + self.present.inner().capacity() + values
    }

    pub fn encode(self, column: &mut SerializedColumnWriter<'_>) -> WriteResult {
        let levels: Vec<i16> = self.present.iter().map(i16::from).collect();
        match self.values {
            Values::Int32(values) => encode::<stored::Int32Type>(column, &values, &levels),
            Values::Int64(values) => encode::<stored::Int64Type>(column, &values, &levels),
            Values::Float(values) => encode::<stored::FloatType>(column, &values, &levels),
            Values::Double(values) => encode::<stored::DoubleType>(column, &values, &levels),
            Values::Varying { mut data, lengths } => {
                let next = |length| data.split_to(length as usize).into();
                let values: Vec<_> = lengths.into_iter().map(next).collect();
                encode::<stored::ByteArrayType>(column, &values, &levels)
            }
            Values::Fixed { data, width } => {
                let share = |value| ByteArray::from(data.slice_ref(value)).into();
                let values: Vec<_> = data.chunks(width).map(share).collect();
                encode::<stored::FixedLenByteArrayType>(column, &values, &levels)
            }
        }
    }
}

fn encode<T: stored::DataType>(
    column: &mut SerializedColumnWriter<'_>,
    values: &[T::T],
    levels: &[i16],
) -> WriteResult {
    column
        .typed::<T>()
        .write_batch(values, Some(levels), None)?;
    Ok(())
}

impl Values {
    /// Unsigned integers are stored as the signed ones with the same bits.
    fn of(array: &dyn Array) -> Result<Values> {
        use Values::{Double, Float, Int32, Int64};
        Ok(match *array.data_type() {
            ArrowType::Null => Int32(Vec::new()),
            ArrowType::Int8 => Int32(present::<Int8Type, _>(array, i32::from)),
            ArrowType::Int16 => Int32(present::<Int16Type, _>(array, i32::from)),
            ArrowType::Int32 => Int32(present::<Int32Type, _>(array, i32::from)),
            ArrowType::Int64 => Int64(present::<Int64Type, _>(array, i64::from)),
            ArrowType::UInt8 => Int32(present::<UInt8Type, _>(array, i32::from)),
            ArrowType::UInt16 => Int32(present::<UInt16Type, _>(array, i32::from)),
            ArrowType::UInt32 => Int32(present::<UInt32Type, _>(array, u32::cast_signed)),
            ArrowType::UInt64 => Int64(present::<UInt64Type, _>(array, u64::cast_signed)),
            ArrowType::Float32 => Float(present::<Float32Type, _>(array, f32::from)),
            ArrowType::Float64 => Double(present::<Float64Type, _>(array, f64::from)),
            ArrowType::Decimal128(digits, _) => Values::decimals(array, digits)?,
            ArrowType::Decimal256(..) => {
                Values::fixed(present::<Decimal256Type, _>(array, |value| {
                    value.to_be_bytes()
                }))
            }
            ArrowType::Date32 => Int32(present::<Date32Type, _>(array, i32::from)),
            ArrowType::Timestamp(..) => {
                Int64(present::<TimestampMicrosecondType, _>(array, i64::from))
            }
            ArrowType::Duration(_) => {
                Int64(present::<DurationMicrosecondType, _>(array, i64::from))
            }
            ArrowType::Utf8 => {
                Values::varying(array.as_string::<i32>().iter().flatten().map(str::as_bytes))
            }
            ArrowType::Binary => Values::varying(array.as_binary::<i32>().iter().flatten()),
            ref other => return Err(unmapped(other)),
        })
    }

    fn decimals(array: &dyn Array, digits: u8) -> Result<Values> {
        if digits > INT64_DIGITS {
            return Ok(Values::fixed(present::<Decimal128Type, _>(
                array,
                i128::to_be_bytes,
            )));
        }
        let values = present::<Decimal128Type, _>(array, i128::from);
        match digits {
            ..=INT32_DIGITS => narrow(&values).map(Values::Int32),
            _ => narrow(&values).map(Values::Int64),
        }
    }

    fn fixed<const WIDTH: usize>(values: Vec<[u8; WIDTH]>) -> Values {
        Values::Fixed {
            data: values.into_flattened().into(),
            width: WIDTH,
        }
    }

    fn varying<'a>(strings: impl Iterator<Item = &'a [u8]>) -> Values {
        let strings: Vec<&[u8]> = strings.collect();
        Values::Varying {
            data: strings.concat().into(),
            lengths: strings.iter().map(|string| string.len() as u32).collect(),
        }
    }
}

/// The values that are not NULL.
fn present<T: ArrowPrimitiveType, S>(array: &dyn Array, store: impl Fn(T::Native) -> S) -> Vec<S> {
    let values = array.as_primitive::<T>().values();
    let mut stored = Vec::with_capacity(array.len() - array.null_count());
    match array.nulls() {
        Some(nulls) => stored.extend(nulls.valid_indices().map(|row| store(values[row]))),
        None => stored.extend(values.iter().copied().map(store)),
    }
    stored
}

fn narrow<T: TryFrom<i128>>(decimals: &[i128]) -> Result<Vec<T>> {
    let mut narrowed = Vec::with_capacity(decimals.len());
    for &value in decimals {
        let too_long = |_| Error::internal("a decimal has more digits than its type");
        narrowed.push(value.try_into().map_err(too_long)?);
    }
    Ok(narrowed)
}

/// Parquet has no durations, only times of day.
fn check_times(times: &[i64], field: &Field, settings: &Settings) -> Result<()> {
    let Some(&time) = times
        .iter()
        .find(|time| !(0..MICROS_PER_DAY).contains(time))
    else {
        return Ok(());
    };
    let Field { name, ty, .. } = field;
    let value = display::to_string(Value::int(time).as_ref(), ty, settings);
    let message = format!(
        "Parquet cannot hold the {ty} value '{value}' of column '{name}', which is not a time of \
         day; cast the column to CHAR to write it as text"
    );
    Err(Error::new(Code::TRUNCATED_WRONG_VALUE, message))
}
