//! Files and tables as sources, and result writers.
pub mod catalog;
pub mod files;
pub mod parquet;
pub mod table;
pub mod output;
