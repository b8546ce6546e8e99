//! The leaf of a nested column, an entry at a time.

use porpoise_types::{Lane, Result, ValueRef};
use porpoise_vector::Flat;

use super::chunk::{ChunkReader, DataPage};
use crate::parquet::convert::convert;
use crate::parquet::encoding::{Decoder, Hybrid, Wanted};
use crate::parquet::page::{Depth, Input};

/// How many entries are decoded at once.
const WINDOW: usize = 1024;

pub struct Cursor {
    pub chunk: ChunkReader,
    page: Option<Progress>,
    levels: std::vec::IntoIter<Depth>,
    values: Flat,
    next_value: usize,
}

struct Progress {
    data: DataPage,
    entries: usize,
    entries_done: usize,
    values_done: usize,
}

impl Cursor {
    pub fn new(chunk: ChunkReader) -> Cursor {
        Cursor {
            chunk,
            page: None,
            levels: Vec::new().into_iter(),
            values: Flat::all_null(Lane::Exact, 0),
            next_value: 0,
        }
    }

    /// The levels of the next entry, if there is one.
    pub fn peek(&mut self, input: &mut Input) -> Result<Option<Depth>> {
        while self.levels.as_slice().is_empty() {
            let page = self.page.take();
            let mut page = match page.filter(|page| page.entries_done < page.entries) {
                Some(page) => page,
                None => match self.chunk.next_page(input)? {
                    Some(page) => Progress {
                        data: self.chunk.load(&page, input)?,
                        entries: page.header.count,
                        entries_done: 0,
                        values_done: 0,
                    },
                    None => return Ok(None),
                },
            };
            self.decode_window(&mut page, input)?;
            self.page = Some(page);
        }
        Ok(self.levels.as_slice().first().copied())
    }

    /// Takes the entry that [`peek`](Self::peek) saw.
    pub fn take(&mut self) -> ValueRef<'_> {
        let levels = self.levels.next();
        if levels.is_none_or(|levels| levels.definition != self.chunk.depth.definition) {
            return ValueRef::Null;
        }
        self.next_value += 1;
        self.values.get(self.next_value - 1)
    }

    fn decode_window(&mut self, page: &mut Progress, input: &mut Input) -> Result<()> {
        let entries = Wanted::all(page.entries_done..page.entries.min(page.entries_done + WINDOW));
        let repetitions = read_levels(&mut page.data.repetitions, &entries)?;
        let definitions = read_levels(&mut page.data.definitions, &entries)?;
        let full = self.chunk.depth.definition;
        let count = definitions.iter().filter(|&&level| level == full).count();
        let values = Wanted::all(page.values_done..page.values_done + count);
        (page.entries_done, page.values_done) = (entries.range.end, values.range.end);

        self.values = match &mut page.data.values {
            Decoder::Plain(decoder) => convert(decoder.read(&values)?, self.chunk.leaf.meaning)?,
            Decoder::Codes(decoder) => {
                let (dictionary, codes) = (self.chunk.dictionary(input)?, decoder.read(&values)?);
                dictionary.check(&codes)?;
                dictionary.entries.take(&codes)
            }
        };
        self.next_value = 0;
        let pairs = repetitions.into_iter().zip(definitions);
        let levels = pairs.map(|(repetition, definition)| Depth {
            repetition,
            definition,
        });
        self.levels = levels.collect::<Vec<_>>().into_iter();
        Ok(())
    }
}

fn read_levels(decoder: &mut Option<Hybrid>, entries: &Wanted<'_>) -> Result<Vec<u32>> {
    match decoder {
        Some(decoder) => decoder.read(entries),
        None => Ok(vec![0; entries.len()]),
    }
}
