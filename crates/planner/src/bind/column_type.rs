//! From a type as written to a [`DataType`], with MySQL's limits.

use std::collections::HashSet;
use std::sync::Arc;

use porpoise_syntax::ast::{Encoding, LobSize, TypeKind, TypeName};
use porpoise_types::text::Charset;
use porpoise_types::{
    Code, Coercibility, Collation, DataType, DecimalType, Error, IntSize, IntType, Members,
    RealType, Result, TextKind, TextType,
};

pub const MAX_VARYING_BYTES: u64 = 65_535;
const MAX_FIXED_LENGTH: u64 = 255;
const MAX_DISPLAY_WIDTH: u64 = 255;
const MAX_FRACTION_DIGITS: u64 = 6;
const MAX_BITS: u64 = 64;
const MAX_ENUM_MEMBERS: usize = 65_535;
/// The bytes that TINYBLOB, BLOB, MEDIUMBLOB and LONGBLOB hold.
const LOB_LENGTHS: [u32; 4] = [0xFF, 0xFFFF, 0xFF_FFFF, u32::MAX];

/// The type of the column `name`, in a table whose collation is `default`.
pub fn bind_type(name: &str, ty: &TypeName, default: Collation) -> Result<DataType> {
    let collation = || bind_encoding(&ty.encoding, default);
    let unsigned = ty.unsigned;
    let plain_real = RealType {
        digits: None,
        unsigned,
    };
    if ty.zerofill && !matches!(ty.kind, TypeKind::Int { .. } | TypeKind::Year) {
        return Err(Error::unsupported(
            "ZEROFILL on a type other than an integer",
        ));
    }
    Ok(match ty.kind {
        TypeKind::Int { size, width } => DataType::Int(int_type(name, ty, size, width)?),
        TypeKind::Decimal { precision, scale } => DataType::Decimal(DecimalType {
            unsigned,
            ..decimal_type(name, precision, scale)?
        }),
        TypeKind::Float {
            precision: Some(digits),
            scale: Some(scale),
        } => DataType::Float(real_type(name, digits, scale, unsigned)?),
        TypeKind::Float { precision, .. } => float_type(precision.unwrap_or(0), plain_real)
            .ok_or_else(|| {
                let message = format!("Incorrect column specifier for column '{name}'");
                Error::new(Code::WRONG_FIELD_SPEC, message)
            })?,
        TypeKind::Double(Some((digits, scale))) => {
            DataType::Double(real_type(name, digits, scale, unsigned)?)
        }
        TypeKind::Double(None) => DataType::Double(plain_real),
        TypeKind::Bit(bits) => bit_type(name, bits.unwrap_or(1))?,
        TypeKind::Year => DataType::Year,
        TypeKind::Date => DataType::Date,
        TypeKind::Time(digits) => DataType::Time(fraction_digits(name, digits)?),
        TypeKind::DateTime(digits) => DataType::DateTime(fraction_digits(name, digits)?),
        TypeKind::Timestamp(digits) => DataType::Timestamp(fraction_digits(name, digits)?),
        TypeKind::Char(length) => short_text(name, TextKind::Fixed, length, collation()?)?,
        TypeKind::Binary(length) => short_text(name, TextKind::Fixed, length, Collation::Binary)?,
        TypeKind::VarChar(length) => short_text(name, TextKind::Varying, length, collation()?)?,
        TypeKind::VarBinary(length) => {
            short_text(name, TextKind::Varying, length, Collation::Binary)?
        }
        TypeKind::Text(size) => large_text(name, size, collation()?)?,
        TypeKind::Blob(size) => large_text(name, size, Collation::Binary)?,
        TypeKind::Enum(ref names) => enum_type(name, names, collation()?)?,
        TypeKind::Set(ref names) => set_type(name, names, collation()?)?,
        TypeKind::Json => DataType::Json,
        TypeKind::Geometry(_) => DataType::Geometry,
    })
}

/// The collation that CHARACTER SET and COLLATE ask for, or `default` if neither is given.
pub fn bind_encoding(encoding: &Encoding, default: Collation) -> Result<Collation> {
    let charset = encoding.charset.as_ref();
    let charset = charset
        .map(|ident| Charset::from_name(&ident.name).map_err(|error| error.at(ident.span)))
        .transpose()?;
    if let Some(ident) = &encoding.collation {
        let collation = Collation::from_name(&ident.name).map_err(|error| error.at(ident.span))?;
        collation.check_charset(charset.unwrap_or(collation.charset()))?;
        return Ok(collation);
    }
    let collation = charset.map_or(default, Charset::default_collation);
    Ok(match encoding.binary {
        true => collation.charset().binary_collation(),
        false => collation,
    })
}

fn int_type(name: &str, ty: &TypeName, size: IntSize, width: Option<u64>) -> Result<IntType> {
    let plain = IntType::new(size, ty.unsigned);
    let display_width = match width {
        None | Some(0) => None,
        Some(width) => Some(u8::try_from(width).map_err(|_| too_wide(name, MAX_DISPLAY_WIDTH))?),
    };
    Ok(IntType {
        zerofill: ty.zerofill.then(|| display_width.unwrap_or(plain.digits)),
        display_width,
        ..plain
    })
}

pub fn decimal_type(name: &str, precision: Option<u64>, scale: Option<u64>) -> Result<DecimalType> {
    let (precision, scale) = match (precision.unwrap_or(0), scale.unwrap_or(0)) {
        (0, 0) => (10, 0),
        given => given,
    };
    check_scale(name, precision, scale)?;
    if precision > DecimalType::MAX_PRECISION.into() {
        return Err(too_precise(
            name,
            precision,
            DecimalType::MAX_PRECISION.into(),
        ));
    }
    Ok(DecimalType::new(precision as u8, scale as u8))
}

/// The narrower of FLOAT and DOUBLE that has this many bits of precision.
pub fn float_type(bits: u64, ty: RealType) -> Option<DataType> {
    match u32::try_from(bits).ok()? {
        ..=f32::MANTISSA_DIGITS => Some(DataType::Float(ty)),
        bits => (bits <= f64::MANTISSA_DIGITS).then_some(DataType::Double(ty)),
    }
}

fn real_type(name: &str, digits: u64, scale: u64, unsigned: bool) -> Result<RealType> {
    check_scale(name, digits, scale)?;
    if !(1..=MAX_DISPLAY_WIDTH).contains(&digits) {
        return Err(too_wide(name, MAX_DISPLAY_WIDTH));
    }
    Ok(RealType {
        digits: Some((digits as u8, scale as u8)),
        unsigned,
    })
}

fn check_scale(name: &str, precision: u64, scale: u64) -> Result<()> {
    let max = DecimalType::MAX_SCALE;
    if scale > max.into() {
        let message =
            format!("Too big scale {scale} specified for column '{name}'. Maximum is {max}.");
        return Err(Error::new(Code::TOO_BIG_SCALE, message));
    }
    if scale > precision {
        let message = format!(
            "For float(M,D), double(M,D) or decimal(M,D), M must be >= D (column '{name}')."
        );
        return Err(Error::new(Code::SCALE_ABOVE_PRECISION, message));
    }
    Ok(())
}

fn bit_type(name: &str, bits: u64) -> Result<DataType> {
    match bits {
        0 => Err(Error::new(
            Code::INVALID_FIELD_SIZE,
            format!("Invalid size for column '{name}'."),
        )),
        1..=MAX_BITS => Ok(DataType::Bit(bits as u8)),
        _ => Err(too_wide(name, MAX_BITS)),
    }
}

pub fn fraction_digits(name: &str, digits: u64) -> Result<u8> {
    if digits > MAX_FRACTION_DIGITS {
        return Err(too_precise(name, digits, MAX_FRACTION_DIGITS));
    }
    Ok(digits as u8)
}

fn short_text(name: &str, kind: TextKind, length: u64, collation: Collation) -> Result<DataType> {
    let max = match kind {
        TextKind::Fixed => MAX_FIXED_LENGTH,
        _ => MAX_VARYING_BYTES / u64::from(collation.charset().max_char_len()),
    };
    if length > max {
        let message = format!(
            "Column length too big for column '{name}' (max = {max}); use BLOB or TEXT instead"
        );
        return Err(Error::new(Code::TOO_BIG_FIELD_LENGTH, message));
    }
    Ok(text(kind, length as u32, collation))
}

fn large_text(name: &str, size: LobSize, collation: Collation) -> Result<DataType> {
    let [tiny, normal, medium, long] = LOB_LENGTHS;
    let length = match size {
        LobSize::Tiny => tiny,
        LobSize::Normal | LobSize::AtLeast(0) => normal,
        LobSize::Medium => medium,
        LobSize::Long => long,
        LobSize::AtLeast(characters) => {
            let characters = u32::try_from(characters).map_err(|_| too_wide(name, long.into()))?;
            let bytes = characters.saturating_mul(collation.charset().max_char_len());
            LOB_LENGTHS
                .into_iter()
                .find(|&length| length >= bytes)
                .unwrap_or(long)
        }
    };
    Ok(text(TextKind::Large, length, collation))
}

fn text(kind: TextKind, length: u32, collation: Collation) -> DataType {
    DataType::Text(TextType {
        kind,
        length,
        collation,
        coercibility: Coercibility::Implicit,
    })
}

fn enum_type(name: &str, names: &[Vec<u8>], collation: Collation) -> Result<DataType> {
    if names.len() > MAX_ENUM_MEMBERS {
        let message = format!("Too many enumeration values for column {name}.");
        return Err(Error::new(Code::TOO_BIG_ENUM, message));
    }
    members(name, "ENUM", names, collation).map(DataType::Enum)
}

fn set_type(name: &str, names: &[Vec<u8>], collation: Collation) -> Result<DataType> {
    if names.len() as u64 > MAX_BITS {
        let message = format!("Too many strings for column {name} and SET");
        return Err(Error::new(Code::TOO_BIG_SET, message));
    }
    if let Some(member) = names.iter().find(|member| member.contains(&b',')) {
        let member = String::from_utf8_lossy(member);
        let message = format!("Illegal set '{member}' value found during parsing");
        return Err(Error::new(Code::ILLEGAL_VALUE_FOR_TYPE, message));
    }
    members(name, "SET", names, collation).map(DataType::Set)
}

fn members(
    name: &str,
    kind: &str,
    written: &[Vec<u8>],
    collation: Collation,
) -> Result<Arc<Members>> {
    let held = written
        .iter()
        .map(|member| held_member(member, collation.charset()));
    let mut names = held.collect::<Result<Vec<_>>>()?;
    let mut keys = HashSet::new();
    for member in &mut names {
        while collation != Collation::Binary && member.ends_with(b" ") {
            member.pop();
        }
        let mut key = Vec::new();
        collation.append_key(member, &mut key);
        if !keys.insert(key) {
            let member = String::from_utf8_lossy(member);
            let message = format!("Column '{name}' has duplicated value '{member}' in {kind}");
            return Err(Error::new(Code::DUPLICATED_VALUE_IN_TYPE, message));
        }
    }
    Ok(Arc::new(Members { names, collation }))
}

/// A member is written in UTF-8, or else as the bytes of its column's character set.
fn held_member(written: &[u8], charset: Charset) -> Result<Vec<u8>> {
    let from = match charset {
        _ if Charset::Utf8mb4.is_valid(written) => Charset::Utf8mb4,
        Charset::Latin1 | Charset::Binary => Charset::Binary,
        _ => {
            return Err(Error::unsupported(
                "an ENUM or SET member that is not UTF-8",
            ));
        }
    };
    Ok(charset.convert(written, from).into_owned())
}

pub fn too_wide(name: &str, max: u64) -> Error {
    let message = format!("Display width out of range for column '{name}' (max = {max})");
    Error::new(Code::TOO_BIG_DISPLAY_WIDTH, message)
}

pub fn too_precise(name: &str, precision: u64, max: u64) -> Error {
    let message =
        format!("Too-big precision {precision} specified for '{name}'. Maximum is {max}.");
    Error::new(Code::TOO_BIG_PRECISION, message)
}
