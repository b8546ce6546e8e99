//! PARTITION BY, which is kept only to be shown again.

use super::{Expr, Ident};

#[derive(Clone, Debug, PartialEq)]
pub struct Partitioning {
    pub scheme: PartitionScheme,
    pub subscheme: Option<PartitionScheme>,
    /// Empty when the statement names none.
    pub partitions: Vec<Partition>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionScheme {
    /// `RANGE`, `LIST`, `HASH`, `LINEAR HASH`, `KEY` or `LINEAR KEY`.
    pub method: &'static str,
    /// `KEY ALGORITHM = 1`
    pub has_old_hashing: bool,
    pub by: PartitionBy,
    /// `PARTITIONS n` or `SUBPARTITIONS n`.
    pub count: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PartitionBy {
    Expr(Expr),
    Columns(Vec<Ident>),
}

/// A partition or a subpartition.
#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    pub name: Ident,
    pub values: Option<PartitionValues>,
    pub max_rows: Option<u64>,
    pub min_rows: Option<u64>,
    pub comment: Option<String>,
    pub subpartitions: Vec<Partition>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PartitionValues {
    /// `None` is MAXVALUE.
    LessThan(Vec<Option<Expr>>),
    In(Vec<Expr>),
}
