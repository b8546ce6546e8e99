//! How the columns of a result are described to a client.

use porpoise_session::ResultColumn;
use porpoise_types::{Collation, DataType, IntSize, IntType, RealType, TextKind};

use super::Results;
use super::encoding::{write_counted, write_length};

const NOT_NULL: u16 = 1;
const BLOB: u16 = 1 << 4;
const UNSIGNED: u16 = 1 << 5;
const ZEROFILL: u16 = 1 << 6;
const BINARY: u16 = 1 << 7;
const ENUM: u16 = 1 << 8;
const SET: u16 = 1 << 11;

/// The `decimals` of a type that has no fixed number of them.
const NOT_FIXED: u8 = 31;

#[derive(Clone, Copy)]
pub enum TypeCode {
    Tiny = 1,
    Short = 2,
    Long = 3,
    Float = 4,
    Double = 5,
    Null = 6,
    Timestamp = 7,
    LongLong = 8,
    Int24 = 9,
    Date = 10,
    Time = 11,
    DateTime = 12,
    Year = 13,
    Bit = 16,
    Json = 245,
    Decimal = 246,
    Blob = 252,
    VarString = 253,
    String = 254,
    Geometry = 255,
}

impl TypeCode {
    /// `None` for the kinds of string, and for any code that MySQL takes as one.
    pub fn of(code: u8) -> Option<TypeCode> {
        use TypeCode::*;
        const OLD_DECIMAL: u8 = 0;
        const TINY_BLOB: u8 = 249;
        let numbers = [Tiny, Short, Int24, Long, LongLong, Float, Double, Decimal];
        let others = [Null, Year, Date, Time, DateTime, Timestamp];
        match code {
            OLD_DECIMAL => Some(Decimal),
            _ if (TINY_BLOB..=Blob as u8).contains(&code) => Some(Blob),
            _ => numbers
                .into_iter()
                .chain(others)
                .find(|&it| it as u8 == code),
        }
    }
}

/// The packet that begins a result.
pub fn count(out: &mut Vec<u8>, columns: &[ResultColumn]) {
    write_length(out, columns.len() as u64);
}

/// `ColumnDefinition41`.
pub fn definition(out: &mut Vec<u8>, column: &ResultColumn, results: Results) {
    const FIXED_FIELDS_LENGTH: u8 = 12;
    let ResultColumn { field, origin } = column;
    let names = [
        "def",
        &origin.database,
        &origin.alias,
        &origin.table,
        &field.name,
        &origin.column,
    ];
    for name in names {
        write_counted(out, &results.encode_str(name));
    }
    let metadata = Metadata::of(&field.ty, !origin.column.is_empty(), results);
    out.push(FIXED_FIELDS_LENGTH);
    out.extend(metadata.collation.id().to_le_bytes());
    out.extend(metadata.length.to_le_bytes());
    out.push(metadata.code as u8);
    out.extend((metadata.flags | flag(!field.nullable, NOT_NULL)).to_le_bytes());
    out.push(metadata.decimals);
    out.extend([0; 2]);
}

struct Metadata {
    code: TypeCode,
    /// The most bytes that a value's text takes.
    length: u32,
    decimals: u8,
    collation: Collation,
    flags: u16,
}

impl Metadata {
    /// MySQL describes a table's column a little differently from an expression of its type.
    fn of(ty: &DataType, is_stored: bool, results: Results) -> Metadata {
        let plain = |code, decimals, flags| Metadata {
            code,
            length: ty.text_length(),
            decimals,
            collation: Collation::Binary,
            flags,
        };
        let number = |code, decimals, unsigned| {
            plain(
                code,
                decimals,
                flag(unsigned, UNSIGNED) | flag(!is_stored, BINARY),
            )
        };
        let real = |code, ty: &RealType| {
            number(
                code,
                ty.digits.map_or(NOT_FIXED, |(_, scale)| scale),
                ty.unsigned,
            )
        };
        let text = |code, flags, collation| {
            let decimals = if is_stored { 0 } else { NOT_FIXED };
            plain(code, decimals, flag(is_stored, flags)).in_collation(collation, results)
        };
        match ty {
            DataType::Null => plain(TypeCode::Null, 0, BINARY),
            DataType::Int(int) => {
                number(int_code(int.size), 0, int.unsigned).with_width(int, is_stored)
            }
            DataType::Decimal(ty) => number(TypeCode::Decimal, ty.scale, ty.unsigned),
            DataType::Float(ty) => real(TypeCode::Float, ty),
            DataType::Double(ty) => real(TypeCode::Double, ty),
            DataType::Bit(_) => plain(TypeCode::Bit, 0, UNSIGNED),
            DataType::Year => plain(TypeCode::Year, 0, UNSIGNED | ZEROFILL),
            DataType::Date => plain(TypeCode::Date, 0, BINARY),
            DataType::DateTime(digits) => plain(TypeCode::DateTime, *digits, BINARY),
            DataType::Timestamp(digits) => plain(TypeCode::Timestamp, *digits, BINARY),
            DataType::Time(digits) => plain(TypeCode::Time, *digits, BINARY),
            DataType::Text(ty) => match ty.kind {
                TextKind::Fixed => text(TypeCode::String, 0, ty.collation),
                TextKind::Varying => text(TypeCode::VarString, 0, ty.collation),
                TextKind::Large => text(TypeCode::Blob, BLOB, ty.collation),
            },
            DataType::Enum(members) => text(TypeCode::String, ENUM, members.collation),
            DataType::Set(members) => text(TypeCode::String, SET, members.collation),
            DataType::Json if is_stored => plain(TypeCode::Json, 0, BLOB | BINARY),
            DataType::Json => text(TypeCode::Json, 0, Collation::Utf8mb4Bin),
            DataType::Geometry => plain(TypeCode::Geometry, 0, BLOB | BINARY),
        }
    }

    fn in_collation(mut self, own: Collation, results: Results) -> Metadata {
        self.collation = results.collation(own);
        let width = self.collation.charset().max_char_len();
        self.length = self.length.saturating_mul(width);
        self.flags |= flag(own.is_exact(), BINARY);
        self
    }

    fn with_width(mut self, ty: &IntType, is_stored: bool) -> Metadata {
        if is_stored && let Some(width) = ty.display_width {
            self.length = width.into();
        }
        if let Some(width) = ty.zerofill {
            self.length = width.into();
            self.flags |= ZEROFILL;
        }
        self
    }
}

fn int_code(size: IntSize) -> TypeCode {
    match size {
        IntSize::Tiny => TypeCode::Tiny,
        IntSize::Small => TypeCode::Short,
        IntSize::Medium => TypeCode::Int24,
        IntSize::Int => TypeCode::Long,
        IntSize::Big => TypeCode::LongLong,
    }
}

fn flag(is_set: bool, flag: u16) -> u16 {
    if is_set { flag } else { 0 }
}
