//! The rows that a query gave.

use std::borrow::Cow;
use std::sync::Arc;

use porpoise_memory::Reservation;
use porpoise_session::ResultSet;
use porpoise_types::{Result, ValueRef, display};

/// How far ahead of its rows a growing result reserves.
const STEP_BYTES: usize = 64 << 10;

/// The whole result of a query. It counts against the memory limit until it and its clones, which
/// share its rows, are dropped.
#[derive(Clone, Debug, Default)]
pub struct QueryResult {
    columns: Vec<String>,
    rows: Arc<Vec<Row>>,
    _claim: Option<Arc<Reservation>>,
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
        let (mut rows, mut bytes) = (Vec::new(), 0);
        let mut claim = result.memory().reservation();
        while let Some(chunk) = result.next_chunk()? {
            for row in 0..chunk.rows() {
                let values = chunk.columns().iter().map(|column| column.get(row));
                let row = Row::new(values, &result);
                bytes += row.held_bytes();
                if bytes > claim.bytes() {
                    claim.resize(bytes + STEP_BYTES)?;
                }
                rows.push(row);
            }
        }
        claim.resize(bytes)?;
        let names = result
            .columns()
            .iter()
            .map(|column| column.field.name.clone());
        Ok(QueryResult {
            columns: names.collect(),
            rows: Arc::new(rows),
            _claim: Some(Arc::new(claim)),
        })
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

    /// Its place in the list of rows counts twice, since that grows by doubling.
    fn held_bytes(&self) -> usize {
        let texts: usize = self.0.iter().flatten().map(Vec::capacity).sum();
        2 * size_of::<Row>() + size_of_val(&self.0[..]) + texts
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
