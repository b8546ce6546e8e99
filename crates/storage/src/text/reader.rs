//! Reading the rows of one block.

use std::ops::Range;
use std::sync::Arc;

use porpoise_exec::Sizes;
use porpoise_exec::source::BlockReader;
use porpoise_memory::{Pool, Reservation};
use porpoise_types::{DataType, Result, ValueRef};
use porpoise_vector::Column;

use super::flaw::Checked;
use super::source::Part;
use super::split::{Cell, Purpose, Splitter, Text};
use super::survey::Block;
use super::values::Conversion;
use crate::files::{Loaded, changed};

pub struct TextReader {
    part: Arc<Part>,
    block: Block,
    memory: Pool,
    /// Read on first use, which counting rows never makes.
    text: Option<Loaded>,
    splitter: Box<dyn Splitter>,
    splitter_claim: Reservation,
    /// The rows that the splitter holds, and where the text after them starts.
    batch: Range<usize>,
    position: usize,
    cells: Vec<Cell>,
}

impl TextReader {
    pub fn new(part: Arc<Part>, block: usize, memory: &Pool) -> TextReader {
        let summary = &part.file.summary;
        TextReader {
            block: summary.blocks[block].clone(),
            memory: memory.clone(),
            text: None,
            splitter: summary.layout.splitter(summary.columns.names()),
            splitter_claim: memory.reservation(),
            batch: 0..0,
            position: 0,
            cells: Vec::new(),
            part,
        }
    }

    /// Has the splitter hold these rows, which come after those that it holds now.
    fn advance(&mut self, bytes: &[u8], rows: Range<usize>) -> Checked<()> {
        let most_cells = rows.end.min(Sizes::NORMAL.chunk_rows) * self.splitter.names().len();
        self.splitter_claim
            .resize(most_cells.min(bytes.len()) * size_of::<Cell>())?;
        while self.batch != rows {
            let start = self.batch.end;
            let count = match rows.start.checked_sub(start).ok_or_else(changed)? {
                0 => rows.len(),
                skipped => skipped.min(Sizes::NORMAL.chunk_rows),
            };
            let text = Text {
                bytes,
                is_whole: true,
            };
            let split = self
                .splitter
                .split(text, self.position..bytes.len(), count)?;
            if split.rows < count {
                return Err(changed().into());
            }
            (self.batch, self.position) = (start..start + count, split.end);
        }
        Ok(())
    }

    fn read_from(
        &mut self,
        text: &mut [u8],
        column: usize,
        rows: Range<usize>,
        selection: Option<&[u32]>,
    ) -> Checked<Column> {
        let Some(position) = self.part.positions[column] else {
            let count = selection.map_or(rows.len(), <[u32]>::len);
            return Ok(Column::constant(
                self.part.readings[column].ty.lane(),
                ValueRef::Null,
                count,
            ));
        };
        self.advance(text, rows)?;
        let Part {
            options,
            readings,
            empty_is_null,
            ..
        } = &*self.part;
        let reading = &readings[column];
        let purpose = match reading.ty {
            DataType::Json => Purpose::Documents,
            _ => Purpose::Values,
        };
        self.cells.clear();
        self.splitter
            .cells(text, position, purpose, &mut self.cells)?;
        if let Some(selection) = selection {
            self.cells = selection
                .iter()
                .map(|&row| self.cells[row as usize])
                .collect();
        }
        let conversion = Conversion {
            text,
            cells: &self.cells,
            reading,
            options,
            empty_is_null: *empty_is_null,
        };
        Ok(conversion.run()?.into())
    }

    fn load(&mut self) -> Result<Loaded> {
        match self.text.take() {
            Some(text) => Ok(text),
            None => self
                .part
                .file
                .content
                .open()?
                .load(self.block.bytes.clone(), &self.memory),
        }
    }
}

impl BlockReader for TextReader {
    fn read(
        &mut self,
        column: usize,
        rows: Range<usize>,
        selection: Option<&[u32]>,
    ) -> Result<Column> {
        let values = self.load().map_err(Into::into).and_then(|mut text| {
            let values = self.read_from(&mut text.bytes, column, rows, selection)?;
            self.text = Some(text);
            Checked::Ok(values)
        });
        values.map_err(|flaw| {
            self.part
                .file
                .explain(flaw.after(self.block.bytes.start), &self.memory)
        })
    }
}
