//! A chunk in a spill file.

use std::ops::Range;
use std::sync::Arc;

use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::codec;
use super::file::{Block, SpillFile};

/// Encoded blocks are written once they add up to this.
const WRITE_BYTES: usize = 256 << 10;

/// A reader that enters a new window of this size has the next one fetched.
const WINDOW_BYTES: u64 = 512 << 10;

/// Dropping it frees its space. The list of its blocks is in the file too, so what stays in memory
/// does not grow with their number.
#[derive(Debug)]
pub struct Stored {
    file: Arc<SpillFile>,
    blocks: Blocks,
    /// The parts of the file that it takes. Other threads' writes may lie between them.
    spans: Vec<Range<u64>>,
}

#[derive(Debug)]
enum Blocks {
    One(Block),
    ListedIn(Block),
}

impl Stored {
    /// Writes `chunk` as blocks of `block_rows`. `data` is scratch space.
    pub fn write(
        file: &Arc<SpillFile>,
        chunk: &Chunk,
        block_rows: usize,
        data: &mut Vec<u8>,
    ) -> Result<Stored> {
        let (mut written, mut ends) = (Vec::new(), Vec::new());
        for start in (0..chunk.rows().max(1)).step_by(block_rows) {
            let end = chunk.rows().min(start + block_rows);
            codec::encode(&chunk.slice(start, end - start), data);
            ends.push(data.len());
            if data.len() >= WRITE_BYTES || end == chunk.rows() {
                written.extend(file.append(data, &ends)?);
                data.clear();
                ends.clear();
            }
        }
        let blocks = if let [only] = written[..] {
            Blocks::One(only)
        } else {
            let entries: Vec<u8> = written.iter().flat_map(|block| block.encode()).collect();
            let list = file.append(&entries, &[entries.len()])?[0];
            written.push(list);
            Blocks::ListedIn(list)
        };
        let adjoining = written.chunk_by(|a, b| a.span().end == b.span().start);
        let span = |blocks: &[Block]| blocks[0].span().start..blocks[blocks.len() - 1].span().end;
        let mut spans: Vec<_> = adjoining.map(span).collect();
        spans.shrink_to_fit();
        Ok(Stored {
            file: file.clone(),
            blocks,
            spans,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.spans.iter().map(|span| span.end - span.start).sum()
    }

    /// Its blocks with these numbers.
    pub fn blocks(&self, numbers: Range<usize>) -> Result<Vec<Block>> {
        match self.blocks {
            Blocks::One(only) => Ok(vec![only]),
            Blocks::ListedIn(list) => self.file.read_list(list, numbers),
        }
    }

    pub fn read(&self, block: Block) -> Result<Chunk> {
        if let Blocks::ListedIn(_) = self.blocks {
            self.read_ahead(block);
        }
        Ok(codec::decode(self.file.read(block)?))
    }

    /// A merge reads small blocks of many pieces in turn. Each piece is read from front to back,
    /// but the system cannot tell, and a worker would wait for the disk at every block.
    fn read_ahead(&self, block: Block) {
        let span = block.span();
        let before = |it: &Range<u64>| span.start.clamp(it.start, it.end) - it.start;
        let start: u64 = self.spans.iter().map(before).sum();
        let end = start + block.bytes as u64;
        if start == 0 || start / WINDOW_BYTES < end / WINDOW_BYTES {
            let (mut from, mut left) = (span.start, 2 * WINDOW_BYTES);
            for span in self.spans.iter().filter(|it| it.end > span.start) {
                from = from.max(span.start);
                let length = left.min(span.end - from);
                self.file.expect_read(from..from + length);
                left -= length;
            }
        }
    }
}

impl Drop for Stored {
    fn drop(&mut self) {
        self.spans.drain(..).for_each(|it| self.file.discard(it));
    }
}
