//! Dropping and changing keys and constraints, and keeping foreign keys whole.

use porpoise_storage::catalog::Name;
use porpoise_storage::table::{Definition, ForeignKey, IndexedColumn, Key};
use porpoise_syntax::ast::{AlterAction, Ident};
use porpoise_types::{Code, Error, Result};

use super::Change;
use crate::statement::define::draft::{Draft, check_key_name, has_foreign_keys};
use crate::statement::define::locked::{Locked, Reference};
use crate::statement::define::reference;
use crate::statement::name;

const KEY_IS_NEEDED: Code = Code::new(1553, "HY000");
const COLUMN_IS_REFERENCED: Code = Code::new(1829, "HY000");
const CANNOT_CHANGE_REFERRING: Code = Code::new(1832, "HY000");
const CANNOT_CHANGE_REFERENCED: Code = Code::new(1833, "HY000");
const CANNOT_CHANGE_ENGINE: Code = Code::new(3776, "HY000");
const NO_SUCH_CHECK: Code = Code::new(3821, "HY000");
const AMBIGUOUS_CONSTRAINT: Code = Code::new(3939, "HY000");
const NO_SUCH_CONSTRAINT: Code = Code::new(3940, "HY000");

/// Applies the actions on keys and constraints that exist.
pub(super) fn reduce(draft: &mut Draft<'_>, actions: &[AlterAction]) -> Result<()> {
    let (table_name, table) = (draft.name, &mut draft.table);
    for action in actions {
        match action {
            AlterAction::DropKey(name) => {
                let at = find(&table.keys, |it| &it.name, name);
                table.keys.remove(at.ok_or_else(|| cannot_drop(name))?);
            }
            AlterAction::DropForeignKey(name) => {
                let at = find(&table.foreign_keys, |it| &it.name, name);
                table
                    .foreign_keys
                    .remove(at.ok_or_else(|| cannot_drop(name))?);
            }
            AlterAction::DropCheck(name) => {
                let at = find_check(table, name)?;
                table.checks.remove(at);
            }
            AlterAction::DropConstraint(name) => drop_constraint(table, name)?,
            AlterAction::SetEnforced { check, enforced } => {
                let at = find_check(table, check)?;
                table.checks[at].enforced = *enforced;
            }
            AlterAction::SetKeyVisible { key, visible } => {
                let at = find_key(table, table_name, key)?;
                table.keys[at].invisible = !visible;
            }
            _ => {}
        }
    }
    rename_keys(draft, actions)
}

/// All are found before any is renamed, so that two can swap names.
fn rename_keys(draft: &mut Draft<'_>, actions: &[AlterAction]) -> Result<()> {
    let mut renamed = Vec::new();
    for action in actions {
        if let AlterAction::RenameKey { from, to } = action {
            check_key_name(&from.name).and_then(|()| check_key_name(&to.name))?;
            renamed.push((find_key(&draft.table, draft.name, from)?, to));
        }
    }
    for (at, to) in renamed {
        let key = &mut draft.table.keys[at];
        (key.name, key.is_implicit) = (to.name.clone(), false);
    }
    Ok(())
}

fn drop_constraint(table: &mut Definition, name: &Ident) -> Result<()> {
    // The unique keys come first.
    let key = find(
        &table.keys[..table.unique_keys().count()],
        |it| &it.name,
        name,
    );
    let foreign_key = find(&table.foreign_keys, |it| &it.name, name);
    let name = &name.name;
    match (
        key,
        foreign_key,
        table
            .checks
            .iter()
            .position(|it| name::same(&it.name, name)),
    ) {
        (Some(at), None, None) => drop(table.keys.remove(at)),
        (None, Some(at), None) => drop(table.foreign_keys.remove(at)),
        (None, None, Some(at)) => drop(table.checks.remove(at)),
        (None, None, None) => {
            return Err(Error::new(
                NO_SUCH_CONSTRAINT,
                format!("Constraint '{name}' does not exist."),
            ));
        }
        _ => {
            let message = format!(
                "Table has multiple constraints with the name '{name}'. Use constraint specific \
                 'DROP' clause."
            );
            return Err(Error::new(AMBIGUOUS_CONSTRAINT, message));
        }
    }
    Ok(())
}

fn find<T>(items: &[T], name_of: fn(&T) -> &String, name: &Ident) -> Option<usize> {
    items
        .iter()
        .position(|item| name::same(name_of(item), &name.name))
}

fn find_key(table: &Definition, table_name: &Name, key: &Ident) -> Result<usize> {
    find(&table.keys, |it| &it.name, key).ok_or_else(|| {
        let message = format!(
            "Key '{}' doesn't exist in table '{}'",
            key.name, table_name.name
        );
        Error::new(Code::KEY_DOES_NOT_EXIST, message)
    })
}

fn find_check(table: &Definition, check: &Ident) -> Result<usize> {
    find(&table.checks, |it| &it.name, check).ok_or_else(|| {
        let message = format!(
            "Check constraint '{}' is not found in the table.",
            check.name
        );
        Error::new(NO_SUCH_CHECK, message)
    })
}

pub(super) fn cannot_drop(name: &Ident) -> Error {
    let message = format!("Can't DROP '{}'; check that column/key exists", name.name);
    Error::new(Code::CANT_DROP_FIELD_OR_KEY, message).at(name.span)
}

impl Change<'_> {
    /// Checks the foreign keys from and to the table, and has them follow its renamed columns.
    pub(super) fn follow_references(&mut self, locked: &Locked<'_>) -> Result<()> {
        let references = locked.references_to(self.name);
        let takes_part = !references.is_empty() || !self.new.foreign_keys.is_empty();
        if takes_part && has_foreign_keys(&self.old.options) && !has_foreign_keys(&self.new.options)
        {
            let message = "Cannot change table's storage engine because the table participates in \
                           a foreign key constraint.";
            return Err(Error::new(CANNOT_CHANGE_ENGINE, message));
        }
        for Reference {
            child,
            definition,
            key,
        } in &references
        {
            self.check_as_parent(child, definition, key)?;
        }
        for at in 0..self.kept_foreign_keys {
            let key = &self.new.foreign_keys[at];
            if key.parent == *self.name {
                self.check_as_parent(self.name, &self.new, key)?;
                self.new.foreign_keys[at].parent_columns = self.renamed(&key.parent_columns);
            }
        }
        reference::link(locked, self.name, &mut self.new, self.kept_foreign_keys)?;
        let mut kept = self.new.foreign_keys[..self.kept_foreign_keys].iter();
        kept.try_for_each(|key| self.check_as_child(key))?;
        locked.edit_references(self.name, |key| {
            key.parent_columns = self.renamed(&key.parent_columns)
        })
    }

    fn renamed(&self, columns: &[String]) -> Vec<String> {
        let follow = |name: &String| {
            let at = self.old.position(name).and_then(|old| self.target(old));
            at.map_or(name, |at| &self.new.fields[at].name).clone()
        };
        columns.iter().map(follow).collect()
    }

    fn check_as_parent(
        &self,
        child: &Name,
        definition: &Definition,
        key: &ForeignKey,
    ) -> Result<()> {
        let old: Vec<usize> = key
            .parent_columns
            .iter()
            .filter_map(|it| self.old.position(it))
            .collect();
        if let Some(&dropped) = old.iter().find(|&&at| self.target(at).is_none()) {
            let message = format!(
                "Cannot drop column '{}': needed in a foreign key constraint '{}' of table '{}'",
                self.old.fields[dropped].name, key.name, child.name
            );
            return Err(Error::new(COLUMN_IS_REFERENCED, message));
        }
        let followed = ForeignKey {
            parent_columns: self.renamed(&key.parent_columns),
            ..key.clone()
        };
        let new = reference::check_columns(definition, &followed, &self.new)?;
        let unique = |table: &'_ Definition, columns: &[usize]| {
            table
                .unique_keys()
                .find(|it| it.columns() == IndexedColumn::whole(columns))
                .cloned()
        };
        if let (Some(lost), None) = (unique(self.old, &old), unique(&self.new, &new)) {
            return Err(key_is_needed(&lost));
        }
        let used = format!("'{}' of table '{child}'", key.name);
        self.check_unconverted(&new, CANNOT_CHANGE_REFERENCED, &used)
    }

    fn check_as_child(&self, key: &ForeignKey) -> Result<()> {
        let old: Vec<usize> = key
            .columns
            .iter()
            .filter_map(|&at| self.sources[at])
            .collect();
        let served = self.old.keys.iter().find(|it| it.starts_with(&old));
        if let Some(lost) =
            served.filter(|_| !self.new.keys.iter().any(|it| it.starts_with(&key.columns)))
        {
            return Err(key_is_needed(lost));
        }
        self.check_unconverted(
            &key.columns,
            CANNOT_CHANGE_REFERRING,
            &format!("'{}'", key.name),
        )
    }

    /// Converting the values on one side of a foreign key could part a child from its parent.
    fn check_unconverted(&self, columns: &[usize], code: Code, constraint: &str) -> Result<()> {
        let converted = columns.iter().find(|&&at| self.converts(at));
        let Some(&at) = converted.filter(|_| self.session.system.foreign_key_checks) else {
            return Ok(());
        };
        let column = &self.new.fields[at].name;
        let message = format!(
            "Cannot change column '{column}': used in a foreign key constraint {constraint}"
        );
        Err(Error::new(code, message))
    }
}

fn key_is_needed(key: &Key) -> Error {
    let message = format!(
        "Cannot drop index '{}': needed in a foreign key constraint",
        key.name
    );
    Error::new(KEY_IS_NEEDED, message)
}
