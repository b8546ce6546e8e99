//! Replacing rows with new versions of them.

use porpoise_storage::table::{Definition, RowId};
use porpoise_types::{Result, ValueRef};
use porpoise_vector::{Chunk, selection};

use super::{TargetId, Write};

impl Write<'_> {
    /// Says how many rows were changed.
    pub fn update(
        &mut self,
        target: TargetId,
        rows: &[RowId],
        old: &Chunk,
        new: &Chunk,
    ) -> Result<usize> {
        self.in_steps(target, rows.len(), &mut |write, step| {
            let [old, new] = [old, new].map(|chunk| chunk.slice(step.start, step.len()));
            write.update_rows(target, &rows[step], &old, &new)
        })
    }

    pub(super) fn update_rows(
        &mut self,
        target: TargetId,
        rows: &[RowId],
        old: &Chunk,
        new: &Chunk,
    ) -> Result<usize> {
        let changed = differing_rows(old, new);
        let (passed, outcome) = self.check(target, &new.select(&changed))?;
        let passed = selection::compose(&changed, passed);
        let rows: Vec<RowId> = passed.iter().map(|&at| rows[at as usize]).collect();
        let count = self.replace_rows(target, &rows, &old.select(&passed), &new.select(&passed))?;
        outcome.map(|()| count)
    }

    /// Enforces every constraint but CHECK, which MySQL does not apply to cascades either.
    pub(super) fn replace_rows(
        &mut self,
        target: TargetId,
        rows: &[RowId],
        old: &Chunk,
        new: &Chunk,
    ) -> Result<usize> {
        if rows.is_empty() {
            return Ok(0);
        }
        let checked = changed_keys(&self.definition(target), old, new);
        let staged = self[target].writer.stage(new, &checked)?;
        let (mut replaced, mut outcome) = (Vec::new(), Ok(()));
        for (at, &row) in (0..).zip(rows) {
            let writer = &mut self.targets[target.0].writer;
            if let Some((key, _)) = writer.duplicate(&staged, at, Some(row)) {
                outcome = self.refuse(self.duplicate(target, key, new, at));
            } else if writer.delete(row) {
                let replacement = writer.accept(&staged, at);
                if !self.cascade.is_empty() {
                    writer.note_move(row, replacement)?;
                }
                replaced.push(at);
            }
            if outcome.is_err() {
                break;
            }
        }
        let (old, new) = (old.select(&replaced), new.select(&replaced));
        self.follow_updates(target, &old, &new)?;
        self.check_parents(target, &new, Some(&old))?;
        self.advance_counter(target, &new);
        outcome.map(|()| replaced.len())
    }

    fn advance_counter(&self, target: TargetId, rows: &Chunk) {
        let table = self[target].writer.table();
        let numbers = table
            .definition()
            .auto_increment()
            .map(|at| rows.columns()[at].to_flat());
        if let Some((_, greatest)) = numbers.and_then(|it| it.values().bounds()) {
            let counter = table.counter();
            counter.set(counter.get().max(greatest.as_i128() + 1));
        }
    }
}

/// The numbers of the unique keys in which some row differs.
fn changed_keys(table: &Definition, old: &Chunk, new: &Chunk) -> Vec<usize> {
    let keys = table.unique_keys().enumerate().filter(|(_, key)| {
        let columns: Vec<usize> = key.columns().iter().map(|it| it.position).collect();
        !differing_rows(&old.project(&columns), &new.project(&columns)).is_empty()
    });
    keys.map(|(number, _)| number).collect()
}

/// The rows that are not held identically, whatever a collation would say of them.
pub(super) fn differing_rows(a: &Chunk, b: &Chunk) -> Vec<u32> {
    let mut differs = vec![false; a.rows()];

    for (a, b) in a.columns().iter().zip(b.columns()) {
        for (row, differs) in differs.iter_mut().enumerate() {
            *differs = *differs || !is_identical(a.get(row), b.get(row));
        }
    }
    selection::matching(differs.into_iter())
}

fn is_identical(a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    match (a, b) {
        (ValueRef::Real(a), ValueRef::Real(b)) => a.to_bits() == b.to_bits(),
        _ => a == b,
    }
}
