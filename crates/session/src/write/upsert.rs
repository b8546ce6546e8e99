//! The assignments of ON DUPLICATE KEY UPDATE.

use porpoise_planner::{INSERTED, ResultColumn};
use porpoise_storage::table::Key;
use porpoise_syntax::ast::{ColumnAssignment, Ident};
use porpoise_types::{Code, Error, Result};
use porpoise_vector::Chunk;

use super::Converter;
use super::program::{Program, row_columns};

/// Its expressions read the old row, the row that was to be inserted, that again under its alias,
/// and any further columns of the query.
pub(crate) struct Upsert<'a> {
    converter: Converter<'a>,
    /// `None` is DEFAULT.
    assignments: Vec<(usize, Option<Program<'a>>)>,
    /// The fields that the alias stands for.
    aliased: Vec<usize>,
    /// Whether an update may change a unique key.
    pub(super) moves_keys: bool,
}

impl<'a> Upsert<'a> {
    /// `positions` are the fields for which the statement gives values.
    pub fn new(
        converter: Converter<'a>,
        assignments: &[ColumnAssignment],
        row_alias: Option<&(Ident, Vec<Ident>)>,
        positions: &[usize],
        further: &[ResultColumn],
    ) -> Result<Upsert<'a>> {
        let (name, table) = (converter.name(), converter.table());
        let mut columns = row_columns(name, &name.name, &table.fields);
        columns.extend(row_columns(name, INSERTED, &table.fields));
        let aliased = row_alias.map_or(Vec::new(), |_| positions.to_vec());
        if let Some((alias, names)) = row_alias {
            let all = row_columns(name, &alias.name, &table.fields);
            let chosen = aliased.iter().map(|&at| all[at].clone());
            columns.extend(renamed(chosen.collect(), names)?);
        }
        columns.extend_from_slice(further);

        let mut bound = Vec::new();
        for ColumnAssignment { column, value } in assignments {
            let at = converter.position(column)?;
            let program = value.as_ref().map(|value| {
                converter.check_assignable(at)?;
                Program::new(converter.session(), value, &table.fields[at].ty, &columns)
            });
            bound.push((at, program.transpose()?));
        }
        let may_change = |at: usize| {
            let traits = &table.columns[at];
            traits.is_generated() || traits.stamps_updates || bound.iter().any(|it| it.0 == at)
        };
        let mut key_columns = table.unique_keys().flat_map(Key::columns);
        let moves_keys = key_columns.any(|column| may_change(column.position));
        drop(key_columns);
        Ok(Upsert {
            converter,
            assignments: bound,
            aliased,
            moves_keys,
        })
    }

    /// The new versions of the `old` rows, each of which has the key of a `given` one.
    pub(super) fn apply(&mut self, old: &Chunk, given: &Chunk) -> Result<Chunk> {
        let (width, rows) = (old.columns().len(), old.rows());
        let (inserted, further) = given.columns().split_at(width);
        let aliased = given.project(&self.aliased);
        let mut columns = [old.columns(), inserted, aliased.columns(), further].concat();
        for (at, program) in &mut self.assignments {
            columns[*at] = match program {
                Some(program) => {
                    let values = program.evaluate(&Chunk::new(columns.clone(), rows))?;
                    self.converter.given(*at, &values, program.ty())?
                }
                None => self
                    .converter
                    .default(*at, &Chunk::new(columns[..width].to_vec(), rows))?,
            };
        }
        columns.truncate(width);
        let assigned: Vec<usize> = self.assignments.iter().map(|it| it.0).collect();
        self.converter
            .finish_update(old, Chunk::new(columns, rows), &assigned)
    }
}

fn renamed(mut columns: Vec<ResultColumn>, names: &[Ident]) -> Result<Vec<ResultColumn>> {
    if !names.is_empty() && names.len() != columns.len() {
        let message = "In definition of view, derived table or common table expression, SELECT \
                       list and column names list have different column counts";
        return Err(Error::new(Code::VIEW_WRONG_LIST, message));
    }
    for (column, name) in columns.iter_mut().zip(names) {
        column.field.name.clone_from(&name.name);
    }
    Ok(columns)
}
