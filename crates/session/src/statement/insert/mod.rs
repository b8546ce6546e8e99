//! INSERT.

mod fit;
mod store;

use porpoise_functions::Context;
use porpoise_planner::BoundQuery;
use porpoise_storage::catalog::Entry;
use porpoise_storage::table::{Definition, Numbering, Table, Writer};
use porpoise_syntax::ast::{
    Cell, Expr, ExprKind, Ident, Insert, InsertSource, Literal, OnDuplicate, ValueRows,
};
use porpoise_types::{Code, Error, Result};

use super::{name, query};
use crate::outcome::chunk_of;
use crate::{Outcome, Session};
use store::Store;
pub(super) use store::zero_value;

/// How many rows of VALUES are turned into columns at once.
const BATCH_ROWS: usize = 4096;

pub(super) fn run(session: &mut Session, insert: &Insert) -> Result<Outcome> {
    if insert.ignore || insert.on_duplicate != OnDuplicate::Fail {
        return Err(Error::unsupported(
            "IGNORE, REPLACE and ON DUPLICATE KEY UPDATE",
        ));
    }
    let (database, name) = session.qualify(&insert.table)?;
    let Entry::Table(table) = session.database.catalog().read().entry(database, name)? else {
        return Err(Error::unsupported("INSERT into a view"));
    };
    let targets = targets(table.definition(), insert)?;
    let written = match &insert.source {
        InsertSource::Values(rows) => {
            let rows = expressions(rows)?;
            Load::begin(session, &table, targets, Some(rows.len())).values(&rows)?
        }
        InsertSource::Query(query) => {
            // Bound once it is this writer's turn, so that it reads the table's latest rows.
            let load = Load::begin(session, &table, targets, None);
            load.query(query::bind(session, query)?)?
        }
    };
    if written.rows > 0 {
        session.transaction.record_write(session.system.autocommit);
    }
    if let Some(id) = written.numbering.first_generated() {
        session.last_insert_id = id;
    }
    Ok(written.outcome(session))
}

/// The rows as expressions, in which `None` is DEFAULT.
fn expressions(rows: &ValueRows) -> Result<Vec<Vec<Option<Expr>>>> {
    let expression = |cell: &Cell| {
        let literal = match *cell {
            Cell::Default => return Ok(None),
            Cell::Expr(ref expr) => return Ok(Some((**expr).clone())),
            Cell::Null => Literal::Null,
            Cell::Number { digits, scale } => {
                let sign = if digits < 0 { "-" } else { "" };
                let scale = usize::from(scale);
                let mut text = format!("{sign}{:01$}", digits.abs(), scale + 1);
                if scale > 0 {
                    text.insert(text.len() - scale, '.');
                }
                return porpoise_syntax::parse_expr(text.as_bytes()).map(Some);
            }
            Cell::Text { start, end } | Cell::Binary { start, end } => Literal::String {
                bytes: rows.text[start as usize..end as usize].into(),
                charset: matches!(cell, Cell::Binary { .. }).then(|| "binary".into()),
            },
        };
        let (kind, span) = (ExprKind::Literal(literal), Default::default());
        Ok(Some(Expr { kind, span }))
    };
    let starts = [0].iter().chain(&rows.row_ends);
    let row = |(&start, &end)| rows.cells[start..end].iter().map(expression).collect();
    starts.zip(&rows.row_ends).map(row).collect()
}

/// Stores a query's rows in the columns at `targets` of a new table.
pub(super) fn fill(
    session: &Session,
    table: &Table,
    targets: Vec<usize>,
    query: BoundQuery,
) -> Result<Outcome> {
    let written = Load::begin(session, table, targets, None).query(query)?;
    Ok(written.outcome(session))
}

/// The positions of the columns for which the statement gives values.
fn targets(table: &Definition, insert: &Insert) -> Result<Vec<usize>> {
    if insert.columns.is_empty() {
        let gives_none = matches!(&insert.source, InsertSource::Values(rows)
            if rows.row_ends.first() == Some(&0));
        let count = if gives_none { 0 } else { table.fields.len() };
        return Ok((0..count).collect());
    }
    let mut targets = Vec::new();
    for Ident { name, span } in &insert.columns {
        let mut fields = table.fields.iter();
        let Some(position) = fields.position(|field| name::same(&field.name, name)) else {
            let message = format!("Unknown column '{name}' in 'field list'");
            return Err(Error::new(Code::BAD_FIELD, message).at(*span));
        };
        if targets.contains(&position) {
            let message = format!("Column '{name}' specified twice");
            return Err(Error::new(Code::FIELD_SPECIFIED_TWICE, message).at(*span));
        }
        targets.push(position);
    }
    Ok(targets)
}

/// One statement's rows on their way into a table.
struct Load<'a> {
    session: &'a Session,
    table: &'a Definition,
    writer: Writer<'a>,
    store: Store<'a>,
}

struct Written {
    rows: usize,
    is_single_row: bool,
    numbering: Numbering,
}

impl<'a> Load<'a> {
    fn begin(
        session: &'a Session,
        table: &'a Table,
        targets: Vec<usize>,
        known_rows: Option<usize>,
    ) -> Load<'a> {
        let zero_is_a_value = session.system.modes.has("NO_AUTO_VALUE_ON_ZERO");
        Load {
            session,
            table: table.definition(),
            writer: table.writer(Numbering::new(known_rows, zero_is_a_value)),
            store: Store::new(session, table.definition(), targets, known_rows == Some(1)),
        }
    }

    fn values(mut self, rows: &[Vec<Option<Expr>>]) -> Result<Written> {
        for (row, number) in rows.iter().zip(1..) {
            self.store.check_width(row.len(), number)?;
        }
        let Context {
            settings, control, ..
        } = &*self.session.diagnostics.context;
        for batch in rows.chunks(BATCH_ROWS) {
            let mut stored = Vec::with_capacity(batch.len());
            let mut each = batch
                .iter()
                .map(|row| control.check().and_then(|()| self.store.row(row)));
            let converted = each.try_for_each(|row| row.map(|row| stored.push(row)));
            // The earliest mistake is the one to report, and it may be a duplicate key.
            self.writer
                .append(chunk_of(&self.table.fields, &stored), settings)?;
            converted?;
        }
        self.commit(rows.len() == 1)
    }

    fn query(mut self, BoundQuery { query, columns }: BoundQuery) -> Result<Written> {
        self.store.check_width(columns.len(), 1)?;
        let diagnostics = &self.session.diagnostics;
        let mut stream = query::start(self.session, query)?;
        while let Some(chunk) = stream.next_chunk()? {
            diagnostics.context.control.check()?;
            diagnostics.check_strict()?;
            let stored = self.store.chunk(&chunk, &columns)?;
            self.writer.append(stored, &diagnostics.context.settings)?;
        }
        diagnostics.check_strict()?;
        self.commit(false)
    }

    fn commit(self, is_single_row: bool) -> Result<Written> {
        self.session.diagnostics.context.control.check()?;
        Ok(Written {
            rows: self.store.rows(),
            is_single_row,
            numbering: self.writer.commit()?,
        })
    }
}

impl Written {
    fn outcome(&self, session: &Session) -> Outcome {
        let (rows, warnings) = (self.rows, session.warning_count());
        let info = (!self.is_single_row)
            .then(|| format!("Records: {rows}  Duplicates: 0  Warnings: {warnings}"));
        Outcome::Done {
            affected_rows: rows as u64,
            last_insert_id: self.numbering.insert_id(),
            info: info.unwrap_or_default(),
        }
    }
}
