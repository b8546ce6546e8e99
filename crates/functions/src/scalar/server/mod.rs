//! Functions for reading what a MySQL server reports of itself.

mod gtid;
mod units;

use crate::Function;

pub const FUNCTIONS: &[Function] = &[
    units::FORMAT_BYTES,
    units::FORMAT_PICO_TIME,
    gtid::GTID_SUBSET,
    gtid::GTID_SUBTRACT,
];
