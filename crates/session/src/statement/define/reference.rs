//! What a table's constraints demand of other tables.

use std::mem::discriminant;

use porpoise_storage::catalog::Name;
use porpoise_storage::table::{Definition, ForeignKey, IndexedColumn};
use porpoise_syntax::ast::ForeignKeyDef;
use porpoise_types::{Code, DataType, Error, Result, TextKind};

use super::draft::{has_foreign_keys, partitioned_with_foreign_key};
use super::locked::{Locked, Reference};
use crate::Session;
use crate::diagnostics::Level;
use crate::statement::name;

const CANNOT_OPEN_PARENT: Code = Code::new(1824, "HY000");
const DUPLICATE_FOREIGN_KEY: Code = Code::new(1826, "HY000");
const NO_COLUMN_IN_PARENT: Code = Code::new(3734, "HY000");
const INCOMPATIBLE_COLUMNS: Code = Code::new(3780, "HY000");
const DUPLICATE_CHECK: Code = Code::new(3822, "HY000");
const NO_UNIQUE_KEY_IN_PARENT: Code = Code::new(6125, "HY000");

/// As in MySQL, a parent is by default in the child's database and not in the current one.
pub(super) fn parent_of(key: &ForeignKeyDef, child: &Name) -> Name {
    let database = key.parent.database.as_ref();
    let database = database.map_or(&child.database, |database| &database.name);
    Name::new(database, &key.parent.name.name)
}

/// Checks a table's foreign keys against their parents, whose spelling of the columns they take.
/// The first `kept` are not new.
pub(super) fn link(
    locked: &Locked<'_>,
    name: &Name,
    child: &mut Definition,
    kept: usize,
) -> Result<()> {
    let session = locked.session;
    for at in 0..child.foreign_keys.len() {
        let (key, is_new) = (&child.foreign_keys[at], at >= kept);
        let other = locked.table(&key.parent);
        let parent = match key.parent == *name {
            true => Some(&*child),
            false => other.as_ref().map(|table| table.definition().as_ref()),
        };
        let Some(parent) = parent.filter(|parent| has_foreign_keys(&parent.options)) else {
            if is_new && session.system.foreign_key_checks {
                let message = format!("Failed to open the referenced table '{}'", key.parent.name);
                return Err(Error::new(CANNOT_OPEN_PARENT, message));
            }
            continue;
        };
        let columns = check_columns(child, key, parent)?;
        if is_new {
            check_parent_key(session, key, parent, &columns)?;
        }
        let names = columns.iter().map(|&at| parent.fields[at].name.clone());
        child.foreign_keys[at].parent_columns = names.collect();
    }
    Ok(())
}

/// Checks a table that is about to take a name to which foreign keys already refer.
pub(super) fn adopt_orphans(locked: &Locked<'_>, name: &Name, parent: &Definition) -> Result<()> {
    for Reference {
        definition, key, ..
    } in locked.references_to(name)
    {
        let columns = check_columns(&definition, &key, parent)?;
        check_parent_key(locked.session, &key, parent, &columns)?;
    }
    Ok(())
}

/// The positions of the parent's columns, once they are known to match the child's.
pub(super) fn check_columns(
    child: &Definition,
    key: &ForeignKey,
    parent: &Definition,
) -> Result<Vec<usize>> {
    if !parent.options.partitioning.is_empty() {
        return Err(partitioned_with_foreign_key());
    }
    let check = |(&own, column): (&usize, &String)| {
        let missing = || lacks(NO_COLUMN_IN_PARENT, &format!("column '{column}'"), key);
        let position = parent.position(column).ok_or_else(missing)?;
        let (own, referenced) = (&child.fields[own], &parent.fields[position]);
        if !are_compatible(&own.ty, &referenced.ty)? {
            let message = format!(
                "Referencing column '{}' and referenced column '{}' in foreign key constraint \
                 '{}' are incompatible.",
                own.name, referenced.name, key.name
            );
            return Err(Error::new(INCOMPATIBLE_COLUMNS, message));
        }
        Ok(position)
    };
    key.columns
        .iter()
        .zip(&key.parent_columns)
        .map(check)
        .collect()
}

/// Compatible types hold equal values in the same way.
fn are_compatible(a: &DataType, b: &DataType) -> Result<bool> {
    Ok(match (a, b) {
        (DataType::Int(a), DataType::Int(b)) => a.range() == b.range(),
        (DataType::Decimal(a), DataType::Decimal(b)) if a.scale != b.scale => {
            return Err(Error::unsupported(
                "a foreign key between decimals of different scales",
            ));
        }
        (DataType::Text(a), DataType::Text(b)) => {
            a.collation == b.collation && b.kind != TextKind::Large
        }
        _ => discriminant(a) == discriminant(b),
    })
}

/// Before 8.4 any index would do, so a dump, which turns the checks off, only gets a warning.
fn check_parent_key(
    session: &Session,
    key: &ForeignKey,
    parent: &Definition,
    columns: &[usize],
) -> Result<()> {
    let whole = IndexedColumn::whole(columns);
    if parent.unique_keys().any(|it| it.columns() == whole) {
        return Ok(());
    }
    let error = lacks(NO_UNIQUE_KEY_IN_PARENT, "unique key", key);
    if session.system.foreign_key_checks || !parent.keys.iter().any(|it| it.starts_with(columns)) {
        return Err(error);
    }
    session.diagnostics.raise(Level::Warning, error);
    Ok(())
}

fn lacks(code: Code, what: &str, key: &ForeignKey) -> Error {
    let message = format!(
        "Failed to add the foreign key constraint. Missing {what} for constraint '{}' in the \
         referenced table '{}'",
        key.name, key.parent.name
    );
    Error::new(code, message)
}

/// No two foreign keys of a database have the same name, and no two checks.
pub(super) fn check_names(locked: &Locked<'_>, name: &Name) -> Result<()> {
    let has_constraints = |it: &Definition| !it.foreign_keys.is_empty() || !it.checks.is_empty();
    let Some(table) = locked
        .table(name)
        .filter(|it| has_constraints(it.definition()))
    else {
        return Ok(());
    };
    let (own, neighbours) = (table.definition(), locked.neighbours(name)?);
    let others = || neighbours.iter().map(|table| table.definition());
    for key in &own.foreign_keys {
        if others()
            .flat_map(|it| &it.foreign_keys)
            .any(|it| name::same(&it.name, &key.name))
        {
            return Err(duplicate_foreign_key(&key.name));
        }
    }
    for check in &own.checks {
        if others()
            .flat_map(|it| &it.checks)
            .any(|it| name::same(&it.name, &check.name))
        {
            return Err(duplicate_check(&check.name));
        }
    }
    Ok(())
}

pub(super) fn duplicate_foreign_key(name: &str) -> Error {
    Error::new(
        DUPLICATE_FOREIGN_KEY,
        format!("Duplicate foreign key constraint name '{name}'"),
    )
}

pub(super) fn duplicate_check(name: &str) -> Error {
    Error::new(
        DUPLICATE_CHECK,
        format!("Duplicate check constraint name '{name}'."),
    )
}
