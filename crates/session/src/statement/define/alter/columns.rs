//! Adding, changing, moving and dropping columns.

use std::mem::take;

use porpoise_planner::bind_encoding;
use porpoise_storage::table::{ColumnDefault, ColumnTraits, Definition, KeyValue};
use porpoise_syntax::ast::{AlterAction, Encoding, Expr, Ident, Place};
use porpoise_types::{
    Code, Collation, DataType, Error, Field, Members, Result, TextKind, TextType,
};

use super::constraints::cannot_drop;
use crate::statement::define::draft::{Draft, large_text};
use crate::statement::define::walk::columns_of;
use crate::statement::name;
use crate::variables::Constant;

const NEEDED_IN_FOREIGN_KEY: Code = Code::new(1828, "HY000");
const UNSUPPORTED_FOR_GENERATED: Code = Code::new(3106, "HY000");
const NEEDED_IN_GENERATED: Code = Code::new(3108, "HY000");
const NEEDED_IN_DEFAULT: Code = Code::new(3766, "HY000");
const NEEDED_IN_KEY: Code = Code::new(3837, "HY000");
const NEEDED_IN_PARTITIONING: Code = Code::new(3855, "HY000");
const NEEDED_IN_CHECK: Code = Code::new(3959, "HY000");

/// A column of the new table.
struct Slot {
    field: Field,
    traits: ColumnTraits,
    source: Option<usize>,
    /// Whether the statement gives it a new declaration or default.
    is_redeclared: bool,
}

struct Columns<'d, 'a> {
    draft: &'d mut Draft<'a>,
    slots: Vec<Slot>,
    /// The old columns that an action has dropped, changed or renamed. No second one may.
    claimed: Vec<usize>,
}

/// Gives the old position of each new column that had one.
pub(super) fn alter(draft: &mut Draft<'_>, actions: &[AlterAction]) -> Result<Vec<Option<usize>>> {
    let old = draft
        .table
        .fields
        .iter()
        .zip(&draft.table.columns)
        .enumerate();
    let slots = old.map(|(at, (field, traits))| Slot {
        field: field.clone(),
        traits: traits.clone(),
        source: Some(at),
        is_redeclared: false,
    });
    let (slots, claimed) = (slots.collect(), Vec::new());
    let mut columns = Columns {
        draft,
        slots,
        claimed,
    };
    for step in [Columns::replace, Columns::arrange, Columns::adjust] {
        actions
            .iter()
            .try_for_each(|action| step(&mut columns, action))?;
    }
    columns.finish()
}

impl Columns<'_, '_> {
    fn replace(&mut self, action: &AlterAction) -> Result<()> {
        match action {
            AlterAction::DropColumn(name) => {
                let at = self.claim(name).map_err(|_| cannot_drop(name))?;
                self.slots.remove(at);
            }
            AlterAction::RenameColumn { from, to } => {
                let at = self.claim(from)?;
                self.slots[at].field.name.clone_from(&to.name);
            }
            AlterAction::ChangeColumn { name, column, .. } => {
                let (at, (field, traits)) = (self.claim(name)?, self.draft.declare(column)?);
                let slot = &mut self.slots[at];
                if traits.is_virtual() != slot.traits.is_virtual() {
                    let message =
                        "'Changing the STORED status' is not supported for generated columns.";
                    return Err(Error::new(UNSUPPORTED_FOR_GENERATED, message));
                }
                (slot.field, slot.traits, slot.is_redeclared) = (field, traits, true);
            }
            _ => {}
        }
        Ok(())
    }

    fn arrange(&mut self, action: &AlterAction) -> Result<()> {
        let (slot, place) = match action {
            AlterAction::AddColumn { column, place } => {
                Draft::check_width(self.slots.len() + 1)?;
                let (field, traits) = self.draft.declare(column)?;
                let slot = Slot {
                    field,
                    traits,
                    source: None,
                    is_redeclared: true,
                };
                (slot, place)
            }
            AlterAction::ChangeColumn {
                name,
                place: place @ Some(_),
                ..
            } => {
                let at = self.by_old_name(name)?;
                (self.slots.remove(at), place)
            }
            _ => return Ok(()),
        };
        let at = match place {
            None => self.slots.len(),
            Some(Place::First) => 0,
            Some(Place::After(other)) => self.by_new_name(other)? + 1,
        };
        self.slots.insert(at, slot);
        Ok(())
    }

    fn adjust(&mut self, action: &AlterAction) -> Result<()> {
        match action {
            AlterAction::SetColumnVisible { column, visible } => {
                let at = self.by_old_name(column)?;
                self.slots[at].traits.invisible = !visible;
            }
            AlterAction::SetDefault { column, default } => {
                let at = self.by_old_name(column)?;
                let slot = &mut self.slots[at];
                let default = default
                    .as_ref()
                    .map(|it| self.draft.declare_default(it, &slot.field));
                match (&slot.traits.default, default.transpose()?) {
                    (ColumnDefault::Generated { .. }, Some(_)) => {
                        let message = "Incorrect usage of DEFAULT and generated column";
                        return Err(Error::new(Code::WRONG_USAGE, message));
                    }
                    (ColumnDefault::Generated { .. } | ColumnDefault::AutoIncrement, _) => {}
                    (_, default) => {
                        slot.traits.default = default.unwrap_or(ColumnDefault::Missing);
                        slot.is_redeclared = true;
                    }
                }
            }
            AlterAction::Convert(encoding) => self.convert(encoding)?,
            _ => {}
        }
        Ok(())
    }

    fn convert(&mut self, encoding: &Encoding) -> Result<()> {
        let catalog = self.draft.session.catalog();
        let collation = bind_encoding(
            encoding,
            catalog.schema(&self.draft.name.database)?.collation,
        )?;
        self.draft.table.options.collation = collation;
        for Slot { field, traits, .. } in &mut self.slots {
            let ty = field.ty.clone();
            field.ty = converted(&ty, collation);
            if let (ColumnDefault::Value(value), DataType::Text(_)) = (&mut traits.default, &ty) {
                let old = Constant {
                    value: value.clone(),
                    ty,
                };
                *value = self.draft.stored_default(&old, field)?;
            }
        }
        Ok(())
    }

    fn claim(&mut self, name: &Ident) -> Result<usize> {
        let at = self.by_old_name(name)?;
        match self.slots[at].source {
            Some(source) if !self.claimed.contains(&source) => self.claimed.push(source),
            _ => return Err(self.unknown(name)),
        }
        Ok(at)
    }

    fn by_old_name(&self, name: &Ident) -> Result<usize> {
        let source = self.draft.table.position(&name.name);
        let at = source.and_then(|_| self.slots.iter().position(|slot| slot.source == source));
        at.ok_or_else(|| self.unknown(name))
    }

    fn by_new_name(&self, name: &Ident) -> Result<usize> {
        let at = self
            .slots
            .iter()
            .position(|slot| name::same(&slot.field.name, &name.name));
        at.ok_or_else(|| self.unknown(name))
    }

    fn unknown(&self, column: &Ident) -> Error {
        name::unknown_column(&column.name, &self.draft.name.name).at(column.span)
    }

    fn finish(mut self) -> Result<Vec<Option<usize>>> {
        if self.slots.is_empty() {
            let message = "You can't delete all columns with ALTER TABLE; use DROP TABLE instead";
            return Err(Error::new(Code::CANT_REMOVE_ALL_FIELDS, message));
        }
        for source in take(&mut self.claimed) {
            let name = self.draft.table.fields[source].name.clone();
            match self.slots.iter().find(|slot| slot.source == Some(source)) {
                Some(slot) if name::same(&slot.field.name, &name) => continue,
                Some(_) => {}
                // A check of that column alone goes with it.
                None => self.draft.table.checks.retain(|check| {
                    let read = columns_of(&check.condition);
                    read.is_empty() || !read.iter().all(|read| name::same(read, &name))
                }),
            }
            self.check_unread(&name)?;
        }
        let sources: Vec<_> = self.slots.iter().map(|slot| slot.source).collect();
        renumber(&mut self.draft.table, &self.slots)?;
        let columns = self.slots.into_iter().map(|slot| (slot.field, slot.traits));
        self.draft.set_columns(columns.collect())?;
        Ok(sources)
    }

    /// Fails if an expression that stays reads a column that loses its name.
    fn check_unread(&self, column: &str) -> Result<()> {
        let table = &self.draft.table;
        let reads = |expr: &Expr| columns_of(expr).iter().any(|read| name::same(read, column));
        let kept = || {
            self.slots
                .iter()
                .filter(|slot| !slot.is_redeclared)
                .map(|slot| &slot.traits.default)
        };
        let mut parts = table.keys.iter().flat_map(|key| &key.parts);
        let (code, message) = if kept()
            .any(|it| matches!(it, ColumnDefault::Expr(expr) if reads(expr)))
        {
            let table = &self.draft.name.name;
            (
                NEEDED_IN_DEFAULT,
                format!(
                    "Column '{column}' of table '{table}' {}",
                    needed("default value expression")
                ),
            )
        } else if kept()
            .any(|it| matches!(it, ColumnDefault::Generated { expr, .. } if reads(expr)))
        {
            (
                NEEDED_IN_GENERATED,
                format!("Column '{column}' has a generated column dependency."),
            )
        } else if parts.any(|part| matches!(&part.value, KeyValue::Expr(expr) if reads(expr))) {
            (
                NEEDED_IN_KEY,
                format!("Column '{column}' {}", needed("functional index")),
            )
        } else if table
            .options
            .partition_columns
            .iter()
            .any(|it| name::same(it, column))
        {
            (
                NEEDED_IN_PARTITIONING,
                format!("Column '{column}' {}", needed("partitioning function")),
            )
        } else if let Some(check) = table.checks.iter().find(|check| reads(&check.condition)) {
            let message = format!(
                "Check constraint '{}' uses column '{column}', hence column cannot be dropped or renamed.",
                check.name
            );
            (NEEDED_IN_CHECK, message)
        } else {
            return Ok(());
        };
        Err(Error::new(code, message))
    }
}

fn needed(by: &str) -> String {
    format!("has a {by} dependency and cannot be dropped or renamed.")
}

/// Points the keys of `table` at the columns' new positions. A dropped column leaves its keys.
fn renumber(table: &mut Definition, slots: &[Slot]) -> Result<()> {
    let target = |old| slots.iter().position(|slot| slot.source == Some(old));
    for key in &mut table.foreign_keys {
        for column in &mut key.columns {
            *column = target(*column).ok_or_else(|| {
                let message = format!(
                    "Cannot drop column '{}': needed in a foreign key constraint '{}'",
                    table.fields[*column].name, key.name
                );
                Error::new(NEEDED_IN_FOREIGN_KEY, message)
            })?;
        }
    }
    for key in &mut table.keys {
        key.parts.retain_mut(|part| match &mut part.value {
            KeyValue::Expr(_) => true,
            KeyValue::Column(column) => target(column.position).is_some_and(|at| {
                column.position = at;
                column.prefix = column
                    .prefix
                    .filter(|&prefix| is_part_of(prefix, &slots[at].field.ty));
                true
            }),
        });
    }
    table.keys.retain(|key| !key.parts.is_empty());
    Ok(())
}

fn is_part_of(prefix: usize, ty: &DataType) -> bool {
    matches!(ty, DataType::Text(text) if text.kind == TextKind::Large || prefix < text.length as usize)
}

/// The type that holds as many characters of another collation. Binary strings stay as they are.
fn converted(ty: &DataType, collation: Collation) -> DataType {
    let members = |old: &Members| {
        Members {
            collation,
            names: old.names.clone(),
        }
        .into()
    };
    let width = |collation: Collation| collation.charset().max_char_len();
    match ty {
        DataType::Text(text) if text.collation == Collation::Binary => ty.clone(),
        DataType::Text(text) if text.kind == TextKind::Large => {
            let bytes = (text.length / width(text.collation)).saturating_mul(width(collation));
            DataType::Text(large_text(bytes, collation))
        }
        DataType::Text(text) => DataType::Text(TextType { collation, ..*text }),
        DataType::Enum(old) if old.collation != Collation::Binary => DataType::Enum(members(old)),
        DataType::Set(old) if old.collation != Collation::Binary => DataType::Set(members(old)),
        _ => ty.clone(),
    }
}
