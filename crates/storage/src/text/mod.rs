//! CSV, TSV and JSON Lines files as a [`Source`](porpoise_exec::source::Source).
//!
//! Such a file declares neither its types nor where its rows begin, so it is read twice.
//! [`file`](mod@file) brings it into UTF-8, and [`csv`] or [`json`] works out its layout from
//! its two ends. The [`survey`] then goes through all of it in parallel, to cut it into blocks
//! and to tally what each column holds; [`cache`] keeps the result. [`values`] picks the types
//! that lose nothing, and a scan's [`reader`] converts only the cells that it is asked for.

mod cache;
mod csv;
mod file;
mod flaw;
mod json;
mod options;
mod reader;
mod source;
mod split;
mod survey;
#[cfg(test)]
mod tests;
mod values;

pub use cache::SummaryCache;
pub use options::Options;
pub use source::TextSource;
