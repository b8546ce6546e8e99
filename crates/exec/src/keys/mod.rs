//! Hashing and comparing keys as SQL does, with NULL equal to NULL.

mod changes;
mod hasher;
mod memo;

pub use changes::Changes;
pub use hasher::RowHasher;
pub use memo::KeyMemo;
use porpoise_types::text::hash_bytes;
use porpoise_types::{Collation, ValueRef, i256};
use porpoise_vector::{Column, Flat, NullBuffer, Values, Width, selection, with_width};

/// Some value has this word too.
pub const NULL_WORD: u64 = 0x6a09_e667_f3bc_c908;

/// A hash of each row, which depends on neither the columns' widths nor their encodings. The
/// seeds are fixed, so that the order of groups is the same on every run.
pub fn hash_rows(columns: &[Column], collations: &[Collation], rows: usize) -> Vec<u64> {
    let mut hashes = vec![0; rows];
    for (column, &collation) in columns.iter().zip(collations) {
        let words = match column {
            Column::Dictionary(it) if it.entries.len() <= rows => {
                let words = words(&it.entries, collation);
                it.codes.iter().map(|&code| words[code as usize]).collect()
            }
            _ => words(&column.to_flat(), collation),
        };
        absorb(&mut hashes, words);
    }
    hashes
}

fn absorb(hashes: &mut [u64], words: impl IntoIterator<Item = u64>) {
    for (hash, word) in hashes.iter_mut().zip(words) {
        *hash = mix(*hash ^ word);
    }
}

/// A word for each value, the same for equal ones. For a double, or an integer within the range
/// of any 64-bit type, different values give different words.
pub fn words(column: &Flat, collation: Collation) -> Vec<u64> {
    let mut words: Vec<u64> = match column.values() {
        // Adding zero makes the two zeros one.
        Values::Real(values) => values.iter().map(|value| (value + 0.0).to_bits()).collect(),
        Values::Bytes(strings) => {
            strings.fetch();
            let mut scratch = Vec::new();
            let hash = |string| collation.hash(string, &mut scratch);
            strings.iter().map(hash).collect()
        }
        Values::I32(values) => values.iter().map(|&value| value as u64).collect(),
        narrow if narrow.width() <= Width::I64 => narrow
            .exact::<i64>()
            .iter()
            .map(|&value| value as u64)
            .collect(),
        wide => wide
            .exact::<i256>()
            .iter()
            .map(|&value| wide_word(value))
            .collect(),
    };
    selection::fill_nulls(&mut words, column.nulls(), NULL_WORD);
    words
}

fn wide_word(value: i256) -> u64 {
    match value.to_i128() {
        Some(value) if (i64::MIN.into()..=u64::MAX.into()).contains(&value) => value as u64,
        _ => hash_bytes(&value.to_le_bytes()),
    }
}

/// Spreads a word over all 64 bits.
#[inline]
pub fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product as u64) ^ (product >> 64) as u64
}

#[inline]
pub fn equal(a: ValueRef<'_>, b: ValueRef<'_>, collation: Collation) -> bool {
    match (a, b) {
        (ValueRef::Null, ValueRef::Null) => true,
        (ValueRef::Exact(a), ValueRef::Exact(b)) => a == b,
        (ValueRef::Real(a), ValueRef::Real(b)) => a == b,
        (ValueRef::Bytes(a), ValueRef::Bytes(b)) => a == b || collation.equal(a, b),
        _ => false,
    }
}

/// Sets `different` at the rows where the two columns are not equal.
pub fn find_differences(a: &Flat, b: &Flat, collation: Collation, different: &mut [bool]) {
    let Some(both_valid) = NullBuffer::union(a.nulls(), b.nulls()) else {
        return find_different_values(a.values(), b.values(), collation, different);
    };
    let mut own = vec![false; different.len()];
    find_different_values(a.values(), b.values(), collation, &mut own);
    for row in (!both_valid.inner()).set_indices() {
        own[row] = a.is_null(row) != b.is_null(row);
    }
    different
        .iter_mut()
        .zip(own)
        .for_each(|(all, own)| *all |= own);
}

fn find_different_values(a: &Values, b: &Values, collation: Collation, different: &mut [bool]) {
    match (a, b) {
        (Values::Bytes(a), Values::Bytes(b)) => {
            a.fetch();
            let pairs = different.iter_mut().zip(a.iter().zip(b.iter()));
            pairs.for_each(|(different, (a, b))| *different |= !collation.equal(a, b));
        }
        (Values::Real(a), Values::Real(b)) => mark_unequal(a, b, different),
        _ => with_width!(a.width().max(b.width()), T => {
            mark_unequal(&a.exact::<T>(), &b.exact::<T>(), different);
        }),
    }
}

fn mark_unequal<T: PartialEq>(a: &[T], b: &[T], different: &mut [bool]) {
    let pairs = different.iter_mut().zip(a.iter().zip(b));
    pairs.for_each(|(different, (a, b))| *different |= a != b);
}

#[cfg(test)]
mod tests {
    use porpoise_vector::Strings;

    use super::*;

    fn hashes(columns: Vec<Flat>, collation: Collation) -> Vec<u64> {
        let rows = columns[0].len();
        hash_rows(
            &columns.into_iter().map(Column::from).collect::<Vec<_>>(),
            &[collation; 2],
            rows,
        )
    }

    #[test]
    fn width_does_not_change_a_hash() {
        let narrow = hashes(vec![vec![-5_i8].into()], Collation::Binary);
        let wide = hashes(vec![vec![-5_i128, (1 << 70) - 5].into()], Collation::Binary);
        assert_eq!(narrow[0], wide[0]);
        assert_ne!(narrow[0], wide[1]);
    }

    #[test]
    fn text_is_collated_and_kept_apart_by_column() {
        let first = Strings::from_iter(["ab", "ÀB", "a"]).into();
        let second = Strings::from_iter(["c", "C", "bc"]).into();
        let hashes = hashes(vec![first, second], Collation::DEFAULT);
        assert_eq!(hashes[0], hashes[1]);
        assert_ne!(hashes[0], hashes[2]);
    }
}
