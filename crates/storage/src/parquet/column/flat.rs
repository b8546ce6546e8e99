//! Columns that have one value or NULL in each row.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use porpoise_types::{Lane, Result};
use porpoise_vector::{Column, Flat};

use super::chunk::{ChunkReader, DataPage};
use super::nulls::{self, Validity};
use crate::parquet::convert::convert;
use crate::parquet::encoding::{Decoder, Wanted};
use crate::parquet::error::corrupt;
use crate::parquet::page::Input;

pub struct FlatReader {
    chunk: ChunkReader,
    lane: Lane,
    group_rows: usize,
    /// The rows of the last page that was found.
    page_rows: Range<usize>,
    page: Option<OpenPage>,
}

struct OpenPage {
    data: DataPage,
    /// `None` if no row is NULL.
    validity: Option<Validity>,
}

/// The rows of a batch so far: pieces from plain pages, and then dictionary codes.
#[derive(Default)]
struct Batch {
    pieces: Vec<Flat>,
    codes: Vec<u32>,
}

impl FlatReader {
    pub fn new(chunk: ChunkReader, group_rows: usize) -> FlatReader {
        FlatReader {
            lane: chunk.leaf.meaning.data_type().lane(),
            chunk,
            group_rows,
            page_rows: 0..0,
            page: None,
        }
    }

    pub fn read(&mut self, rows: &Wanted<'_>, input: &mut Input) -> Result<Column> {
        let (mut batch, mut done) = (Batch::default(), 0);
        while done < rows.len() {
            let offset = rows.picks.map_or(done, |picks| picks[done] as usize);
            let mut page = self.page_of(rows.range.start + offset, input)?;
            let (range, picks) = clip(rows, done, &self.page_rows);
            let in_page = Wanted {
                range,
                picks: picks.as_deref(),
            };
            self.read_page(&mut page, &in_page, &mut batch, input)?;
            self.page = Some(page);
            done += in_page.len();
        }
        self.finish(batch, input)
    }

    /// Takes the page that holds `row`, passing over those before it.
    fn page_of(&mut self, row: usize, input: &mut Input) -> Result<OpenPage> {
        if let Some(page) = self.page.take().filter(|_| row < self.page_rows.end) {
            return Ok(page);
        }
        let miscounted = || corrupt("its pages and its row group differ in their number of rows");
        let page = loop {
            let page = self.chunk.next_page(input)?.ok_or_else(miscounted)?;
            self.page_rows = self.page_rows.end..self.page_rows.end + page.header.count;
            if row < self.page_rows.end {
                break page;
            }
        };
        if self.page_rows.end > self.group_rows || row < self.page_rows.start {
            return Err(miscounted());
        }
        let mut data = self.chunk.load(&page, input)?;
        let mut validity = None;
        if let Some(definitions) = data.definitions.take() {
            data.claim.grow(page.header.count / 8)?;
            validity = definitions
                .into_validity(page.header.count)?
                .map(Validity::new);
        }
        Ok(OpenPage { data, validity })
    }

    fn read_page(
        &mut self,
        page: &mut OpenPage,
        rows: &Wanted<'_>,
        batch: &mut Batch,
        input: &mut Input,
    ) -> Result<()> {
        let located = page.validity.as_mut().map(|valid| valid.locate(rows));
        let wanted = located.as_ref().map_or(rows.clone(), |at| at.values());
        let valid = located.as_ref().map(|located| &located.valid);
        let valid = valid.filter(|valid| valid.null_count() > 0);
        match &mut page.data.values {
            Decoder::Codes(decoder) => {
                let dictionary = self.chunk.dictionary(input)?;
                let mut codes = decoder.read(&wanted)?;
                dictionary.check(&codes)?;
                if let Some(valid) = valid {
                    codes = nulls::spread(&codes, valid, dictionary.null_code());
                }
                if batch.codes.is_empty() {
                    batch.codes = codes;
                } else {
                    batch.codes.extend_from_slice(&codes);
                }
            }
            Decoder::Plain(decoder) => {
                self.resolve_codes(batch, input)?;
                let values = convert(decoder.read(&wanted)?, self.chunk.leaf.meaning)?;
                batch.pieces.push(match valid {
                    Some(valid) => nulls::spread_values(&values, valid),
                    None => values,
                });
            }
        }
        Ok(())
    }

    /// Gives up the dictionary for this batch, which reaches into a plain page.
    fn resolve_codes(&mut self, batch: &mut Batch, input: &mut Input) -> Result<()> {
        if !batch.codes.is_empty() {
            let entries = &self.chunk.dictionary(input)?.entries;
            batch
                .pieces
                .push(entries.take(&mem::take(&mut batch.codes)));
        }
        Ok(())
    }

    fn finish(&mut self, mut batch: Batch, input: &mut Input) -> Result<Column> {
        if batch.pieces.is_empty() && !batch.codes.is_empty() {
            let entries = self.chunk.dictionary(input)?.entries.clone();
            return Ok(Column::dictionary(batch.codes, entries));
        }
        self.resolve_codes(&mut batch, input)?;
        Ok(match <[Flat; 1]>::try_from(batch.pieces) {
            Ok([only]) => only.into(),
            Err(pieces) => Flat::concat(self.lane, &pieces).into(),
        })
    }
}

/// Those of `rows` that lie in a page, counted from its start. The first `done` lie before it.
fn clip<'a>(
    rows: &Wanted<'a>,
    done: usize,
    page: &Range<usize>,
) -> (Range<usize>, Option<Cow<'a, [u32]>>) {
    let (start, end) = (
        rows.range.start.max(page.start),
        rows.range.end.min(page.end),
    );
    let picks = rows.picks.map(|picks| {
        let picks = &picks[done..];
        let inside = picks.partition_point(|&pick| rows.range.start + (pick as usize) < page.end);
        match (start - rows.range.start) as u32 {
            0 => Cow::Borrowed(&picks[..inside]),
            shift => picks[..inside].iter().map(|pick| pick - shift).collect(),
        }
    });
    (start - page.start..end - page.start, picks)
}
