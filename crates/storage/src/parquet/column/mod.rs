//! Reading one column of a row group, a batch of rows at a time.

mod chunk;
mod flat;
mod nulls;

pub use flat::FlatReader;
