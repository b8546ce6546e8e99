//! RENAME TABLE.

use std::sync::Arc;

use porpoise_storage::catalog::{Entry, Name};
use porpoise_storage::table::{Definition, Table};
use porpoise_syntax::ast::TableName;
use porpoise_types::{Code, Error, Result};

use super::draft::{CHECK_INFIX, FOREIGN_KEY_INFIX};
use super::locked::{Locked, relabelled};
use super::reference;
use crate::Session;
use crate::statement::name;

const VIEW_CANNOT_MOVE: Code = Code::new(1450, "HY000");

pub(super) fn run(session: &mut Session, pairs: &[(TableName, TableName)]) -> Result<()> {
    let mut moves: Vec<[Name; 2]> = Vec::new();
    for (from, to) in pairs {
        let from = session.qualify(from)?;
        if !moves.iter().any(|[_, earlier]| *earlier == from) {
            session.check_locked_for_writing(&from)?;
        }
        moves.push([from, session.qualify(to)?]);
    }
    let locked = Locked::new(session, moves.as_flattened(), &[])?;
    moves
        .iter()
        .try_for_each(|[from, to]| rename(&locked, from, to))?;
    for [from, to] in &moves {
        carry_lock(session, from, to);
    }
    Ok(())
}

/// Both names must be locked.
pub(super) fn rename(locked: &Locked<'_>, from: &Name, to: &Name) -> Result<()> {
    name::check_table(&to.name)?;
    let entry = locked.entry(from)?;
    locked.session.catalog().schema(&to.database)?;
    if locked.entry(to).is_ok() {
        return Err(name::table_exists(&to.name));
    }
    let entry = match entry {
        Entry::View(_) if from.database != to.database => {
            let (from, to) = (&from.database, &to.database);
            let message = format!("Changing schema from '{from}' to '{to}' is not allowed.");
            return Err(Error::new(VIEW_CANNOT_MOVE, message));
        }
        Entry::View(_) => entry,
        Entry::Table(table) => {
            reference::adopt_orphans(locked, to, table.definition())?;
            locked.edit_references(from, |key| key.parent = to.clone())?;
            Entry::Table(Arc::new(renamed(&table, from, to)?))
        }
    };
    locked.put(from, None);
    locked.put(to, Some(entry));
    reference::check_names(locked, to)
}

/// The names that were made from the table's own follow it, as do its references to itself.
pub(super) fn renamed(table: &Table, from: &Name, to: &Name) -> Result<Table> {
    let follow = |name: &mut String, infix: &str| {
        if let Some(rest) = name
            .strip_prefix(&from.name)
            .filter(|it| it.starts_with(infix))
        {
            *name = format!("{}{rest}", to.name);
        }
    };
    let mut definition = Definition::clone(table.definition());
    for check in &mut definition.checks {
        follow(&mut check.name, CHECK_INFIX);
    }
    for key in &mut definition.foreign_keys {
        follow(&mut key.name, FOREIGN_KEY_INFIX);
        if key.parent == *from {
            key.parent = to.clone();
        }
    }
    relabelled(table, definition)
}

/// What LOCK TABLES holds stays locked under its new name.
pub(super) fn carry_lock(session: &mut Session, from: &Name, to: &Name) {
    let held = &mut session.transaction.locked_tables;
    if let Some(mode) = held.remove(from) {
        held.insert(to.clone(), mode);
    }
}
