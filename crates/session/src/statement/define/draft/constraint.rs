//! Foreign keys and checks, as far as their own table goes.

use std::collections::HashSet;

use porpoise_storage::catalog::Name;
use porpoise_storage::table::{Action, Check, ColumnDefault, ForeignKey};
use porpoise_syntax::ast::{CheckDef, ForeignKeyDef, Ident, ReferenceAction};
use porpoise_types::{Code, Error, Result};

use super::{Draft, has_foreign_keys};
use crate::statement::define::reference::{duplicate_check, duplicate_foreign_key, parent_of};
use crate::statement::define::walk::columns_of;
use crate::statement::name;

const CANNOT_ADD_FOREIGN_KEY: Code = Code::new(1215, "HY000");
const FOREIGN_KEY_ON_PARTITIONED: Code = Code::new(1506, "HY000");
const SET_NULL_ON_NOT_NULL: Code = Code::new(1830, "HY000");
const ACTION_ON_GENERATED: Code = Code::new(3104, "HY000");
const FOREIGN_KEY_ON_VIRTUAL: Code = Code::new(3733, "HY000");
const CHECK_IS_NOT_BOOLEAN: Code = Code::new(3812, "HY000");
const CHECK_OF_OTHER_COLUMN: Code = Code::new(3813, "HY000");
const CHECK_OF_CASCADED_COLUMN: Code = Code::new(3823, "HY000");

/// What stands between the table's name and a number in the name that a constraint is given.
pub const FOREIGN_KEY_INFIX: &str = "_ibfk_";
pub const CHECK_INFIX: &str = "_chk_";

impl Draft<'_> {
    pub fn add_foreign_key(&mut self, key: &ForeignKeyDef) -> Result<()> {
        if key.columns.len() != key.parent_columns.len() {
            let message = format!(
                "Incorrect foreign key definition for '{}': Key reference and table reference \
                 don't match",
                key.name
                    .as_ref()
                    .map_or("foreign key without name", |name| &name.name)
            );
            return Err(Error::new(Code::WRONG_FOREIGN_KEY_DEFINITION, message));
        }
        if !has_foreign_keys(&self.table.options) {
            return Ok(());
        }
        if self.is_temporary {
            return Err(cannot_add());
        }
        let columns = key
            .columns
            .iter()
            .map(|column| self.key_column(&column.name));
        let columns = columns.collect::<Result<_>>()?;
        self.table.foreign_keys.push(ForeignKey {
            name: named(
                &key.name,
                self.name,
                FOREIGN_KEY_INFIX,
                &mut self.last_foreign_key,
            )?,
            columns,
            parent: parent_of(key, self.name),
            parent_columns: key
                .parent_columns
                .iter()
                .map(|it| it.name.clone())
                .collect(),
            on_delete: action(key.on_delete),
            on_update: action(key.on_update),
        });
        Ok(())
    }

    pub fn add_check(&mut self, check: &CheckDef) -> Result<()> {
        let names = self.table.checks.iter().map(|check| &check.name);
        let last = self
            .last_check
            .get_or_insert_with(|| last_number(self.name, CHECK_INFIX, names));
        let name = named(&check.name, self.name, CHECK_INFIX, last)?;
        let is_other = |read: &String| {
            check
                .column
                .as_ref()
                .is_some_and(|own| !name::same(&own.name, read))
        };
        if columns_of(&check.condition).iter().any(is_other) {
            let message = format!("Column check constraint '{name}' references other column.");
            return Err(Error::new(CHECK_OF_OTHER_COLUMN, message));
        }
        if !check.condition.is_condition() {
            let message = format!(
                "An expression of non-boolean type specified to a check constraint '{name}'."
            );
            return Err(Error::new(CHECK_IS_NOT_BOOLEAN, message));
        }
        self.table.checks.push(Check {
            name,
            condition: self.kept(&check.condition)?,
            enforced: check.enforced,
        });
        Ok(())
    }

    /// Foreign keys stay in the order in which they were added.
    pub(super) fn finish_constraints(&mut self) -> Result<()> {
        if let Some(name) = repeated(self.table.checks.iter().map(|check| &check.name)) {
            return Err(duplicate_check(name));
        }
        if let Some(name) = repeated(self.table.foreign_keys.iter().map(|key| &key.name)) {
            return Err(duplicate_foreign_key(name));
        }
        self.table
            .checks
            .sort_by_cached_key(|check| check.name.to_lowercase());
        for key in &self.table.foreign_keys {
            if !self.table.options.partitioning.is_empty() {
                return Err(partitioned_with_foreign_key());
            }
            key.columns
                .iter()
                .try_for_each(|&at| self.check_referring_column(key, at))?;
        }
        Ok(())
    }

    /// Nothing may depend on a column that a parent's change would rewrite.
    fn check_referring_column(&self, key: &ForeignKey, at: usize) -> Result<()> {
        let table = &self.table;
        let (field, traits) = (&table.fields[at], &table.columns[at]);
        let (column, name) = (&field.name, &key.name);
        if !field.nullable && [key.on_delete, key.on_update].contains(&Action::SetNull) {
            let message = format!(
                "Column '{column}' cannot be NOT NULL: needed in a foreign key constraint '{name}' SET NULL"
            );
            return Err(Error::new(SET_NULL_ON_NOT_NULL, message));
        }
        if traits.is_virtual() {
            let message = format!(
                "Foreign key '{name}' uses virtual column '{column}' which is not supported."
            );
            return Err(Error::new(FOREIGN_KEY_ON_VIRTUAL, message));
        }
        let reads_it = |expr| columns_of(expr).iter().any(|read| name::same(read, column));
        let rewrite = rewriting_clause(key);
        if let Some(clause) = rewrite {
            if traits.is_generated() {
                let message = format!(
                    "Cannot define foreign key with {clause} clause on a generated column."
                );
                return Err(Error::new(ACTION_ON_GENERATED, message));
            }
            if let Some(Check { name: check, .. }) =
                table.checks.iter().find(|it| reads_it(&it.condition))
            {
                let message = format!(
                    "Column '{column}' cannot be used in a check constraint '{check}': needed in a \
                     foreign key constraint '{name}' referential action."
                );
                return Err(Error::new(CHECK_OF_CASCADED_COLUMN, message));
            }
        }
        let is_base = table.columns.iter().any(|other| {
            matches!(&other.default, ColumnDefault::Generated { expr, stored: true } if reads_it(expr))
        });
        match is_base && (rewrite.is_some() || key.on_delete == Action::Cascade) {
            true => Err(cannot_add()),
            false => Ok(()),
        }
    }
}

fn rewriting_clause(key: &ForeignKey) -> Option<&'static str> {
    match (key.on_delete, key.on_update) {
        (Action::SetNull, _) => Some("ON DELETE SET NULL"),
        (_, Action::SetNull) => Some("ON UPDATE SET NULL"),
        (_, Action::Cascade) => Some("ON UPDATE CASCADE"),
        _ => None,
    }
}

fn named(given: &Option<Ident>, table: &Name, infix: &str, last: &mut u64) -> Result<String> {
    let name = match given {
        Some(given) => given.name.clone(),
        None => {
            *last = last.saturating_add(1);
            format!("{}{infix}{last}", table.name)
        }
    };
    name::check_length(&name).map(|()| name)
}

/// The highest number among the names that look as if they had been given.
pub(super) fn last_number<'a>(
    table: &Name,
    infix: &str,
    names: impl Iterator<Item = &'a String>,
) -> u64 {
    let number = |name: &String| {
        name.strip_prefix(&table.name)?
            .strip_prefix(infix)?
            .parse()
            .ok()
    };
    names.filter_map(number).max().unwrap_or(0)
}

fn repeated<'a>(mut names: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(name.to_lowercase()))
}

fn action(written: ReferenceAction) -> Action {
    match written {
        ReferenceAction::NoAction => Action::NoAction,
        ReferenceAction::Restrict => Action::Restrict,
        ReferenceAction::Cascade => Action::Cascade,
        ReferenceAction::SetNull => Action::SetNull,
        ReferenceAction::SetDefault => Action::SetDefault,
    }
}

fn cannot_add() -> Error {
    Error::new(CANNOT_ADD_FOREIGN_KEY, "Cannot add foreign key constraint")
}

pub fn partitioned_with_foreign_key() -> Error {
    let message = "Foreign keys are not yet supported in conjunction with partitioning";
    Error::new(FOREIGN_KEY_ON_PARTITIONED, message)
}
