//! CREATE DATABASE, and the DROP statements.

use std::collections::HashSet;

use porpoise_planner::bind_encoding;
use porpoise_storage::catalog::Entry;
use porpoise_syntax::ast::{CreateDatabase, DropTables};
use porpoise_types::{Code, Collation, Error, Result};

use super::name;
use crate::{Outcome, Session};

pub(super) fn create_database(session: &Session, create: &CreateDatabase) -> Result<Outcome> {
    let name = &create.name.name;
    name::check_database(name)?;
    let collation = bind_encoding(&create.encoding, Collation::DEFAULT)?;
    let mut catalog = session.database.catalog().write();
    if let Err(exists) = catalog.create_schema(name, collation) {
        session
            .diagnostics
            .fail_unless(create.if_not_exists, exists)?;
    }
    Ok(Outcome::affected(1))
}

pub(super) fn drop_database(session: &mut Session, name: &str, if_exists: bool) -> Result<Outcome> {
    let dropped = session.database.catalog().write().drop_schema(name);
    let tables = match dropped {
        Ok(schema) => schema.entries.len(),
        Err(missing) => session
            .diagnostics
            .fail_unless(if_exists, missing)
            .map(|()| 0)?,
    };
    session.current_database.take_if(|current| current == name);
    Ok(Outcome::affected(tables as u64))
}

pub(super) fn drop_tables(session: &Session, tables: &DropTables) -> Result<()> {
    drop_entries(session, tables, |entry, _, _| {
        Ok(matches!(entry, Entry::Table(_)))
    })
}

pub(super) fn drop_views(session: &Session, views: &DropTables) -> Result<()> {
    drop_entries(session, views, |entry, database, name| match entry {
        Entry::View(_) => Ok(true),
        Entry::Table(_) => Err(name::not_a_view(database, name)),
    })
}

/// Drops all of the entries or none. One that is not of the right kind counts as missing.
fn drop_entries(
    session: &Session,
    statement: &DropTables,
    is_right_kind: fn(&Entry, &str, &str) -> Result<bool>,
) -> Result<()> {
    let mut catalog = session.database.catalog().write();
    let (mut seen, mut found, mut missing) = (HashSet::new(), Vec::new(), Vec::new());
    for table in &statement.names {
        let (database, name) = session.qualify(table)?;
        if !seen.insert((database, name)) {
            let message = format!("Not unique table/alias: '{name}'");
            return Err(Error::new(Code::NON_UNIQUE_TABLE, message));
        }
        match catalog.entry(database, name) {
            Ok(entry) if is_right_kind(&entry, database, name)? => found.push((database, name)),
            _ => missing.push(format!("{database}.{name}")),
        }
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
    for (database, name) in found {
        catalog.schema_mut(database)?.entries.remove(name);
    }
    Ok(())
}
