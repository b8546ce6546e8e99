//! Positional reads that stay within a file, or within a part of one that is in memory.

use std::fs::{File, Metadata};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::SystemTime;

use porpoise_exec::page_cache;
use porpoise_memory::Reservation;
use porpoise_types::{Code, Error, Result};
use porpoise_vector::Buffer;

use super::error::{corrupt, from_io};

/// What a file starts and ends with.
pub const MAGIC: &[u8] = b"PAR1";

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

pub enum DataFile {
    OnDisk { file: File, size: u64 },
    InMemory(Buffer),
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
        Ok(DataFile::OnDisk { file, size })
    }

    pub fn read(&self, range: Range<u64>) -> Result<Buffer> {
        let (start, length) = (range.start, self.length(&range)?);
        match self {
            DataFile::OnDisk { file, .. } => {
                let mut bytes = vec![0; length];
                file.read_exact_at(&mut bytes, start).map_err(from_io)?;
                Ok(Buffer::from_vec(bytes))
            }
            DataFile::InMemory(bytes) => Ok(bytes.slice_with_length(start as usize, length)),
        }
    }

    /// Reads into the start of a buffer that is kept between reads, and whose size is `claim`.
    pub fn read_reusing<'a>(
        &'a self,
        range: Range<u64>,
        buffer: &'a mut Vec<u8>,
        claim: &mut Reservation,
    ) -> Result<&'a [u8]> {
        let (start, length) = (range.start, self.length(&range)?);
        let file = match self {
            DataFile::OnDisk { file, .. } => file,
            DataFile::InMemory(bytes) => return Ok(&bytes[start as usize..][..length]),
        };
        if length > buffer.len() {
            claim.resize(length)?;
            *buffer = vec![0; length];
        }
        let part = &mut buffer[..length];
        file.read_exact_at(part, start).map_err(from_io)?;
        Ok(part)
    }

    pub fn expect_read(&self, range: Range<u64>) {
        if let DataFile::OnDisk { file, .. } = self {
            page_cache::fetch(file, range);
        }
    }

    pub fn length(&self, range: &Range<u64>) -> Result<usize> {
        let size = match self {
            DataFile::OnDisk { size, .. } => *size,
            DataFile::InMemory(bytes) => bytes.len() as u64,
        };
        if range.start > range.end || range.end > size {
            return Err(corrupt("it refers to bytes past its end"));
        }
        Ok((range.end - range.start) as usize)
    }
}
