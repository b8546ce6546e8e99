//! Changing rows, under the constraints of their tables.
//!
//! A [`Converter`] turns what a statement supplies into whole rows in a table's types. A [`Write`]
//! inserts, updates and deletes such rows in batches, with the outcome that MySQL has when it takes
//! them one by one. It hands the new versions of its tables to the transaction only at its end, so
//! a statement that fails leaves nothing behind.

mod check;
mod convert;
mod fit;
mod foreign;
mod insert;
mod load;
mod numbering;
mod program;
mod update;
mod upsert;
mod values;

use std::ops::Range;
use std::sync::Arc;

use porpoise_storage::catalog::{Entry, Name};
use porpoise_storage::store::LockMode;
use porpoise_storage::table::{Definition, RowId, Table, Writer};
use porpoise_types::{Code, Error, Result};

use check::Checks;
pub(crate) use convert::{Converter, default_of, zero_value};
use foreign::Reference;
pub(crate) use insert::{Duplicates, Inserter};
pub(crate) use load::Loader;
pub(crate) use program::{Program, row_columns};
pub(crate) use upsert::Upsert;
pub(crate) use values::Values;

use crate::Session;
use crate::diagnostics::Level;

/// One statement's changes, to the tables that it names and those that cascades reach.
pub(crate) struct Write<'a> {
    session: &'a Session,
    /// IGNORE: a row that breaks a constraint is passed over with a warning.
    ignore: bool,
    /// At first, `foreign_key_checks`.
    pub enforces_foreign_keys: bool,
    targets: Vec<Target<'a>>,
    /// The tables that the running cascade has passed through, and whether it updated each.
    cascade: Vec<(TargetId, bool)>,
}

/// A table among those of a [`Write`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TargetId(usize);

pub(crate) struct Target<'a> {
    name: Name,
    writer: Writer,
    /// If not, it is only read, as the parent of a foreign key.
    is_writable: bool,
    /// These two are prepared at their first use.
    checks: Option<Checks<'a>>,
    references: Option<Arc<[Reference]>>,
}

impl<'a> Write<'a> {
    pub fn new(session: &'a Session, ignore: bool) -> Write<'a> {
        Write {
            session,
            ignore,
            enforces_foreign_keys: session.system.foreign_key_checks,
            targets: Vec::new(),
            cascade: Vec::new(),
        }
    }

    /// Waits for its turn at a table that the statement names, and starts from its latest rows.
    pub fn open(&mut self, name: &Name) -> Result<TargetId> {
        self.session.lock_for_writing(name)?;
        match self.session.entry(name)? {
            Entry::Table(table) => Ok(self.adopt(name, &table)),
            Entry::View(_) => Err(Error::unsupported("writing to a view")),
        }
    }

    /// Starts from `table`, which need not have its name yet.
    pub fn adopt(&mut self, name: &Name, table: &Table) -> TargetId {
        let known = self.find(name, table.is_temporary());
        if let Some(id) = known.filter(|&id| self[id].is_writable) {
            return id;
        }
        self.add(name, table, true, known)
    }

    /// A lasting table that a foreign key leads to.
    fn reach(&mut self, name: &Name, to_write: bool) -> Result<TargetId> {
        let known = self.find(name, false);
        if let Some(id) = known.filter(|&id| self[id].is_writable || !to_write) {
            return Ok(id);
        }
        if to_write {
            self.session.lock(name, LockMode::Exclusive, true)?;
        }
        let catalog = self.session.catalog();
        let entry = self.session.work().lasting_entry(name, &catalog)?;
        let table = entry.as_table().ok_or_else(|| name.missing())?;
        Ok(self.add(name, table, to_write, known))
    }

    fn find(&self, name: &Name, is_temporary: bool) -> Option<TargetId> {
        let is_it =
            |it: &Target<'_>| it.name == *name && it.writer.table().is_temporary() == is_temporary;
        self.targets.iter().position(is_it).map(TargetId)
    }

    fn add(
        &mut self,
        name: &Name,
        table: &Table,
        is_writable: bool,
        stale: Option<TargetId>,
    ) -> TargetId {
        let target = Target {
            name: name.clone(),
            writer: Writer::new(table),
            is_writable,
            checks: None,
            references: None,
        };
        match stale {
            Some(id) => self[id] = target,
            None => self.targets.push(target),
        }
        stale.unwrap_or(TargetId(self.targets.len() - 1))
    }

    pub fn name(&self, target: TargetId) -> &Name {
        &self[target].name
    }

    pub fn definition(&self, target: TargetId) -> Arc<Definition> {
        self[target].writer.definition().clone()
    }

    pub fn is_live(&self, target: TargetId, row: RowId) -> bool {
        self[target].writer.is_live(row)
    }

    /// Says how many of the rows were still there.
    pub fn delete(&mut self, target: TargetId, rows: &[RowId]) -> Result<usize> {
        self.in_steps(target, rows.len(), &mut |write, step| {
            write.delete_rows(target, &rows[step])
        })
    }

    fn delete_rows(&mut self, target: TargetId, rows: &[RowId]) -> Result<usize> {
        let writer = &mut self[target].writer;
        let delete = |&row| writer.current(row).filter(|&row| writer.delete(row));
        let deleted: Vec<RowId> = rows.iter().filter_map(delete).collect();
        self.follow_deletes(target, &deleted)?;
        Ok(deleted.len())
    }

    /// Has `change` work through a batch, and adds up what it counts. Foreign keys are enforced
    /// after each step, so the steps are single rows where a table's rows may depend on each other,
    /// or where IGNORE must undo one row's cascade.
    fn in_steps(
        &mut self,
        target: TargetId,
        rows: usize,
        change: &mut dyn FnMut(&mut Self, Range<usize>) -> Result<usize>,
    ) -> Result<usize> {
        let step = if self.needs_single_steps(target) {
            1
        } else {
            rows.max(1)
        };
        let mut count = 0;
        for start in (0..rows).step_by(step) {
            self.session.diagnostics.context.control.check()?;
            count += self.trial(|write| change(write, start..start + step))?;
            self.targets
                .iter_mut()
                .try_for_each(|it| it.writer.flush())?;
        }
        Ok(count)
    }

    /// Under IGNORE, a change that breaks a foreign key is undone, and counts for nothing.
    fn trial(&mut self, change: impl FnOnce(&mut Self) -> Result<usize>) -> Result<usize> {
        let result = change(self);
        for target in &mut self.targets {
            target.writer.settle(result.is_ok());
        }
        match result {
            Err(error)
                if [Code::ROW_IS_REFERENCED, Code::NO_REFERENCED_ROW].contains(&error.code()) =>
            {
                self.refuse(error).map(|()| 0)
            }
            result => result,
        }
    }

    /// Fails, unless the statement said IGNORE. A cascade is not excused by that.
    fn refuse(&self, error: Error) -> Result<()> {
        if !self.ignore || !self.cascade.is_empty() {
            return Err(error);
        }
        self.session.diagnostics.raise(Level::Warning, error);
        Ok(())
    }

    /// Hands the changed tables to the transaction.
    pub fn finish(self) -> Result<()> {
        let session = self.session;
        for Target { name, writer, .. } in self.targets {
            if let Some(table) = writer.finish()? {
                session.work().put_rows(&name, table);
            }
        }
        session.diagnostics.context.control.check()
    }

    /// Gives back an [adopted](Self::adopt) table with its new rows. No other has changed.
    pub fn finish_adopted(mut self, target: TargetId) -> Result<Table> {
        let writer = self.targets.swap_remove(target.0).writer;
        let unchanged = writer.table().clone();
        Ok(writer.finish()?.unwrap_or(unchanged))
    }
}

impl<'a> std::ops::Index<TargetId> for Write<'a> {
    type Output = Target<'a>;

    fn index(&self, id: TargetId) -> &Target<'a> {
        &self.targets[id.0]
    }
}

impl<'a> std::ops::IndexMut<TargetId> for Write<'a> {
    fn index_mut(&mut self, id: TargetId) -> &mut Target<'a> {
        &mut self.targets[id.0]
    }
}

/// Prepares and applies a batch. If preparing it fails, it is taken again row by row, because an
/// earlier row may have a mistake that only applying finds, and the earliest is the one to report.
pub(crate) fn in_order<W, T>(
    worker: &mut W,
    rows: Range<usize>,
    prepare: &mut dyn FnMut(&mut W, Range<usize>) -> Result<T>,
    apply: &mut dyn FnMut(&mut W, T) -> Result<()>,
) -> Result<()> {
    match prepare(worker, rows.clone()) {
        Ok(prepared) => apply(worker, prepared),
        Err(error) if rows.len() == 1 => Err(error),
        Err(_) => rows.into_iter().try_for_each(|row| {
            let prepared = prepare(worker, row..row + 1)?;
            apply(worker, prepared)
        }),
    }
}
