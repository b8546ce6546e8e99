//! Files as tables: which ones a pattern names, whether they may be read, and in what format.

mod access;
mod expand;
#[cfg(all(test, unix))]
mod tests;

use std::path::Path;
use std::sync::Arc;

use porpoise_exec::source::Source;
use porpoise_types::{Error, Result};

use crate::parquet::{FooterCache, ParquetSource};
use access::Fence;
pub use access::FileAccess;

const PARQUET_EXTENSIONS: [&str; 3] = ["parquet", "parq", "pq"];

/// The files within a database's reach.
pub struct Files {
    fence: Fence,
    footers: FooterCache,
}

impl Files {
    pub fn new(access: FileAccess) -> Result<Files> {
        Ok(Files {
            fence: Fence::new(access)?,
            footers: FooterCache::default(),
        })
    }

    /// The files that a path or a glob names, as one table, in the order of their paths.
    pub fn open(&self, pattern: &str) -> Result<Arc<dyn Source>> {
        let paths = expand::expand(pattern, &self.fence)?;
        paths.iter().try_for_each(|path| check_format(path))?;
        let source = ParquetSource::open(pattern, &paths, &self.footers)?;
        Ok(Arc::new(source))
    }
}

/// A file without an extension is taken for Parquet, as Hive writes them.
fn check_format(path: &Path) -> Result<()> {
    match path.extension().map(|text| text.to_ascii_lowercase()) {
        Some(other) if !PARQUET_EXTENSIONS.iter().any(|known| other == *known) => Err(
            Error::unsupported(format_args!("reading .{} files", other.display())),
        ),
        _ => Ok(()),
    }
}
