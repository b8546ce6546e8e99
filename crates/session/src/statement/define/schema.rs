//! CREATE DATABASE, and the DROP statements.

use porpoise_planner::bind_encoding;
use porpoise_storage::catalog::{Entry, Name};
use porpoise_storage::store::LockMode;
use porpoise_syntax::ast::{CreateDatabase, DropTables};
use porpoise_types::{Code, Collation, Error, Result};

use crate::statement::name;
use crate::{Outcome, Session};

pub(super) fn create_database(session: &Session, create: &CreateDatabase) -> Result<Outcome> {
    let name = &create.name.name;
    name::check_database(name)?;
    let collation = bind_encoding(&create.encoding, Collation::DEFAULT)?;
    if session.catalog().schema(name).is_ok() {
        let message = format!("Can't create database '{name}'; database exists");
        let exists = Error::new(Code::DB_CREATE_EXISTS, message);
        session
            .diagnostics
            .fail_unless(create.if_not_exists, exists)?;
    } else {
        session.work().put_schema(name, Some(collation));
    }
    Ok(Outcome::affected(1))
}

pub(super) fn drop_database(session: &mut Session, name: &str, if_exists: bool) -> Result<Outcome> {
    let catalog = session.catalog();
    let Ok(schema) = catalog.schema(name) else {
        let message = format!("Can't drop database '{name}'; database doesn't exist");
        session
            .diagnostics
            .fail_unless(if_exists, Error::new(Code::DB_DROP_EXISTS, message))?;
        return Ok(Outcome::affected(0));
    };
    for table in schema.entries.keys() {
        session.lock(&Name::new(name, table), LockMode::Exclusive, true)?;
    }
    session.work().put_schema(name, None);
    session.current_database.take_if(|current| current == name);
    Ok(Outcome::affected(schema.entries.len() as u64))
}

pub(super) fn drop_tables(session: &Session, tables: &DropTables) -> Result<()> {
    drop_entries(session, tables, |entry, _| {
        Ok(matches!(entry, Entry::Table(_)))
    })
}

pub(super) fn drop_views(session: &Session, views: &DropTables) -> Result<()> {
    drop_entries(session, views, |entry, name| match entry {
        Entry::View(_) => Ok(true),
        Entry::Table(_) => Err(name::not_a_view(&name.database, &name.name)),
    })
}

/// Drops all of the entries or none. One that is not of the right kind counts as missing.
fn drop_entries(
    session: &Session,
    statement: &DropTables,
    is_right_kind: fn(&Entry, &Name) -> Result<bool>,
) -> Result<()> {
    let (mut seen, mut missing) = (Vec::new(), Vec::new());
    for table in &statement.names {
        let name = session.qualify(table)?;
        if seen.contains(&name) {
            let message = format!("Not unique table/alias: '{}'", name.name);
            return Err(Error::new(Code::NON_UNIQUE_TABLE, message));
        }
        session.lock(&name, LockMode::Exclusive, true)?;
        match session.entry(&name) {
            Ok(entry) if is_right_kind(&entry, &name)? => session.work().put(&name, None),
            _ => missing.push(name.to_string()),
        }
        seen.push(name);
    }

    // An error names all that are missing, and a note only one.
    let per_condition = if statement.if_exists { 1 } else { usize::MAX };
    for names in missing.chunks(per_condition) {
        let message = format!("Unknown table '{}'", names.join(","));
        let unknown = Error::new(Code::BAD_TABLE, message);
        session
            .diagnostics
            .fail_unless(statement.if_exists, unknown)?;
    }
    Ok(())
}
