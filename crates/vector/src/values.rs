//! The values of a column, without its NULLs.

use std::borrow::Cow;

use arrow_buffer::{ArrowNativeType, Buffer, ScalarBuffer};
use porpoise_types::{Lane, ValueRef, i256};

use crate::{Exact, Strings, Width, with_width};

/// An array in one of the three lanes. An exact column may have any width that holds its
/// values, and the next chunk of the same column another. Conditions are 8-bit zeros and ones.
///
/// Asking for the wrong lane is a bug in the binder, and panics.
#[derive(Clone, Debug)]
pub enum Values {
    I8(ScalarBuffer<i8>),
    I32(ScalarBuffer<i32>),
    I64(ScalarBuffer<i64>),
    I128(ScalarBuffer<i128>),
    I256(ScalarBuffer<i256>),
    Real(ScalarBuffer<f64>),
    Bytes(Strings),
}

/// Builds values of the same kind from their array of fixed-size items.
macro_rules! rearrange {
    ($values:expr, $items:ident => $body:expr) => {
        match $values {
            Values::I8($items) => Values::I8($body),
            Values::I32($items) => Values::I32($body),
            Values::I64($items) => Values::I64($body),
            Values::I128($items) => Values::I128($body),
            Values::I256($items) => Values::I256($body),
            Values::Real($items) => Values::Real($body),
            Values::Bytes(strings) => {
                let $items = strings.extents();
                Values::Bytes(Strings::new($body, strings.data().clone()))
            }
        }
    };
}

impl Values {
    /// Zeros or empty strings.
    pub fn zeros(lane: Lane, rows: usize) -> Values {
        match lane {
            Lane::Exact => vec![0_i8; rows].into(),
            Lane::Real => vec![0.0; rows].into(),
            Lane::Bytes => Strings::new(vec![0; rows], Buffer::default()).into(),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Values::I8(items) => items.len(),
            Values::I32(items) => items.len(),
            Values::I64(items) => items.len(),
            Values::I128(items) => items.len(),
            Values::I256(items) => items.len(),
            Values::Real(items) => items.len(),
            Values::Bytes(strings) => strings.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn lane(&self) -> Lane {
        match self {
            Values::Real(_) => Lane::Real,
            Values::Bytes(_) => Lane::Bytes,
            _ => Lane::Exact,
        }
    }

    /// The width of exact values; for the other lanes, that of a double or an extent.
    pub fn width(&self) -> Width {
        match self {
            Values::I8(_) => Width::I8,
            Values::I32(_) => Width::I32,
            Values::I64(_) | Values::Real(_) | Values::Bytes(_) => Width::I64,
            Values::I128(_) => Width::I128,
            Values::I256(_) => Width::I256,
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> ValueRef<'_> {
        match self {
            Values::I8(items) => ValueRef::Exact(items[row].widen()),
            Values::I32(items) => ValueRef::Exact(items[row].widen()),
            Values::I64(items) => ValueRef::Exact(items[row].widen()),
            Values::I128(items) => ValueRef::Exact(items[row].widen()),
            Values::I256(items) => ValueRef::Exact(items[row]),
            Values::Real(items) => ValueRef::Real(items[row]),
            Values::Bytes(strings) => ValueRef::Bytes(strings.get(row)),
        }
    }

    /// Exact values in the width of `T`, which the caller knows to be enough.
    pub fn exact<T: Exact>(&self) -> Cow<'_, [T]> {
        if let Some(items) = T::peek(self) {
            return Cow::Borrowed(items);
        }
        Cow::Owned(match self {
            Values::I8(items) => items.iter().map(|&v| T::from_i64(v.into())).collect(),
            Values::I32(items) => items.iter().map(|&v| T::from_i64(v.into())).collect(),
            Values::I64(items) => items.iter().map(|&v| T::from_i64(v)).collect(),
            Values::I128(items) => items.iter().map(|&v| T::from_i128(v)).collect(),
            Values::I256(items) => items.iter().map(|&v| T::from_i256(v)).collect(),
            _ => self.wrong_lane(Lane::Exact),
        })
    }

    pub fn reals(&self) -> &[f64] {
        match self {
            Values::Real(items) => items,
            _ => self.wrong_lane(Lane::Real),
        }
    }

    pub fn strings(&self) -> &Strings {
        match self {
            Values::Bytes(strings) => strings,
            _ => self.wrong_lane(Lane::Bytes),
        }
    }

    fn wrong_lane(&self, wanted: Lane) -> ! {
        unreachable!("{:?} values were read as {wanted:?}", self.lane())
    }

    /// The least and the greatest exact value. `None` if there are none, or for other lanes.
    pub fn bounds(&self) -> Option<(i256, i256)> {
        with_width!(self.width(), T => {
            let (least, greatest) = min_max(T::peek(self)?)?;
            Some((least.widen(), greatest.widen()))
        })
    }

    /// The same values in the narrowest width that holds them.
    pub fn narrowed(self) -> Values {
        let Some((least, greatest)) = self.bounds() else {
            return self;
        };
        match Width::of(least).max(Width::of(greatest)) {
            width if width == self.width() => self,
            width => with_width!(width, T => self.exact::<T>().into_owned().into()),
        }
    }

    pub fn take(&self, rows: &[u32]) -> Values {
        rearrange!(self, items => gather(items, rows))
    }

    pub fn slice(&self, start: usize, rows: usize) -> Values {
        rearrange!(self, items => items.slice(start, rows))
    }

    /// The first value, `rows` times.
    pub fn repeat(&self, rows: usize) -> Values {
        rearrange!(self, items => ScalarBuffer::from(vec![items[0]; rows]))
    }

    /// The memory that these values would take on their own.
    pub fn bytes(&self) -> usize {
        let fixed = with_width!(self.width(), T => size_of::<T>()) * self.len();
        match self {
            Values::Bytes(strings) => fixed + strings.text_bytes(),
            _ => fixed,
        }
    }
}

pub(crate) fn gather<T: ArrowNativeType>(items: &[T], rows: &[u32]) -> ScalarBuffer<T> {
    rows.iter()
        .map(|&row| items[row as usize])
        .collect::<Vec<T>>()
        .into()
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn min_max<T: Exact>(items: &[T]) -> Option<(T, T)> {
    let (mut least, mut greatest) = (*items.first()?, *items.first()?);
    for &item in items {
        least = least.min(item);
        greatest = greatest.max(item);
    }
    Some((least, greatest))
}

impl<T: Exact> From<Vec<T>> for Values {
    fn from(items: Vec<T>) -> Values {
        T::wrap(items.into())
    }
}

impl From<Vec<f64>> for Values {
    fn from(items: Vec<f64>) -> Values {
        Values::Real(items.into())
    }
}

impl From<Strings> for Values {
    fn from(strings: Strings) -> Values {
        Values::Bytes(strings)
    }
}
