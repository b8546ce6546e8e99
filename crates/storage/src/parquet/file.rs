//! Positional reads that stay within a file.

use std::fs::{File, Metadata};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::SystemTime;

use porpoise_memory::Reservation;
use porpoise_types::{Code, Error, Result};

use super::error::{corrupt, from_io};

/// What tells one content of a path from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub size: u64,
    modified: Option<SystemTime>,
}

impl Version {
    pub fn of(path: &Path) -> Result<Version> {
        let metadata = path.metadata().map_err(from_io)?;
        if !metadata.is_file() {
            return Err(Error::new(Code::ERROR_ON_READ, "it is not a regular file"));
        }
        Ok(Version::from(metadata))
    }
}

impl From<Metadata> for Version {
    fn from(metadata: Metadata) -> Version {
        Version {
            size: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }
}

pub struct DataFile {
    file: File,
    size: u64,
}

impl DataFile {
    /// Opens a file, provided that it is still the one whose footer was read.
    pub fn open(path: &Path, version: Version) -> Result<DataFile> {
        let file = File::open(path).map_err(from_io)?;
        if Version::from(file.metadata().map_err(from_io)?) != version {
            let cause = "it changed while it was being read";
            return Err(Error::new(Code::ERROR_ON_READ, cause));
        }
        let size = version.size;
        Ok(DataFile { file, size })
    }

    pub fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.length(&range)?];
        self.fill(range.start, &mut bytes)?;
        Ok(bytes)
    }

    /// Reads into the start of a buffer that is kept between reads, and whose size is `claim`.
    pub fn read_reusing<'a>(
        &self,
        range: Range<u64>,
        buffer: &'a mut Vec<u8>,
        claim: &mut Reservation,
    ) -> Result<&'a [u8]> {
        let length = self.length(&range)?;
        if length > buffer.len() {
            claim.resize(length)?;
            *buffer = vec![0; length];
        }
        self.fill(range.start, &mut buffer[..length])?;
        Ok(&buffer[..length])
    }

    pub fn length(&self, range: &Range<u64>) -> Result<usize> {
        if range.start > range.end || range.end > self.size {
            return Err(corrupt("it refers to bytes past its end"));
        }
        Ok((range.end - range.start) as usize)
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.file.read_exact_at(buffer, offset).map_err(from_io)
    }
}
