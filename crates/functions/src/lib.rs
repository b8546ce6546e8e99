//! Scalar and aggregate functions, and expression evaluation.
