//! From the text of cells to typed values.
//!
//! [`number`] and [`moment`] read one cell. A [`Tally`] records which readings fit every cell of
//! a column, the [`Chooser`] picks one of those, and a [`Conversion`] applies it.

mod choose;
mod columns;
mod convert;
mod date_format;
mod moment;
mod number;
mod tally;

pub use choose::{Chooser, Doubt, Reading};
pub use columns::Columns;
pub use convert::Conversion;
pub use date_format::DateFormat;
pub use number::Mark;
pub use tally::{Batch, Tally};

pub fn is_number_or_date(text: &[u8]) -> bool {
    let is_number = |mark| number::respell(text, mark, &mut Vec::new()).is_some();
    Mark::BOTH.into_iter().any(is_number) || moment::parse(text, None).is_some()
}
