//! A column chunk as a series of data pages that may share a dictionary.

use std::sync::Arc;

use arrow_buffer::BooleanBufferBuilder;
use multiversion::multiversion;
use parquet::file::metadata::ColumnChunkMetaData;
use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::{Flat, NullBuffer};

use super::nulls;
use crate::parquet::convert::convert;
use crate::parquet::encoding::{Decoder, Hybrid, Plain, Wanted};
use crate::parquet::error::{corrupt, truncated_page};
use crate::parquet::leaf::{Layout, Leaf};
use crate::parquet::page::{Depth, Input, Kind, Page, Pages};

pub struct ChunkReader {
    pub leaf: Leaf,
    pub depth: Depth,
    pages: Pages,
    /// Read only once a page that uses it is.
    dictionary_page: Option<Page>,
    dictionary: Option<Dictionary>,
    expects_nulls: bool,
    dictionary_claim: Reservation,
}

pub struct DataPage {
    pub repetitions: Option<Hybrid>,
    pub definitions: Option<Hybrid>,
    pub values: Decoder,
    pub claim: Reservation,
}

impl ChunkReader {
    pub fn new(
        pages: Pages,
        leaf: Leaf,
        depth: Depth,
        expects_nulls: bool,
        input: &Input,
    ) -> ChunkReader {
        ChunkReader {
            leaf,
            depth,
            pages,
            dictionary_page: None,
            dictionary: None,
            expects_nulls,
            dictionary_claim: input.memory.reservation(),
        }
    }

    pub fn of(chunk: &ColumnChunkMetaData, leaf: Leaf, input: &Input) -> Result<ChunkReader> {
        let depth = Depth {
            repetition: chunk.column_descr().max_rep_level() as u32,
            definition: chunk.column_descr().max_def_level() as u32,
        };
        let null_count = chunk.statistics().and_then(|stats| stats.null_count_opt());
        let expects_nulls = depth.definition > 0 && null_count != Some(0);
        let pages = Pages::of(chunk)?;
        Ok(ChunkReader::new(pages, leaf, depth, expects_nulls, input))
    }

    /// Finds the next data page, without reading it.
    pub fn next_page(&mut self, input: &mut Input) -> Result<Option<Page>> {
        while let Some(page) = self.pages.next(input)? {
            match page.header.kind {
                Kind::DataV1 { .. } | Kind::DataV2 { .. } => return Ok(Some(page)),
                Kind::Dictionary if self.dictionary_page.is_some() => {
                    return Err(corrupt("a chunk has two dictionaries"));
                }
                Kind::Dictionary => self.dictionary_page = Some(page),
                Kind::Other => {}
            }
        }
        Ok(None)
    }

    pub fn load(&self, page: &Page, input: &mut Input) -> Result<DataPage> {
        let mut claim = input.memory.reservation();
        let sections = page.split(page.load(input, &mut claim)?, self.depth)?;
        let (encoding, count) = (page.header.encoding, page.header.count);
        Ok(DataPage {
            repetitions: sections.repetitions,
            definitions: sections.definitions,
            values: Decoder::new(
                sections.values,
                encoding,
                self.leaf.layout,
                count,
                &mut claim,
            )?,
            claim,
        })
    }

    pub fn dictionary(&mut self, input: &mut Input) -> Result<&mut Dictionary> {
        let dictionary = match self.dictionary.take() {
            Some(dictionary) => dictionary,
            None => Dictionary::new(self.read_entries(input)?, self.expects_nulls),
        };
        Ok(self.dictionary.insert(dictionary))
    }

    fn read_entries(&mut self, input: &mut Input) -> Result<Flat> {
        if self.leaf.layout == Layout::Bit {
            return Ok(vec![0_i8, 1].into());
        }
        let Some(page) = &self.dictionary_page else {
            return Ok(Flat::all_null(self.leaf.meaning.data_type().lane(), 0));
        };
        let claim = &mut self.dictionary_claim;
        let mut plain = Plain::new(page.load(input, claim)?, self.leaf.layout);
        let count = page.header.count;
        if count > plain.capacity() {
            return Err(truncated_page());
        }
        claim.grow(count * size_of::<u64>())?;
        let entries = convert(plain.read(&Wanted::all(0..count))?, self.leaf.meaning)?;
        claim.resize(entries.bytes())?;
        Ok(entries)
    }
}

/// A chunk's dictionary, converted once. An entry for NULL may follow those of the file.
pub struct Dictionary {
    pub entries: Arc<Flat>,
    stored: usize,
}

impl Dictionary {
    fn new(entries: Flat, with_null: bool) -> Dictionary {
        let mut dictionary = Dictionary {
            stored: entries.len(),
            entries: Arc::new(entries),
        };
        if with_null {
            dictionary.null_code();
        }
        dictionary
    }

    /// The code of NULL, whose entry is added now if the statistics wrongly ruled it out.
    pub fn null_code(&mut self) -> u32 {
        if self.entries.len() == self.stored {
            let mut valid = BooleanBufferBuilder::new(self.stored + 1);
            valid.append_n(self.stored, true);
            valid.append(false);
            let valid = NullBuffer::new(valid.finish());
            self.entries = Arc::new(nulls::spread_values(&self.entries, &valid));
        }
        self.stored as u32
    }

    pub fn check(&self, codes: &[u32]) -> Result<()> {
        if !codes.is_empty() && greatest(codes) as usize >= self.stored {
            return Err(corrupt(
                "a page refers to an entry that its dictionary lacks",
            ));
        }
        Ok(())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn greatest(codes: &[u32]) -> u32 {
    codes.iter().fold(0, |greatest, &code| greatest.max(code))
}
