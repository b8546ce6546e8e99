//! The part of an index that stays in the cache, and the search that starts from it.

use porpoise_types::Result;
use porpoise_vector::Buffer;

use super::block::{Cursor, read_bytes, read_number, write_bytes, write_entry, write_number};
use super::{IndexSummary, Keys, bloom};
use crate::store::{Blob, Checked};

const BLOCK_ENTRIES: usize = 128;

pub struct Directory {
    filter: Vec<u8>,
    /// Each block, with its last key.
    blocks: Vec<(Box<[u8]>, Checked)>,
}

/// Appends the blocks for the keys of the rows in `order`, and then their directory.
pub(super) fn write(keys: &Keys, order: &[u32], file: &mut Vec<u8>) -> Checked {
    let mut directory = Vec::new();
    let filter = bloom::build(order.iter().map(|&row| keys.hash(row)));
    write_bytes(&filter, &mut directory);
    for rows in order.chunks(BLOCK_ENTRIES) {
        let (start, mut previous) = (file.len() as u64, &[][..]);
        for &row in rows {
            write_entry(previous, keys.get(row), row, file);
            previous = keys.get(row);
        }
        let block = Checked::within(file, start..file.len() as u64);
        write_bytes(previous, &mut directory);
        for number in [block.bytes.start, block.bytes.end, block.crc.into()] {
            write_number(number, &mut directory);
        }
    }
    let start = file.len() as u64;
    file.extend(directory);
    Checked::within(file, start..file.len() as u64)
}

impl Directory {
    /// Also tells how much memory it takes.
    pub(in crate::table) fn read(file: &Blob, index: &IndexSummary) -> Result<(Directory, usize)> {
        let bytes = file.read(&index.directory)?;
        let directory = Directory::parse(&bytes).ok_or_else(|| file.damaged("an index is cut"))?;
        let size = bytes.len() + size_of_val(&directory.blocks[..]);
        Ok((directory, size))
    }

    fn parse(mut bytes: &[u8]) -> Option<Directory> {
        let (filter, mut blocks) = (read_bytes(&mut bytes)?.to_vec(), Vec::new());
        while !bytes.is_empty() {
            let last = read_bytes(&mut bytes)?.into();
            let block = Checked {
                bytes: read_number(&mut bytes)?..read_number(&mut bytes)?,
                crc: read_number(&mut bytes)? as u32,
            };
            blocks.push((last, block));
        }
        Some(Directory { filter, blocks })
    }

    /// Gives `found` each match of the `wanted` keys, which are in order, so that one sweep finds
    /// them all and reads no block twice.
    pub fn find(
        &self,
        file: &Blob,
        keys: &Keys,
        wanted: &[u32],
        found: &mut dyn FnMut(u32, u32),
    ) -> Result<()> {
        let may_be_there = |at: &&u32| bloom::may_hold(&self.filter, keys.hash(**at));
        let likely: Vec<u32> = wanted.iter().filter(may_be_there).copied().collect();
        let mut sweep = Sweep {
            blocks: &self.blocks,
            file,
            open: None,
        };
        for same in likely.chunk_by(|&a, &b| keys.get(a) == keys.get(b)) {
            let key = keys.get(same[0]);
            while let Some(row) = sweep.take(key)? {
                same.iter().for_each(|&at| found(at, row));
            }
        }
        Ok(())
    }
}

/// A position in an index, which only moves forward.
struct Sweep<'a> {
    /// Those after the open one.
    blocks: &'a [(Box<[u8]>, Checked)],
    file: &'a Blob,
    /// A block's last key, its bytes, and the next entry.
    open: Option<(&'a [u8], Buffer, Cursor)>,
}

impl Sweep<'_> {
    /// The row of the next entry that has this key.
    fn take(&mut self, key: &[u8]) -> Result<Option<u32>> {
        if self.open.as_ref().is_none_or(|open| open.0 < key) {
            self.open_block_of(key)?;
        }
        let Some((_, block, cursor)) = &mut self.open else {
            return Ok(None);
        };
        while *cursor.key < *key && cursor.advance(block).is_some() {}
        let row = (cursor.key == key).then_some(cursor.row);
        if row.is_some() && cursor.advance(block).is_none() {
            self.open = None;
        }
        Ok(row)
    }

    fn open_block_of(&mut self, key: &[u8]) -> Result<()> {
        self.blocks = &self.blocks[self.blocks.partition_point(|(last, _)| **last < *key)..];
        self.open = match self.blocks.split_off_first() {
            // The cursor starts on an empty key, which comes before any other.
            Some((last, block)) => Some((&last[..], self.file.read(block)?, Cursor::default())),
            None => None,
        };
        Ok(())
    }
}
