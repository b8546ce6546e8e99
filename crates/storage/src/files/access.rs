//! Which files a query may read and create.

use std::path::{self, Path, PathBuf};

use porpoise_types::{Code, Error, Result};

#[derive(Clone, Debug, Default)]
pub enum FileAccess {
    /// Whatever the process can reach. Relative paths start at its working directory.
    Any,
    /// Only files inside this folder, at which relative paths start.
    Under(PathBuf),
    #[default]
    None,
}

/// A [`FileAccess`] made ready to judge paths.
#[derive(Debug)]
pub(super) enum Fence {
    Open,
    /// The folder without symbolic links, and as the user spelled it.
    Around {
        real: PathBuf,
        spelled: PathBuf,
    },
    Closed,
}

impl Fence {
    pub(super) fn new(access: FileAccess) -> Result<Fence> {
        let folder = match access {
            FileAccess::Any => return Ok(Fence::Open),
            FileAccess::None => return Ok(Fence::Closed),
            FileAccess::Under(folder) => folder,
        };
        let unusable = |cause| {
            let message = format!("Can't use folder '{}': {cause}", folder.display());
            Error::new(Code::FILE_NOT_FOUND, message)
        };
        Ok(Fence::Around {
            real: folder.join(".").canonicalize().map_err(unusable)?,
            spelled: path::absolute(&folder).map_err(unusable)?,
        })
    }

    /// The folder in which the search for `pattern` starts, and what is left of the pattern.
    pub(super) fn enter<'a>(&self, pattern: &'a Path) -> Result<(PathBuf, &'a Path)> {
        match self {
            Fence::Open => Ok((PathBuf::from("."), pattern)),
            Fence::Around { real, .. } if pattern.is_relative() => Ok((real.clone(), pattern)),
            Fence::Around { real, spelled } => {
                let inside = pattern.strip_prefix(real).or(pattern.strip_prefix(spelled));
                Ok((real.clone(), inside.map_err(|_| self.refusal())?))
            }
            Fence::Closed => Err(self.refusal()),
        }
    }

    /// Where an entry of a permitted folder really is, or `None` if it is a broken link.
    ///
    /// Behind a fence a broken link is refused just as one that leads outside, since telling
    /// the two apart would show what exists there.
    pub(super) fn follow(&self, entry: &Path) -> Result<Option<PathBuf>> {
        match (self, entry.canonicalize()) {
            (Fence::Open, target) => Ok(target.ok()),
            (Fence::Around { real, .. }, Ok(target)) if target.starts_with(real) => {
                Ok(Some(target))
            }
            _ => Err(self.refusal()),
        }
    }

    fn refusal(&self) -> Error {
        let message = match self {
            Fence::Closed => "Porpoise is running without the --files option so it uses no files",
            _ => "Porpoise is running with the --files option so it uses only that folder's files",
        };
        Error::new(Code::OPTION_PREVENTS_STATEMENT, message)
    }
}
