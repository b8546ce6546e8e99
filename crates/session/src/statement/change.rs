//! UPDATE and DELETE: a query finds the rows, and a write changes them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use porpoise_planner::{BoundChange, ChangedTable, ResultColumn, bind_delete, bind_update};
use porpoise_storage::catalog::Name;
use porpoise_storage::store::LockMode;
use porpoise_storage::table::{Definition, KeyPart, RowId, RowSet};
use porpoise_syntax::ast::{
    Chosen, ColumnName, Delete, Expr, ExprKind, Ident, OrderItem, TableRef, Update,
};
use porpoise_types::{Error, Result, Span};
use porpoise_vector::{Chunk, selection};

use super::query;
use crate::scope::Scope;
use crate::write::{Converter, TargetId, Write, in_order};
use crate::{Outcome, Session};

pub(super) fn delete(session: &Session, delete: &Delete) -> Result<Outcome> {
    let mut write = Write::new(session, delete.ignore);
    let (bound, targets) = prepare(session, &mut write, &|scope| {
        let mut delete = Cow::Borrowed(delete);
        if let Some(order) = key_order(session, &delete.rows, |_| false) {
            delete.to_mut().rows.order_by = order;
        }
        bind_delete(&delete, scope, &session.diagnostics.context)
    })?;
    let (mut stream, mut deleted) = (query::start(session, bound.query.query)?, 0);
    while let Some(chunk) = stream.next_chunk()? {
        for (table, &target) in bound.tables.iter().zip(&targets) {
            let rows: Vec<RowId> = row_ids(&chunk, table).into_iter().flatten().collect();
            deleted += write.delete(target, &rows)?;
        }
    }
    session.diagnostics.check_strict()?;
    write.finish()?;
    Ok(Outcome::affected(deleted as u64))
}

pub(super) fn update(session: &Session, update: &Update) -> Result<Outcome> {
    let mut write = Write::new(session, update.ignore);
    let (bound, targets) = prepare(session, &mut write, &|scope| {
        let mut ordered = Cow::Borrowed(update);
        if let Some(order) = key_order(session, &update.rows, |table| assigns_keys(update, table)) {
            ordered.to_mut().rows.order_by = order;
        }
        bind_update(&ordered, scope, &session.diagnostics.context)
    })?;
    let BoundChange { query, tables } = bound;
    let mut updaters = Vec::new();
    for (table, target) in tables.into_iter().zip(targets) {
        updaters.push(Updater::new(
            session,
            &write,
            table,
            target,
            &query.columns,
        )?);
    }
    let mut stream = query::start(session, query.query)?;
    while let Some(chunk) = stream.next_chunk()? {
        session.diagnostics.check_strict()?;
        for updater in &mut updaters {
            updater.add(&mut write, &chunk)?;
        }
    }
    session.diagnostics.check_strict()?;
    write.finish()?;

    let matched: usize = updaters.iter().map(|it| it.matched).sum();
    let changed: usize = updaters.iter().map(|it| it.changed).sum();
    let warnings = session.warning_count();
    Ok(Outcome::Done {
        affected_rows: if session.counts_found_rows {
            matched
        } else {
            changed
        } as u64,
        last_insert_id: 0,
        info: format!("Rows matched: {matched}  Changed: {changed}  Warnings: {warnings}"),
    })
}

/// Only binding tells which tables change, but they must be locked before they are read. So it is
/// bound again until what it read is what the write starts from.
fn prepare(
    session: &Session,
    write: &mut Write<'_>,
    bind: &dyn Fn(&Scope<'_>) -> Result<BoundChange>,
) -> Result<(BoundChange, Vec<TargetId>)> {
    let name = |table: &ChangedTable| Name::new(&table.database, &table.table);
    let mut locked = BTreeMap::new();
    loop {
        let scope = Scope::with_row_ids(session);
        let bound = bind(&scope)?;
        let sources = scope.sources().into_iter().map(|name| (name, false));
        let changed = bound.tables.iter().map(|table| (name(table), true));
        let names: BTreeMap<Name, bool> = sources.chain(changed).collect();
        names
            .iter()
            .try_for_each(|(name, &changes)| match changes {
                true => session.lock_for_writing(name),
                false => session.lock_rows(name, LockMode::Shared, true),
            })?;
        if names == locked || scope.is_current() {
            let adopt = |table| Ok(write.adopt(&name(table), &*scope.table(&name(table))?));
            let targets = bound.tables.iter().map(adopt).collect::<Result<_>>()?;
            return Ok((bound, targets));
        }
        locked = names;
    }
}

fn row_ids(chunk: &Chunk, table: &ChangedTable) -> Vec<Option<RowId>> {
    let ids = chunk.columns()[table.row_id].to_flat();
    let numbers = ids.values().exact::<i64>();
    let id = |row: usize| (!ids.is_null(row)).then(|| RowId::from_number(numbers[row]));
    (0..ids.len()).map(id).collect()
}

/// Without ORDER BY, MySQL goes through a lone table by its primary key. That shows in which rows
/// a LIMIT picks, and in whether keys collide on the way.
fn key_order(
    session: &Session,
    rows: &Chosen,
    may_collide: impl Fn(&Definition) -> bool,
) -> Option<Vec<OrderItem>> {
    let ([TableRef::Named { name, .. }], []) = (&rows.from[..], &rows.order_by[..]) else {
        return None;
    };
    let name = session.qualify(name).ok()?;
    let entry = session.entry(&name).ok()?;
    let table = entry.as_table()?.definition();
    let refers_to_itself = table.foreign_keys.iter().any(|key| key.parent == name);
    let matters = rows.limit.is_some() || refers_to_itself || may_collide(table);
    let key = table.clustered_key().filter(|_| matters)?;
    let item = |(column, part): (_, &KeyPart)| OrderItem {
        expr: column_named(table, column),
        descending: part.descending,
    };
    let columns = key.columns().into_iter().map(|column| column.position);
    Some(columns.zip(&key.parts).map(item).collect())
}

fn column_named(table: &Definition, position: usize) -> Expr {
    let (name, span) = (table.fields[position].name.clone(), Span::default());
    let column = ColumnName {
        table: None,
        name: Ident { name, span },
    };
    let kind = ExprKind::Column(Box::new(column));
    Expr { kind, span }
}

fn assigns_keys(update: &Update, table: &Definition) -> bool {
    let assigned = update
        .assignments
        .iter()
        .map(|it| table.position(&it.column.name.name));
    let assigned: Vec<usize> = assigned.flatten().collect();
    let mut columns = table.unique_keys().flat_map(|key| key.columns());
    columns.any(|it| assigned.contains(&it.position) || table.columns[it.position].is_generated())
}

/// One of an UPDATE's tables.
struct Updater<'a> {
    table: ChangedTable,
    target: TargetId,
    columns: &'a [ResultColumn],
    converter: Converter<'a>,
    /// A row that a join gives several times is updated the first time.
    seen: RowSet,
    matched: usize,
    changed: usize,
}

impl<'a> Updater<'a> {
    fn new(
        session: &'a Session,
        write: &Write<'_>,
        table: ChangedTable,
        target: TargetId,
        columns: &'a [ResultColumn],
    ) -> Result<Updater<'a>> {
        let converter = Converter::new(session, write.name(target), write.definition(target));
        let mut given = table.assigned.iter().filter(|(_, value)| value.is_some());
        given.try_for_each(|&(at, _)| converter.check_assignable(at))?;
        Ok(Updater {
            table,
            target,
            columns,
            converter,
            seen: RowSet::default(),
            matched: 0,
            changed: 0,
        })
    }

    fn add(&mut self, write: &mut Write<'_>, chunk: &Chunk) -> Result<()> {
        let ids = row_ids(chunk, &self.table);
        let fresh = selection::matching(
            ids.iter()
                .map(|id| id.is_some_and(|id| self.seen.insert(id))),
        );
        let ids: Vec<RowId> = fresh.iter().filter_map(|&at| ids[at as usize]).collect();
        if ids.iter().any(|&id| !write.is_live(self.target, id)) {
            return Err(Error::unsupported(
                "an UPDATE that reaches a row by two ways",
            ));
        }
        let chunk = chunk.select(&fresh);
        let prepare = &mut |updater: &mut Self, rows: Range<usize>| {
            let versions = updater.versions(&chunk.slice(rows.start, rows.len()))?;
            Ok((rows, versions))
        };
        in_order(
            self,
            0..ids.len(),
            prepare,
            &mut |updater, (rows, [old, new])| {
                updater.matched += rows.len();
                updater.changed += write.update(updater.target, &ids[rows], &old, &new)?;
                Ok(())
            },
        )
    }

    /// The old and the new version of rows of the query.
    fn versions(&mut self, rows: &Chunk) -> Result<[Chunk; 2]> {
        self.converter.rows_before = self.matched;
        let mut columns = rows.columns()[self.table.old.clone()].to_vec();
        let old = Chunk::new(columns.clone(), rows.rows());
        for &(at, value) in &self.table.assigned {
            columns[at] = match value {
                Some(value) => self.converter.given(
                    at,
                    &rows.columns()[value],
                    &self.columns[value].field.ty,
                )?,
                None => self
                    .converter
                    .default(at, &Chunk::new(columns.clone(), rows.rows()))?,
            };
        }
        let assigned: Vec<usize> = self.table.assigned.iter().map(|it| it.0).collect();
        let new =
            self.converter
                .finish_update(&old, Chunk::new(columns, rows.rows()), &assigned)?;
        Ok([old, new])
    }
}
