//! A new file that appears whole or not at all.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use porpoise_types::{Code, Control, Error, Result};
use tempfile::NamedTempFile;

use super::access::Fence;

/// As MySQL creates the files of INTO OUTFILE.
const MODE: u32 = 0o640;

/// A file that takes its name only when it is published. Dropping it leaves nothing behind.
pub struct NewFile {
    /// As the user wrote it.
    path: String,
    folder: Folder,
    name: OsString,
    draft: Draft,
}

struct Folder {
    path: PathBuf,
    handle: File,
}

enum Draft {
    /// The system removes it however the process ends.
    Unnamed(File),
    /// For file systems that have no unnamed files. It is left behind if the process is killed.
    Hidden(NamedTempFile),
}

impl NewFile {
    pub(super) fn create(path: &str, fence: &Fence) -> Result<NewFile> {
        let failure = |cause| cannot_create(path, cause);
        let (folder, name) = locate(path, fence)?;
        if folder.join(name).symlink_metadata().is_ok() {
            return Err(failure(io::ErrorKind::AlreadyExists.into()));
        }
        let folder = Folder {
            handle: File::open(&folder).map_err(failure)?,
            path: folder,
        };
        let draft = unnamed::create(&folder.handle).map(Draft::Unnamed);
        Ok(NewFile {
            path: path.to_owned(),
            name: name.to_owned(),
            draft: draft
                .or_else(|_| Draft::hidden(&folder.path))
                .map_err(failure)?,
            folder,
        })
    }

    pub fn file(&self) -> &File {
        match &self.draft {
            Draft::Unnamed(file) => file,
            Draft::Hidden(file) => file.as_file(),
        }
    }

    pub fn write_error(&self, cause: &io::Error) -> Error {
        let message = format!("Error writing file '{}': {cause}", self.path);
        Error::new(Code::ERROR_ON_WRITE, message)
    }

    /// Makes the content durable and gives it its name, unless another file has taken that.
    pub fn publish(self, control: &Control) -> Result<()> {
        self.file()
            .sync_all()
            .map_err(|cause| self.write_error(&cause))?;
        control.check()?;
        let named = match self.draft {
            Draft::Unnamed(file) => unnamed::link(&file, &self.folder.handle, &self.name),
            Draft::Hidden(file) => {
                let persisted = file.persist_noclobber(self.folder.path.join(&self.name));
                persisted.map(drop).map_err(io::Error::from)
            }
        };
        named.map_err(|cause| cannot_create(&self.path, cause))?;
        // Not every file system can sync a folder, and the file is whole by now.
        let _ = self.folder.handle.sync_all();
        Ok(())
    }
}

impl Draft {
    fn hidden(folder: &Path) -> io::Result<Draft> {
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(".porpoise-")
            .permissions(Permissions::from_mode(MODE));
        builder.tempfile_in(folder).map(Draft::Hidden)
    }
}

/// The real folder and the name of a new file. Every step of the way must stay inside the fence.
fn locate<'a>(path: &'a str, fence: &Fence) -> Result<(PathBuf, &'a OsStr)> {
    let failure = |cause| cannot_create(path, cause);
    let (mut folder, rest) = fence.enter(Path::new(path))?;
    let (Some(steps), Some(name), false) = (rest.parent(), rest.file_name(), path.ends_with('/'))
    else {
        return Err(failure(io::ErrorKind::IsADirectory.into()));
    };
    for step in steps {
        folder.push(step);
        folder.symlink_metadata().map_err(failure)?;
        folder = fence
            .follow(&folder)?
            .ok_or_else(|| failure(io::ErrorKind::NotFound.into()))?;
    }
    Ok((folder, name))
}

fn cannot_create(path: &str, cause: io::Error) -> Error {
    if cause.kind() == io::ErrorKind::AlreadyExists {
        return Error::new(Code::FILE_EXISTS, format!("File '{path}' already exists"));
    }
    Error::new(
        Code::CANT_CREATE_FILE,
        format!("Can't create file '{path}': {cause}"),
    )
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, openat};

    use super::*;

    pub fn create(folder: &File) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(openat(folder, ".", flags, Mode::from_raw_mode(MODE))?);
        // Without /proc it could never be linked.
        handle_path(&file).symlink_metadata()?;
        Ok(file)
    }

    pub fn link(file: &File, folder: &File, name: &OsStr) -> io::Result<()> {
        Ok(linkat(
            CWD,
            handle_path(file),
            folder,
            name,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    }

    fn handle_path(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::*;

    pub fn create(_folder: &File) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_file: &File, _folder: &File, _name: &OsStr) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    #[test]
    fn either_kind_of_draft_appears_only_when_published_and_replaces_nothing() {
        for is_hidden in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("x.csv");
            let [first, second, cancelled, dropped] = ["1", "2", "3", "4"].map(|content| {
                let mut new = NewFile::create(path.to_str().unwrap(), &Fence::Open).unwrap();
                if is_hidden {
                    new.draft = Draft::hidden(folder.path()).unwrap();
                }
                new.file().write_all(content.as_bytes()).unwrap();
                new
            });
            let (running, stopped) = (Control::default(), Control::default());
            stopped.cancel();
            assert_eq!(
                cancelled.publish(&stopped).unwrap_err().code(),
                Code::INTERRUPTED
            );
            drop(dropped);
            assert!(!path.exists());

            first.publish(&running).unwrap();
            assert_eq!(
                second.publish(&running).unwrap_err().code(),
                Code::FILE_EXISTS
            );
            assert_eq!(fs::read(&path).unwrap(), b"1");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }
}
