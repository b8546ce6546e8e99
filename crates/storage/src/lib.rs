//! Files and tables as sources, and result writers.
pub mod parquet;
pub mod output;
