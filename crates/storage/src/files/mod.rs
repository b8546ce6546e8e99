//! Files as tables: which ones a pattern names, whether they may be read, and in what format.
//! Also new files, within the same bounds.

mod access;
mod create;
mod expand;
#[cfg(all(test, unix))]
mod tests;

use std::path::Path;
use std::sync::Arc;

use porpoise_exec::Engine;
use porpoise_exec::source::Source;
use porpoise_syntax::ast::{FileReader, FileTable};
use porpoise_types::{Control, Error, Result};

use crate::output::Format;
use crate::parquet::{FooterCache, ParquetSource};
use access::Fence;
pub use access::FileAccess;
pub use create::NewFile;

const PARQUET_EXTENSIONS: [&str; 3] = ["parquet", "parq", "pq"];

/// The files within a database's reach.
pub struct Files {
    fence: Fence,
    footers: Arc<FooterCache>,
}

impl Files {
    pub fn new(access: FileAccess, engine: &Engine, _temp_dir: &Path) -> Result<Files> {
        Ok(Files {
            fence: Fence::new(access)?,
            footers: FooterCache::new(engine.memory()),
        })
    }

    /// The files that a path or a glob names, as one table, in the order of their paths.
    pub fn open(&self, table: &FileTable, control: &Control) -> Result<Arc<dyn Source>> {
        control.check()?;
        if let Some(reader) = table
            .reader
            .filter(|&reader| reader != FileReader::Parquet || !table.options.is_empty())
        {
            return Err(Error::unsupported(reader.name()));
        }
        let pattern = &table.path.name;
        let paths = expand::expand(pattern, &self.fence)?;
        paths.iter().try_for_each(|path| check_format(path))?;
        let source = ParquetSource::open(pattern, &paths, &self.footers)?;
        Ok(Arc::new(source))
    }

    /// Begins a file that does not exist yet, and gives the format that its extension asks for.
    pub fn create(&self, path: &str) -> Result<(NewFile, Format)> {
        let file = NewFile::create(path, &self.fence)?;
        let extension = Path::new(path).extension().unwrap_or_default();
        let is = |known: &str| extension.eq_ignore_ascii_case(known);
        if PARQUET_EXTENSIONS.into_iter().any(is) {
            Ok((file, Format::Parquet))
        } else if is("csv") {
            Ok((file, Format::Csv))
        } else {
            Err(Error::unsupported(
                "writing files other than .parquet and .csv",
            ))
        }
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
