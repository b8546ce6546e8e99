//! Each group's key as it was first spelled.

use std::sync::Arc;

use porpoise_memory::{Pool, Reservation};
use porpoise_types::{Collation, Lane, Result};
use porpoise_vector::{Chunk, Column, Dictionary, Flat, selection};

use crate::keys;
use crate::rows::RowContainer;

/// Text is kept as codes for as long as it comes with the same dictionary. It is then neither
/// copied nor compared.
pub struct Spellings {
    rows: RowContainer,
    /// For each column that is kept as codes, its entries.
    dictionaries: Vec<Option<Arc<Flat>>>,
    /// See [`RowContainer::expect`].
    expected: (usize, usize),
    flat_bytes: usize,
    text_bytes: usize,
    memory: Reservation,
}

impl Spellings {
    pub fn new(lanes: &[Lane], pool: &Pool) -> Spellings {
        Spellings {
            rows: RowContainer::new(lanes),
            dictionaries: vec![None; lanes.len()],
            expected: (0, 0),
            flat_bytes: 0,
            text_bytes: 0,
            memory: pool.reservation(),
        }
    }

    pub fn expect(&mut self, keys: usize, bytes: usize) {
        self.expected = (keys, bytes);
    }

    /// What the keys would take without codes.
    pub fn flat_bytes(&self) -> usize {
        self.flat_bytes
    }

    /// About the same, but whatever widths their numbers came in.
    pub fn weight(&self) -> usize {
        self.rows.rows() * self.dictionaries.len() * size_of::<u64>() + self.text_bytes
    }

    /// Keeps `keys` after the others.
    pub fn store(&mut self, keys: &Chunk) -> Result<()> {
        let mut dictionaries: Vec<_> = keys.columns().iter().map(text_entries).collect();
        if self.rows.rows() > 0 {
            for (position, entries) in dictionaries.iter_mut().enumerate() {
                entries.take_if(|_| self.codes(position, &keys.columns()[position]).is_none());
            }
        }
        let is_coded = Option::is_some;
        if !dictionaries
            .iter()
            .map(is_coded)
            .eq(self.dictionaries.iter().map(is_coded))
        {
            self.recode(dictionaries, keys)?;
        }
        self.flat_bytes += keys.flat_bytes();
        self.text_bytes += keys.columns().iter().map(Column::text_bytes).sum::<usize>();
        self.append(keys)
    }

    /// All the keys, in buffers that are fit to be kept.
    pub fn to_chunk(&self) -> Chunk {
        let all = selection::all(self.rows.rows());
        let column = |position| match self.column(position, &all) {
            coded @ Column::Dictionary(_) => coded.compact(),
            flat => flat,
        };
        Chunk::new(
            (0..self.dictionaries.len()).map(column).collect(),
            all.len(),
        )
    }

    /// The rows whose keys are not those of their `groups`.
    pub fn differences(&self, keys: &Chunk, groups: &[u32], collations: &[Collation]) -> Vec<u32> {
        let mut different = vec![false; groups.len()];
        for (position, (column, &collation)) in keys.columns().iter().zip(collations).enumerate() {
            let known = self.column(position, groups);
            let (Some(codes), Column::Dictionary(own)) = (self.codes(position, column), &known)
            else {
                keys::find_differences(
                    &known.to_flat(),
                    &column.to_flat(),
                    collation,
                    &mut different,
                );
                continue;
            };
            // Two entries may yet be equal.
            let doubts = selection::matching(codes.iter().zip(&own.codes[..]).map(|(a, b)| a != b));
            for row in doubts.into_iter().map(|row| row as usize) {
                different[row] |= !keys::equal(known.get(row), column.get(row), collation);
            }
        }
        selection::matching(different.into_iter())
    }

    /// Those of `column`, if they mean what the kept ones do.
    fn codes<'a>(&self, position: usize, column: &'a Column) -> Option<&'a [u32]> {
        let Column::Dictionary(Dictionary { codes, entries }) = column else {
            return None;
        };
        Arc::ptr_eq(self.dictionaries[position].as_ref()?, entries).then_some(codes)
    }

    fn column(&self, position: usize, groups: &[u32]) -> Column {
        let entries = self.dictionaries[position].as_ref();
        self.rows.extract_coded(position, groups, entries)
    }

    /// Stores the keys so far anew. After the first keys, a column can only lose its dictionary.
    fn recode(&mut self, dictionaries: Vec<Option<Arc<Flat>>>, like: &Chunk) -> Result<()> {
        let pool = self.memory.pool().clone();
        let _copy = pool.reserve(self.flat_bytes)?;
        let all = selection::all(self.rows.rows());
        let earlier = (0..dictionaries.len()).map(|position| self.column(position, &all));
        let earlier = Chunk::new(earlier.collect(), all.len());
        let lane = |(column, entries): (&Column, &Option<_>)| match entries {
            Some(_) => Lane::Exact,
            None => column.lane(),
        };
        let lanes: Vec<Lane> = like.columns().iter().zip(&dictionaries).map(lane).collect();
        (self.rows, self.dictionaries) = (RowContainer::new(&lanes), dictionaries);
        self.memory = pool.reservation();
        match earlier.is_empty() {
            true => Ok(()),
            false => self.append(&earlier),
        }
    }

    fn append(&mut self, keys: &Chunk) -> Result<()> {
        let stored = |(position, column)| match self.codes(position, column) {
            Some(codes) => RowContainer::code_column(codes),
            None => Column::clone(column),
        };
        let columns = keys.columns().iter().enumerate().map(stored);
        let chunk = Chunk::new(columns.collect(), keys.rows());
        self.rows.expect(self.expected.0, self.expected.1);
        self.rows.store(&[chunk], &mut self.memory, false)
    }
}

fn text_entries(column: &Column) -> Option<Arc<Flat>> {
    match column {
        Column::Dictionary(it) if column.lane() == Lane::Bytes => Some(it.entries.clone()),
        _ => None,
    }
}
