//! Between rows and values: a page stores no value for a NULL.

use std::ops::Range;

use arrow_buffer::BooleanBuffer;
use porpoise_vector::{Flat, NullBuffer, Strings, Values, selection};

use crate::parquet::encoding::Wanted;

/// Which rows of a page have a value, and how far they have been counted.
pub struct Validity {
    valid: NullBuffer,
    rows_passed: usize,
    values_passed: usize,
}

/// The values that some rows have.
pub struct Located {
    range: Range<usize>,
    picks: Option<Vec<u32>>,
    /// Which of the rows they belong to.
    pub valid: NullBuffer,
}

impl Located {
    pub fn values(&self) -> Wanted<'_> {
        Wanted {
            range: self.range.clone(),
            picks: self.picks.as_deref(),
        }
    }
}

impl Validity {
    pub fn new(valid: NullBuffer) -> Validity {
        Validity {
            valid,
            rows_passed: 0,
            values_passed: 0,
        }
    }

    pub fn locate(&mut self, rows: &Wanted<'_>) -> Located {
        let bits = self.valid.inner();
        let skipped = bits.slice(self.rows_passed, rows.range.start - self.rows_passed);
        let start = self.values_passed + skipped.count_set_bits();
        let valid = self.valid.slice(rows.range.start, rows.range.len());
        let range = start..start + valid.len() - valid.null_count();
        (self.rows_passed, self.values_passed) = (rows.range.end, range.end);

        let Some(picks) = rows.picks else {
            return Located {
                range,
                picks: None,
                valid,
            };
        };
        let picked =
            BooleanBuffer::collect_bool(picks.len(), |at| valid.is_valid(picks[at] as usize));
        Located {
            range,
            picks: Some(ranks(valid.inner(), picks)),
            valid: picked.into(),
        }
    }
}

/// For each pick whose bit is set, the number of set bits before it.
fn ranks(bits: &BooleanBuffer, picks: &[u32]) -> Vec<u32> {
    let mut total = 0;
    let count = |word: u64| {
        total += word.count_ones();
        (word, total - word.count_ones())
    };
    let words: Vec<_> = bits.bit_chunks().iter_padded().map(count).collect();
    let (mut ranks, mut found) = (vec![0; picks.len()], 0);
    for &pick in picks {
        let ((word, before), bit) = (words[pick as usize / 64], pick % 64);
        ranks[found] = before + (word & ((1 << bit) - 1)).count_ones();
        found += (word >> bit & 1) as usize;
    }
    ranks.truncate(found);
    ranks
}

/// Moves items to the valid rows, and gives the others the item `null`.
pub fn spread<T: Copy>(items: &[T], valid: &NullBuffer, null: T) -> Vec<T> {
    let mut rows = vec![null; valid.len()];
    for (row, &item) in valid.valid_indices().zip(items) {
        rows[row] = item;
    }
    rows
}

/// Moves values to the valid rows, and makes the others NULL.
pub fn spread_values(values: &Flat, valid: &NullBuffer) -> Flat {
    if values.is_empty() {
        return Flat::all_null(values.values().lane(), valid.len());
    }
    // A NULL gets no text, since whoever copies the column would copy that too.
    if let (Values::Bytes(strings), None) = (values.values(), values.nulls()) {
        let extents = spread(strings.extents(), valid, 0);
        return Flat::new(
            Strings::new(extents, strings.data().clone()),
            Some(valid.clone()),
        );
    }
    let sources = spread(&selection::all(values.len()), valid, 0);
    values.take(&sources).with_nulls(Some(valid))
}
