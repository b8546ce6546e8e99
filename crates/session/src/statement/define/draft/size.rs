//! MySQL's limits on the bytes of a row and of a key, which keep a table fit to be moved there.

use porpoise_storage::table::{Definition, IndexedColumn, Key};
use porpoise_types::{Code, DataType, Error, Result, TextKind, TextType};

const MAX_ROW_BYTES: usize = 65_535;
/// What a row holds in place of a large value, besides its length.
const POINTER_BYTES: usize = 8;

pub(super) fn check_row(table: &Definition) -> Result<()> {
    let values: usize = table.fields.iter().map(|field| row_bytes(&field.ty)).sum();
    let nulls = table.fields.iter().filter(|field| field.nullable).count();
    if values + nulls.div_ceil(8) <= MAX_ROW_BYTES {
        return Ok(());
    }
    let message = format!(
        "Row size too large. The maximum row size for the used table type, not counting BLOBs, is \
         {MAX_ROW_BYTES}. This includes storage overhead, check the manual. You have to change \
         some columns to TEXT or BLOBs"
    );
    Err(Error::new(Code::TOO_BIG_ROW, message))
}

pub(super) fn check_key(table: &Definition, key: &Key) -> Result<()> {
    let limit = if table.options.engine == "MyISAM" {
        1000
    } else {
        3072
    };
    let bytes = |column: IndexedColumn| match &table.fields[column.position].ty {
        DataType::Text(text) => column.prefix.unwrap_or(text.length as usize) * char_bytes(text),
        ty => row_bytes(ty),
    };
    if key.columns().into_iter().map(bytes).sum::<usize>() <= limit {
        return Ok(());
    }
    let message = format!("Specified key was too long; max key length is {limit} bytes");
    Err(Error::new(Code::TOO_LONG_KEY, message))
}

/// The bytes in which a row gives the length of a string.
pub fn length_bytes(text: &TextType) -> usize {
    match text.kind {
        TextKind::Fixed => 0,
        TextKind::Varying if text.length as usize * char_bytes(text) <= 0xFF => 1,
        TextKind::Varying => 2,
        TextKind::Large => text.length.max(1).ilog2() as usize / 8 + 1,
    }
}

fn char_bytes(text: &TextType) -> usize {
    text.collation.charset().max_char_len() as usize
}

fn row_bytes(ty: &DataType) -> usize {
    let fraction = |digits: &u8| usize::from(digits.div_ceil(2));
    let decimal = |digits: u8| usize::from(digits / 9 * 4 + (digits % 9).div_ceil(2));
    match ty {
        DataType::Null => 0,
        DataType::Int(int) => int.range().1.ilog2() as usize / 8 + 1,
        DataType::Decimal(ty) => decimal(ty.precision.saturating_sub(ty.scale)) + decimal(ty.scale),
        DataType::Float(_) => 4,
        DataType::Double(_) => 8,
        DataType::Bit(bits) => bits.div_ceil(8).into(),
        DataType::Year => 1,
        DataType::Date => 3,
        DataType::DateTime(digits) => 5 + fraction(digits),
        DataType::Timestamp(digits) => 4 + fraction(digits),
        DataType::Time(digits) => 3 + fraction(digits),
        DataType::Text(text) if text.kind == TextKind::Large => length_bytes(text) + POINTER_BYTES,
        DataType::Text(text) => length_bytes(text) + text.length as usize * char_bytes(text),
        DataType::Enum(members) => 1 + usize::from(members.names.len() > 0xFF),
        DataType::Set(members) if members.names.len() > 32 => 8,
        DataType::Set(members) => members.names.len().div_ceil(8),
        DataType::Json | DataType::Geometry => 4 + POINTER_BYTES,
    }
}
