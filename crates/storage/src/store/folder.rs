//! The data folder: its lock, its format version and its files.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use porpoise_types::{Code, Error, Result};

const FORMAT_VERSION: u32 = 1;
const FORMAT_PREFIX: &str = "Porpoise data format ";
const FORMAT_FILE: &str = "FORMAT";
const LOCK_FILE: &str = "LOCK";
const CATALOG_FILE: &str = "catalog.redb";
const SEGMENTS: &str = "segments";
/// What a file is called until it is whole.
const UNFINISHED_FILE: &str = "unfinished";

/// Asked before each write and each sync in the folder, so that a test can make it fail.
#[derive(Clone, Default)]
pub struct Faults(pub Option<Arc<dyn Fn() -> io::Result<()> + Send + Sync>>);

impl Faults {
    pub(super) fn strike(&self) -> io::Result<()> {
        self.0.as_ref().map_or(Ok(()), |fault| fault())
    }
}

pub(super) struct Folder {
    path: PathBuf,
    pub faults: Faults,
    _lock: File,
}

impl Folder {
    pub fn open(path: PathBuf, faults: Faults) -> Result<Folder> {
        let folder = Folder {
            _lock: lock(&path)?,
            path,
            faults,
        };
        folder.check_format()?;
        Ok(folder)
    }

    fn check_format(&self) -> Result<()> {
        let path = self.path.join(FORMAT_FILE);
        let text = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound && !self.catalog().exists() => {
                let text = format!("{FORMAT_PREFIX}{FORMAT_VERSION}\n");
                return self.create_whole(&path, |path| self.write(path, text.as_bytes()));
            }
            text => text.map_err(|cause| read_error(&path, &cause))?,
        };
        let text = String::from_utf8_lossy(&text);
        match text.trim_end().strip_prefix(FORMAT_PREFIX).map(str::parse) {
            Some(Ok(FORMAT_VERSION)) => Ok(()),
            Some(Ok(version)) if version > FORMAT_VERSION => {
                let message = format!(
                    "The data folder '{}' has format version {version}, which is newer than \
                     this Porpoise's {FORMAT_VERSION}. Open it with a newer Porpoise",
                    self.path.display()
                );
                Err(Error::new(Code::NOT_FORM_FILE, message))
            }
            _ => Err(damaged(&path, "it names no format version")),
        }
    }

    pub fn catalog(&self) -> PathBuf {
        self.path.join(CATALOG_FILE)
    }

    /// Has `create` make the catalog if the folder is new. The segments' folder comes last, so
    /// that a lost catalog is never taken for a new one, whose segments would all be strays.
    pub fn prepare(&self, create: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let (catalog, segments) = (self.catalog(), self.path.join(SEGMENTS));
        match (catalog.exists(), segments.exists()) {
            (true, true) => return Ok(()),
            (true, false) => {}
            (false, true) => return Err(damaged(&catalog, "it is missing")),
            (false, false) => self.create_whole(&catalog, create)?,
        }
        fs::create_dir(&segments).map_err(|cause| write_error(&segments, &cause))?;
        self.sync(&self.path)?;
        // The folder itself may be new. Its parent need not be readable.
        let _ = self.sync(&self.path.join(".."));
        Ok(())
    }

    fn create_whole(&self, path: &Path, create: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let unfinished = self.path.join(UNFINISHED_FILE);
        let _ = fs::remove_file(&unfinished);
        create(&unfinished)?;
        fs::rename(&unfinished, path).map_err(|cause| write_error(path, &cause))?;
        self.sync(&self.path)
    }

    pub fn segment_file(&self, name: &str) -> PathBuf {
        self.path.join(SEGMENTS).join(name)
    }

    /// Creates a file and syncs it, or leaves none.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || {
            let mut file = File::create(path)?;
            self.faults.strike()?;
            file.write_all(bytes)?;
            self.faults.strike()?;
            file.sync_data()
        };
        write().map_err(|cause| {
            let _ = fs::remove_file(path);
            write_error(path, &cause)
        })
    }

    /// Makes the names of new segment files durable.
    pub fn sync_segments(&self) -> Result<()> {
        self.sync(&self.path.join(SEGMENTS))
    }

    fn sync(&self, folder: &Path) -> Result<()> {
        let sync = || {
            self.faults.strike()?;
            File::open(folder)?.sync_all()
        };
        sync().map_err(|cause| write_error(folder, &cause))
    }

    /// Removes the segment files that a crash left behind.
    pub fn remove_strays(&self, listed: &HashSet<String>) -> Result<()> {
        let segments = self.path.join(SEGMENTS);
        let entries = fs::read_dir(&segments).map_err(|cause| read_error(&segments, &cause))?;
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_ours = matches!(name.split_once('.'),
                Some((id, "parquet" | "keys")) if id.parse::<u64>().is_ok());
            if is_ours && !listed.contains(&name) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

/// The system releases the lock however the process ends.
fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK_FILE);
    let file = File::create(&path).map_err(|cause| write_error(&path, &cause))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(cause)) => Err(write_error(&path, &cause)),
        Err(TryLockError::WouldBlock) => {
            let message = format!(
                "The data folder '{}' is locked: another Porpoise process is using it. Stop \
                 that one, or connect to it if it is a server",
                folder.display()
            );
            Err(Error::new(Code::CANT_LOCK, message))
        }
    }
}

pub(super) fn write_error(path: &Path, cause: &io::Error) -> Error {
    let path = path.display();
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            let message = format!("Can't write '{path}': the disk of --data is full ({cause})");
            Error::new(Code::TABLE_FULL, message)
        }
        _ => Error::new(
            Code::ERROR_ON_WRITE,
            format!("Error writing file '{path}': {cause}"),
        ),
    }
}

pub(super) fn read_error(path: &Path, cause: &io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => damaged(path, "it is missing"),
        ErrorKind::UnexpectedEof => damaged(path, "it is cut short"),
        _ => Error::new(
            Code::ERROR_ON_READ,
            format!("Error reading file '{}': {cause}", path.display()),
        ),
    }
}

pub(super) fn damaged(path: &Path, sign: &str) -> Error {
    let message = format!(
        "The file '{}' is damaged: {sign}. Restore the data folder from a backup",
        path.display()
    );
    Error::new(Code::TABLE_CRASHED, message)
}
