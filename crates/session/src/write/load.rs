//! The records of LOAD DATA, as whole rows.

use std::ops::Range;

use porpoise_planner::ROW_VARIABLES;
use porpoise_storage::records::Records;
use porpoise_storage::table::{ColumnDefault, Definition};
use porpoise_syntax::ast::{ColumnAssignment, ColumnName, LoadData, LoadTarget};
use porpoise_types::text::Charset;
use porpoise_types::{Code, Collation, DataType, Error, Field, Lane, Result, Value, ValueRef};
use porpoise_vector::{Chunk, Column, Flat, FlatBuilder};

use super::convert::now;
use super::program::{Program, row_columns};
use super::{Converter, Inserter, fit, zero_value};
use crate::diagnostics::Level;
use crate::variables::Constant;

pub(crate) struct Loader<'a> {
    charset: Charset,
    /// The column for each field of a record, unless that goes to a variable.
    positions: Vec<Option<usize>>,
    variables: Vec<Variable>,
    /// They read the row so far, and then the variables. `None` is DEFAULT.
    assignments: Vec<(usize, Option<Program<'a>>)>,
}

struct Variable {
    name: String,
    /// Of the last field that goes to it.
    place: usize,
    latest: Option<Value>,
}

impl<'a> Loader<'a> {
    pub fn new(converter: &Converter<'a>, load: &LoadData, charset: Charset) -> Result<Loader<'a>> {
        let mut loader = Loader {
            charset,
            positions: Vec::new(),
            variables: Vec::new(),
            assignments: Vec::new(),
        };
        for target in &load.targets {
            loader.add_target(converter, target)?;
        }
        if load.targets.is_empty() {
            let columns = &converter.table().columns;
            let visible = (0..columns.len()).filter(|&at| !columns[at].invisible);
            loader.positions = visible.map(Some).collect();
        }
        loader.bind(converter, &load.assignments)?;
        Ok(loader)
    }

    fn add_target(&mut self, converter: &Converter<'_>, target: &LoadTarget) -> Result<()> {
        let position = match target {
            LoadTarget::Column(name) => {
                let (table, name) = (None, name.clone());
                Some(converter.position(&ColumnName { table, name })?)
            }
            LoadTarget::Variable(name) => {
                let name = name.name.to_lowercase();
                self.variables.retain(|earlier| earlier.name != name);
                self.variables.push(Variable {
                    name,
                    place: self.positions.len(),
                    latest: None,
                });
                None
            }
        };
        self.positions.push(position);
        Ok(())
    }

    fn bind(&mut self, converter: &Converter<'a>, assignments: &[ColumnAssignment]) -> Result<()> {
        let (name, fields) = (converter.name(), &converter.table().fields);
        let field = |variable: &Variable| Field {
            name: format!("@{}", variable.name),
            ty: variable_type(self.charset),
            nullable: true,
        };
        let variables: Vec<Field> = self.variables.iter().map(field).collect();
        let mut columns = row_columns(name, &name.name, fields);
        columns.extend(row_columns(name, ROW_VARIABLES, &variables));
        for ColumnAssignment { column, value } in assignments {
            let (at, session) = (converter.position(column)?, converter.session());
            let bind = |value| Program::new(session, value, &fields[at].ty, &columns);
            let program = value.as_ref().map(bind).transpose()?;
            self.assignments.push((at, program));
        }
        Ok(())
    }

    /// How many fields a record is to have.
    pub fn width(&self) -> usize {
        self.positions.len()
    }

    pub fn insert(&mut self, records: &Records, inserter: &mut Inserter<'a>) -> Result<()> {
        let count = records.widths.len();
        inserter.add(0..count, &mut |converter, rows| {
            self.convert(records, rows, converter)
        })?;
        for Variable { place, latest, .. } in &mut self.variables {
            *latest = Some(records.columns[*place].get(count - 1).to_value());
        }
        Ok(())
    }

    /// What the last record left in the variables.
    pub fn into_variables(self) -> Vec<(String, Constant)> {
        let constant = |Variable { name, latest, .. }| {
            let (value, ty) = (latest?, variable_type(self.charset));
            Some((name, Constant { value, ty }))
        };
        self.variables.into_iter().filter_map(constant).collect()
    }

    fn convert(
        &mut self,
        records: &Records,
        rows: Range<usize>,
        converter: &mut Converter<'a>,
    ) -> Result<Chunk> {
        let (count, widths) = (rows.len(), &records.widths[rows.clone()]);
        let decode = |texts: &Flat| decoded(texts.slice(rows.start, count), self.charset);
        let texts: Vec<Column> = records.columns.iter().map(decode).collect::<Result<_>>()?;
        let (mut row, ty) = (converter.blank(), text_type(self.charset));
        for (place, &at) in self.positions.iter().enumerate() {
            if let Some(at) = at {
                let absence = |row: usize| match widths[row] > place {
                    true => Absence::Null,
                    false => Absence::Missing,
                };
                row[at] = Some(stored(converter, at, (&texts[place], &ty), &absence)?);
            }
        }
        self.assign(&mut row, &texts, count, converter)?;
        for row in (0..count).filter(|&row| widths[row] > self.width()) {
            let number = converter.rows_before + row + 1;
            let message = format!(
                "Row {number} was truncated; it contained more data than there were input columns"
            );
            complain(converter, Error::new(Code::TOO_MANY_FIELDS_IN_ROW, message))?;
        }
        fill_defaultless(&mut row, count, converter.table());
        converter.complete(row, count)
    }

    fn assign(
        &mut self,
        row: &mut [Option<Column>],
        texts: &[Column],
        count: usize,
        converter: &mut Converter<'a>,
    ) -> Result<()> {
        for (at, program) in &mut self.assignments {
            let mut so_far = converter.so_far(row, count);
            let Some(program) = program else {
                row[*at] = Some(converter.default(*at, &so_far)?);
                continue;
            };
            for variable in &self.variables {
                so_far.push(texts[variable.place].clone());
            }
            let values = (&program.evaluate(&so_far)?, program.ty());
            row[*at] = Some(stored(converter, *at, values, &|_| Absence::Assigned)?);
        }
        Ok(())
    }
}

/// Why a row has no value for a column.
#[derive(Clone, Copy, PartialEq)]
enum Absence {
    /// The record ended too early.
    Missing,
    /// The file says NULL.
    Null,
    /// SET gave NULL.
    Assigned,
}

/// Converts values for the field at `at`, as a whole unless some need a closer look.
fn stored(
    converter: &mut Converter<'_>,
    at: usize,
    (column, from): (&Column, &DataType),
    absence: &dyn Fn(usize) -> Absence,
) -> Result<Column> {
    let (table, rows) = (converter.table(), 0..column.len());
    let takes_null = table.fields[at].nullable || table.auto_increment() == Some(at);
    let has_no_gaps = !fit::has_null(column)
        || (takes_null && rows.clone().all(|row| absence(row) != Absence::Missing));
    if has_no_gaps && is_well_formed(column.base(), from.collation().charset()) {
        return converter.given(at, column, from);
    }
    let mut stored = FlatBuilder::new(table.fields[at].ty.lane());
    for row in rows {
        let value = match (column.get(row), absence(row)) {
            (ValueRef::Null, why) if why == Absence::Missing || !takes_null => {
                substitute(converter, at, row, why)?
            }
            (value, _) => converter.value(at, value, from, row)?,
        };
        stored.push(value.as_ref());
    }
    Ok(stored.finish().into())
}

/// What a column gets for want of a value. That is not its default.
fn substitute(converter: &Converter<'_>, at: usize, row: usize, why: Absence) -> Result<Value> {
    let (table, number) = (converter.table(), converter.rows_before + row + 1);
    let Field { name, ty, nullable } = &table.fields[at];
    let is_stamped = matches!(ty, DataType::Timestamp(_)) && !nullable && why != Absence::Assigned;
    let complaint = match why {
        Absence::Null if is_stamped => None,
        Absence::Null => Some(Error::new(
            Code::NULL_TO_NOT_NULL,
            format!(
                "Column set to default value; NULL supplied to NOT NULL column '{name}' at row {number}"
            ),
        )),
        Absence::Missing => Some(Error::new(
            Code::TOO_FEW_FIELDS_IN_ROW,
            format!("Row {number} doesn't contain data for all columns"),
        )),
        Absence::Assigned => Some(Error::new(
            Code::BAD_NULL,
            format!("Column '{name}' cannot be null"),
        )),
    };
    complaint.map_or(Ok(()), |complaint| complain(converter, complaint))?;
    Ok(match &table.columns[at].default {
        _ if is_stamped => now(ty, &converter.session().diagnostics.context.settings),
        ColumnDefault::AutoIncrement => Value::Null,
        ColumnDefault::Value(default) if *default != Value::Null => zero_value(ty),
        _ if *nullable => Value::Null,
        _ => zero_value(ty),
    })
}

/// Unlike INSERT, LOAD DATA may leave out a column that has no default.
fn fill_defaultless(row: &mut [Option<Column>], count: usize, table: &Definition) {
    for ((column, field), traits) in row.iter_mut().zip(&table.fields).zip(&table.columns) {
        if column.is_none() && matches!(traits.default, ColumnDefault::Missing) {
            let value = match &field.ty {
                _ if field.nullable => Value::Null,
                DataType::Enum(_) => Value::int(1),
                ty => zero_value(ty),
            };
            *column = Some(Column::constant(field.ty.lane(), value.as_ref(), count));
        }
    }
}

fn complain(converter: &Converter<'_>, complaint: Error) -> Result<()> {
    let diagnostics = &converter.session().diagnostics;
    if diagnostics.context.settings.sql_mode.strict {
        return Err(complaint);
    }
    diagnostics.raise(Level::Warning, complaint);
    Ok(())
}

/// A byte that can start no character fails even under IGNORE. Other flaws are left to the column.
fn decoded(texts: Flat, charset: Charset) -> Result<Column> {
    if charset == Charset::Latin1 {
        let decoded = texts.values().strings().iter().map(|it| charset.decode(it));
        return Ok(Flat::new(
            decoded.collect::<porpoise_vector::Strings>(),
            texts.nulls().cloned(),
        )
        .into());
    }
    if !is_well_formed(&texts, charset) {
        for piece in (texts.values().strings().iter()).flat_map(<[u8]>::utf8_chunks) {
            if matches!(piece.invalid(), [0x80..=0xC1 | 0xF8..=0xFF, ..]) {
                let (name, valid) = (charset.name(), piece.valid());
                let message = format!("Invalid {name} character string: '{valid:.64}'");
                return Err(Error::new(Code::INVALID_CHARACTER_STRING, message));
            }
        }
    }
    Ok(texts.into())
}

fn is_well_formed(values: &Flat, charset: Charset) -> bool {
    let is_valid = |text: &[u8]| text.is_ascii() || charset.is_valid(text);
    values.values().lane() != Lane::Bytes || values.values().strings().iter().all(is_valid)
}

fn text_type(charset: Charset) -> DataType {
    DataType::long_text(charset.default_collation())
}

/// A variable holds text even if the file is binary.
fn variable_type(charset: Charset) -> DataType {
    match charset {
        Charset::Binary => DataType::long_text(Collation::DEFAULT),
        _ => text_type(charset),
    }
}
