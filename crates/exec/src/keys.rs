//! Keys as bytes and as hashes, for grouping and joining.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use porpoise_types::{Collation, Lane, ValueRef};
use porpoise_vector::{Flat, Strings, StringsBuilder, Width};

/// One string of bytes for each row, equal exactly where the rows are equal in SQL, with NULL
/// equal to NULL. It does not depend on the columns' widths.
pub fn serialize(columns: &[Flat], collations: &[Collation], rows: usize) -> Strings {
    let bytes = columns.iter().map(|column| column.bytes() + 8 * rows).sum();
    let parts: Vec<Part<'_>> = columns.iter().zip(collations).map(Part::new).collect();
    let mut keys = StringsBuilder::with_capacity(rows, bytes);
    for row in 0..rows {
        keys.write(|out| {
            for (part, column) in parts.iter().zip(columns) {
                out.push(u8::from(column.is_null(row)));
                if !column.is_null(row) {
                    part.append(row, out);
                }
            }
        });
    }
    keys.finish()
}

enum Part<'a> {
    Narrow(Cow<'a, [i64]>),
    Wide(&'a Flat),
    Real(&'a [f64]),
    Text(&'a Strings, Collation),
}

impl<'a> Part<'a> {
    fn new((column, &collation): (&'a Flat, &Collation)) -> Part<'a> {
        let values = column.values();
        match values.lane() {
            Lane::Exact if values.width() <= Width::I64 => Part::Narrow(values.exact()),
            Lane::Exact => Part::Wide(column),
            Lane::Real => Part::Real(values.reals()),
            Lane::Bytes => Part::Text(values.strings(), collation),
        }
    }

    #[inline]
    fn append(&self, row: usize, out: &mut Vec<u8>) {
        match self {
            Part::Narrow(values) => out.extend_from_slice(&values[row].to_le_bytes()),
            Part::Wide(column) => append_wide(column.get(row), out),
            Part::Real(values) => out.extend_from_slice(&real_word(values[row]).to_le_bytes()),
            Part::Text(strings, collation) => {
                let start = out.len();
                out.extend_from_slice(&[0; 4]);
                collation.append_key(strings.get(row), out);
                let length = (out.len() - start) as u32;
                out[start..start + 4].copy_from_slice(&length.to_le_bytes());
            }
        }
    }
}

/// A value that would fit a narrow column must give the bytes that it would there. A larger one
/// is told apart by its tag, the byte before.
fn append_wide(value: ValueRef<'_>, out: &mut Vec<u8>) {
    let ValueRef::Exact(value) = value else {
        return;
    };
    if Width::of(value) <= Width::I64 {
        out.extend_from_slice(&(value.as_i128() as i64).to_le_bytes());
    } else {
        out.pop();
        out.push(2);
        out.extend_from_slice(&value.to_le_bytes());
    }
}

/// The bits of a double, with the two zeros made one.
#[inline]
pub fn real_word(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

/// The seed is fixed, so that the order of groups is the same on every run.
#[inline]
pub fn hash_bytes(key: &[u8]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(key);
    hasher.finish()
}

/// Spreads a word over all 64 bits.
#[inline]
pub fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product as u64) ^ (product >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn width_does_not_change_a_key() {
        let narrow = serialize(&[vec![-5_i8].into()], &[Collation::Binary], 1);
        let wide = serialize(
            &[vec![-5_i128, (1 << 64) - 5].into()],
            &[Collation::Binary],
            2,
        );
        assert_eq!(narrow.get(0), wide.get(0));
        assert_ne!(narrow.get(0), wide.get(1));
    }

    #[test]
    fn text_is_collated_and_kept_apart_by_column() {
        let first = Strings::from_iter(["ab", "ÀB", "a"]).into();
        let second = Strings::from_iter(["c", "C", "bc"]).into();
        let keys = serialize(&[first, second], &[Collation::DEFAULT; 2], 3);
        assert_eq!(keys.get(0), keys.get(1));
        assert_ne!(keys.get(0), keys.get(2));
    }
}
