//! Recognising keys by their codes, so that each is hashed and compared only once.

use std::sync::Arc;

use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::{Chunk, Column, Flat, Width, selection};

/// A larger table would not stay in the cache.
const MOST_CODES: usize = 1 << 17;
/// A table may take one part in this many of the memory limit.
const LIMIT_SHARE: usize = 256;
/// It is worth clearing a table of so many codes for each row that it serves.
const CODES_PER_ROW: usize = 8;

/// Known answers are kept with one added.
const UNKNOWN: u32 = 0;

/// Remembers an answer for each key. Dictionary codes and small ranges of integers are digits that
/// together make a key's code; it forgets all when a dictionary changes. One key may have several.
pub struct KeyMemo {
    digits: Vec<Digit>,
    rows_seen: usize,
    /// By code. Empty until enough rows have come with these digits.
    answers: Vec<u32>,
    memory: Reservation,
}

#[derive(Clone)]
enum Digit {
    Entries(Arc<Flat>),
    /// The least and the greatest value. NULL comes after them.
    Range(i128, i128),
}

impl KeyMemo {
    pub fn new(pool: &Pool) -> KeyMemo {
        KeyMemo {
            digits: Vec::new(),
            rows_seen: 0,
            answers: Vec::new(),
            memory: pool.reservation(),
        }
    }

    /// The answer for each row, which is below `u32::MAX`. `ask` gives those of some rows, in order.
    pub fn answers(
        &mut self,
        keys: &Chunk,
        ask: impl FnOnce(&Chunk) -> Result<Vec<u32>>,
    ) -> Result<Vec<u32>> {
        if !self.adapt(keys)? {
            return ask(keys);
        }
        let mut codes = vec![0; keys.rows()];
        for (digit, column) in self.digits.iter().zip(keys.columns()) {
            digit.append(column, &mut codes);
        }
        let mut answers = look_up(&self.answers, &codes);
        let asked = selection::matching(answers.iter().map(|&it| it == u32::MAX));
        if asked.is_empty() {
            return Ok(answers);
        }
        let first_rows = self.first_rows(&codes, asked.clone());
        // The table is not to be trusted if the question fails.
        let mut table = std::mem::take(&mut self.answers);
        for (&row, answer) in first_rows.iter().zip(ask(&keys.select(&first_rows))?) {
            table[codes[row as usize] as usize] = answer + 1;
        }
        for row in asked.into_iter().map(|row| row as usize) {
            answers[row] = table[codes[row] as usize] - 1;
        }
        self.answers = table;
        Ok(answers)
    }

    /// Whether it now has a table for `keys`.
    fn adapt(&mut self, keys: &Chunk) -> Result<bool> {
        let most = self.memory.pool().limit() / LIMIT_SHARE / size_of::<u32>();
        let most = most.min(MOST_CODES);
        let Some(digits) = digits_of(keys, most) else {
            return Ok(false);
        };
        let joined = self.digits.iter().zip(&digits).map(|(a, b)| a.join(b));
        let joined = joined.collect::<Option<Vec<Digit>>>();
        // Ranges that keep moving are followed, and not spanned.
        let widest = (2 * count_codes(&digits)).min(most).max(self.answers.len());
        match joined.filter(|it| it.len() == digits.len() && count_codes(it) <= widest) {
            Some(joined) => self.digits = joined,
            None => (self.digits, self.rows_seen, self.answers) = (digits, 0, Vec::new()),
        }
        self.rows_seen += keys.rows();
        // A wider range makes more codes, and gives them other meanings.
        let count = count_codes(&self.digits);
        if self.answers.len() != count {
            self.answers = Vec::new();
            self.memory.resize(0)?;
            if count <= CODES_PER_ROW * self.rows_seen {
                self.memory.resize(count * size_of::<u32>())?;
                (self.answers, self.rows_seen) = (vec![UNKNOWN; count], 0);
            }
        }
        Ok(!self.answers.is_empty())
    }

    /// Keeps the first of `rows` with each code. A branch on that would be mispredicted.
    fn first_rows(&mut self, codes: &[u32], mut rows: Vec<u32>) -> Vec<u32> {
        let mut count = 0;
        for at in 0..rows.len() {
            let answer = &mut self.answers[codes[rows[at] as usize] as usize];
            rows[count] = rows[at];
            count += usize::from(std::mem::replace(answer, !UNKNOWN) == UNKNOWN);
        }
        rows.truncate(count);
        rows
    }
}

/// `None` if they would make over `most` codes.
fn digits_of(keys: &Chunk, most: usize) -> Option<Vec<Digit>> {
    let mut digits = Vec::new();
    for column in keys.columns() {
        digits.push(Digit::of(column)?);
        if count_codes(&digits) > most {
            return None;
        }
    }
    Some(digits)
}

fn count_codes(digits: &[Digit]) -> usize {
    let bases = digits.iter().map(Digit::base);
    bases.fold(1, usize::saturating_mul)
}

impl Digit {
    fn of(column: &Column) -> Option<Digit> {
        match column {
            Column::Constant { value, .. } => Some(Digit::Entries(value.clone())),
            Column::Dictionary(it) => Some(Digit::Entries(it.entries.clone())),
            Column::Flat(flat) if flat.values().width() <= Width::I64 => {
                let (least, greatest) = flat.values().bounds()?;
                Some(Digit::Range(least.as_i128(), greatest.as_i128()))
            }
            Column::Flat(_) => None,
        }
    }

    /// One that serves the columns of both.
    fn join(&self, other: &Digit) -> Option<Digit> {
        match (self, other) {
            (Digit::Entries(a), Digit::Entries(b)) => Arc::ptr_eq(a, b).then(|| self.clone()),
            (&Digit::Range(a, b), &Digit::Range(c, d)) => Some(Digit::Range(a.min(c), b.max(d))),
            _ => None,
        }
    }

    fn base(&self) -> usize {
        match self {
            Digit::Entries(entries) => entries.len(),
            Digit::Range(least, greatest) => {
                (greatest - least + 2).try_into().unwrap_or(usize::MAX)
            }
        }
    }

    fn append(&self, column: &Column, codes: &mut [u32]) {
        let base = self.base() as u32;
        match (self, column) {
            (_, Column::Dictionary(it)) => append_digits(codes, &it.codes, base),
            (&Digit::Range(least, _), Column::Flat(flat)) => {
                // The low bits of the values are enough for differences this small.
                let digit = |&value: &i32| value.wrapping_sub(least as i32) as u32;
                let mut digits: Vec<u32> = flat.values().exact().iter().map(digit).collect();
                selection::fill_nulls(&mut digits, flat.nulls(), base - 1);
                append_digits(codes, &digits, base);
            }
            _ => append_digits(codes, &vec![0; codes.len()], base),
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn append_digits(codes: &mut [u32], digits: &[u32], base: u32) {
    for (code, digit) in codes.iter_mut().zip(digits) {
        *code = *code * base + digit;
    }
}

/// An unknown answer comes out as `u32::MAX`.
fn look_up(table: &[u32], codes: &[u32]) -> Vec<u32> {
    let answer = |&code: &u32| table[code as usize].wrapping_sub(1);
    codes.iter().map(answer).collect()
}

#[cfg(test)]
mod tests {
    use porpoise_types::Value;
    use porpoise_vector::{NullBuffer, Strings};

    use super::*;
    use crate::testing::rows_of;

    #[test]
    fn answers_stay_right_as_ranges_and_dictionaries_change() {
        let mut random = fastrand::Rng::with_seed(3);
        let lists = [["a", "b", "a"], ["c", "a", "d"]];
        let lists = lists.map(|it| Arc::new(Flat::from(Strings::from_iter(it))));
        let (mut memo, mut known) = (KeyMemo::new(&Pool::root(1 << 20)), Vec::new());
        let mut number = |key: Vec<Value>| {
            known.push(key.clone());
            known.iter().position(|it| *it == key).unwrap() as u32
        };
        let (mut least, mut list, mut asked) = (0, 0, 0);
        for _ in 0..300 {
            match random.u8(..30) {
                0 => list = 1 - list,
                1 => least = [0, -9, 200, i64::MIN, 1 << 32][random.usize(..5)],
                2 => least += 1,
                _ => {}
            }
            let codes: Vec<u32> = (0..20).map(|_| random.u32(..3)).collect();
            let values: Vec<i64> = (0..20).map(|_| least + random.i64(0..4)).collect();
            let valid: NullBuffer = (0..20).map(|_| random.u8(..9) > 0).collect();
            let text = Column::dictionary(codes, lists[list].clone());
            let keys = Chunk::new(vec![text, Flat::new(values, Some(valid)).into()], 20);
            let answers = memo.answers(&keys, |some| {
                asked += some.rows();
                Ok(rows_of(some).into_iter().map(&mut number).collect())
            });
            let expected: Vec<u32> = rows_of(&keys).into_iter().map(&mut number).collect();
            assert_eq!(answers.unwrap(), expected);
        }
        assert!(asked < 300 * 20 / 3, "{asked}");
    }
}
