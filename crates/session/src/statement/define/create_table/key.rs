//! The keys of a new table, and its AUTO_INCREMENT column.

use porpoise_storage::table::{self, IndexedColumn, Key};
use porpoise_syntax::ast::{self, CreateTable, KeyDef, KeyKind, KeyValue};
use porpoise_types::{Code, DataType, Error, Field, Result, TextKind};

use super::NewColumn;
use crate::statement::name;

const PRIMARY: &str = "PRIMARY";
const MAX_KEYS: usize = 64;
const MAX_PARTS: usize = 16;

fn column_of(part: &ast::KeyPart) -> &str {
    match &part.value {
        KeyValue::Column { name, .. } => &name.name,
        KeyValue::Expr(_) => "",
    }
}

pub(super) fn is_primary(column: &str, keys: &[KeyDef]) -> bool {
    let primary = keys.iter().find(|key| key.kind == KeyKind::Primary);
    let mut parts = primary.into_iter().flat_map(|key| &key.parts);
    parts.any(|part| name::same(column_of(part), column))
}

/// Checks every key, and gives those that constrain rows in the order in which MySQL tries them.
pub(super) fn unique_keys(keys: &[KeyDef], columns: &[NewColumn]) -> Result<Vec<Key>> {
    if keys.len() > MAX_KEYS {
        let message = format!("Too many keys specified; max {MAX_KEYS} keys allowed");
        return Err(Error::new(Code::TOO_MANY_KEYS, message));
    }
    let (mut names, mut unique) = (Vec::new(), Vec::new());
    for key in keys {
        let parts = parts(key, columns)?;
        let name = key_name(key, &names)?;
        names.push(name.clone());
        if key.kind != KeyKind::Index {
            let part = |column| table::KeyPart {
                value: table::KeyValue::Column(column),
                descending: false,
            };
            let kind = if name == PRIMARY {
                table::KeyKind::Primary
            } else {
                table::KeyKind::Unique
            };
            unique.push(Key {
                name,
                kind,
                parts: parts.into_iter().map(part).collect(),
                is_implicit: false,
                invisible: false,
                options: String::new(),
            });
        }
    }
    let is_nullable = |part: &IndexedColumn| columns[part.position].field.nullable;
    unique.sort_by_key(|key| (key.name != PRIMARY, key.columns().iter().any(is_nullable)));
    Ok(unique)
}

fn key_name(key: &KeyDef, taken: &[String]) -> Result<String> {
    let is_taken = |name: &str| taken.iter().any(|other| name::same(name, other));
    match (key.kind, key.name.as_ref().map(|name| &name.name)) {
        (KeyKind::Primary, _) if is_taken(PRIMARY) => {
            let message = "Multiple primary key defined";
            Err(Error::new(Code::MULTIPLE_PRIMARY_KEY, message))
        }
        (KeyKind::Primary, _) => Ok(PRIMARY.to_owned()),
        (_, Some(name)) if name::same(name, PRIMARY) || !name::is_valid(name) => {
            let message = format!("Incorrect index name '{name:.100}'");
            Err(Error::new(Code::WRONG_NAME_FOR_INDEX, message))
        }
        (_, Some(name)) if is_taken(name) => {
            let message = format!("Duplicate key name '{name}'");
            Err(Error::new(Code::DUP_KEY_NAME, message))
        }
        (_, Some(name)) => Ok(name.clone()),
        (_, None) => {
            let column = key.parts.first().map_or("", |part| column_of(part));
            let (mut name, mut number) = (column.to_owned(), 1);
            while is_taken(&name) || name::same(&name, PRIMARY) {
                number += 1;
                name = format!("{column}_{number}");
            }
            Ok(name)
        }
    }
}

fn parts(key: &KeyDef, columns: &[NewColumn]) -> Result<Vec<IndexedColumn>> {
    if key.parts.len() > MAX_PARTS {
        let message = format!("Too many key parts specified; max {MAX_PARTS} parts allowed");
        return Err(Error::new(Code::TOO_MANY_KEY_PARTS, message));
    }
    let mut parts: Vec<IndexedColumn> = Vec::new();
    for part in &key.parts {
        let KeyValue::Column { prefix: length, .. } = part.value else {
            return Err(Error::unsupported("functional indexes"));
        };
        let name = column_of(part);
        let is_named = |column: &NewColumn| name::same(&column.field.name, name);
        let Some(column) = columns.iter().position(is_named) else {
            let message = format!("Key column '{name}' doesn't exist in table");
            return Err(Error::new(Code::KEY_COLUMN_MISSING, message));
        };
        if parts.iter().any(|earlier| earlier.position == column) {
            return Err(name::duplicate_column(name));
        }
        let prefix = prefix(length, &columns[column].field)?;
        parts.push(IndexedColumn {
            position: column,
            prefix,
        });
    }
    Ok(parts)
}

fn prefix(length: Option<u64>, Field { name, ty, .. }: &Field) -> Result<Option<usize>> {
    let (code, message) = match (ty, length) {
        (DataType::Json, _) => (
            Code::JSON_USED_AS_KEY,
            format!(
                "JSON column '{name}' supports indexing only via generated columns on a \
                 specified JSON path."
            ),
        ),
        (_, Some(0)) => (
            Code::KEY_PART_ZERO,
            format!("Key part '{name}' length cannot be 0"),
        ),
        (DataType::Text(text), None) if text.kind == TextKind::Large => (
            Code::BLOB_KEY_WITHOUT_LENGTH,
            format!("BLOB/TEXT column '{name}' used in key specification without a key length"),
        ),
        (_, None) => return Ok(None),
        (DataType::Text(text), Some(length)) if length <= text.length.into() => {
            return Ok(Some(length as usize));
        }
        _ => (
            Code::WRONG_SUB_KEY,
            "Incorrect prefix key; the used key part isn't a string, the used length is longer \
             than the key part, or the storage engine doesn't support unique prefix keys"
                .to_owned(),
        ),
    };
    Err(Error::new(code, message))
}

pub(super) fn check_auto_increment(create: &CreateTable, columns: &[NewColumn]) -> Result<()> {
    let mut numbered = (0..columns.len()).filter(|&at| columns[at].auto_increment);
    let Some(column) = numbered.next() else {
        return Ok(());
    };
    let Field { name, ty, .. } = &columns[column].field;
    let DataType::Int(_) = ty else {
        let message = format!("Incorrect column specifier for column '{name}'");
        return Err(Error::new(Code::WRONG_FIELD_SPEC, message));
    };
    let mut first_parts = create.keys.iter().filter_map(|key| key.parts.first());
    if numbered.next().is_some() || !first_parts.any(|part| name::same(column_of(part), name)) {
        let message = "Incorrect table definition; there can be only one auto column and it must \
                       be defined as a key";
        return Err(Error::new(Code::WRONG_AUTO_KEY, message));
    }
    Ok(())
}
