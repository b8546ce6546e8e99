//! A temporary file of checksummed blocks.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrow_buffer::{Buffer, MutableBuffer};
use porpoise_types::{Code, Error, Result};

/// The file has no name. So no other user can open it, and the system removes it however the
/// process ends. Threads may write and read it at once.
#[derive(Debug)]
pub struct SpillFile {
    file: File,
    folder: PathBuf,
    length: AtomicU64,
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    offset: u64,
    pub bytes: usize,
    checksum: u32,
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
        })
    }

    /// Appends `data`, which is blocks that end at `ends`.
    pub fn append(&self, data: &[u8], ends: &[usize]) -> Result<Vec<Block>> {
        let offset = self.length.fetch_add(data.len() as u64, Relaxed);
        let written = self.file.write_all_at(data, offset);
        written.map_err(|error| write_error(&self.folder, &error))?;
        let block = |(&start, &end): (&usize, &usize)| Block {
            offset: offset + start as u64,
            bytes: end - start,
            checksum: crc32fast::hash(&data[start..end]),
        };
        Ok([0].iter().chain(ends).zip(ends).map(block).collect())
    }

    /// The block's bytes, aligned for any type.
    pub fn read(&self, block: Block) -> Result<Buffer> {
        let failure = |cause: &dyn std::fmt::Display| {
            let folder = self.folder.display();
            Error::new(
                Code::ERROR_ON_READ,
                format!("Can't read a spill file in '{folder}': {cause}"),
            )
        };
        let mut data = MutableBuffer::from_len_zeroed(block.bytes);
        self.file
            .read_exact_at(&mut data, block.offset)
            .map_err(|error| failure(&error))?;
        if crc32fast::hash(&data) != block.checksum {
            return Err(failure(&"its checksum shows that it is damaged"));
        }
        Ok(data.into())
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
            folder: "scratch".into(),
            length: AtomicU64::new(0),
        };
        let error = spill.append(b"data", &[4]).unwrap_err();
        assert!(
            error.message().contains("No space left") && error.message().contains("--temp-dir")
        );
    }
}
