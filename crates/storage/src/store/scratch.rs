//! The one nameless file that holds the segments of temporary tables.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use porpoise_types::{Code, Error, Result};

/// Extents start at multiples of this, so that freeing one frees whole blocks of the disk.
const ALIGNMENT: u64 = 4096;

pub(super) struct Scratch {
    folder: PathBuf,
    /// Made at the first write. The number is where its unused part starts.
    file: Mutex<Option<(Arc<File>, u64)>>,
}

/// A part of the file, whose space is freed when this is dropped.
pub(super) struct Extent {
    file: Arc<File>,
    bytes: Range<u64>,
}

impl Scratch {
    pub fn new(folder: PathBuf) -> Scratch {
        let file = Mutex::default();
        Scratch { folder, file }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<Extent> {
        let write = || {
            let extent = self.allot(bytes.len() as u64)?;
            extent.file.write_all_at(bytes, extent.bytes.start)?;
            Ok(extent)
        };
        write().map_err(|cause: io::Error| {
            let message = format!(
                "Can't write a temporary table in '{}': {cause}. Free some space or change \
                 --temp-dir",
                self.folder.display()
            );
            Error::new(Code::TABLE_FULL, message)
        })
    }

    fn allot(&self, size: u64) -> io::Result<Extent> {
        let mut state = self.file.lock();
        let (file, end) = match &mut *state {
            Some(state) => state,
            none => none.insert((Arc::new(tempfile::tempfile_in(&self.folder)?), 0)),
        };
        let start = *end;
        *end += size.next_multiple_of(ALIGNMENT);
        Ok(Extent {
            file: file.clone(),
            bytes: start..*end,
        })
    }
}

impl Extent {
    pub fn read(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(buffer, self.bytes.start + offset)
    }
}

#[cfg(target_os = "linux")]
impl Drop for Extent {
    fn drop(&mut self) {
        use rustix::fs::{FallocateFlags as Flags, fallocate};
        let (start, size) = (self.bytes.start, self.bytes.end - self.bytes.start);
        let _ = fallocate(
            &self.file,
            Flags::PUNCH_HOLE | Flags::KEEP_SIZE,
            start,
            size,
        );
    }
}
