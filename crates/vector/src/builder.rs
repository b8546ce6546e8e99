//! Building a column a value at a time.

use arrow_buffer::NullBufferBuilder;
use porpoise_types::{Lane, ValueRef, i256};

use crate::{Flat, StringsBuilder, Values};

/// Collects single values into the narrowest column that holds them. For literals, inserts and
/// rare conversions; hot kernels fill a `Vec` instead.
pub struct FlatBuilder {
    items: Items,
    nulls: NullBufferBuilder,
}

enum Items {
    Exact(Vec<i256>),
    Real(Vec<f64>),
    Bytes(StringsBuilder),
}

impl FlatBuilder {
    pub fn new(lane: Lane) -> FlatBuilder {
        let items = match lane {
            Lane::Exact => Items::Exact(Vec::new()),
            Lane::Real => Items::Real(Vec::new()),
            Lane::Bytes => Items::Bytes(StringsBuilder::default()),
        };
        FlatBuilder {
            items,
            nulls: NullBufferBuilder::new(0),
        }
    }

    pub fn push(&mut self, value: ValueRef<'_>) {
        self.nulls.append(!matches!(value, ValueRef::Null));
        match (&mut self.items, value) {
            (Items::Exact(items), ValueRef::Exact(value)) => items.push(value),
            (Items::Real(items), ValueRef::Real(value)) => items.push(value),
            (Items::Bytes(items), ValueRef::Bytes(value)) => items.push(value),
            (Items::Exact(items), ValueRef::Null) => items.push(i256::ZERO),
            (Items::Real(items), ValueRef::Null) => items.push(0.0),
            (Items::Bytes(items), ValueRef::Null) => items.push(b""),
            _ => unreachable!("a value of another lane was added to a column"),
        }
    }

    pub fn finish(mut self) -> Flat {
        let values = match self.items {
            Items::Exact(items) if items.is_empty() => Values::zeros(Lane::Exact, 0),
            Items::Exact(items) => Values::from(items).narrowed(),
            Items::Real(items) => items.into(),
            Items::Bytes(items) => items.finish().into(),
        };
        Flat::new(values, self.nulls.finish())
    }
}
