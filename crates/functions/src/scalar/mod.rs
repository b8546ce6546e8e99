//! The scalar functions, a module for each family.

mod cast;
mod string;
mod temporal;

use crate::Function;

pub const FAMILIES: &[&[Function]] = &[
    // One table for each family.
    cast::FUNCTIONS,
    string::FUNCTIONS,
    temporal::FUNCTIONS,
];
