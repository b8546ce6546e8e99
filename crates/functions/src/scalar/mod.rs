//! The scalar functions, a module for each family.

pub mod arithmetic;
mod cast;
pub mod comparison;
mod constant;
mod control;
mod logic;
mod operands;
#[cfg(test)]
mod samples;
pub mod string;
mod temporal;

use crate::Function;

pub const FAMILIES: &[&[Function]] = &[
    // One table for each family.
    arithmetic::FUNCTIONS,
    cast::FUNCTIONS,
    comparison::FUNCTIONS,
    control::FUNCTIONS,
    logic::FUNCTIONS,
    string::FUNCTIONS,
    temporal::FUNCTIONS,
    temporal::clock::FUNCTIONS,
];
