//! Files as tables: which ones a pattern names, whether they may be read, and in what format.
//! Also new files, within the same bounds.

mod access;
mod columns;
mod content;
mod create;
mod expand;
mod format;
mod literal;
mod spool;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(all(test, unix))]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porpoise_exec::Engine;
use porpoise_exec::source::Source;
use porpoise_syntax::ast::{FileReader, FileTable};
use porpoise_types::{Code, Control, Error, Result};
use rayon::prelude::*;

use crate::arrow::ArrowSource;
use crate::output::Format;
use crate::parquet::{FooterCache, ParquetSource};
use crate::text::{Options, SummaryCache, TextSource};
use access::Fence;
pub use access::FileAccess;
pub(crate) use columns::{BINARY, BOOLEAN, MAX_COLUMNS, TEXT, too_many_columns, usable_names};
pub(crate) use content::{
    Content, Extract, Loaded, Version, changed, in_file, malformed, unreadable,
};
pub use create::NewFile;
pub(crate) use format::has_extension;
pub(crate) use spool::{COPY_BYTES, Spool, undecodable};

const PARQUET_EXTENSIONS: [&str; 3] = ["parquet", "parq", "pq"];

/// The files within a database's reach.
pub struct Files {
    fence: Arc<Fence>,
    engine: Engine,
    temp_dir: PathBuf,
    footers: Arc<FooterCache>,
    summaries: Arc<SummaryCache>,
}

/// What it takes to open the files of one table, which may mean reading all of them.
pub(crate) struct Opening<'a> {
    pub engine: &'a Engine,
    pub control: &'a Control,
    pub spool: Arc<Spool>,
}

impl Files {
    pub fn new(access: FileAccess, engine: &Engine, temp_dir: &Path) -> Result<Files> {
        Ok(Files {
            fence: Arc::new(Fence::new(access)?),
            engine: engine.clone(),
            temp_dir: temp_dir.to_owned(),
            footers: FooterCache::new(engine.memory()),
            summaries: SummaryCache::new(engine.memory()),
        })
    }

    /// The files that a path or a glob names, as one table, in the order of their paths.
    pub fn open(&self, table: &FileTable, control: &Control) -> Result<Arc<dyn Source>> {
        let pattern = &table.path.name;
        let paths = expand::expand(pattern, &self.fence)?;
        let reader = table.reader.map_or_else(|| common_reader(&paths), Ok)?;
        let (engine, spool) = (
            &self.engine,
            Arc::new(Spool::new(&self.temp_dir, &self.engine)),
        );
        let opening = &Opening {
            engine,
            control,
            spool,
        };
        Ok(match reader {
            FileReader::Csv | FileReader::Json => {
                let options = Options::new(reader, &table.options)?;
                Arc::new(TextSource::open(
                    pattern,
                    &paths,
                    options,
                    opening,
                    &self.summaries,
                )?)
            }
            _ if !table.options.is_empty() => {
                let message = format!(
                    "Incorrect arguments to {}: it has no options",
                    reader.name()
                );
                return Err(Error::new(Code::WRONG_ARGUMENTS, message));
            }
            FileReader::Arrow => Arc::new(ArrowSource::open(pattern, &paths, opening)?),
            FileReader::Parquet => Arc::new(ParquetSource::open(pattern, &paths, &self.footers)?),
        })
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

impl Opening<'_> {
    /// Opens the files on the workers. Of several errors, the first file's is given.
    pub fn each<T: Send>(
        &self,
        paths: &[PathBuf],
        open: impl Fn(&Path) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let attempt = |path: &PathBuf| {
            self.control.check()?;
            open(path).map_err(|cause| in_file(path, cause))
        };
        let attempts: Vec<_> = self
            .engine
            .install(|| paths.par_iter().map(attempt).collect());
        attempts.into_iter().collect()
    }
}

fn common_reader(paths: &[PathBuf]) -> Result<FileReader> {
    let reader = format::reader_for(&paths[0]);
    match paths.iter().find(|path| format::reader_for(path) != reader) {
        Some(other) => {
            let cause = format!(
                "its name says that its format is not that of '{}'",
                paths[0].display()
            );
            Err(in_file(other, malformed(cause)))
        }
        None => Ok(reader),
    }
}
