//! The buffer into which a kernel writes strings of lengths that it does not know beforehand.

use std::ops::{Deref, DerefMut};

use arrow_buffer::{Buffer, NullBufferBuilder};
use porpoise_types::{Code, Error, Result};
use porpoise_vector::{Extent, Flat, Strings};

use super::Batch;

/// MySQL's default `max_allowed_packet`. A longer result is NULL.
pub const MAX_RESULT_BYTES: usize = 64 << 20;

/// What became of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    Text,
    /// Whatever was appended is dropped.
    Null,
    /// NULL with a warning, because it would pass [`MAX_RESULT_BYTES`].
    TooLong,
}

/// A `Vec<u8>` that holds the earlier rows, and to which the kernel appends this row's text.
pub struct Output<'a> {
    batch: &'a Batch<'a>,
    data: Vec<u8>,
    row_start: usize,
    reserved: usize,
    extents: Vec<u64>,
    nulls: NullBufferBuilder,
}

impl<'a> Output<'a> {
    pub(super) fn new(batch: &'a Batch<'a>, bytes: usize) -> Result<Output<'a>> {
        batch.memory.reserve(bytes)?;
        Ok(Output {
            batch,
            data: Vec::with_capacity(bytes),
            row_start: 0,
            reserved: bytes,
            extents: Vec::with_capacity(batch.rows),
            nulls: NullBufferBuilder::new(batch.rows),
        })
    }

    /// What has been written of this row.
    pub fn row(&mut self) -> &mut [u8] {
        &mut self.data[self.row_start..]
    }

    /// Reserves `bytes` more, or says that the row would be [too long](Written::TooLong). A result
    /// that can be many times the size of its arguments must ask before it is written.
    #[inline]
    pub fn make_room(&mut self, bytes: usize) -> Result<bool> {
        let end = self.data.len().saturating_add(bytes);
        let fits = end - self.row_start <= MAX_RESULT_BYTES;
        if fits && end > self.reserved {
            self.grow(end)?;
        }
        Ok(fits)
    }

    #[cold]
    fn grow(&mut self, least: usize) -> Result<()> {
        self.batch.context.control.check()?;
        let wanted = least.max(self.reserved + self.reserved / 2);
        self.batch.memory.reserve(wanted - self.reserved)?;
        self.reserved = wanted;
        self.data.reserve_exact(wanted - self.data.len());
        Ok(())
    }

    #[inline]
    pub(super) fn end_row(&mut self, written: Written) -> Result<()> {
        let has_text = written == Written::Text && self.make_room(0)?;
        if !has_text {
            self.discard_row(written);
        }
        self.nulls.append(has_text);
        let length = self.data.len() - self.row_start;
        self.extents.push(Extent::pack(self.row_start, length));
        self.row_start = self.data.len();
        Ok(())
    }

    fn discard_row(&mut self, written: Written) {
        self.data.truncate(self.row_start);
        if written != Written::Null {
            self.batch.context.warn(too_long(self.batch.function));
        }
    }

    pub(super) fn finish(mut self) -> Flat {
        let strings = Strings::new(self.extents, Buffer::from_vec(self.data));
        Flat::new(strings, self.nulls.finish())
    }
}

impl Deref for Output<'_> {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.data
    }
}

impl DerefMut for Output<'_> {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.data
    }
}

fn too_long(function: &str) -> Error {
    let message = format!(
        "Result of {function}() was larger than max_allowed_packet ({MAX_RESULT_BYTES}) - truncated"
    );
    Error::new(Code::RESULT_TOO_LONG, message)
}
