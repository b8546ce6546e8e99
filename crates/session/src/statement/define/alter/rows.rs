//! Bringing a table's rows under its new definition.

use std::sync::Arc;

use porpoise_exec::QueryStream;
use porpoise_functions::ColumnTable;
use porpoise_planner::logical::{Plan, Query, Scan, SortKey};
use porpoise_storage::table::{Check, ColumnDefault, Definition, KeyKind, KeyValue, Table};
use porpoise_syntax::ast::{AlterAction, OrderItem};
use porpoise_types::{Code, DataType, Error, Field, Result, TextKind, ValueRef};
use porpoise_vector::{Chunk, Column};

use super::Change;
use crate::diagnostics::Level;
use crate::statement::define::draft::length_bytes;
use crate::statement::define::locked::relabelled;
use crate::statement::define::walk::columns_of;
use crate::statement::{name, query};
use crate::write::{Converter, Duplicates, Inserter, Write, zero_value};

/// The position of each column to sort by, and whether it descends.
type Order = Vec<(usize, bool)>;

impl Change<'_> {
    /// The new table. It shares the old one's segments unless rows must be changed or checked.
    pub(super) fn apply(&self, old: &Table) -> Result<Table> {
        let (changed, order) = (self.changed_columns(), self.order()?);
        let checks = self.doubtful_checks(&changed);
        let is_untouched = self.kept_columns().all(|(at, source)| at == source)
            && !changed.contains(&true)
            && checks.is_empty()
            && order.is_empty();
        let table = match is_untouched
            .then(|| old.redefined(self.new.clone()))
            .flatten()
        {
            Some(table) => table,
            None => self.copy(old, self.for_copying(&changed, checks), &order)?,
        };
        self.check_new_foreign_keys(&table)?;
        self.set_counter(old, &table)?;
        Ok(table)
    }

    fn order(&self) -> Result<Order> {
        let asked = self
            .statement
            .actions
            .iter()
            .find_map(|action| match action {
                AlterAction::OrderBy(items) => Some(items),
                _ => None,
            });
        if asked.is_some() && self.new.keys.iter().any(|key| key.kind == KeyKind::Primary) {
            let message = format!(
                "ORDER BY ignored as there is a user-defined clustered index in the table '{}'",
                self.name.name
            );
            self.session
                .diagnostics
                .raise(Level::Warning, Error::new(Code::INTERNAL, message));
        } else if let Some(items) = asked {
            let key = |item: &OrderItem| {
                let column = columns_of(&item.expr).concat();
                let unknown = || name::unknown_column(&column, "order clause");
                Ok((
                    self.old.position(&column).ok_or_else(unknown)?,
                    item.descending,
                ))
            };
            return items.iter().map(key).collect();
        }
        // InnoDB numbers rows in the order of their key, in which it keeps them.
        let numbers = (0..self.new.fields.len()).any(|at| self.numbers(at));
        let key = self.old.clustered_key().filter(|_| numbers);
        let parts = key.into_iter().flat_map(|key| &key.parts);
        let columns = parts.filter_map(|part| match part.value {
            KeyValue::Column(column) => Some((column.position, part.descending)),
            KeyValue::Expr(_) => None,
        });
        Ok(columns.collect())
    }

    /// The new definition, but one that computes and checks only what the change calls for.
    fn for_copying(&self, changed: &[bool], checks: Vec<Check>) -> Definition {
        let mut table = Definition {
            checks,
            ..self.new.clone()
        };
        for (at, (field, traits)) in table.fields.iter().zip(&mut table.columns).enumerate() {
            match traits.default {
                ColumnDefault::Generated { .. } if !changed[at] => {
                    traits.default = ColumnDefault::Missing
                }
                ColumnDefault::AutoIncrement if !self.numbers(at) => {
                    traits.default = ColumnDefault::Missing
                }
                ColumnDefault::Missing if !matches!(field.ty, DataType::Enum(_)) => {
                    traits.default = ColumnDefault::Value(zero_value(&field.ty));
                }
                _ => {}
            }
        }
        table
    }

    fn copy(&self, old: &Table, working: Definition, order: &Order) -> Result<Table> {
        let session = self.session;
        if old.rows() == 0 {
            return Ok(session
                .work()
                .new_table(self.new.clone(), old.is_temporary()));
        }
        self.check_zero_values()?;
        let is_copied = |&(at, _): &(usize, usize)| !working.columns[at].is_generated();
        let (targets, sources): (Vec<usize>, Vec<usize>) =
            self.kept_columns().filter(is_copied).unzip();
        let empty = session.work().new_table(working, old.is_temporary());
        empty.counter().set(
            self.statement
                .options
                .auto_increment
                .unwrap_or(1)
                .max(1)
                .into(),
        );
        let mut write = Write::new(session, false);
        write.enforces_foreign_keys = false;
        let target = write.adopt(self.name, &empty);
        let mut inserter = Inserter::new(write, target, Duplicates::Refuse, None);
        // Where MySQL copies nothing, it does not look at the values that stay either.
        let (changed, copies) = (self.changed_columns(), self.makes_mysql_copy());
        let mut stream = self.scan(old, &sources, order)?;
        while let Some(chunk) = stream.next_chunk()? {
            inserter.add(0..chunk.rows(), &mut |converter, rows| {
                let (given, mut row) = (chunk.slice(rows.start, rows.len()), converter.blank());
                for ((column, &at), &source) in given.columns().iter().zip(&targets).zip(&sources) {
                    row[at] = Some(match copies || changed[at] {
                        true => self.convert(converter, at, column, &self.old.fields[source].ty)?,
                        false => column.clone(),
                    });
                }
                converter.complete(row, rows.len())
            })?;
        }
        relabelled(&inserter.write.finish_adopted(target)?, self.new.clone())
    }

    /// A new column without a default is filled with zeros, which not every type has.
    fn check_zero_values(&self) -> Result<()> {
        let mode = self.session.diagnostics.context.settings.sql_mode;
        for (at, Field { name, ty, .. }) in self.new.fields.iter().enumerate() {
            let (kind, zero) = match ty {
                _ if self.sources[at].is_some()
                    || self.new.columns[at].default != ColumnDefault::Missing =>
                {
                    continue;
                }
                DataType::Geometry => return Err(invalid_use_of_null()),
                DataType::Date => ("date", "0000-00-00"),
                DataType::DateTime(_) => ("datetime", "0000-00-00 00:00:00"),
                _ => continue,
            };
            if mode.strict && mode.no_zero_date {
                let message =
                    format!("Incorrect {kind} value: '{zero}' for column '{name}' at row 1");
                return Err(Error::new(Code::TRUNCATED_WRONG_VALUE, message));
            }
        }
        Ok(())
    }

    /// As an INSERT would, but with the errors that ALTER TABLE has for the same faults.
    fn convert(
        &self,
        converter: &mut Converter<'_>,
        at: usize,
        column: &Column,
        from: &DataType,
    ) -> Result<Column> {
        let Field { name, ty, .. } = &self.new.fields[at];
        converter.given(at, column, from).map_err(|error| {
            let is_shortened = matches!((from, ty), (DataType::Text(from), DataType::Text(to))
                if [from.kind, to.kind] == [TextKind::Varying; 2]
                    && from.collation == to.collation
                    && length_bytes(from) == length_bytes(to));
            match error.code() {
                Code::BAD_NULL if !self.makes_mysql_copy() => return invalid_use_of_null(),
                Code::BAD_NULL => {}
                Code::DATA_TOO_LONG if is_shortened => {}
                _ => return error,
            }
            // The error that is reported comes from a batch of one row.
            let row = converter.rows_before + 1;
            Error::new(
                Code::DATA_TRUNCATED,
                format!("Data truncated for column '{name}' at row {row}"),
            )
        })
    }

    /// This comes after all rows are in, since a parent may follow its child in the same table.
    fn check_new_foreign_keys(&self, table: &Table) -> Result<()> {
        let foreign_keys = self.new.foreign_keys[self.kept_foreign_keys..].to_vec();
        if foreign_keys.is_empty() || !self.session.system.foreign_key_checks {
            return Ok(());
        }
        let mut write = Write::new(self.session, false);
        let only_new = relabelled(
            table,
            Definition {
                foreign_keys,
                ..self.new.clone()
            },
        )?;
        let target = write.adopt(self.name, &only_new);
        let all: Vec<usize> = (0..self.new.fields.len()).collect();
        let mut stream = self.scan(table, &all, &Order::new())?;
        while let Some(chunk) = stream.next_chunk()? {
            write.check_parents(target, &chunk, None)?;
        }
        Ok(())
    }

    /// The counter stays as it was, unless it is set or new. It never falls to a number in use.
    fn set_counter(&self, old: &Table, new: &Table) -> Result<()> {
        let Some(at) = self.new.auto_increment() else {
            return Ok(());
        };
        let asked = self.statement.options.auto_increment;
        if asked.is_none() && !self.numbers(at) {
            new.counter().set(old.counter().get());
            return Ok(());
        }
        let mut next = i128::from(asked.unwrap_or(1).max(1));
        let mut stream = self.scan(new, &[at], &Order::new())?;
        while let Some(chunk) = stream.next_chunk()? {
            next = next.max(greatest(&chunk) + 1);
        }
        new.counter().set(next);
        Ok(())
    }

    /// Some columns of a table, which need not have a name.
    fn scan(&self, table: &Table, positions: &[usize], order: &Order) -> Result<QueryStream> {
        let (alias, mut columns) = (self.name.name.clone(), ColumnTable::default());
        let fields = table.definition().fields.iter();
        let ids: Vec<_> = fields
            .map(|it| columns.add(&it.name, it.ty.clone()))
            .collect();
        let mut root = Plan::Scan(Scan {
            source: Arc::new(table.clone()).source(&alias),
            alias,
            columns: ids.iter().copied().zip(0..).collect(),
        });
        if !order.is_empty() {
            let key = |&(at, descending): &(usize, bool)| SortKey {
                column: ids[at],
                descending,
                collation: None,
            };
            let (input, keys) = (Box::new(root), order.iter().map(key).collect());
            root = Plan::Sort { input, keys };
        }
        let (output, shared) = (positions.iter().map(|&at| ids[at]).collect(), Vec::new());
        query::start(
            self.session,
            Query {
                subqueries: Vec::new(),
                root,
                output,
                shared,
                columns,
            },
        )
    }
}

fn greatest(numbers: &Chunk) -> i128 {
    let number = |row| match numbers.columns()[0].get(row) {
        ValueRef::Exact(number) => number.as_i128(),
        _ => 0,
    };
    (0..numbers.rows()).map(number).max().unwrap_or(0)
}

fn invalid_use_of_null() -> Error {
    Error::new(Code::INVALID_USE_OF_NULL, "Invalid use of NULL value")
}
