//! Functions of strings.

mod case;
mod concat;
mod encoding;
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
    encoding::CHARSET,
    encoding::COERCIBILITY,
    encoding::COLLATION,
    hex::HEX,
    length::CHAR_LENGTH,
    length::LENGTH,
    like::LIKE,
    repeat::REPEAT,
    substring::LEFT,
    substring::RIGHT,
    substring::SUBSTRING,
];
