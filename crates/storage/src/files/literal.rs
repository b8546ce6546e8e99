//! Opening the one file that LOAD DATA names. Its path has no wildcards.

use std::fs::File;
use std::io;
use std::path::Path;

use porpoise_types::{Code, Error, Result};

use super::Files;
use super::access::Fence;

impl Files {
    /// A local file is the client's. Only where there is no fence is the client this process.
    pub fn open_literal(&self, path: &str, is_local: bool) -> Result<File> {
        let failure = |cause: io::Error| {
            let message = format!("Can't open file '{path}': {cause}");
            Error::new(Code::FILE_NOT_FOUND, message)
        };
        if matches!(self.fence, Fence::Open) {
            return File::open(path).map_err(failure);
        }
        if is_local {
            return Err(Error::unsupported("LOAD DATA LOCAL through the server"));
        }
        // Each step is checked, so that no error shows what exists beyond the fence.
        let (mut reached, rest) = self.fence.enter(Path::new(path))?;
        for component in rest {
            let entry = reached.join(component);
            entry.symlink_metadata().map_err(failure)?;
            reached = self.fence.follow(&entry)?.unwrap_or(entry);
        }
        if !reached.is_file() {
            // Waiting on a pipe could not be cancelled.
            return Err(failure(io::Error::other("it is not a regular file")));
        }
        File::open(reached).map_err(failure)
    }
}
