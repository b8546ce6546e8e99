//! Aggregate functions.

mod declare;

pub use declare::{Accumulator, AggregateCall, AggregateFunction};

const FUNCTIONS: &[AggregateFunction] = &[];

/// The aggregate function with this lower-case name.
pub fn find(name: &str) -> Option<&'static AggregateFunction> {
    FUNCTIONS.iter().find(|function| function.name == name)
}
