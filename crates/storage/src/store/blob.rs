//! The bytes of one of a segment's files, wherever they lie.

use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use porpoise_memory::{Pool, Reservation};
use porpoise_types::{Error, Result};
use porpoise_vector::Buffer;
use serde::{Deserialize, Serialize};

use super::StoreOptions;
use super::folder::{Folder, damaged, read_error};
use super::scratch::{Extent, Scratch};

/// A blob up to this size is held in memory and saved in the catalog, which takes fewer syncs.
const MOST_HELD: usize = 128 << 10;
/// All of them together take at most this much, and one part in so many of the memory limit.
const MOST_HELD_IN_ALL: usize = 8 << 20;
const HELD_SHARE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// As long as the store's tables.
    Lasting,
    Temporary,
}

/// Makes blobs, and numbers their segments.
pub struct Blobs {
    folder: Option<Arc<Folder>>,
    scratch: Scratch,
    held: Pool,
    held_limit: usize,
    next_id: AtomicU64,
}

pub struct Blob {
    /// Such as `17.parquet`.
    pub name: String,
    pub size: u64,
    place: Place,
    /// Whether the catalog on disk may refer to it, so that its file must stay.
    is_listed: AtomicBool,
}

enum Place {
    Held { bytes: Buffer, _memory: Reservation },
    File(PathBuf),
    Scratch(Extent),
}

/// Some bytes of a blob, and their CRC-32.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checked {
    pub bytes: Range<u64>,
    pub crc: u32,
}

impl Checked {
    pub fn within(blob: &[u8], bytes: Range<u64>) -> Checked {
        let crc = crc32fast::hash(&blob[bytes.start as usize..bytes.end as usize]);
        Checked { bytes, crc }
    }

    pub fn size(&self) -> usize {
        (self.bytes.end - self.bytes.start) as usize
    }
}

impl Blobs {
    pub(super) fn new(folder: Option<Arc<Folder>>, options: &StoreOptions) -> Arc<Blobs> {
        let share = options.memory.limit() / HELD_SHARE;
        Arc::new(Blobs {
            folder,
            scratch: Scratch::new(options.temp_dir.clone()),
            held: options.memory.child("recent writes"),
            held_limit: share.min(MOST_HELD_IN_ALL),
            next_id: AtomicU64::new(1),
        })
    }

    pub fn new_id(&self) -> u64 {
        self.next_id.fetch_add(1, SeqCst)
    }

    pub(super) fn next_id(&self) -> &AtomicU64 {
        &self.next_id
    }

    pub fn can_hold(&self, bytes: usize) -> bool {
        bytes <= MOST_HELD && self.held.used() + bytes <= self.held_limit
    }

    /// Whether held blobs should make way for newer ones.
    pub fn is_crowded(&self) -> bool {
        self.held.used() > self.held_limit / 2
    }

    pub fn hold(&self, name: String, bytes: &[u8]) -> Result<Blob> {
        let place = Place::Held {
            _memory: self.held.reserve(bytes.len())?,
            bytes: Buffer::from_vec(bytes.to_vec()),
        };
        Ok(Blob::new(name, bytes.len() as u64, place))
    }

    pub fn write(&self, name: String, bytes: &[u8], lifetime: Lifetime) -> Result<Blob> {
        let place = match (&self.folder, lifetime) {
            (Some(folder), Lifetime::Lasting) => {
                let path = folder.segment_file(&name);
                folder.write(&path, bytes)?;
                Place::File(path)
            }
            _ => Place::Scratch(self.scratch.write(bytes)?),
        };
        Ok(Blob::new(name, bytes.len() as u64, place))
    }
}

impl Blob {
    fn new(name: String, size: u64, place: Place) -> Blob {
        Blob {
            name,
            size,
            place,
            is_listed: AtomicBool::new(false),
        }
    }

    /// A file that the catalog refers to.
    pub(super) fn listed(folder: &Folder, name: String, size: u64) -> Blob {
        let place = Place::File(folder.segment_file(&name));
        let blob = Blob::new(name, size, place);
        blob.set_listed(true);
        blob
    }

    pub(super) fn set_listed(&self, is_listed: bool) {
        self.is_listed.store(is_listed, SeqCst);
    }

    /// All of its bytes, if it has no file.
    pub fn held(&self) -> Option<&[u8]> {
        match &self.place {
            Place::Held { bytes, .. } => Some(bytes),
            _ => None,
        }
    }

    /// Reads bytes that were written as `part`, or fails. The caller has reserved their size.
    pub fn read(&self, part: &Checked) -> Result<Buffer> {
        if part.bytes.end > self.size {
            return Err(self.damaged("it is cut short"));
        }
        let (start, size) = (part.bytes.start, part.size());
        let bytes = match &self.place {
            Place::Held { bytes, .. } => bytes.slice_with_length(start as usize, size),
            Place::File(path) => self.fill(size, |buffer| {
                let file = File::open(path)?;
                if file.metadata()?.len() < self.size {
                    return Err(std::io::ErrorKind::UnexpectedEof.into());
                }
                file.read_exact_at(buffer, start)
            })?,
            Place::Scratch(extent) => self.fill(size, |buffer| extent.read(start, buffer))?,
        };
        if crc32fast::hash(&bytes) != part.crc {
            let sign = format!("the checksum of the {size} bytes at {start} does not match");
            return Err(self.damaged(&sign));
        }
        Ok(bytes)
    }

    fn fill(
        &self,
        size: usize,
        read: impl FnOnce(&mut [u8]) -> std::io::Result<()>,
    ) -> Result<Buffer> {
        let mut buffer = vec![0; size];
        read(&mut buffer).map_err(|cause| read_error(&self.path(), &cause))?;
        Ok(Buffer::from_vec(buffer))
    }

    pub fn damaged(&self, sign: &str) -> Error {
        damaged(&self.path(), sign)
    }

    fn path(&self) -> PathBuf {
        match &self.place {
            Place::File(path) => path.clone(),
            _ => PathBuf::from(&self.name),
        }
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        if let (Place::File(path), false) = (&self.place, *self.is_listed.get_mut()) {
            // If this fails, the file is a stray, and goes when the folder is next opened.
            let _ = fs::remove_file(path);
        }
    }
}
