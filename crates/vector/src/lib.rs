//! Columns, chunks and selections.
