//! The rules for the names of new things.

use std::collections::HashSet;

use porpoise_storage::catalog::Name;
use porpoise_types::{Code, Error, Result};

const MAX_CHARS: usize = 64;

pub(super) fn is_valid(name: &str) -> bool {
    !name.is_empty() && !name.ends_with(' ') && name.chars().count() <= MAX_CHARS
}

pub(super) fn check_database(name: &str) -> Result<()> {
    check(name, "database", Code::WRONG_DB_NAME)
}

pub(super) fn check_table(name: &str) -> Result<()> {
    check(name, "table", Code::WRONG_TABLE_NAME)
}

/// Checks each name, and that no two are the same.
pub(super) fn check_columns<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        check(name, "column", Code::WRONG_COLUMN_NAME)?;
        if !seen.insert(name.to_lowercase()) {
            return Err(duplicate_column(name));
        }
    }
    Ok(())
}

/// The names of columns and keys ignore letter case.
pub(super) fn same(a: &str, b: &str) -> bool {
    let folded = |name| str::chars(name).flat_map(char::to_lowercase);
    folded(a).eq(folded(b))
}

pub(super) fn duplicate_column(name: &str) -> Error {
    let message = format!("Duplicate column name '{name}'");
    Error::new(Code::DUP_FIELD_NAME, message)
}

pub(super) fn table_exists(name: &str) -> Error {
    Error::new(Code::TABLE_EXISTS, format!("Table '{name}' already exists"))
}

pub(super) fn named_twice(name: &Name) -> Error {
    let message = format!("Not unique table/alias: '{}'", name.name);
    Error::new(Code::NON_UNIQUE_TABLE, message)
}

pub(super) fn unknown_column(name: &str, place: &str) -> Error {
    Error::new(
        Code::BAD_FIELD,
        format!("Unknown column '{name}' in '{place}'"),
    )
}

pub(super) fn not_a_view(name: &Name) -> Error {
    Error::new(Code::WRONG_OBJECT, format!("'{name}' is not VIEW"))
}

pub(super) fn not_a_table(name: &Name) -> Error {
    Error::new(Code::WRONG_OBJECT, format!("'{name}' is not BASE TABLE"))
}

pub(super) fn check_length(name: &str) -> Result<()> {
    if name.chars().count() <= MAX_CHARS {
        return Ok(());
    }
    let message = format!("Identifier name '{name:.100}' is too long");
    Err(Error::new(Code::TOO_LONG_IDENT, message))
}

fn check(name: &str, kind: &str, code: Code) -> Result<()> {
    check_length(name)?;
    match is_valid(name) {
        true => Ok(()),
        false => Err(Error::new(code, format!("Incorrect {kind} name '{name}'"))),
    }
}
