//! A string argument that is worth parsing only once: a pattern, a format, a path.

use porpoise_types::{Error, Result, Value};
use porpoise_vector::Strings;

use super::{Batch, Call};

type Parse<T> = dyn Fn(&[u8]) -> T + Send + Sync;

/// A parsed pattern takes many times its length, outside the memory limit.
const MAX_PATTERN_BYTES: usize = 256 << 10;

/// Refuses a pattern or format that is too long to parse.
pub fn bounded(pattern: &[u8]) -> Result<&[u8]> {
    match pattern.len() {
        ..=MAX_PATTERN_BYTES => Ok(pattern),
        _ => Err(Error::unsupported("a pattern or format of over 256 KiB")),
    }
}

/// Where parsing can fail, `T` is a `Result`, so that only a row that needs it raises the error.
pub struct Prepared<T> {
    index: usize,
    constant: Option<T>,
    parse: Box<Parse<T>>,
}

impl<T> Prepared<T> {
    /// Parses the argument now if it is a constant. It stays in the kernel's batches, where it must
    /// have the same `index`: no earlier argument may be [taken](Call::take_constant).
    pub fn new(
        call: &Call<'_>,
        index: usize,
        parse: impl Fn(&[u8]) -> T + Send + Sync + 'static,
    ) -> Prepared<T> {
        Prepared {
            index,
            constant: call.constant(index).and_then(Value::as_bytes).map(&parse),
            parse: Box::new(parse),
        }
    }

    pub fn constant(&self) -> Option<&T> {
        self.constant.as_ref()
    }

    pub fn rows<'a>(&'a self, batch: &Batch<'a>) -> PreparedRows<'a, T> {
        PreparedRows {
            prepared: self,
            texts: batch.texts(self.index),
            latest: None,
        }
    }
}

/// The argument in each row of a batch. Neighbours that are equal are parsed once.
pub struct PreparedRows<'a, T> {
    prepared: &'a Prepared<T>,
    texts: &'a Strings,
    latest: Option<(&'a [u8], T)>,
}

impl<T> PreparedRows<'_, T> {
    #[inline]
    pub fn get(&mut self, row: usize) -> &T {
        if let Some(constant) = &self.prepared.constant {
            return constant;
        }
        let text = self.texts.get(row);
        self.latest.take_if(|(latest, _)| *latest != text);
        let parse = || (text, (self.prepared.parse)(text));
        &self.latest.get_or_insert_with(parse).1
    }
}
