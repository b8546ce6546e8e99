//! CREATE TABLE.

mod column;
mod key;
mod selected;

use std::sync::Arc;

use porpoise_planner::{ResultColumn, bind_encoding};
use porpoise_storage::catalog::Entry;
use porpoise_storage::store::LockMode;
use porpoise_storage::table::{ColumnTraits, Definition, Table, TableOptions};
use porpoise_syntax::ast::{CreateTable, KeyDef, KeyKind};
use porpoise_types::{Code, Collation, Error, Result};

use crate::statement::{insert, name, query};
use crate::write::{Duplicates, Write};
use crate::{Outcome, Session};
use column::NewColumn;

/// InnoDB's limit.
const MAX_COLUMNS: usize = 1017;

pub(super) fn run(session: &Session, create: &CreateTable) -> Result<Outcome> {
    refuse_unsupported(create)?;
    let name = session.qualify(&create.name)?;
    name::check_table(&name.name)?;
    session.lock(&name, LockMode::Exclusive, true)?;
    let inherited = session.catalog().schema(&name.database)?.collation;
    if session.entry(&name).is_ok() {
        let error = name::table_exists(&name.name);
        session
            .diagnostics
            .fail_unless(create.if_not_exists, error)?;
        return Ok(Outcome::affected(0));
    }
    let (table, outcome) = build(session, create, inherited)?;
    session
        .work()
        .put(&name, Some(Entry::Table(Arc::new(table))));
    Ok(outcome)
}

fn refuse_unsupported(create: &CreateTable) -> Result<()> {
    let (mut columns, mut keys) = (create.columns.iter(), create.keys.iter());
    let is_special = |key: &KeyDef| matches!(key.kind, KeyKind::Fulltext | KeyKind::Spatial);
    let features = [
        (create.temporary, "CREATE TEMPORARY TABLE"),
        (create.like.is_some(), "CREATE TABLE ... LIKE"),
        (create.ignore || create.replace, "IGNORE and REPLACE"),
        (create.partitioning.is_some(), "PARTITION BY"),
        (!create.foreign_keys.is_empty(), "foreign keys"),
        (!create.checks.is_empty(), "CHECK constraints"),
        (keys.any(is_special), "FULLTEXT and SPATIAL indexes"),
        (
            columns.any(|c| {
                c.generated.is_some() || c.on_update.is_some() || c.invisible || c.srid.is_some()
            }),
            "generated and invisible columns, ON UPDATE and SRID",
        ),
    ];
    match features.iter().find(|(is_used, _)| *is_used) {
        Some((_, feature)) => Err(Error::unsupported(feature)),
        None => Ok(()),
    }
}

fn build(
    session: &Session,
    create: &CreateTable,
    inherited: Collation,
) -> Result<(Table, Outcome)> {
    let collation = bind_encoding(&create.options.encoding, inherited)?;
    let bound = create
        .query
        .as_ref()
        .map(|query| query::bind(session, query));
    let bound = bound.transpose()?;
    let selected = bound.as_ref().map_or(&[][..], |bound| &bound.columns);
    let definition = define(session, create, selected, collation)?;
    let width = definition.fields.len();
    let targets: Vec<_> = (width - selected.len()..width).collect();

    let table = session.work().new_table(definition, false);
    table
        .counter()
        .set(create.options.auto_increment.unwrap_or(1).max(1).into());
    let (write, name) = (Write::new(session, false), session.qualify(&create.name)?);
    match bound {
        Some(bound) => insert::fill(write, (&name, &table), Duplicates::Refuse, &targets, bound),
        None => Ok((table, Outcome::affected(0))),
    }
}

fn define(
    session: &Session,
    create: &CreateTable,
    selected: &[ResultColumn],
    collation: Collation,
) -> Result<Definition> {
    check_width(create.columns.len().max(selected.len()))?;
    name::check_columns(create.columns.iter().map(|column| &*column.name.name))?;
    name::check_columns(selected.iter().map(|column| &*column.field.name))?;
    let declare = |column| NewColumn::declared(session, column, collation, &create.keys);
    let mut columns: Vec<_> = create.columns.iter().map(declare).collect::<Result<_>>()?;

    // The query's columns come last. One that is also declared takes the declaration.
    for column in selected {
        let is_same = |other: &NewColumn| name::same(&other.field.name, &column.field.name);
        let column = match columns.iter().position(is_same) {
            Some(declared) => columns.remove(declared),
            None => selected::column(session, column, &create.keys),
        };
        columns.push(column);
    }
    check_width(columns.len())?;

    let keys = key::unique_keys(&create.keys, &columns)?;
    key::check_auto_increment(create, &columns)?;
    Ok(Definition {
        keys,
        foreign_keys: Vec::new(),
        checks: Vec::new(),
        options: TableOptions {
            collation,
            engine: "InnoDB".to_owned(),
            comment: String::new(),
            others: Vec::new(),
            partitioning: String::new(),
        },
        fields: columns.iter().map(|column| column.field.clone()).collect(),
        columns: columns
            .into_iter()
            .map(|column| ColumnTraits::plain(column.default))
            .collect(),
    })
}

fn check_width(columns: usize) -> Result<()> {
    match columns {
        0 => {
            let message = "A table must have at least one visible column.";
            Err(Error::new(Code::TABLE_WITHOUT_COLUMNS, message))
        }
        1..=MAX_COLUMNS => Ok(()),
        _ => Err(Error::new(Code::TOO_MANY_FIELDS, "Too many columns")),
    }
}
