//! A plain array of values with a null mask.

use arrow_buffer::{BooleanBuffer, NullBuffer};
use porpoise_types::{Lane, ValueRef};

use crate::{FlatBuilder, Values};

/// One value for each row. The slot of a NULL holds some harmless value, so that a kernel that
/// cannot fail may run over every slot without looking at the mask.
#[derive(Clone, Debug)]
pub struct Flat {
    values: Values,
    nulls: Option<NullBuffer>,
}

impl Flat {
    pub fn new(values: impl Into<Values>, nulls: Option<NullBuffer>) -> Flat {
        let values = values.into();
        debug_assert!(
            nulls
                .as_ref()
                .is_none_or(|nulls| nulls.len() == values.len())
        );
        Flat {
            values,
            nulls: nulls.filter(|nulls| nulls.null_count() > 0),
        }
    }

    pub fn all_null(lane: Lane, rows: usize) -> Flat {
        Flat::new(Values::zeros(lane, rows), Some(NullBuffer::new_null(rows)))
    }

    pub fn from_values<'a>(lane: Lane, values: impl IntoIterator<Item = ValueRef<'a>>) -> Flat {
        let mut builder = FlatBuilder::new(lane);
        for value in values {
            builder.push(value);
        }
        builder.finish()
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The mask, in which a set bit is a value. `None` exactly when no row is NULL.
    pub fn nulls(&self) -> Option<&NullBuffer> {
        self.nulls.as_ref()
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    #[inline]
    pub fn get(&self, row: usize) -> ValueRef<'_> {
        if self.is_null(row) {
            ValueRef::Null
        } else {
            self.values.get(row)
        }
    }

    /// Makes NULL the rows that are NULL in `more`, too.
    pub fn with_nulls(self, more: Option<&NullBuffer>) -> Flat {
        Flat::new(self.values, NullBuffer::union(self.nulls.as_ref(), more))
    }

    /// The given rows, in that order; they may repeat.
    pub fn take(&self, rows: &[u32]) -> Flat {
        let nulls = self.nulls.as_ref().map(|nulls| {
            BooleanBuffer::collect_bool(rows.len(), |i| nulls.is_valid(rows[i] as usize)).into()
        });
        Flat::new(self.values.take(rows), nulls)
    }

    pub fn slice(&self, start: usize, rows: usize) -> Flat {
        let nulls = self.nulls.as_ref().map(|nulls| nulls.slice(start, rows));
        Flat::new(self.values.slice(start, rows), nulls)
    }

    /// The first row, `rows` times.
    pub fn repeat(&self, rows: usize) -> Flat {
        Flat::new(
            self.values.repeat(rows),
            self.is_null(0).then(|| NullBuffer::new_null(rows)),
        )
    }

    pub fn bytes(&self) -> usize {
        self.values.bytes()
            + self
                .nulls
                .as_ref()
                .map_or(0, |nulls| nulls.len().div_ceil(8))
    }
}

impl<T: Into<Values>> From<T> for Flat {
    fn from(values: T) -> Flat {
        Flat::new(values, None)
    }
}
