//! INSERT and REPLACE.

use porpoise_planner::BoundQuery;
use porpoise_storage::catalog::{Entry, Name};
use porpoise_storage::table::Table;
use porpoise_syntax::ast::{
    ColumnName, Ident, Insert, InsertSource, OnDuplicate, Query, QueryBody, SelectItem,
};
use porpoise_types::{Code, Error, Result};

use super::query;
use crate::write::{Converter, Duplicates, Inserter, Upsert, Values, Write};
use crate::{Outcome, Session};

pub(super) fn run(session: &mut Session, insert: &Insert) -> Result<Outcome> {
    let (outcome, first_generated) = write(session, insert)?;
    if let Some(id) = first_generated {
        session.diagnostics.context.effects.lock().last_insert_id = None;
        session.last_insert_id = id;
    }
    Ok(outcome)
}

fn write(session: &Session, insert: &Insert) -> Result<(Outcome, Option<u64>)> {
    let (name, mut write) = (
        session.qualify(&insert.table)?,
        Write::new(session, insert.ignore),
    );
    let target = write.open(&name)?;
    let table = write.definition(target);
    let converter = || Converter::new(session, &name, table.clone());
    let (inserter, rows) = match &insert.source {
        InsertSource::Values(rows) => {
            let positions = given_positions(&converter(), insert)?;
            let (values, rows) = (Values::new(rows, &positions)?, Some(rows.row_ends.len()));
            let duplicates = duplicates(insert, converter(), &positions, None)?;
            let mut inserter = Inserter::new(write, target, duplicates, rows);
            values.insert(&mut inserter)?;
            (inserter, rows)
        }
        InsertSource::Query(query) => {
            let positions = positions(&converter(), &insert.columns)?;
            positions
                .iter()
                .try_for_each(|&at| converter().check_assignable(at))?;
            let mut bound = query::bind(session, query)?;
            Inserter::check_width(positions.len(), bound.columns.len(), 1)?;
            let duplicates =
                duplicates(insert, converter(), &positions, None).or_else(|error| {
                    let wider = with_all_columns(query).filter(|_| error.code() == Code::BAD_FIELD);
                    bound = wider
                        .and_then(|it| query::bind(session, &it).ok())
                        .ok_or(error)?;
                    duplicates(insert, converter(), &positions, Some(&bound))
                })?;
            let mut inserter = Inserter::new(write, target, duplicates, None);
            inserter.add_query(&positions, bound)?;
            (inserter, None)
        }
    };
    let done = (
        inserter.outcome(rows == Some(1)),
        inserter.first_generated(),
    );
    inserter.write.finish()?;
    Ok(done)
}

/// Checks the names and the numbers of values, and writes nothing.
pub(super) fn check(session: &Session, insert: &Insert) -> Result<()> {
    let name = session.qualify(&insert.table)?;
    let Entry::Table(table) = session.entry(&name)? else {
        return Ok(());
    };
    let converter = Converter::new(session, &name, table.definition().clone());
    let positions = given_positions(&converter, insert)?;
    match &insert.source {
        InsertSource::Values(rows) => {
            Values::new(rows, &positions)?.check(&converter)?;
            duplicates(insert, converter, &positions, None).map(drop)
        }
        InsertSource::Query(query) => {
            let columns = query::bind(session, query)?.columns;
            Inserter::check_width(positions.len(), columns.len(), 1)
        }
    }
}

/// The fields that the statement has values for, which with `VALUES ()` are none.
fn given_positions(converter: &Converter<'_>, insert: &Insert) -> Result<Vec<usize>> {
    match (&insert.source, &insert.columns[..]) {
        (InsertSource::Values(rows), []) if rows.row_ends.first() == Some(&0) => Ok(Vec::new()),
        (_, columns) => positions(converter, columns),
    }
}

/// Stores a query's rows in the fields at `positions` of a table that has no name yet.
pub(super) fn fill(
    mut write: Write<'_>,
    (name, table): (&Name, &Table),
    duplicates: Duplicates<'static>,
    positions: &[usize],
    query: BoundQuery,
) -> Result<(Table, Outcome)> {
    let target = write.adopt(name, table);
    let mut inserter = Inserter::new(write, target, duplicates, None);
    inserter.add_query(positions, query)?;
    let outcome = inserter.outcome(false);
    Ok((inserter.write.finish_adopted(target)?, outcome))
}

/// The fields that a list of columns names, or without one the visible fields.
pub(super) fn positions(converter: &Converter<'_>, columns: &[Ident]) -> Result<Vec<usize>> {
    let table = converter.table();
    if columns.is_empty() {
        return Ok((0..table.fields.len())
            .filter(|&at| !table.columns[at].invisible)
            .collect());
    }
    let mut positions = Vec::new();
    for name in columns {
        let (table, name) = (None, name.clone());
        let column = ColumnName { table, name };
        let position = converter.position(&column)?;
        if positions.contains(&position) {
            let message = format!("Column '{}' specified twice", column.name.name);
            return Err(Error::new(Code::FIELD_SPECIFIED_TWICE, message).at(column.name.span));
        }
        positions.push(position);
    }
    Ok(positions)
}

/// `query` has any columns beyond those for `positions` that the assignments may read.
fn duplicates<'a>(
    insert: &Insert,
    converter: Converter<'a>,
    positions: &[usize],
    query: Option<&BoundQuery>,
) -> Result<Duplicates<'a>> {
    let (row_alias, assignments) = match &insert.on_duplicate {
        OnDuplicate::Fail => return Ok(Duplicates::Refuse),
        OnDuplicate::Replace => return Ok(Duplicates::Replace),
        OnDuplicate::Update {
            row_alias,
            assignments,
        } => (row_alias.as_ref(), assignments),
    };
    let further = query.map_or(&[][..], |query| &query.columns[positions.len()..]);
    let upsert = Upsert::new(converter, assignments, row_alias, positions, further)?;
    Ok(Duplicates::Update(Box::new(upsert)))
}

/// ON DUPLICATE KEY UPDATE may read the tables of a plain SELECT, so this selects them too.
fn with_all_columns(query: &Query) -> Option<Query> {
    let mut query = query.clone();
    match &mut query.body {
        QueryBody::Select(select) if !select.distinct && select.group_by.is_empty() => {
            select.items.push(SelectItem::Wildcard(None));
            Some(query)
        }
        _ => None,
    }
}
