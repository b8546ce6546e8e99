//! Files and tables as sources, and result writers.
pub mod catalog;
pub mod files;
pub mod format;
pub mod output;
pub mod parquet;
pub mod store;
pub mod table;
