//! Tests on text files, each read in large blocks and in tiny ones.

mod files;
mod json;
mod random;
mod saved;
mod types;

use crate::files::testing::{Folder, assert_mentions};

fn csv(content: impl AsRef<[u8]>) -> String {
    Folder::new().write("x.csv", content).read("'x.csv'")
}

fn csv_with(content: impl AsRef<[u8]>, options: &str) -> String {
    let from = format!("read_csv('x', {options})");
    Folder::new().write("x", content).read(&from)
}
