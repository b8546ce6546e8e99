//! Telling when a whole column can be stored as it is, without converting each value.
//!
//! The tests look at every value that a column draws on, used or not. That can only err towards
//! converting.

use porpoise_types::temporal::{Date, DateTime};
use porpoise_types::{Collation, DataType, SqlMode, TextKind, TextType, i256};
use porpoise_vector::{Column, Flat, Strings, Values};

/// The column as `to` holds it, if converting it is plain sailing.
pub(super) fn as_stored(column: &Column, from: &DataType, to: &DataType) -> Option<Column> {
    match (from, to, column) {
        (DataType::Text(_), DataType::Date, Column::Flat(flat)) => dates(flat).map(Column::from),
        (DataType::Text(_), DataType::Int(_), Column::Flat(flat)) => numbers(flat, 0, to),
        (DataType::Text(_), DataType::Decimal(ty), Column::Flat(flat)) => {
            numbers(flat, ty.held.into(), to)
        }
        _ if has_odd_date(column, from) => None,
        _ => is_unchanged(column, from, to).then(|| column.clone()),
    }
}

/// Whether a date is zero, partial or invalid, which some modes refuse even from a like column.
fn has_odd_date(column: &Column, ty: &DataType) -> bool {
    let is_odd: fn(i64) -> bool = match ty {
        DataType::Date => |date| !Date(date as i32).is_allowed(SqlMode::default()),
        DataType::DateTime(_) => |moment| !DateTime(moment).date().is_allowed(SqlMode::default()),
        DataType::Timestamp(_) => |instant| instant == 0,
        _ => return false,
    };
    let (base, values) = (column.base(), column.base().values().exact::<i64>());
    (0..base.len()).any(|row| is_odd(values[row]) && !base.is_null(row))
}

/// Numbers that are all written as `-12.5`, and need no rounding to `scale` digits.
fn numbers(texts: &Flat, scale: usize, to: &DataType) -> Option<Column> {
    let mut numbers = vec![0; texts.len()];
    for (row, text) in texts.values().strings().iter().enumerate() {
        if !texts.is_null(row) {
            numbers[row] = match text {
                // Whether `-0` is in an unsigned range is for the conversion to say.
                [b'-', rest @ ..] => -scaled(rest, scale).filter(|&it| it != 0)?,
                _ => scaled(text, scale)?,
            };
        }
    }
    let column = Flat::new(Values::from(numbers).narrowed(), texts.nulls().cloned()).into();
    is_unchanged(&column, to, to).then_some(column)
}

#[inline]
fn scaled(text: &[u8], scale: usize) -> Option<i64> {
    let (whole, fraction) = match text.iter().position(|&byte| byte == b'.') {
        Some(point) => (&text[..point], &text[point + 1..]),
        None => (text, &[][..]),
    };
    let padding = 10_i64.checked_pow(scale.checked_sub(fraction.len())? as u32)?;
    let next = |number: i64, &digit: &u8| {
        let digit = char::from(digit).to_digit(10)?;
        number.checked_mul(10)?.checked_add(digit.into())
    };
    let mut digits = whole.iter().chain(fraction);
    let number = digits.try_fold(0, next).filter(|_| !whole.is_empty())?;
    number.checked_mul(padding)
}

/// Real dates that are all written as `2024-12-31`, as in a dump.
fn dates(texts: &Flat) -> Option<Flat> {
    let mut dates = vec![0; texts.len()];
    for (row, text) in texts.values().strings().iter().enumerate() {
        if !texts.is_null(row) {
            let (year, month, day) = match text {
                [year @ .., b'-', _, _, b'-', _, _] if year.len() == 4 => {
                    (year, &text[5..7], &text[8..])
                }
                _ => return None,
            };
            let date = Date::new(number(year)?, number(month)?, number(day)?)?;
            dates[row] =
                (!date.is_partial() && date.is_allowed(SqlMode::default())).then_some(date.0)?;
        }
    }
    Some(Flat::new(dates, texts.nulls().cloned()))
}

#[inline]
fn number(digits: &[u8]) -> Option<u32> {
    let next = |number, &digit: &u8| Some(number * 10 + char::from(digit).to_digit(10)?);
    digits.iter().try_fold(0, next)
}

/// Whether storing the column's values as `to` would change none and raise nothing.
pub(super) fn is_unchanged(column: &Column, from: &DataType, to: &DataType) -> bool {
    let values = column.base().values();
    match (from, to) {
        (DataType::Int(_), DataType::Int(to)) => {
            let (least, greatest) = to.range();
            lies_within(values, i256::from_i128(least), i256::from_i128(greatest))
        }
        (DataType::Decimal(from), DataType::Decimal(to)) if from.held == to.held => {
            let greatest = i256::from_i128(10).wrapping_pow(to.precision.into()) - i256::ONE;
            let least = if to.unsigned { i256::ZERO } else { -greatest };
            lies_within(values, least, greatest)
        }
        (DataType::Text(from), DataType::Text(to)) => {
            from.collation.charset() == to.collation.charset() && all_fit(values.strings(), to)
        }
        _ => from == to,
    }
}

pub(super) fn has_null(column: &Column) -> bool {
    column.base().nulls().is_some() && column.to_flat().nulls().is_some()
}

fn lies_within(values: &Values, least: i256, greatest: i256) -> bool {
    values
        .bounds()
        .is_none_or(|(low, high)| least <= low && high <= greatest)
}

fn all_fit(strings: &Strings, ty: &TextType) -> bool {
    let (length, charset) = (ty.length as usize, ty.collation.charset());
    let is_short = |text: &[u8]| text.len() <= length || charset.char_count(text) <= length;
    let mut strings = strings.iter();
    match ty.kind {
        TextKind::Large => strings.all(|text| text.len() <= length),
        TextKind::Varying => strings.all(is_short),
        // BINARY pads its values, and CHAR drops their trailing spaces.
        TextKind::Fixed if ty.collation == Collation::Binary => {
            strings.all(|text| text.len() == length)
        }
        TextKind::Fixed => strings.all(|text| is_short(text) && !text.ends_with(b" ")),
    }
}
