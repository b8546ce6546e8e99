//! Operators and the scheduler that runs them.
