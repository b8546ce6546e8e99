//! Turning what a statement supplies into whole rows in a table's types.

use std::collections::HashSet;

use porpoise_planner::ResultColumn;
use porpoise_storage::table::{ColumnDefault, Definition};
use porpoise_syntax::ast::Expr;
use porpoise_types::{
    Code, Collation, DataType, Error, Lane, Result, TextKind, Value, ValueRef, convert,
};
use porpoise_vector::{Chunk, Column, FlatBuilder};

use super::fit;
use crate::Session;
use crate::diagnostics::Level;
use crate::statement::query::evaluate_for;

pub(super) struct Store<'a> {
    session: &'a Session,
    table: &'a Definition,
    /// For each of the table's columns, its place among those supplied.
    sources: Vec<Option<usize>>,
    supplied: usize,
    /// A statement of one row refuses a misplaced NULL even in a lax mode.
    is_single_row: bool,
    rows: usize,
    /// A column is complained of once for each reason, however many rows give cause.
    complaints: HashSet<(usize, Code)>,
}

impl<'a> Store<'a> {
    pub fn new(
        session: &'a Session,
        table: &'a Definition,
        targets: Vec<usize>,
        is_single_row: bool,
    ) -> Store<'a> {
        let mut sources = vec![None; table.fields.len()];
        for (source, &target) in targets.iter().enumerate() {
            sources[target] = Some(source);
        }
        Store {
            session,
            table,
            sources,
            supplied: targets.len(),
            is_single_row,
            rows: 0,
            complaints: HashSet::new(),
        }
    }

    /// How many have been converted.
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn check_width(&self, values: usize, row_number: usize) -> Result<()> {
        if values == self.supplied {
            return Ok(());
        }
        let message = format!("Column count doesn't match value count at row {row_number}");
        Err(Error::new(Code::WRONG_VALUE_COUNT_ON_ROW, message))
    }

    /// Converts a row of VALUES, in which `None` is DEFAULT.
    pub fn row(&mut self, row: &[Option<Expr>]) -> Result<Vec<Value>> {
        let positions = 0..self.table.fields.len();
        let store = |at: usize| match self.sources[at].and_then(|source| row[source].as_ref()) {
            Some(expr) => self.computed(at, expr),
            None => self.default(at),
        };
        let values = positions.map(store).collect();
        self.rows += 1;
        values
    }

    /// Converts rows of a query's result.
    pub fn chunk(&mut self, chunk: &Chunk, described: &[ResultColumn]) -> Result<Chunk> {
        let positions = 0..self.table.fields.len();
        let store = |at: usize| match self.sources[at] {
            Some(source) => self.column(at, &chunk.columns()[source], &described[source].field.ty),
            None => {
                let lane = self.table.fields[at].ty.lane();
                Ok(Column::constant(
                    lane,
                    self.default(at)?.as_ref(),
                    chunk.rows(),
                ))
            }
        };
        let columns = positions.map(store).collect::<Result<_>>()?;
        self.rows += chunk.rows();
        Ok(Chunk::new(columns, chunk.rows()))
    }

    fn column(&mut self, at: usize, column: &Column, from: &DataType) -> Result<Column> {
        let to = &self.table.fields[at].ty;
        if fit::is_unchanged(column, from, to) && (self.takes_null(at) || !fit::has_null(column)) {
            return Ok(column.clone());
        }
        let mut stored = FlatBuilder::new(to.lane());
        for row in 0..column.len() {
            stored.push(self.value(at, column.get(row), from, row)?.as_ref());
        }
        Ok(stored.finish().into())
    }

    fn default(&mut self, at: usize) -> Result<Value> {
        let table = self.table;
        match &table.defaults[at] {
            ColumnDefault::Value(value) => Ok(value.clone()),
            ColumnDefault::Expr(expr) => self.computed(at, expr),
            ColumnDefault::Missing => {
                let name = &table.fields[at].name;
                let message = format!("Field '{name}' doesn't have a default value");
                self.make_do(at, Error::new(Code::NO_DEFAULT_FOR_FIELD, message))
            }
        }
    }

    fn computed(&mut self, at: usize, expr: &Expr) -> Result<Value> {
        let given = evaluate_for(self.session, expr, &self.table.fields[at].ty)?;
        self.session.diagnostics.check_strict()?;
        self.value(at, given.value.as_ref(), &given.ty, 0)
    }

    /// Converts a value for the row that is `ahead` rows past the next one.
    fn value(
        &mut self,
        at: usize,
        value: ValueRef<'_>,
        from: &DataType,
        ahead: usize,
    ) -> Result<Value> {
        let field = &self.table.fields[at];
        if value == ValueRef::Null && !self.takes_null(at) {
            let message = format!("Column '{}' cannot be null", field.name);
            let error = Error::new(Code::BAD_NULL, message);
            return if self.is_single_row {
                Err(error)
            } else {
                self.make_do(at, error)
            };
        }
        let diagnostics = &self.session.diagnostics;
        let settings = &diagnostics.context.settings;
        // What strict mode lets pass, such as rounding, is a mere note.
        let level = if settings.sql_mode.strict {
            Level::Note
        } else {
            Level::Warning
        };
        let warn = &mut |flaw| diagnostics.raise(level, flaw);
        convert::assign(value, from, field, self.rows + ahead + 1, settings, warn)
    }

    fn takes_null(&self, at: usize) -> bool {
        let is_numbered = self
            .table
            .auto_increment
            .is_some_and(|auto| auto.column == at);
        self.table.fields[at].nullable || is_numbered
    }

    /// A NOT NULL column without a value is an error in strict mode, and otherwise zero.
    fn make_do(&mut self, at: usize, complaint: Error) -> Result<Value> {
        let diagnostics = &self.session.diagnostics;
        if diagnostics.context.settings.sql_mode.strict {
            return Err(complaint);
        }
        if self.complaints.insert((at, complaint.code())) {
            diagnostics.raise(Level::Warning, complaint);
        }
        Ok(zero_value(&self.table.fields[at].ty))
    }
}

/// What MySQL calls a type's implicit default.
pub(in crate::statement) fn zero_value(ty: &DataType) -> Value {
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
