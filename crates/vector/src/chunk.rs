//! A batch of rows.

use crate::Column;

/// Columns of equal length. A chunk without columns still has rows, as `COUNT(*)` needs.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    columns: Vec<Column>,
    rows: usize,
}

impl Chunk {
    pub fn new(columns: Vec<Column>, rows: usize) -> Chunk {
        debug_assert!(columns.iter().all(|column| column.len() == rows));
        Chunk { columns, rows }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn into_columns(self) -> Vec<Column> {
        self.columns
    }

    pub fn push(&mut self, column: Column) {
        debug_assert_eq!(column.len(), self.rows);
        self.columns.push(column);
    }

    /// The columns at `positions`.
    pub fn project(&self, positions: &[usize]) -> Chunk {
        Chunk::new(
            positions
                .iter()
                .map(|&at| self.columns[at].clone())
                .collect(),
            self.rows,
        )
    }

    pub fn take(&self, rows: &[u32]) -> Chunk {
        self.map(rows.len(), |column| column.take(rows))
    }

    /// Like [`take`](Self::take) for a selection, which costs nothing if it holds every row.
    pub fn select(&self, selection: &[u32]) -> Chunk {
        if selection.len() == self.rows {
            self.clone()
        } else {
            self.take(selection)
        }
    }

    pub fn slice(&self, start: usize, rows: usize) -> Chunk {
        self.map(rows, |column| column.slice(start, rows))
    }

    /// See [`Column::compact`].
    pub fn compact(&self) -> Chunk {
        self.map(self.rows, Column::compact)
    }

    /// The rows of `parts`, which have the same columns, one after another.
    pub fn concat(parts: &[Chunk]) -> Chunk {
        let [first, _, ..] = parts else {
            return parts.first().cloned().unwrap_or_default();
        };
        let columns = first.columns.iter().enumerate().map(|(at, column)| {
            let pieces: Vec<Column> = parts.iter().map(|part| part.columns[at].clone()).collect();
            Column::concat(column.lane(), &pieces)
        });
        Chunk::new(columns.collect(), parts.iter().map(Chunk::rows).sum())
    }

    pub fn bytes(&self) -> usize {
        self.columns.iter().map(Column::bytes).sum()
    }

    /// See [`Column::flat_bytes`].
    pub fn flat_bytes(&self) -> usize {
        self.columns.iter().map(Column::flat_bytes).sum()
    }

    /// What a compact chunk keeps alive, its dictionaries included.
    pub fn held_bytes(&self) -> usize {
        let entries = self.columns.iter().map(|column| match column {
            Column::Dictionary(dictionary) => dictionary.entries.bytes(),
            _ => 0,
        });
        self.bytes() + entries.sum::<usize>()
    }

    fn map(&self, rows: usize, change: impl Fn(&Column) -> Column) -> Chunk {
        Chunk::new(self.columns.iter().map(change).collect(), rows)
    }
}
