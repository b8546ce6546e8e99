//! The rows that a query gave.

use std::borrow::Cow;

use porpoise_session::ResultSet;
use porpoise_types::{Result, ValueRef, display};

/// The whole result of a query, held in memory.
#[derive(Clone, Debug, Default)]
pub struct QueryResult {
    columns: Vec<String>,
    rows: Vec<Row>,
}

/// One row, with each value as the text that MySQL would send for it.
#[derive(Clone, Debug)]
pub struct Row(Vec<Option<Vec<u8>>>);

impl QueryResult {
    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The rows, in order.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(crate) fn read(mut result: ResultSet) -> Result<QueryResult> {
        let mut rows = Vec::new();
        while let Some(chunk) = result.next_chunk()? {
            let row = |row| {
                let values = chunk.columns().iter().map(|column| column.get(row));
                Row::new(values, &result)
            };
            rows.extend((0..chunk.rows()).map(row));
        }
        let names = result
            .columns()
            .iter()
            .map(|column| column.field.name.clone());
        let columns = names.collect();
        Ok(QueryResult { columns, rows })
    }
}

impl Row {
    /// The value in a column, counted from 0, or `None` for NULL. Bytes of a binary string that
    /// are not UTF-8 become U+FFFD; [`bytes`](Self::bytes) keeps them.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn text(&self, column: usize) -> Option<Cow<'_, str>> {
        self.bytes(column).map(String::from_utf8_lossy)
    }

    /// Like [`text`](Self::text), but exact for binary strings.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn bytes(&self, column: usize) -> Option<&[u8]> {
        self.0[column].as_deref()
    }

    fn new<'a>(values: impl Iterator<Item = ValueRef<'a>>, result: &ResultSet) -> Row {
        let texts = values.zip(result.columns()).map(|(value, column)| {
            let mut text = Vec::new();
            display::write_value(&mut text, value, &column.field.ty, result.settings());
            (value != ValueRef::Null).then_some(text)
        });
        Row(texts.collect())
    }
}
