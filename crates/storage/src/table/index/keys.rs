//! Keys as bytes, which are equal exactly when SQL calls the values equal.
//!
//! They also order as the values do, so that a table that is filled in key order has segments
//! whose ranges do not overlap. This encoding and the hash are stored, and must stay as they are.

use porpoise_types::{DataType, ValueRef, i256};
use porpoise_vector::{Chunk, Column, StringsBuilder};
use twox_hash::XxHash3_64;

use crate::table::{Definition, IndexedColumn};

/// A key's extent, hash and place in a sorted list.
const OVERHEAD: usize = 32;

/// One key for each of some rows. That of a row with a NULL is empty, and equals no other.
#[derive(Default)]
pub struct Keys {
    bytes: StringsBuilder,
    hashes: Vec<u64>,
}

impl Keys {
    /// The keys of a table's whole rows.
    pub fn of_rows(table: &Definition, columns: &[IndexedColumn], rows: &Chunk) -> Keys {
        let positions: Vec<usize> = columns.iter().map(|it| it.position).collect();
        Keys::of_values(table, columns, &rows.project(&positions))
    }

    /// The keys of `values`, which has just the indexed columns, held as `table` holds them.
    pub fn of_values(table: &Definition, columns: &[IndexedColumn], values: &Chunk) -> Keys {
        let mut keys = Keys::default();
        let flats: Vec<_> = values.columns().iter().map(Column::to_flat).collect();
        let mut scratch = Vec::new();
        for row in 0..values.rows() {
            let hash = keys.bytes.write(|out| {
                let start = out.len();
                if flats.iter().all(|flat| !flat.is_null(row)) {
                    for (flat, column) in flats.iter().zip(columns) {
                        let ty = &table.fields[column.position].ty;
                        append(flat.values().get(row), ty, column.prefix, &mut scratch, out);
                    }
                }
                XxHash3_64::oneshot(&out[start..])
            });
            keys.hashes.push(hash);
        }
        keys
    }

    pub(in crate::table) fn append(&mut self, more: &Keys) {
        (0..more.len() as u32).for_each(|row| self.bytes.push(more.get(row)));
        self.hashes.extend(&more.hashes);
    }

    /// About what the keys of a table's whole rows take.
    pub(in crate::table) fn expected_bytes(columns: &[IndexedColumn], rows: &Chunk) -> usize {
        let bytes = columns
            .iter()
            .map(|it| rows.columns()[it.position].flat_bytes());
        rows.rows() * OVERHEAD + bytes.sum::<usize>()
    }

    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    #[inline]
    pub fn get(&self, row: u32) -> &[u8] {
        self.bytes.get(row as usize)
    }

    #[inline]
    pub fn has_null(&self, row: u32) -> bool {
        self.get(row).is_empty()
    }

    #[inline]
    pub(in crate::table) fn hash(&self, row: u32) -> u64 {
        self.hashes[row as usize]
    }

    /// The rows that have no NULL, by key and then by number.
    pub(super) fn in_order(&self) -> Vec<u32> {
        let rows = (0..self.len() as u32).filter(|&row| !self.has_null(row));
        let mut heads: Vec<(u64, u32)> = rows.map(|row| (head(self.get(row)), row)).collect();
        heads.sort_unstable();
        for tie in heads.chunk_by_mut(|a, b| a.0 == b.0) {
            tie.sort_by_key(|&(_, row)| self.get(row));
        }
        heads.into_iter().map(|(_, row)| row).collect()
    }
}

/// The first eight bytes, as a number that orders as they do.
#[inline]
fn head(key: &[u8]) -> u64 {
    let shifts = (0..8).rev().map(|place| 8 * place);
    let bytes = key.iter().zip(shifts);
    bytes.fold(0, |head, (&byte, shift)| head | u64::from(byte) << shift)
}

#[inline]
fn append(
    value: ValueRef<'_>,
    ty: &DataType,
    prefix: Option<usize>,
    scratch: &mut Vec<u8>,
    out: &mut Vec<u8>,
) {
    match value {
        ValueRef::Null => {}
        ValueRef::Exact(value) => append_exact(value, out),
        ValueRef::Real(value) => {
            // Adding zero turns -0 into 0.
            let bits = (value + 0.0).to_bits();
            let flip = if value < 0.0 { u64::MAX } else { 1 << 63 };
            out.extend((bits ^ flip).to_be_bytes());
        }
        ValueRef::Bytes(text) => {
            let collation = ty.collation();
            let text = prefix.map_or(text, |length| collation.charset().slice(text, 0, length));
            scratch.clear();
            collation.append_key(text, scratch);
            // A zero byte is escaped, so that ("a", "bc") differs from ("ab", "c").
            for piece in scratch.split(|&byte| byte == 0) {
                out.extend_from_slice(piece);
                out.extend([0, 1]);
            }
            out.pop();
            out.push(0);
        }
    }
}

/// A byte for the sign and the length, and then the bytes that are more than sign.
#[inline]
fn append_exact(value: i256, out: &mut Vec<u8>) {
    let magnitude = if value.is_negative() { !value } else { value };
    let length = (256 - magnitude.leading_zeros()).div_ceil(8) as u8;
    out.push(match value.is_negative() {
        true => 0x7F - length,
        false => 0x80 + length,
    });
    out.extend_from_slice(&value.to_be_bytes()[32 - usize::from(length)..]);
}

#[cfg(test)]
mod tests {
    use porpoise_types::Collation;

    use super::*;

    fn key(values: &[ValueRef<'_>]) -> Vec<u8> {
        let (ty, mut out) = (DataType::varchar(9, Collation::Binary), Vec::new());
        for &value in values {
            append(value, &ty, None, &mut Vec::new(), &mut out);
        }
        out
    }

    #[test]
    fn keys_order_as_their_values() {
        let exact = [i128::MIN, -257, -256, -2, -1, 0, 1, 255, 256, i128::MAX];
        let keys = exact.map(|value| key(&[ValueRef::Exact(i256::from_i128(value))]));
        assert!(keys.is_sorted_by(|a, b| a < b));
        let keys = [-1e9, -1e-9, 0.0, 1e-9, 2.0].map(|value| key(&[ValueRef::Real(value)]));
        assert!(keys.is_sorted_by(|a, b| a < b));
        let pairs: [[&[u8]; 2]; 4] = [[b"", b"a"], [b"a", b"\0b"], [b"a\0", b"b"], [b"ab", b""]];
        let keys = pairs.map(|pair| key(&pair.map(ValueRef::Bytes)));
        assert!(keys.is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn the_stored_encoding_stays() {
        let values = [
            ValueRef::Exact(i256::from_i128(-300)),
            ValueRef::Real(-0.0),
            ValueRef::Bytes(b"a\0"),
        ];
        let expected = b"\x7D\xFE\xD4\x80\0\0\0\0\0\0\0a\0\x01\0\0";
        assert_eq!(key(&values), expected);
    }
}
