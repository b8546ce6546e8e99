//! Functions of strings.

mod case;
mod concat;
mod hex;
mod length;
mod like;
mod repeat;
mod substring;
#[cfg(test)]
mod tests;
pub mod typing;

use crate::Function;

pub const FUNCTIONS: &[Function] = &[
    case::LOWER,
    case::UPPER,
    concat::CONCAT,
    hex::HEX,
    length::CHAR_LENGTH,
    length::LENGTH,
    like::LIKE,
    repeat::REPEAT,
    substring::LEFT,
    substring::RIGHT,
    substring::SUBSTRING,
];
