//! How strings compare.

/// A rule for comparing strings, which also fixes their character set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collation {
    Utf8mb4_0900AiCi,
    Binary,
}

impl Collation {
    pub const DEFAULT: Collation = Collation::Utf8mb4_0900AiCi;
}

/// How firmly a string holds on to its collation when it meets another. The lowest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Coercibility {
    Explicit,
    None,
    Implicit,
    System,
    Literal,
    Numeric,
    Ignorable,
}
