//! What a change means for the rows, and whether MySQL would copy them.
//!
//! Its errors and its count of affected rows depend on that.

use porpoise_storage::table::{Check, ColumnDefault, Definition, KeyKind};
use porpoise_syntax::ast::{AlterAction, Expr};
use porpoise_types::{DataType, Members, TextKind};

use super::Change;
use crate::statement::define::draft::length_bytes;
use crate::statement::define::walk::columns_of;

impl Change<'_> {
    /// Whether the values of the new column at `at` may differ from those of its source.
    pub(super) fn converts(&self, at: usize) -> bool {
        self.sources[at].is_some_and(|source| {
            !is_widening(&self.old.fields[source].ty, &self.new.fields[at].ty)
        })
    }

    /// Whether it becomes NOT NULL.
    pub(super) fn tightens(&self, at: usize) -> bool {
        let was_nullable = self.sources[at].is_some_and(|source| self.old.fields[source].nullable);
        was_nullable && !self.new.fields[at].nullable
    }

    /// Whether it becomes the AUTO_INCREMENT column.
    pub(super) fn numbers(&self, at: usize) -> bool {
        let was_numbered =
            self.sources[at].is_some() && self.sources[at] == self.old.auto_increment();
        self.new.auto_increment() == Some(at) && !was_numbered
    }

    /// For each new column, whether a row may now have another value in it.
    pub(super) fn changed_columns(&self) -> Vec<bool> {
        let is_retyped = |(source, field): (&Option<usize>, _)| {
            source.is_none_or(|source| &self.old.fields[source].ty != field)
        };
        let types = self.new.fields.iter().map(|field| &field.ty);
        let mut changed: Vec<bool> = self.sources.iter().zip(types).map(is_retyped).collect();
        (0..changed.len()).for_each(|at| changed[at] |= self.tightens(at) || self.numbers(at));
        for (at, source) in self.kept_columns() {
            if let new @ ColumnDefault::Generated { expr, .. } = &self.new.columns[at].default {
                changed[at] |=
                    *new != self.old.columns[source].default || self.reads_any(expr, &changed);
            }
        }
        changed
    }

    /// The checks that the rows are not known to pass.
    pub(super) fn doubtful_checks(&self, changed: &[bool]) -> Vec<Check> {
        let is_doubtful = |check: &&Check| {
            check.enforced
                && (!self.old.checks.contains(check) || self.reads_any(&check.condition, changed))
        };
        self.new
            .checks
            .iter()
            .filter(is_doubtful)
            .cloned()
            .collect()
    }

    fn reads_any(&self, expr: &Expr, among: &[bool]) -> bool {
        columns_of(expr)
            .iter()
            .any(|read| self.new.position(read).is_some_and(|at| among[at]))
    }

    pub(super) fn makes_mysql_copy(&self) -> bool {
        let (old, new) = (self.old, &self.new);
        let has_primary =
            |table: &Definition| table.keys.iter().any(|key| key.kind == KeyKind::Primary);
        let reorders =
            |it: &AlterAction| matches!(it, AlterAction::OrderBy(_) | AlterAction::Partition(_));
        let adds_foreign_key = new.foreign_keys.len() > self.kept_foreign_keys;
        (0..new.fields.len()).any(|at| self.makes_mysql_copy_column(at))
            || old.options.engine != new.options.engine
            || (has_primary(old) && !has_primary(new))
            || (adds_foreign_key && self.session.system.foreign_key_checks)
            || new
                .checks
                .iter()
                .any(|check| check.enforced && !old.checks.contains(check))
            || self.statement.actions.iter().any(reorders)
    }

    fn makes_mysql_copy_column(&self, at: usize) -> bool {
        let traits = &self.new.columns[at];
        let Some(source) = self.sources[at] else {
            return matches!(
                traits.default,
                ColumnDefault::Expr(_) | ColumnDefault::Generated { stored: true, .. }
            );
        };
        let old = &self.old.columns[source];
        let is_keyed = || {
            self.new
                .keys
                .iter()
                .flat_map(|key| key.columns())
                .any(|it| it.position == at)
        };
        self.converts(at)
            || self.numbers(at)
            || (self.tightens(at) && !self.session.system.modes.flags().strict)
            || ((old.is_generated() || traits.is_generated()) && old.default != traits.default)
            || (self.old.fields[source].ty.collation() != self.new.fields[at].ty.collation()
                && is_keyed())
    }
}

/// Whether InnoDB holds every value of the first type in the same bytes under the second.
fn is_widening(old: &DataType, new: &DataType) -> bool {
    let extends = |old: &Members, new: &Members| {
        old.collation == new.collation && new.names.starts_with(&old.names)
    };
    match (old, new) {
        (DataType::Int(old), DataType::Int(new)) => old.range() == new.range(),
        (DataType::Text(old), DataType::Text(new)) => {
            let grows = old.kind == TextKind::Varying && old.length < new.length;
            old.kind == new.kind
                && old.collation.charset() == new.collation.charset()
                && length_bytes(old) == length_bytes(new)
                && (grows || old.length == new.length)
        }
        (DataType::Enum(old), DataType::Enum(new)) | (DataType::Set(old), DataType::Set(new)) => {
            extends(old, new)
        }
        _ => old == new,
    }
}
