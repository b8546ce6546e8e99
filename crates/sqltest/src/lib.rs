//! The parts of the SQL tests that need no engine: the [`script`] format, the text of an
//! [`answer`], and the tables and queries of [`tpch`].
//!
//! The tests themselves are this crate's `sql` test target. `tests/README.md`, at the root of the
//! repository, tells how to run them and how to record their answers.

pub mod answer;
pub mod script;
pub mod tpch;
