//! Adding rows, and what becomes of those whose keys are taken.

use std::collections::HashSet;
use std::mem::take;
use std::ops::Range;

use porpoise_planner::BoundQuery;
use porpoise_storage::table::{RowId, Staged};
use porpoise_types::{Code, Error, Result};
use porpoise_vector::{Chunk, Column};

use super::numbering::Numbering;
use super::update::differing_rows;
use super::{Converter, TargetId, Upsert, Write, in_order};
use crate::Outcome;
use crate::statement::query;

pub(crate) enum Duplicates<'a> {
    Refuse,
    Replace,
    Update(Box<Upsert<'a>>),
}

/// One statement's rows on their way into a table.
pub(crate) struct Inserter<'a> {
    pub write: Write<'a>,
    pub converter: Converter<'a>,
    target: TargetId,
    duplicates: Duplicates<'a>,
    numbering: Numbering,
    /// The numbers of all the unique keys.
    keys: Vec<usize>,
    records: usize,
    affected: usize,
    /// How many rows were replaced, or changed by an update.
    displaced: usize,
    /// How many an update found, and left as they were.
    unchanged: usize,
}

/// What became of a batch so far.
#[derive(Default)]
struct Settled {
    accepted: Vec<u32>,
    /// Rows that replaced another and may turn out to be the same, or that are yet to update one.
    paired: Vec<(u32, RowId)>,
    holders: HashSet<RowId>,
    displaced: usize,
    unchanged: usize,
}

impl<'a> Inserter<'a> {
    /// `expected_rows` is known for VALUES.
    pub fn new(
        write: Write<'a>,
        target: TargetId,
        duplicates: Duplicates<'a>,
        expected_rows: Option<usize>,
    ) -> Inserter<'a> {
        let table = write.definition(target);
        let mut converter = Converter::new(write.session, write.name(target), table.clone());
        converter.refuses_null |= expected_rows == Some(1) && !write.ignore;
        converter.numbers_rows = true;
        Inserter {
            numbering: Numbering::new(&write.session.system, expected_rows),
            keys: (0..table.unique_keys().count()).collect(),
            write,
            converter,
            target,
            duplicates,
            records: 0,
            affected: 0,
            displaced: 0,
            unchanged: 0,
        }
    }

    /// Adds the rows of a query, whose first columns go to the fields at `positions`.
    pub fn add_query(&mut self, positions: &[usize], bound: BoundQuery) -> Result<()> {
        let (session, BoundQuery { query, columns }) = (self.write.session, bound);
        let mut stream = query::start(session, query)?;
        while let Some(chunk) = stream.next_chunk()? {
            session.diagnostics.check_strict()?;
            self.add(0..chunk.rows(), &mut |converter, rows| {
                let mut given = chunk.slice(rows.start, rows.len()).into_columns();
                let extra = given.split_off(positions.len());
                let mut row = converter.blank();
                for ((&at, column), described) in positions.iter().zip(given).zip(&columns) {
                    row[at] = Some(converter.given(at, &column, &described.field.ty)?);
                }
                let mut whole = converter.complete(row, rows.len())?;
                extra.into_iter().for_each(|column| whole.push(column));
                Ok(whole)
            })?;
        }
        session.diagnostics.check_strict()
    }

    /// Adds a batch, any part of which `convert` makes into whole rows. Further columns after
    /// those of the table are for ON DUPLICATE KEY UPDATE.
    pub fn add(
        &mut self,
        rows: Range<usize>,
        convert: &mut dyn FnMut(&mut Converter<'a>, Range<usize>) -> Result<Chunk>,
    ) -> Result<()> {
        let prepare = &mut |inserter: &mut Self, rows| {
            inserter.converter.rows_before = inserter.records;
            convert(&mut inserter.converter, rows)
        };
        in_order(self, rows, prepare, &mut |inserter, rows| {
            inserter.insert(&rows)
        })
    }

    fn insert(&mut self, rows: &Chunk) -> Result<()> {
        self.records += rows.rows();
        let (passed, outcome) = self.write.check(self.target, &self.own_columns(rows))?;
        let rows = self.number(rows.select(&passed))?;
        let (target, keys, duplicates) = (self.target, &self.keys, &mut self.duplicates);
        let (converter, mut displaced, mut unchanged) = (&mut self.converter, 0, 0);
        self.affected += self
            .write
            .in_steps(target, rows.rows(), &mut |write, step| {
                let mut batch = Batch {
                    write,
                    target,
                    converter,
                    duplicates,
                    rows: rows.slice(step.start, step.len()),
                    settled: Settled::default(),
                };
                let affected = batch.settle(keys)?;
                displaced += batch.settled.displaced;
                unchanged += batch.settled.unchanged;
                Ok(affected)
            })?;
        self.displaced += displaced;
        self.unchanged += unchanged;
        outcome
    }

    fn own_columns(&self, rows: &Chunk) -> Chunk {
        own_columns(rows, self.converter.table().fields.len())
    }

    fn number(&mut self, rows: Chunk) -> Result<Chunk> {
        let table = self.converter.table().clone();
        let Some(at) = table.auto_increment().filter(|_| !rows.is_empty()) else {
            return Ok(rows);
        };
        let with = |numbers: Column| {
            let mut columns = rows.columns().to_vec();
            columns[at] = numbers;
            Chunk::new(columns, rows.rows())
        };
        let asked = self.numbering.asking_as_null(&rows.columns()[at]);
        let may_pass_over = match self.duplicates {
            Duplicates::Refuse => self.write.ignore,
            Duplicates::Replace => false,
            Duplicates::Update(_) => true,
        };
        let passed_over = match may_pass_over && asked.nulls().is_some() {
            true => self.rehearse(&self.own_columns(&with(asked.clone().into())))?,
            false => vec![false; rows.rows()],
        };
        let counter = self.write[self.target].writer.table().counter();
        Ok(with(self.numbering.fill(
            &asked,
            &passed_over,
            counter,
            &table.fields[at].ty,
        )))
    }

    /// Which rows will find their keys taken, and so leave their numbers to the next.
    fn rehearse(&mut self, rows: &Chunk) -> Result<Vec<bool>> {
        let writer = &mut self.write[self.target].writer;
        let staged = writer.stage(rows, &self.keys)?;
        let is_taken = |row| {
            let is_taken = writer.duplicate(&staged, row, None).is_some();
            if !is_taken {
                writer.accept(&staged, row);
            }
            is_taken
        };
        let taken = (0..rows.rows() as u32).map(is_taken).collect();
        writer.settle(false);
        Ok(taken)
    }

    /// What `LAST_INSERT_ID()` becomes.
    pub fn first_generated(&self) -> Option<u64> {
        self.numbering
            .first_generated()
            .filter(|_| self.affected > 0)
    }

    /// How many rows there were, and how many of them were duplicates.
    pub fn counts(&self) -> (usize, usize) {
        match self.duplicates {
            Duplicates::Refuse => (self.records, self.records - self.affected),
            _ => (self.records, self.displaced),
        }
    }

    /// A statement of one row reports no counts.
    pub fn outcome(&self, is_single_row: bool) -> Outcome {
        let ((records, duplicates), warnings) = (self.counts(), self.write.session.warning_count());
        let info = (!is_single_row)
            .then(|| format!("Records: {records}  Duplicates: {duplicates}  Warnings: {warnings}"));
        let found = if self.write.session.counts_found_rows {
            self.unchanged
        } else {
            0
        };
        Outcome::Done {
            affected_rows: (self.affected + found) as u64,
            last_insert_id: if self.affected > 0 {
                self.numbering.insert_id()
            } else {
                0
            },
            info: info.unwrap_or_default(),
        }
    }

    pub fn check_width(expected: usize, values: usize, row_number: usize) -> Result<()> {
        if values == expected {
            return Ok(());
        }
        let message = format!("Column count doesn't match value count at row {row_number}");
        Err(Error::new(Code::WRONG_VALUE_COUNT_ON_ROW, message))
    }
}

fn own_columns(rows: &Chunk, width: usize) -> Chunk {
    Chunk::new(rows.columns()[..width].to_vec(), rows.rows())
}

/// Whole, numbered rows whose keys are being settled.
struct Batch<'b, 'a> {
    write: &'b mut Write<'a>,
    target: TargetId,
    converter: &'b mut Converter<'a>,
    duplicates: &'b mut Duplicates<'a>,
    rows: Chunk,
    settled: Settled,
}

impl Batch<'_, '_> {
    /// Gives the number of affected rows, as MySQL counts them.
    fn settle(&mut self, keys: &[usize]) -> Result<usize> {
        let own = own_columns(&self.rows, self.converter.table().fields.len());
        let staged = self.write[self.target].writer.stage(&own, keys)?;
        let outcome = (0..own.rows() as u32).try_for_each(|row| self.place(&staged, row));
        let outcome = self.finish_pairs().and(outcome);
        let accepted = own.select(&self.settled.accepted);
        self.write.check_parents(self.target, &accepted, None)?;
        let weight = match self.duplicates {
            Duplicates::Update(_) => 2,
            _ => 1,
        };
        outcome.map(|()| accepted.rows() + weight * self.settled.displaced)
    }

    #[inline]
    fn place(&mut self, staged: &Staged, row: u32) -> Result<()> {
        let target = self.target;
        while let Some((key, holder)) = self.write[target].writer.duplicate(staged, row, None) {
            match self.duplicates {
                Duplicates::Refuse => {
                    return self
                        .write
                        .refuse(self.write.duplicate(target, key, &self.rows, row));
                }
                Duplicates::Replace => self.replace(row, key, holder)?,
                Duplicates::Update(_) if self.settled.holders.contains(&holder) => {
                    self.finish_pairs()?
                }
                Duplicates::Update(upsert) => {
                    let moves_keys = upsert.moves_keys;
                    self.settled.holders.insert(holder);
                    self.settled.paired.push((row, holder));
                    // Otherwise updates can wait, since no later row's fate depends on them.
                    return if moves_keys {
                        self.finish_pairs()
                    } else {
                        Ok(())
                    };
                }
            }
        }
        self.write[target].writer.accept(staged, row);
        self.settled.accepted.push(row);
        Ok(())
    }

    fn replace(&mut self, row: u32, key: usize, holder: RowId) -> Result<()> {
        self.settled.displaced += self.write.delete_rows(self.target, &[holder])?;
        // Here MySQL updates the row in place, and does not count that if nothing changes.
        let is_last_key = self.converter.table().unique_keys().nth(key + 1).is_none();
        if is_last_key && !self.write.is_referenced(self.target) {
            self.settled.paired.push((row, holder));
        }
        Ok(())
    }

    fn finish_pairs(&mut self) -> Result<()> {
        let (rows, holders): (Vec<u32>, Vec<RowId>) =
            take(&mut self.settled.paired).into_iter().unzip();
        self.settled.holders.clear();
        if rows.is_empty() {
            return Ok(());
        }
        let all: Vec<usize> = (0..self.converter.table().fields.len()).collect();
        let old = self.write[self.target].writer.fetch(&holders, &all)?;
        let given = self.rows.take(&rows);
        if let Duplicates::Update(upsert) = self.duplicates {
            let new = upsert.apply(&old, &given)?;
            let changed = self.write.update_rows(self.target, &holders, &old, &new)?;
            self.settled.displaced += changed;
            self.settled.unchanged += rows.len() - changed;
        } else {
            self.settled.displaced -= rows.len() - differing_rows(&old, &given).len();
        }
        Ok(())
    }
}
