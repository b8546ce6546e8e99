//! What a statement gives back.

use std::sync::Arc;

use porpoise_exec::QueryStream;
use porpoise_planner::{Origin, ResultColumn};
use porpoise_types::{Field, Result, Settings, Value};
use porpoise_vector::{Chunk, Flat};

use crate::diagnostics::Diagnostics;
use crate::guard::catch_panic;

pub enum Outcome {
    Done {
        affected_rows: u64,
        last_insert_id: u64,
        /// Such as `Records: 3  Duplicates: 0  Warnings: 0`. Empty for most statements.
        info: String,
    },
    Rows(ResultSet),
}

impl Outcome {
    pub(crate) fn affected(affected_rows: u64) -> Outcome {
        Outcome::Done {
            affected_rows,
            last_insert_id: 0,
            info: String::new(),
        }
    }
}

/// The rows of a query, computed as they are asked for. Dropping it ends the query.
pub struct ResultSet {
    columns: Vec<ResultColumn>,
    rows: Rows,
    diagnostics: Arc<Diagnostics>,
}

enum Rows {
    Running(Box<QueryStream>),
    /// What is left of a result that is known in full.
    Known(Option<Chunk>),
}

impl ResultSet {
    pub(crate) fn running(
        columns: Vec<ResultColumn>,
        stream: QueryStream,
        diagnostics: Arc<Diagnostics>,
    ) -> ResultSet {
        ResultSet {
            columns,
            rows: Rows::Running(Box::new(stream)),
            diagnostics,
        }
    }

    pub(crate) fn known(
        fields: Vec<Field>,
        rows: &[Vec<Value>],
        diagnostics: Arc<Diagnostics>,
    ) -> ResultSet {
        let chunk = (!rows.is_empty()).then(|| chunk_of(&fields, rows));
        let column = |field| ResultColumn {
            field,
            origin: Origin::default(),
        };
        ResultSet {
            columns: fields.into_iter().map(column).collect(),
            rows: Rows::Known(chunk),
            diagnostics,
        }
    }

    pub fn columns(&self) -> &[ResultColumn] {
        &self.columns
    }

    /// The settings under which values are to be shown.
    pub fn settings(&self) -> &Settings {
        &self.diagnostics.context.settings
    }

    /// The next rows, or `None` at the end. An error ends the result too.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let next = match &mut self.rows {
            Rows::Running(stream) => catch_panic(|| stream.next_chunk()),
            Rows::Known(chunk) => Ok(chunk.take()),
        };
        if !matches!(next, Ok(Some(_))) {
            self.rows = Rows::Known(None);
        }
        next.inspect_err(|error| self.diagnostics.fail(error))
    }
}

/// Turns rows, each with a value for every field, into columns.
pub(crate) fn chunk_of(fields: &[Field], rows: &[Vec<Value>]) -> Chunk {
    let columns = fields.iter().enumerate().map(|(at, field)| {
        Flat::from_values(field.ty.lane(), rows.iter().map(|row| row[at].as_ref())).into()
    });
    Chunk::new(columns.collect(), rows.len())
}
