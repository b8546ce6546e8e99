//! The rules for the names of new things.

use std::collections::HashSet;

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

pub(super) fn not_a_view(database: &str, name: &str) -> Error {
    let message = format!("'{database}.{name}' is not VIEW");
    Error::new(Code::WRONG_OBJECT, message)
}

fn check(name: &str, kind: &str, code: Code) -> Result<()> {
    if is_valid(name) {
        return Ok(());
    }
    Err(if name.chars().count() > MAX_CHARS {
        let message = format!("Identifier name '{name:.100}' is too long");
        Error::new(Code::TOO_LONG_IDENT, message)
    } else {
        Error::new(code, format!("Incorrect {kind} name '{name}'"))
    })
}
