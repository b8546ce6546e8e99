//! Turning join keys into one word for each row.

use porpoise_types::{Collation, Control, Lane, Result};
use porpoise_vector::{Column, Flat, Width};

use crate::keys;

/// The word of a row that can match nothing.
pub const NO_MATCH: u64 = u64::MAX;

/// Chosen from the build side's values, and applied to both sides.
pub enum KeyCodec {
    /// Integers, each as a digit counted from the least build value. Equal words are equal keys.
    Packed(Vec<Digit>),
    /// Anything else, as its hash. Rows with equal words must still be compared.
    Hashed {
        collations: Vec<Collation>,
        null_safe: Vec<bool>,
    },
}

pub struct Digit {
    least: i64,
    base: u64,
}

#[derive(Default)]
pub struct Keys {
    pub words: Vec<u64>,
    /// The keys themselves, if the words are hashes.
    pub columns: Vec<Flat>,
}

impl KeyCodec {
    pub fn new(build: &[Flat], collations: Vec<Collation>, null_safe: Vec<bool>) -> KeyCodec {
        // Without NULLs on the build side, a NULL matches nothing even under `<=>`.
        let digit = |(column, &null_safe): (&Flat, &bool)| match column.nulls() {
            Some(_) if null_safe => None,
            _ => Digit::spanning(column),
        };
        let digits: Option<Vec<Digit>> = build.iter().zip(&null_safe).map(digit).collect();
        match digits.filter(|digits| word_bound(digits).is_some()) {
            Some(digits) => KeyCodec::Packed(digits),
            None => KeyCodec::Hashed {
                collations,
                null_safe,
            },
        }
    }

    /// A number above every word of a packed key.
    pub fn bound(&self) -> Option<u64> {
        match self {
            KeyCodec::Packed(digits) => word_bound(digits),
            KeyCodec::Hashed { .. } => None,
        }
    }

    /// Whether two rows, each given as its side's keys and a row number, have the same key.
    #[inline]
    pub fn equal(&self, (a, a_row): (&Keys, usize), (b, b_row): (&Keys, usize)) -> bool {
        a.words[a_row] == b.words[b_row]
            && match self {
                KeyCodec::Packed(_) => true,
                KeyCodec::Hashed { collations, .. } => {
                    let mut columns = a.columns.iter().zip(&b.columns).zip(collations);
                    columns.all(|((a, b), &by)| keys::equal(a.get(a_row), b.get(b_row), by))
                }
            }
    }

    /// Like [`encode`](Self::encode), in steps between which `control` can cancel it.
    pub fn encode_many(&self, columns: &[Flat], rows: usize, control: &Control) -> Result<Keys> {
        const STEP: usize = 1 << 14;
        let mut words = Vec::with_capacity(rows);
        for start in (0..rows).step_by(STEP) {
            control.check()?;
            let rows = STEP.min(rows - start);
            let part: Vec<Flat> = columns.iter().map(|it| it.slice(start, rows)).collect();
            words.extend(self.encode(&part, rows).words);
        }
        let columns = match self {
            KeyCodec::Packed(_) => Vec::new(),
            KeyCodec::Hashed { .. } => columns.to_vec(),
        };
        Ok(Keys { words, columns })
    }

    pub fn encode(&self, columns: &[Flat], rows: usize) -> Keys {
        match self {
            KeyCodec::Packed(digits) => {
                let mut words = vec![0; rows];
                for (digit, column) in digits.iter().zip(columns) {
                    digit.append(column, &mut words);
                    reject_nulls(column, &mut words);
                }
                Keys {
                    words,
                    columns: Vec::new(),
                }
            }
            KeyCodec::Hashed {
                collations,
                null_safe,
            } => {
                let whole: Vec<Column> = columns.iter().cloned().map(Column::from).collect();
                let mut words = keys::hash_rows(&whole, collations, rows);
                words
                    .iter_mut()
                    .for_each(|word| *word = (*word).min(NO_MATCH - 1));
                let strict = columns
                    .iter()
                    .zip(null_safe)
                    .filter(|(_, null_safe)| !**null_safe);
                strict.for_each(|(column, _)| reject_nulls(column, &mut words));
                Keys {
                    words,
                    columns: columns.to_vec(),
                }
            }
        }
    }
}

fn word_bound(digits: &[Digit]) -> Option<u64> {
    digits
        .iter()
        .try_fold(1, |bound: u64, digit| bound.checked_mul(digit.base))
}

fn reject_nulls(column: &Flat, words: &mut [u64]) {
    for (word, valid) in words.iter_mut().zip(column.nulls().into_iter().flatten()) {
        *word = if valid { *word } else { NO_MATCH };
    }
}

impl Digit {
    fn spanning(column: &Flat) -> Option<Digit> {
        if column.is_empty() && column.values().lane() == Lane::Exact {
            return Some(Digit { least: 0, base: 1 });
        }
        let (least, greatest) = column.values().bounds()?;
        let least = i64::try_from(least.to_i128()?).ok()?;
        let greatest = i64::try_from(greatest.to_i128()?).ok()?;
        Some(Digit {
            least,
            base: greatest.abs_diff(least).checked_add(1)?,
        })
    }

    fn append(&self, column: &Flat, words: &mut [u64]) {
        let values = column.values();
        append_digits(&values.exact::<i64>(), self.least, self.base, words);
        if values.width() > Width::I64 {
            let wide = values.exact::<porpoise_types::i256>();
            let too_wide = wide
                .iter()
                .zip(words)
                .filter(|(value, _)| Width::of(**value) > Width::I64);
            too_wide.for_each(|(_, word)| *word = NO_MATCH);
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn append_digits(values: &[i64], least: i64, base: u64, words: &mut [u64]) {
    for (word, &value) in words.iter_mut().zip(values) {
        let digit = value.wrapping_sub(least) as u64;
        let packed = word.wrapping_mul(base).wrapping_add(digit);
        *word = if (digit < base) & (*word != NO_MATCH) {
            packed
        } else {
            NO_MATCH
        };
    }
}
