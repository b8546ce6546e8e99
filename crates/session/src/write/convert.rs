//! Turning what a statement supplies into whole rows in a table's types.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use porpoise_planner::ResultColumn;
use porpoise_storage::catalog::Name;
use porpoise_storage::table::{ColumnDefault, Definition};
use porpoise_syntax::ast::{ColumnName, Expr};
use porpoise_types::temporal::DateTime;
use porpoise_types::{
    Code, Collation, DataType, Error, Field, Lane, Result, Settings, TextKind, Value, ValueRef,
    convert,
};
use porpoise_vector::{Chunk, Column, FlatBuilder};

use super::fit;
use super::program::{Program, row_columns};
use super::update::differing_rows;
use crate::Session;
use crate::diagnostics::Level;

pub(crate) struct Converter<'a> {
    session: &'a Session,
    name: Name,
    table: Arc<Definition>,
    /// For the row numbers in messages.
    pub rows_before: usize,
    /// Whether NULL for a NOT NULL column is an error, and not a warning.
    pub refuses_null: bool,
    /// Whether NULL for the AUTO_INCREMENT column asks for a number.
    pub(super) numbers_rows: bool,
    /// The expressions of defaults and generated columns, from their first use.
    programs: HashMap<usize, Program<'a>>,
    /// A column is complained of once for each reason, however many rows give cause.
    complaints: HashSet<(usize, Code)>,
}

impl<'a> Converter<'a> {
    pub fn new(session: &'a Session, name: &Name, table: Arc<Definition>) -> Converter<'a> {
        Converter {
            session,
            name: name.clone(),
            table,
            rows_before: 0,
            refuses_null: session.diagnostics.context.settings.sql_mode.strict,
            numbers_rows: false,
            programs: HashMap::new(),
            complaints: HashSet::new(),
        }
    }

    pub fn session(&self) -> &'a Session {
        self.session
    }

    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn table(&self) -> &Arc<Definition> {
        &self.table
    }

    pub fn position(&self, column: &ColumnName) -> Result<usize> {
        let qualifier = column.table.as_ref().map(|table| &table.name.name);
        let position = self.table.position(&column.name.name);
        let position = position.filter(|_| qualifier.is_none_or(|table| *table == self.name.name));
        position.ok_or_else(|| {
            let qualifier = qualifier.map_or(String::new(), |table| format!("{table}."));
            let message = format!(
                "Unknown column '{qualifier}{}' in 'field list'",
                column.name.name
            );
            Error::new(Code::BAD_FIELD, message).at(column.name.span)
        })
    }

    /// A generated column takes nothing but DEFAULT.
    pub fn check_assignable(&self, at: usize) -> Result<()> {
        if !self.table.columns[at].is_generated() {
            return Ok(());
        }
        let message = format!(
            "The value specified for generated column '{}' in table '{}' is not allowed.",
            self.table.fields[at].name, self.name.name
        );
        Err(Error::new(Code::VALUE_FOR_GENERATED_COLUMN, message))
    }

    /// A row for which no column is given yet.
    pub fn blank(&self) -> Vec<Option<Column>> {
        vec![None; self.table.fields.len()]
    }

    /// Converts values of type `from` for the field at `at`.
    pub fn given(&mut self, at: usize, column: &Column, from: &DataType) -> Result<Column> {
        let to = &self.table.fields[at].ty;
        if (self.takes_null(at) || !fit::has_null(column))
            && let Some(stored) = fit::as_stored(column, from, to)
        {
            return Ok(stored);
        }
        let mut stored = FlatBuilder::new(to.lane());
        for row in 0..column.len() {
            stored.push(self.value(at, column.get(row), from, row)?.as_ref());
        }
        Ok(stored.finish().into())
    }

    /// Converts one value, for the given row of the batch.
    pub fn value(
        &mut self,
        at: usize,
        value: ValueRef<'_>,
        from: &DataType,
        row: usize,
    ) -> Result<Value> {
        let field = &self.table.fields[at];
        if value == ValueRef::Null && !self.takes_null(at) {
            let error = Error::new(
                Code::BAD_NULL,
                format!("Column '{}' cannot be null", field.name),
            );
            return self.make_do(at, error, self.refuses_null);
        }
        let diagnostics = &self.session.diagnostics;
        let settings = &diagnostics.context.settings;
        // What strict mode lets pass, such as rounding, is a mere note.
        let level = match settings.sql_mode.strict {
            true => Level::Note,
            false => Level::Warning,
        };
        let warn = &mut |flaw| diagnostics.raise(level, flaw);
        convert::assign(
            value,
            from,
            field,
            self.rows_before + row + 1,
            settings,
            warn,
        )
    }

    /// The rows as far as they are given. Other columns have their defaults, if those are constant.
    pub fn so_far(&self, given: &[Option<Column>], rows: usize) -> Chunk {
        let settings = &self.session.diagnostics.context.settings;
        let column = |(at, column): (usize, &Option<Column>)| {
            column.clone().unwrap_or_else(|| {
                let Field { ty, nullable, .. } = &self.table.fields[at];
                let otherwise = if *nullable {
                    Value::Null
                } else {
                    zero_value(ty)
                };
                let value = default_of(&self.table, at, settings).unwrap_or(otherwise);
                Column::constant(ty.lane(), value.as_ref(), rows)
            })
        };
        Chunk::new(given.iter().enumerate().map(column).collect(), rows)
    }

    /// Gives the other columns their defaults, and computes the generated ones.
    pub fn complete(&mut self, given: Vec<Option<Column>>, rows: usize) -> Result<Chunk> {
        let mut whole = self.so_far(&given, rows);
        for (at, column) in given.iter().enumerate() {
            let traits = &self.table.columns[at];
            let is_computed = traits.is_generated()
                || (column.is_none() && !matches!(traits.default, ColumnDefault::Value(_)));
            if is_computed {
                whole = with_column(self.default(at, &whole)?, at, whole);
            }
        }
        Ok(whole)
    }

    /// What DEFAULT gives a column of these rows.
    pub fn default(&mut self, at: usize, rows: &Chunk) -> Result<Column> {
        let (table, settings) = (
            self.table.clone(),
            &self.session.diagnostics.context.settings,
        );
        let field = &table.fields[at];
        let value = match &table.columns[at].default {
            ColumnDefault::Expr(expr) | ColumnDefault::Generated { expr, .. } => {
                return self.computed(at, expr, rows);
            }
            ColumnDefault::AutoIncrement if self.numbers_rows => Value::Null,
            ColumnDefault::Missing if matches!(field.ty, DataType::Enum(_)) && !field.nullable => {
                Value::int(1)
            }
            _ => match default_of(&table, at, settings) {
                Ok(value) => value,
                Err(error) => self.make_do(at, error, settings.sql_mode.strict)?,
            },
        };
        Ok(Column::constant(
            field.ty.lane(),
            value.as_ref(),
            rows.rows(),
        ))
    }

    fn computed(&mut self, at: usize, expr: &Expr, rows: &Chunk) -> Result<Column> {
        let mut program = match self.programs.remove(&at) {
            Some(program) => program,
            None => Program::stored(
                self.session,
                expr,
                &self.table.fields[at].ty,
                &self.columns(),
            )?,
        };
        let stored = self.given(at, &program.evaluate(rows)?, program.ty());
        self.programs.insert(at, program);
        stored
    }

    /// Prepares an expression over the table's rows, whose value is for the field at `at`.
    pub(super) fn program(&self, at: usize, expr: &Expr) -> Result<Program<'a>> {
        Program::new(
            self.session,
            expr,
            &self.table.fields[at].ty,
            &self.columns(),
        )
    }

    fn columns(&self) -> Vec<ResultColumn> {
        row_columns(&self.name, &self.name.name, &self.table.fields)
    }

    pub(super) fn regenerate(&mut self, mut rows: Chunk) -> Result<Chunk> {
        for at in 0..self.table.fields.len() {
            if self.table.columns[at].is_generated() {
                rows = with_column(self.default(at, &rows)?, at, rows);
            }
        }
        Ok(rows)
    }

    /// Adds to an UPDATE's assignments what follows from them: the time, in the rows that change,
    /// and the generated columns.
    pub fn finish_update(
        &mut self,
        old: &Chunk,
        mut new: Chunk,
        assigned: &[usize],
    ) -> Result<Chunk> {
        let settings = &self.session.diagnostics.context.settings;
        for (at, traits) in self.table.columns.iter().enumerate() {
            if traits.stamps_updates && !assigned.contains(&at) {
                let now = now(&self.table.fields[at].ty, settings);
                let choices = [
                    old.columns()[at].clone(),
                    Column::constant(Lane::Exact, now.as_ref(), 1),
                ];
                let mut picks = porpoise_vector::selection::all(old.rows());
                for row in differing_rows(&old.project(assigned), &new.project(assigned)) {
                    picks[row as usize] = old.rows() as u32;
                }
                new = with_column(Column::concat(Lane::Exact, &choices).take(&picks), at, new);
            }
        }
        self.regenerate(new)
    }

    fn takes_null(&self, at: usize) -> bool {
        let is_numbered = matches!(self.table.columns[at].default, ColumnDefault::AutoIncrement);
        self.table.fields[at].nullable || (is_numbered && self.numbers_rows)
    }

    /// A NOT NULL column without a value gets zero, unless that is refused.
    fn make_do(&mut self, at: usize, complaint: Error, is_refused: bool) -> Result<Value> {
        if is_refused {
            return Err(complaint);
        }
        if self.complaints.insert((at, complaint.code())) {
            self.session.diagnostics.raise(Level::Warning, complaint);
        }
        Ok(zero_value(&self.table.fields[at].ty))
    }
}

fn with_column(column: Column, at: usize, chunk: Chunk) -> Chunk {
    let (rows, mut columns) = (chunk.rows(), chunk.into_columns());
    columns[at] = column;
    Chunk::new(columns, rows)
}

/// A column's default, if it is the same for every row.
pub(crate) fn default_of(table: &Definition, at: usize, settings: &Settings) -> Result<Value> {
    let Field { name, ty, .. } = &table.fields[at];
    match &table.columns[at].default {
        ColumnDefault::Value(value) => Ok(value.clone()),
        ColumnDefault::Now => Ok(now(ty, settings)),
        ColumnDefault::AutoIncrement => Ok(zero_value(ty)),
        ColumnDefault::Missing => {
            let message = format!("Field '{name}' doesn't have a default value");
            Err(Error::new(Code::NO_DEFAULT_FOR_FIELD, message))
        }
        ColumnDefault::Expr(_) | ColumnDefault::Generated { .. } => {
            let message = "DEFAULT function cannot be used with default value expressions";
            Err(Error::new(Code::DEFAULT_AS_VALUE, message))
        }
    }
}

/// The statement's time, cut to the digits of a TIMESTAMP or DATETIME column.
pub(super) fn now(ty: &DataType, settings: &Settings) -> Value {
    let cut = |digits: u8| settings.now - settings.now % 10_i64.pow(6 - u32::from(digits));
    match *ty {
        DataType::Timestamp(digits) => Value::int(cut(digits)),
        DataType::DateTime(digits) => {
            Value::int(DateTime::from_timestamp(cut(digits), &settings.time_zone).0)
        }
        _ => zero_value(ty),
    }
}

/// What MySQL calls a type's implicit default.
pub(crate) fn zero_value(ty: &DataType) -> Value {
    match (ty, ty.lane()) {
        (DataType::Json, _) => Value::bytes("null"),
        (DataType::Text(text), _)
            if text.kind == TextKind::Fixed && text.collation == Collation::Binary =>
        {
            Value::bytes(vec![0; text.length as usize])
        }
        (_, Lane::Bytes) => Value::bytes(""),
        (_, Lane::Real) => Value::Real(0.0),
        (_, Lane::Exact) => Value::int(0),
    }
}
