//! A column in the shape that a chunk has.

use std::ops::Range;

use arrow_buffer::BooleanBuffer;
use porpoise_vector::{Column, Dictionary, Flat, NullBuffer, Values, selection};

use super::distinct::{self, Numbering};

/// So that a code takes at most 16 bits.
const MAX_ENTRIES: usize = 1 << 16;
/// Fetching one row decodes the whole dictionary.
const MAX_DICTIONARY_BYTES: usize = 1 << 20;
/// How many times the average entry must occur for a dictionary to pay.
const TEXT_REPEATS: usize = 4;
const NUMBER_REPEATS: usize = 8;

/// The rows of a column chunk. A NULL has neither a value nor a code.
pub struct Content {
    /// Which rows are not NULL. `None` if that is all of them.
    pub valid: Option<NullBuffer>,
    /// Those of the rows or, if there are codes, the distinct ones.
    pub values: Values,
    pub codes: Option<Vec<u32>>,
}

impl Content {
    pub fn of(column: &Column) -> Content {
        match column {
            Column::Dictionary(coded) if coded.entries.len() <= coded.codes.len() => {
                Content::of_dictionary(coded, column.text_bytes())
            }
            _ => Content::plain(&column.to_flat()).coded_if_it_pays(),
        }
    }

    pub fn plain(flat: &Flat) -> Content {
        let values = match flat.nulls() {
            Some(valid) => flat.values().take(&selection::matching(valid.iter())),
            None => flat.values().clone(),
        };
        Content {
            valid: flat.nulls().cloned(),
            values,
            codes: None,
        }
    }

    /// Gives plain content a dictionary, unless it has too many distinct values.
    pub fn coded_if_it_pays(mut self) -> Content {
        let text_bytes = match &self.values {
            Values::Bytes(strings) => strings.text_bytes(),
            _ => 0,
        };
        let limit = entry_limit(self.values.len(), text_bytes);
        if distinct::may_be_within(&self.values, limit)
            && let Some(Numbering { firsts, codes }) = distinct::number(&self.values, limit)
        {
            self.values = self.values.take(&firsts);
            self.codes = Some(codes);
        }
        self
    }

    /// Compares entries rather than rows. They may repeat, go unused or be NULL.
    fn of_dictionary(Dictionary { codes, entries }: &Dictionary, text_bytes: usize) -> Content {
        let mut is_used = vec![false; entries.len()];
        for &code in codes.iter() {
            is_used[code as usize] = true;
        }
        let is_kept = |(entry, &is_used): (usize, &bool)| is_used && !entries.is_null(entry);
        let kept = selection::matching(is_used.iter().enumerate().map(is_kept));
        let is_valid = |row: usize| !entries.is_null(codes[row] as usize);
        let valid = entries
            .nulls()
            .map(|_| BooleanBuffer::collect_bool(codes.len(), is_valid));
        let valid = valid
            .map(NullBuffer::new)
            .filter(|valid| valid.null_count() > 0);
        let mut codes = match &valid {
            Some(valid) => valid.valid_indices().map(|row| codes[row]).collect(),
            None => codes.to_vec(),
        };

        let values = entries.values().take(&kept);
        let Some(numbering) = distinct::number(&values, entry_limit(codes.len(), text_bytes))
        else {
            return Content {
                valid,
                values: entries.values().take(&codes),
                codes: None,
            };
        };
        let mut renumbered = vec![0; entries.len()];
        for (&entry, &code) in kept.iter().zip(&numbering.codes) {
            renumbered[entry as usize] = code;
        }
        for code in &mut codes {
            *code = renumbered[*code as usize];
        }
        Content {
            valid,
            values: values.take(&numbering.firsts),
            codes: Some(codes),
        }
    }

    pub fn rows(&self) -> usize {
        self.nulls() + self.codes.as_ref().map_or(self.values.len(), Vec::len)
    }

    pub fn nulls(&self) -> usize {
        self.valid.as_ref().map_or(0, NullBuffer::null_count)
    }

    /// How many of some rows are not NULL.
    pub(super) fn count_present(&self, rows: &Range<usize>) -> usize {
        let count =
            |valid: &NullBuffer| valid.inner().slice(rows.start, rows.len()).count_set_bits();
        self.valid.as_ref().map_or(rows.len(), count)
    }
}

/// The most entries that a dictionary for `count` values should have.
fn entry_limit(count: usize, text_bytes: usize) -> usize {
    if text_bytes == 0 || count == 0 {
        return MAX_ENTRIES.min(count / NUMBER_REPEATS);
    }
    let by_size = MAX_DICTIONARY_BYTES.div_ceil(text_bytes.div_ceil(count));
    MAX_ENTRIES.min(by_size).min(count / TEXT_REPEATS)
}
