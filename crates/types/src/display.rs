//! Values as text, the way MySQL shows them.

use arrow_buffer::i256;

use crate::temporal::{Date, DateTime, Time};
use crate::{DataType, DecimalType, Members, Settings, ValueRef, decimal, digits, json, real};

/// Appends the text that a client receives for a value. Appends nothing for NULL.
pub fn write_value(out: &mut Vec<u8>, value: ValueRef<'_>, ty: &DataType, settings: &Settings) {
    match value {
        ValueRef::Null => {}
        ValueRef::Exact(value) => write_exact(out, value, ty, settings),
        ValueRef::Real(value) => write_real(out, value, ty, usize::MAX),
        ValueRef::Bytes(bytes) if *ty == DataType::Json => json::write_unmarked(out, bytes),
        ValueRef::Bytes(bytes) => out.extend_from_slice(bytes),
    }
}

/// A value's text, for a message.
pub fn to_string(value: ValueRef<'_>, ty: &DataType, settings: &Settings) -> String {
    let mut out = Vec::new();
    write_value(&mut out, value, ty, settings);
    String::from_utf8_lossy(&out).into_owned()
}

/// Appends a FLOAT or a DOUBLE, in `width` characters if it can.
pub fn write_real(out: &mut Vec<u8>, value: f64, ty: &DataType, width: usize) {
    match ty {
        DataType::Float(ty) | DataType::Double(ty) if let Some((_, scale)) = ty.digits => {
            real::write_fixed(out, value, scale);
        }
        DataType::Float(_) => real::write(out, value, real::FLOAT_DIGITS, width),
        _ => real::write(out, value, real::DOUBLE_DIGITS, width),
    }
}

fn write_exact(out: &mut Vec<u8>, value: i256, ty: &DataType, settings: &Settings) {
    let low = value.as_i128() as i64;
    match ty {
        DataType::Int(int) if let Some(width) = int.zerofill => {
            digits::write_padded(out, low as u64, width.into());
        }
        DataType::Decimal(ty) => {
            let scale = ty.scale.saturating_sub(unshown_zeros(value, ty));
            let shown = decimal::rescale(value, ty.held, scale).unwrap_or(value);
            decimal::write(out, shown, scale);
        }
        DataType::Bit(bits) => {
            let unused = 8_usize.saturating_sub(bits.div_ceil(8).into());
            out.extend_from_slice(&low.to_be_bytes()[unused..]);
        }
        DataType::Year => digits::write_padded(out, low as u64, 4),
        DataType::Date => Date(low as i32).write(out),
        DataType::DateTime(digits) => DateTime(low).write(out, *digits),
        DataType::Timestamp(digits) => {
            DateTime::from_timestamp(low, &settings.time_zone).write(out, *digits);
        }
        DataType::Time(digits) => Time(low).write(out, *digits),
        DataType::Enum(members) => {
            let index = (low as usize).wrapping_sub(1);
            out.extend_from_slice(members.names.get(index).map_or(&[], Vec::as_slice));
        }
        DataType::Set(members) => write_set(out, low as u64, members),
        _ => decimal::write(out, value, 0),
    }
}

fn unshown_zeros(value: i256, ty: &DecimalType) -> u8 {
    if !ty.uneven {
        return 0;
    }
    let unit = decimal::pow10(DecimalType::UNEVEN_DIGITS);
    ((value % unit + unit) % unit).as_i128() as u8
}

fn write_set(out: &mut Vec<u8>, bits: u64, members: &Members) {
    let numbered = members.names.iter().zip(0..u64::BITS);
    let chosen = numbered.filter(|(_, bit)| bits >> bit & 1 == 1);
    for (count, (name, _)) in chosen.enumerate() {
        if count > 0 {
            out.push(b',');
        }
        out.extend_from_slice(name);
    }
}
