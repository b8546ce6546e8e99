//! What a file's name says about its content.

use std::path::Path;

use porpoise_syntax::ast::FileReader;

const READERS: &[(&str, FileReader)] = &[
    ("csv", FileReader::Csv),
    ("tsv", FileReader::Csv),
    ("tab", FileReader::Csv),
    ("txt", FileReader::Csv),
    ("jsonl", FileReader::Json),
    ("ndjson", FileReader::Json),
    ("json", FileReader::Json),
    ("arrow", FileReader::Arrow),
    ("arrows", FileReader::Arrow),
    ("feather", FileReader::Arrow),
    ("ipc", FileReader::Arrow),
];

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of(path: &Path) -> Option<Compression> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Compression::Gzip),
            "zst" => Some(Compression::Zstd),
            _ => None,
        }
    }
}

/// Whether `extension` ends the name, or comes just before that of a compression.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    let stem = Compression::of(path).and(path.file_stem());
    let found = stem.map_or(path, Path::new).extension();
    found.is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Any other name is taken for Parquet, which Hive writes without an extension.
pub fn reader_for(path: &Path) -> FileReader {
    let known = READERS.iter().find(|(name, _)| has_extension(path, name));
    known.map_or(FileReader::Parquet, |&(_, reader)| reader)
}
