//! What a kernel reads, and the shared loops by which it writes its results.

use std::borrow::Cow;
use std::ops::Range;

use arrow_buffer::NullBufferBuilder;
use porpoise_types::Result;
use porpoise_vector::{Extent, Flat, Strings, StringsBuilder, Values};

use super::output::{Output, Written};
use crate::Context;
use crate::eval::TextMemory;

/// A kernel's input: flat columns of equal length, for the arguments not taken as constants.
pub struct Batch<'a> {
    pub args: &'a [Flat],
    pub rows: usize,
    pub context: &'a Context,
    pub(crate) function: &'static str,
    pub(crate) memory: &'a TextMemory,
}

impl<'a> Batch<'a> {
    pub fn values(&self, index: usize) -> &'a Values {
        self.args[index].values()
    }

    pub fn texts(&self, index: usize) -> &'a Strings {
        self.values(index).strings()
    }

    /// Counts or positions. An unsigned BIGINT beyond the signed range reads as the greatest.
    pub fn counts(&self, index: usize) -> Cow<'a, [i64]> {
        match self.values(index) {
            values @ (Values::I128(_) | Values::I256(_)) => {
                let saturate = |&number: &i128| number.try_into().unwrap_or(i64::MAX);
                values.exact::<i128>().iter().map(saturate).collect()
            }
            values => values.exact::<i64>(),
        }
    }

    /// Whether an argument is known to be all ASCII, so that its bytes are its characters.
    pub fn is_ascii(&self, index: usize) -> bool {
        self.context.fast_paths && self.texts(index).is_ascii()
    }

    /// A column of the number, or NULL, that `f` gives for each row.
    pub fn numbers<T: Default>(&self, mut f: impl FnMut(usize) -> Result<Option<T>>) -> Result<Flat>
    where
        Values: From<Vec<T>>,
    {
        let mut numbers = Vec::with_capacity(self.rows);
        let mut nulls = NullBufferBuilder::new(self.rows);
        for row in 0..self.rows {
            let number = f(row)?;
            nulls.append(number.is_some());
            numbers.push(number.unwrap_or_default());
        }
        Ok(Flat::new(numbers, nulls.finish()))
    }

    /// A column of the string that `f` writes for each row, about `bytes` in all. The strings stay
    /// within the memory limit, and one past `max_allowed_packet` becomes NULL with a warning.
    pub fn strings(
        &self,
        bytes: usize,
        mut f: impl FnMut(usize, &mut Output<'_>) -> Result<Written>,
    ) -> Result<Flat> {
        let mut output = Output::new(self, bytes)?;
        for row in 0..self.rows {
            let written = f(row, &mut output)?;
            output.end_row(written)?;
        }
        Ok(output.finish())
    }

    /// The part that `f` picks of each string of an argument. No text is copied.
    pub fn parts(&self, index: usize, mut f: impl FnMut(usize, &[u8]) -> Range<usize>) -> Strings {
        let texts = self.texts(index);
        let rows = texts.iter().zip(texts.extents()).enumerate();
        let extents = rows.map(|(row, (text, &extent))| {
            let part = f(row, text);
            Extent::pack(Extent::start(extent) + part.start, part.len())
        });
        Strings::new(extents.collect::<Vec<_>>(), texts.data().clone())
    }

    /// Room for a new string in each row, `bytes` in all, within the memory limit.
    pub fn reserve_strings(&self, bytes: usize) -> Result<StringsBuilder> {
        self.memory.reserve(bytes)?;
        Ok(StringsBuilder::with_capacity(self.rows, bytes))
    }
}
