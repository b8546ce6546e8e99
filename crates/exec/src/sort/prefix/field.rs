//! Normalized keys: every type reduced to unsigned numbers and plain bytes.

use std::cmp::Ordering;

use porpoise_types::{Collation, i256};
use porpoise_vector::{
    Column, Dictionary, Extent, Flat, NullBuffer, Strings, StringsBuilder, Values, Width,
};

use super::head;
use crate::sort::key::{SortColumn, real_rank};

/// Part of a key, for every row of a block. A part that all rows share is left out.
pub enum Field {
    /// Each value's distance from the one that sorts first, which needs `bits` bits.
    Number { codes: Vec<u64>, bits: usize },
    /// What is left of collation keys after their heads.
    Text { keys: Strings, descending: bool },
}

impl Field {
    #[inline]
    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        match self {
            Field::Number { codes, .. } => codes[a].cmp(&codes[b]),
            Field::Text { keys, descending } => {
                let (a, b) = if *descending { (b, a) } else { (a, b) };
                keys.get(a).cmp(keys.get(b))
            }
        }
    }
}

/// Appends the fields by which the rows of `column` order.
pub fn normalize(key: &SortColumn, column: &Column, fields: &mut Vec<Field>) {
    match column {
        Column::Constant { .. } => {}
        Column::Dictionary(dictionary) if dictionary.entries.len() <= column.len() => {
            fields.extend(rank(key, dictionary));
        }
        _ => normalize_flat(key, &column.to_flat(), fields),
    }
}

fn normalize_flat(key: &SortColumn, flat: &Flat, fields: &mut Vec<Field>) {
    let (nulls, descending) = (flat.nulls(), key.descending);
    if let Some(nulls) = nulls {
        let codes = nulls
            .iter()
            .map(|valid| u64::from(valid == key.nulls_first));
        fields.extend(number(codes.collect(), 1, None));
    }
    match flat.values() {
        Values::Bytes(strings) => {
            let keys = collate(strings, key.ty.collation(), nulls);
            let (head, tails) = head::split(&keys, nulls);
            for codes in head {
                fields.extend(word_field(codes, descending));
            }
            fields.extend(tails.map(|keys| Field::Text { keys, descending }));
        }
        Values::Real(reals) => {
            let ranks: Vec<i64> = reals.iter().map(|&real| real_rank(real)).collect();
            normalize_exact(&ranks.into(), nulls, descending, fields);
        }
        exact => normalize_exact(exact, nulls, descending, fields),
    }
}

fn normalize_exact(
    values: &Values,
    nulls: Option<&NullBuffer>,
    descending: bool,
    fields: &mut Vec<Field>,
) {
    let Some((least, greatest)) = values.bounds() else {
        return;
    };
    let span = limbs(greatest.wrapping_sub(least));
    let first = if descending { greatest } else { least };
    if values.width() <= Width::I64 {
        let first = first.as_i128() as i64;
        let values = values.exact::<i64>();
        let codes = values.iter().map(|value| value.abs_diff(first));
        fields.extend(number(codes.collect(), span[3], nulls));
        return;
    }

    let values = values.exact::<i256>();
    let distance = |value: i256| value.max(first).wrapping_sub(value.min(first));
    let top = span.iter().take_while(|&&limb| limb == 0).count();
    for (limb, &most) in span.iter().enumerate().skip(top) {
        let codes = values.iter().map(|&value| limbs(distance(value))[limb]);
        let most = if limb == top { most } else { u64::MAX };
        fields.extend(number(codes.collect(), most, nulls));
    }
}

/// A field of those bits of `codes` that lie between the first and the last that vary.
fn word_field(mut codes: Vec<u64>, descending: bool) -> Option<Field> {
    let first = *codes.first()?;
    let varying = codes.iter().fold(0, |bits, code| bits | (code ^ first));
    let mask = u64::MAX >> (u64::BITS - 1 - varying.checked_ilog2()?);
    let (flip, shift) = (if descending { mask } else { 0 }, varying.trailing_zeros());
    for code in &mut codes {
        *code = (*code & mask ^ flip) >> shift;
    }
    number(codes, mask >> shift, None)
}

/// The bits of `value`, most significant first.
fn limbs(value: i256) -> [u64; 4] {
    let (low, high) = value.to_parts();
    let high = high as u128;
    [high >> 64, high, low >> 64, low].map(|limb| limb as u64)
}

/// A field of codes up to `most`. NULLs are made to tie, whatever their slots hold.
fn number(mut codes: Vec<u64>, most: u64, nulls: Option<&NullBuffer>) -> Option<Field> {
    let bits = most.checked_ilog2()? as usize + 1;
    if let Some(nulls) = nulls {
        for row in (!nulls.inner()).set_indices() {
            codes[row] = 0;
        }
    }
    Some(Field::Number { codes, bits })
}

/// The collation keys of `strings`, with an empty one for each NULL.
fn collate(strings: &Strings, collation: Collation, nulls: Option<&NullBuffer>) -> Strings {
    let keys = if collation.is_bytewise() {
        strings.clone()
    } else {
        let bytes = strings.text_bytes() + 2 * strings.len();
        let mut keys = StringsBuilder::with_capacity(strings.len(), bytes);
        for text in strings.iter() {
            keys.write(|out| {
                let start = out.len();
                collation.append_key(text, out);
                out.truncate(start + Extent::MAX_LENGTH);
            });
        }
        keys.finish()
    };
    let Some(nulls) = nulls else {
        return keys;
    };
    let extents = keys.extents().iter().zip(nulls);
    let extents = extents.map(|(&extent, valid)| if valid { extent } else { 0 });
    Strings::new(extents.collect::<Vec<u64>>(), keys.data().clone())
}

/// Sorts a dictionary's entries instead of its rows. Entries that compare equal share a rank.
fn rank(key: &SortColumn, dictionary: &Dictionary) -> Option<Field> {
    let mut fields = Vec::new();
    normalize_flat(key, &dictionary.entries, &mut fields);
    let order = super::sort_fields(&fields, dictionary.entries.len());
    let mut ranks = vec![0; order.len()];
    let mut rank = 0;
    for &[previous, entry] in order.array_windows() {
        rank += u64::from(super::compare(&fields, previous as usize, entry as usize).is_ne());
        ranks[entry as usize] = rank;
    }
    let codes = dictionary.codes.iter().map(|&code| ranks[code as usize]);
    number(codes.collect(), rank, None)
}
