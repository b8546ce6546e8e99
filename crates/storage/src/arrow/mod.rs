//! Arrow IPC files and streams as a [`Source`](porpoise_exec::source::Source).
//!
//! [`file`](mod@file) finds the record batches, and [`shape`] maps their schema to MySQL's types.
//! [`batch`] reads any range of a batch's buffers, [`decode`] makes a column of those bytes, and
//! [`nested`] writes lists, maps and structs as JSON. The `arrow-ipc` crate reads only the
//! metadata: its reader needs a whole batch in memory, and some writers put a table in one.

mod batch;
mod decode;
mod file;
mod nested;
mod shape;
mod source;
#[cfg(test)]
mod tests;

pub use source::ArrowSource;
