//! Operators and the scheduler that runs them.

pub mod source;
