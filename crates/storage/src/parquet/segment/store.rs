//! Choosing a type that loses nothing of a column's values.

use porpoise_types::text::Charset;
use porpoise_types::{DataType, Error, Field, Members, Result};
use porpoise_vector::{Strings, Values};

use super::{members, temporal};
use crate::parquet::write::{StoredType, natural};

/// The type to store the values in, and the values in that type.
pub fn store(values: &Values, field: &Field) -> Result<(StoredType, Values)> {
    let ty = &field.ty;
    let usual = || natural(values, ty).map(|values| (StoredType::of(ty), values));
    let stored = match ty {
        DataType::Text(_) | DataType::Json => Some(text(values.strings(), ty)),
        DataType::Enum(members) | DataType::Set(members) => Some(named(values, ty, members)),
        DataType::Float(_) if !values.reals().iter().all(is_single) => {
            natural(values, &DataType::DOUBLE).map(|values| (StoredType::Double, values))
        }
        DataType::Date | DataType::DateTime(_) | DataType::Timestamp(_) | DataType::Time(_) => {
            usual().or_else(|| Some((StoredType::String, temporal::spell(values, ty)?.into())))
        }
        _ => usual(),
    };
    stored.ok_or_else(|| {
        Error::internal(format!(
            "column '{}' has a value that is no {ty}",
            field.name
        ))
    })
}

fn is_single(&real: &f64) -> bool {
    f64::from(real as f32) == real
}

fn text(strings: &Strings, ty: &DataType) -> (StoredType, Values) {
    let is_unicode = ty.charset() != Charset::Binary;
    let values = Values::from(strings.clone());
    let reads_as_utf8 = is_unicode || strings.iter().all(<[u8]>::is_ascii);
    match reads_as_utf8.then(|| natural(&values, ty)).flatten() {
        Some(values) => (StoredType::of(ty), values),
        None => (StoredType::Binary, values),
    }
}

/// ENUM or SET values as their names if those lead back to them, and otherwise as numbers.
fn named(values: &Values, ty: &DataType, members: &Members) -> (StoredType, Values) {
    match (members::spell(values, ty, members), ty) {
        (Some(names), _) => text(&names, &DataType::varchar(u32::MAX, members.collation)),
        (None, DataType::Enum(_)) => (StoredType::Unsigned(16), values.clone()),
        (None, _) => (StoredType::Unsigned(64), values.clone()),
    }
}
