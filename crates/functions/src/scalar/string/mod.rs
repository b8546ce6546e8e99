//! Functions of strings.

mod case;
mod concat;
mod hex;
mod length;
mod like;
mod substring;
#[cfg(test)]
mod tests;
pub mod typing;

use porpoise_types::{Code, Error, Result};
use porpoise_vector::StringsBuilder;

use crate::Function;

pub const FUNCTIONS: &[Function] = &[
    case::LOWER,
    case::UPPER,
    concat::CONCAT,
    hex::HEX,
    length::CHAR_LENGTH,
    length::LENGTH,
    like::LIKE,
    substring::LEFT,
    substring::RIGHT,
    substring::SUBSTRING,
];

/// The most text that one batch of results may hold. Rows can share one long argument, so its
/// copies could otherwise take thousands of times its memory.
const MAX_BATCH_BYTES: usize = 1 << 30;

/// Room for a batch of new strings, `bytes` in all.
fn reserve_results(rows: usize, bytes: usize) -> Result<StringsBuilder> {
    if bytes > MAX_BATCH_BYTES {
        let message = format!("A string function's results for {rows} rows take over 1 GiB");
        return Err(Error::new(Code::CAPACITY_EXCEEDED, message));
    }
    Ok(StringsBuilder::with_capacity(rows, bytes))
}
