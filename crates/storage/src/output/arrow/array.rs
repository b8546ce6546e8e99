//! Columns as Arrow arrays.
//!
//! | MySQL | Arrow |
//! |---|---|
//! | Integers, FLOAT, DOUBLE | The same width and sign; MEDIUMINT has 32 bits |
//! | DECIMAL | `Decimal128`, or `Decimal256` above 38 digits |
//! | BIT, YEAR | `UInt64`, `Int16` |
//! | DATE | `Date32` |
//! | DATETIME, TIMESTAMP | `Timestamp` in microseconds: without a zone, and in UTC |
//! | TIME | `Duration` in microseconds, since it may be negative or exceed a day |
//! | Text, ENUM, SET, JSON | `Utf8` |
//! | Binary strings, geometry | `Binary` |

use std::sync::Arc;

use arrow_array::types::{
    Date32Type, Decimal128Type, Decimal256Type, DecimalType as _, DurationMicrosecondType,
    Int8Type, Int16Type, Int32Type, Int64Type, TimestampMicrosecondType, UInt8Type, UInt16Type,
    UInt32Type, UInt64Type,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, Float32Array, Float64Array, NullArray,
    PrimitiveArray, StringArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::DataType as ArrowType;
use porpoise_types::temporal::{Date, DateTime};
use porpoise_types::{
    Code, DataType, DecimalType, Error, Field, IntSize, IntType, Result, Settings, decimal,
    display, i256,
};
use porpoise_vector::{Exact, Extent, Flat, Values, Width};

use crate::output::{invalid_text, is_binary};

pub fn to_array(column: &Flat, field: &Field, settings: &Settings) -> Result<ArrayRef> {
    let source = Source {
        column,
        field,
        settings,
    };
    let nulls = column.nulls().cloned();
    Ok(match &field.ty {
        DataType::Null => Arc::new(NullArray::new(column.len())),
        DataType::Int(ty) => source.integers(*ty)?,
        DataType::Decimal(ty) => source.decimals(*ty)?,
        DataType::Float(_) => {
            let singles = column.values().reals().iter().map(|&value| value as f32);
            Arc::new(Float32Array::new(singles.collect(), nulls))
        }
        DataType::Double(_) => {
            let doubles = column.values().reals().to_vec();
            Arc::new(Float64Array::new(doubles.into(), nulls))
        }
        DataType::Bit(_) => source.checked::<UInt64Type>()?,
        DataType::Year => source.checked::<Int16Type>()?,
        DataType::Date => Arc::new(source.map::<i32, Date32Type>(|date| epoch_days(Date(date)))?),
        DataType::DateTime(_) => {
            Arc::new(source.map::<i64, TimestampMicrosecondType>(epoch_micros)?)
        }
        DataType::Timestamp(_) => {
            let instants = source.map::<i64, TimestampMicrosecondType>(unless_zero)?;
            Arc::new(instants.with_timezone("UTC"))
        }
        DataType::Time(_) => source.checked::<DurationMicrosecondType>()?,
        DataType::Text(_)
        | DataType::Enum(_)
        | DataType::Set(_)
        | DataType::Json
        | DataType::Geometry => source.strings()?,
    })
}

struct Source<'a> {
    column: &'a Flat,
    field: &'a Field,
    settings: &'a Settings,
}

impl Source<'_> {
    fn integers(&self, ty: IntType) -> Result<ArrayRef> {
        match (ty.size, ty.unsigned) {
            (IntSize::Tiny, false) => self.checked::<Int8Type>(),
            (IntSize::Tiny, true) => self.checked::<UInt8Type>(),
            (IntSize::Small, false) => self.checked::<Int16Type>(),
            (IntSize::Small, true) => self.checked::<UInt16Type>(),
            (IntSize::Medium | IntSize::Int, false) => self.checked::<Int32Type>(),
            (IntSize::Medium | IntSize::Int, true) => self.checked::<UInt32Type>(),
            (IntSize::Big, false) => self.checked::<Int64Type>(),
            (IntSize::Big, true) => self.checked::<UInt64Type>(),
        }
    }

    /// The held integers as they are.
    fn checked<T>(&self) -> Result<ArrayRef>
    where
        T: ArrowPrimitiveType<Native: TryFrom<i64> + TryFrom<i128>>,
    {
        let array = if self.column.values().width() <= Width::I64 {
            self.map::<i64, T>(|value| value.try_into().ok())
        } else {
            self.map::<i128, T>(|value| value.try_into().ok())
        };
        Ok(Arc::new(array?))
    }

    fn decimals(&self, ty: DecimalType) -> Result<ArrayRef> {
        let shown = |value| decimal::rescale(value, ty.held, ty.scale);
        let (precision, scale) = (ty.precision.max(ty.scale).max(1), ty.scale as i8);
        if precision > Decimal128Type::MAX_PRECISION {
            let array = self.map::<i256, Decimal256Type>(shown)?;
            let ty = ArrowType::Decimal256(precision, scale);
            return Ok(Arc::new(array.with_data_type(ty)));
        }
        let array = if ty.held == ty.scale && self.column.values().width() <= Width::I64 {
            self.map::<i64, Decimal128Type>(|value| Some(value.into()))
        } else {
            let fits = |value: &i128| Decimal128Type::is_valid_decimal_precision(*value, precision);
            self.map::<i256, Decimal128Type>(|value| shown(value)?.to_i128().filter(fits))
        };
        let ty = ArrowType::Decimal128(precision, scale);
        Ok(Arc::new(array?.with_data_type(ty)))
    }

    fn strings(&self) -> Result<ArrayRef> {
        let mut data = Vec::new();
        let mut ends = Vec::with_capacity(self.column.len() + 1);
        ends.push(0);
        match self.column.values() {
            Values::Bytes(strings) if self.column.nulls().is_none() => {
                strings.append_text(&mut data);
                let mut end = 0;
                ends.extend(strings.extents().iter().map(|&extent| {
                    end += Extent::length(extent);
                    end as i32
                }));
            }
            _ => ends.extend((0..self.column.len()).map(|row| {
                let value = self.column.get(row);
                display::write_value(&mut data, value, &self.field.ty, self.settings);
                data.len() as i32
            })),
        }
        if i32::try_from(data.len()).is_err() {
            return Err(Error::unsupported("2 GB of text in one Arrow batch"));
        }
        let (offsets, nulls) = (OffsetBuffer::new(ends.into()), self.column.nulls().cloned());
        if is_binary(&self.field.ty) {
            return Ok(Arc::new(BinaryArray::new(offsets, data.into(), nulls)));
        }
        let text = StringArray::try_new(offsets, data.into(), nulls);
        Ok(Arc::new(text.map_err(|_| invalid_text(self.field))?))
    }

    /// Converts every slot, NULL or not, and looks for the row to blame only if one failed.
    fn map<S: Exact, T: ArrowPrimitiveType>(
        &self,
        convert: impl Fn(S) -> Option<T::Native>,
    ) -> Result<PrimitiveArray<T>> {
        let held = self.column.values().exact::<S>();
        let mut failed = false;
        let converted = held.iter().map(|&value| {
            let converted = convert(value);
            failed |= converted.is_none();
            converted.unwrap_or_default()
        });
        let converted: Vec<T::Native> = converted.collect();
        let is_lost = |&row: &usize| !self.column.is_null(row) && convert(held[row]).is_none();
        if failed && let Some(row) = (0..held.len()).find(is_lost) {
            return Err(self.unrepresentable(row));
        }
        let nulls = self.column.nulls().cloned();
        Ok(PrimitiveArray::new(converted.into(), nulls))
    }

    fn unrepresentable(&self, row: usize) -> Error {
        let Field { name, ty, .. } = self.field;
        let value = display::to_string(self.column.get(row), ty, self.settings);
        let message = format!(
            "Arrow and Parquet cannot hold the {ty} value '{value}' of column '{name}'; \
             cast the column to CHAR to write it as text"
        );
        Error::new(Code::TRUNCATED_WRONG_VALUE, message)
    }
}

/// `None` for a zero or partial date, and for a day that its month lacks.
#[inline]
fn epoch_days(date: Date) -> Option<i32> {
    let days = date.to_epoch_days()?;
    // Months alternate between 31 and 30 days, and start over in August.
    let (month, day) = (date.month(), date.day());
    let in_doubt = day > 30 + (month + month / 8) % 2 - 2 * u32::from(month == 2);
    (!in_doubt || Date::from_epoch_days(days) == Some(date)).then_some(days)
}

fn epoch_micros(held: i64) -> Option<i64> {
    epoch_days(DateTime(held).date())?;
    DateTime(held).to_epoch_micros()
}

fn unless_zero(timestamp: i64) -> Option<i64> {
    (timestamp != 0).then_some(timestamp)
}
