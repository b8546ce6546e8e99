//! DROP TABLE, DROP VIEW and TRUNCATE.

use porpoise_storage::catalog::{Entry, Name};
use porpoise_storage::table::Definition;
use porpoise_syntax::ast::{DropTables, TableName};
use porpoise_types::{Code, Error, Result};

use super::locked::{Locked, Reference, put_table};
use crate::Session;
use crate::statement::name;

const CANNOT_DROP_PARENT: Code = Code::new(3730, "HY000");

pub(super) fn tables(session: &mut Session, statement: &DropTables) -> Result<()> {
    let is_temporary = |name: &Name| session.work().temporary_table(name).is_some();
    let names = distinct_names(session, statement)?.into_iter();
    let (temporary, others): (Vec<_>, Vec<_>) = names.partition(is_temporary);
    if statement.temporary {
        report_missing(session, statement, &others)?;
    } else {
        let locked = lock(session, &others)?;
        let exists = |name: &Name| locked.table(name).is_some();
        let (found, missing): (Vec<_>, Vec<_>) = others.into_iter().partition(exists);
        report_missing(session, statement, &missing)?;
        check_unreferenced(&locked, &found)?;
        remove(session, &found);
    }
    for name in &temporary {
        session.work().put_temporary(name, None);
    }
    Ok(())
}

pub(super) fn views(session: &mut Session, statement: &DropTables) -> Result<()> {
    let names = distinct_names(session, statement)?;
    let locked = lock(session, &names)?;
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    for name in names {
        match locked.entry(&name) {
            Ok(Entry::View(_)) => found.push(name),
            Ok(Entry::Table(_)) => return Err(name::not_a_view(&name)),
            Err(_) => missing.push(name),
        }
    }
    report_missing(session, statement, &missing)?;
    remove(session, &found);
    Ok(())
}

pub(super) fn truncate(session: &Session, table: &TableName) -> Result<()> {
    let name = session.qualify(table)?;
    let is_temporary = session.work().temporary_table(&name).is_some();
    if !is_temporary {
        let references = lock(session, std::slice::from_ref(&name))?.references_to(&name);
        let reference = references
            .first()
            .filter(|_| session.system.foreign_key_checks);
        if let Some(Reference { child, key, .. }) = reference {
            let message = format!(
                "Cannot truncate a table referenced in a foreign key constraint \
                 (`{}`.`{}`, CONSTRAINT `{}`)",
                child.database, child.name, key.name
            );
            return Err(Error::new(Code::TRUNCATE_ILLEGAL_FOREIGN_KEY, message));
        }
    }
    let entry = session.entry(&name)?;
    let definition = entry.as_table().ok_or_else(|| name.missing())?.definition();
    let empty = session
        .work()
        .new_table(Definition::clone(definition), is_temporary);
    put_table(session, &name, empty);
    Ok(())
}

/// Fails if a table that is not among `names` refers to one that is.
pub(super) fn check_unreferenced(locked: &Locked<'_>, names: &[Name]) -> Result<()> {
    if !locked.session.system.foreign_key_checks {
        return Ok(());
    }
    let catalog = locked.session.catalog();
    for parent in names {
        let mut references = catalog.references_to(parent).into_iter();
        if let Some((child, key)) = references.find(|(child, _)| !names.contains(child)) {
            let message = format!(
                "Cannot drop table '{}' referenced by a foreign key constraint '{}' on table '{}'.",
                parent.name, key.name, child.name
            );
            return Err(Error::new(CANNOT_DROP_PARENT, message));
        }
    }
    Ok(())
}

fn distinct_names(session: &Session, statement: &DropTables) -> Result<Vec<Name>> {
    let mut names = Vec::new();
    for table in &statement.names {
        let name = session.qualify(table)?;
        if names.contains(&name) {
            return Err(name::named_twice(&name));
        }
        names.push(name);
    }
    Ok(names)
}

fn lock<'a>(session: &'a Session, names: &[Name]) -> Result<Locked<'a>> {
    names
        .iter()
        .try_for_each(|name| session.check_locked_for_writing(name))?;
    Locked::new(session, names, &[])
}

/// An error names all that are missing, and a note only one.
fn report_missing(session: &Session, statement: &DropTables, missing: &[Name]) -> Result<()> {
    let per_condition = if statement.if_exists { 1 } else { usize::MAX };
    missing.chunks(per_condition).try_for_each(|names| {
        let names: Vec<String> = names.iter().map(Name::to_string).collect();
        let unknown = Error::new(
            Code::BAD_TABLE,
            format!("Unknown table '{}'", names.join(",")),
        );
        session
            .diagnostics
            .fail_unless(statement.if_exists, unknown)
    })
}

fn remove(session: &mut Session, names: &[Name]) {
    for name in names {
        session.work().put(name, None);
        session.transaction.locked_tables.remove(name);
    }
}
