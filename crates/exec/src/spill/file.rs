//! A temporary file of checksummed blocks.

use std::fs::{File, Permissions};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrow_buffer::{Buffer, MutableBuffer};
use porpoise_memory::Mutex;
use porpoise_types::{Code, Error, Result};
use rustix::process::{Resource, getrlimit};

use crate::page_cache;

/// A smaller hole is not worth a system call.
const LEAST_HOLE: u64 = 64 << 10;
/// A file is not sent to the disk before it is this long, in the hope that it need never be.
const UNWRITTEN_BYTES: u64 = 1 << 30;
const WRITE_STEP: u64 = 16 << 20;

/// The file has no name. So no other user can open it, and the system removes it however the
/// process ends. Threads may write and read it at once.
#[derive(Debug)]
pub struct SpillFile {
    file: File,
    folder: PathBuf,
    length: AtomicU64,
    /// That of `ulimit -f`. Writing past it would end the process with a signal.
    longest: u64,
    /// What is no longer needed, but still takes space.
    discarded: Mutex<Vec<Range<u64>>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    offset: u64,
    pub bytes: usize,
    checksum: u32,
}

impl Block {
    pub const ENCODED_BYTES: usize = 24;

    pub fn span(self) -> Range<u64> {
        self.offset..self.offset + self.bytes as u64
    }

    /// It has a checksum of its own, so that it can be read from a list by itself.
    pub fn encode(self) -> [u8; Block::ENCODED_BYTES] {
        let mut bytes = [0; Block::ENCODED_BYTES];
        bytes[..8].copy_from_slice(&self.offset.to_ne_bytes());
        bytes[8..16].copy_from_slice(&(self.bytes as u64).to_ne_bytes());
        bytes[16..20].copy_from_slice(&self.checksum.to_ne_bytes());
        let own = crc32fast::hash(&bytes[..20]);
        bytes[20..].copy_from_slice(&own.to_ne_bytes());
        bytes
    }

    fn decode(bytes: &[u8; Block::ENCODED_BYTES]) -> Option<Block> {
        let block = Block {
            offset: u64::from_ne_bytes(*bytes.first_chunk()?),
            bytes: u64::from_ne_bytes(*bytes[8..].first_chunk()?) as usize,
            checksum: u32::from_ne_bytes(*bytes[16..].first_chunk()?),
        };
        (block.encode() == *bytes).then_some(block)
    }
}

impl SpillFile {
    pub fn create(folder: &Path) -> Result<SpillFile> {
        let private = |file: File| {
            file.set_permissions(Permissions::from_mode(0o600))
                .map(|()| file)
        };
        let file = tempfile::tempfile_in(folder).and_then(private);
        let file = file.map_err(|error| write_error(folder, &error))?;
        Ok(SpillFile {
            file,
            folder: folder.to_owned(),
            length: AtomicU64::new(0),
            longest: getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX),
            discarded: Mutex::default(),
        })
    }

    /// Appends `data`, which is blocks that end at `ends`.
    pub fn append(&self, data: &[u8], ends: &[usize]) -> Result<Vec<Block>> {
        let discarded = std::mem::take(&mut *self.discarded.lock());
        discarded.into_iter().for_each(|span| self.punch_hole(span));

        let offset = self.length.fetch_add(data.len() as u64, Relaxed);
        let written = match offset + data.len() as u64 <= self.longest {
            true => self.file.write_all_at(data, offset),
            false => Err(io::ErrorKind::FileTooLarge.into()),
        };
        written.map_err(|error| write_error(&self.folder, &error))?;
        self.write_behind(offset..offset + data.len() as u64);
        let block = |(&start, &end): (&usize, &usize)| Block {
            offset: offset + start as u64,
            bytes: end - start,
            checksum: crc32fast::hash(&data[start..end]),
        };
        Ok([0].iter().chain(ends).zip(ends).map(block).collect())
    }

    /// The block's bytes, aligned for any type.
    pub fn read(&self, block: Block) -> Result<Buffer> {
        let mut data = MutableBuffer::from_len_zeroed(block.bytes);
        self.fill(&mut data, block.offset)?;
        if crc32fast::hash(&data) != block.checksum {
            return Err(self.damage());
        }
        Ok(data.into())
    }

    /// Some of the blocks that are [encoded](Block::encode) in `list`.
    pub fn read_list(&self, list: Block, wanted: Range<usize>) -> Result<Vec<Block>> {
        let mut entries = vec![[0; Block::ENCODED_BYTES]; wanted.len()];
        let skipped = (wanted.start * Block::ENCODED_BYTES) as u64;
        self.fill(entries.as_flattened_mut(), list.offset + skipped)?;
        let blocks: Option<_> = entries.iter().map(Block::decode).collect();
        blocks.ok_or_else(|| self.damage())
    }

    /// Frees the space of `span` before the file next grows. Often it is closed first, which is
    /// cheaper.
    pub fn discard(&self, span: Range<u64>) {
        if span.end - span.start >= LEAST_HOLE {
            self.discarded.lock().push(span);
        }
    }

    pub fn expect_read(&self, span: Range<u64>) {
        page_cache::fetch(&self.file, span);
    }

    /// Left to itself, the system writes gigabytes in one burst, during which no read is served.
    /// This goes at twice the pace of the appends until it has caught up.
    fn write_behind(&self, appended: Range<u64>) {
        let behind =
            |at: u64| at.min(2 * at.saturating_sub(UNWRITTEN_BYTES)) / WRITE_STEP * WRITE_STEP;
        page_cache::release(&self.file, behind(appended.start)..behind(appended.end));
    }

    /// A file system that cannot do this keeps the space until the file is closed.
    #[cfg(target_os = "linux")]
    fn punch_hole(&self, span: Range<u64>) {
        use rustix::fs::{FallocateFlags, fallocate};
        let hole = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        fallocate(&self.file, hole, span.start, span.end - span.start).ok();
    }

    #[cfg(not(target_os = "linux"))]
    fn punch_hole(&self, _span: Range<u64>) {}

    fn fill(&self, data: &mut [u8], offset: u64) -> Result<()> {
        let read = self.file.read_exact_at(data, offset);
        read.map_err(|error| self.read_error(&error))
    }

    fn damage(&self) -> Error {
        self.read_error(&"its checksum shows that it is damaged")
    }

    fn read_error(&self, cause: &dyn std::fmt::Display) -> Error {
        let folder = self.folder.display();
        let message = format!("Can't read a spill file in '{folder}': {cause}");
        Error::new(Code::ERROR_ON_READ, message)
    }
}

fn write_error(folder: &Path, cause: &io::Error) -> Error {
    let message = format!(
        "Can't spill to '{}': {cause}. Make room there, choose another --temp-dir or raise \
         --memory-limit",
        folder.display()
    );
    Error::new(Code::ERROR_ON_WRITE, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_block_is_refused_and_its_neighbour_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let spill = SpillFile::create(folder.path()).unwrap();
        let blocks = spill.append(b"firstsecond", &[5, 11]).unwrap();
        spill.file.write_all_at(b"F", 0).unwrap();
        assert!(
            spill
                .read(blocks[0])
                .unwrap_err()
                .message()
                .contains("checksum")
        );
        assert_eq!(spill.read(blocks[1]).unwrap().as_slice(), b"second");
    }

    #[test]
    fn a_damaged_entry_of_a_list_is_refused_and_its_neighbour_is_not() {
        let spill = SpillFile::create(&std::env::temp_dir()).unwrap();
        let blocks = spill.append(b"firstsecond", &[5, 11]).unwrap();
        let entries = [blocks[0].encode(), blocks[1].encode()].concat();
        let list = spill.append(&entries, &[entries.len()]).unwrap()[0];
        spill.file.write_all_at(b"!", list.offset + 15).unwrap();
        assert!(spill.read_list(list, 0..2).is_err());
        let second = spill.read_list(list, 1..2).unwrap()[0];
        assert_eq!(spill.read(second).unwrap().as_slice(), b"second");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn discarded_blocks_give_their_space_to_later_ones() {
        use std::os::unix::fs::MetadataExt;

        let spill = SpillFile::create(&std::env::temp_dir()).unwrap();
        let data = vec![7; 1_000_001];
        let kept: Vec<Block> = (0..10)
            .map(|_| {
                let blocks = spill.append(&data, &[1_000_000, data.len()]).unwrap();
                spill.discard(blocks[0].span());
                blocks[1]
            })
            .collect();
        assert!(spill.file.metadata().unwrap().blocks() * 512 < 3_000_000);
        assert!(kept.iter().all(|&it| spill.read(it).unwrap()[..] == [7]));
    }

    #[test]
    fn the_file_is_private_and_has_no_name() {
        let folder = tempfile::tempdir().unwrap();
        let spill = SpillFile::create(folder.path()).unwrap();
        assert_eq!(
            spill.file.metadata().unwrap().permissions().mode() & 0o077,
            0
        );
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_full_disk_names_the_settings() {
        let file = File::options().write(true).open("/dev/full").unwrap();
        let spill = SpillFile {
            file,
            ..SpillFile::create(&std::env::temp_dir()).unwrap()
        };
        let error = spill.append(b"data", &[4]).unwrap_err();
        assert!(
            error.message().contains("No space left") && error.message().contains("--temp-dir")
        );
    }
}
