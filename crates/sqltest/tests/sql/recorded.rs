//! Comparing Porpoise's answers with those recorded from MySQL.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::Failed;
use porpoise_session::{FileAccess, Options};
use porpoise_sqltest::answer::Answer;
use porpoise_sqltest::script::{self, Record};
use porpoise_sqltest::tpch;

use crate::client::Client;
use crate::parquet_file;

/// The root of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn check_script(path: &Path, threads: usize) -> Result<Vec<String>, Failed> {
    let records = script::parse(&fs::read_to_string(path)?)?;
    failures(&Client::with_threads(threads)?, path, &records)
}

/// Runs the TPC-H queries on Parquet files of the rows that MySQL had in tables.
pub fn check_tpch(threads: usize) -> Result<Vec<String>, Failed> {
    let path = root().join("tests/tpch.slt");
    let records = script::parse(&fs::read_to_string(&path)?)?;
    if !records
        .iter()
        .map(|record| &record.sql)
        .eq(&tpch::test_queries())
    {
        return Err("the TPC-H queries have changed: record their answers again".into());
    }
    let folder = tempfile::tempdir()?;
    let client = Client::open(Options {
        threads: Some(threads),
        files: FileAccess::Under(folder.path().into()),
        ..Options::default()
    })?;
    for table in tpch::tables() {
        let file = format!("{}.parquet", table.name);
        parquet_file::write(&table, &folder.path().join(&file))?;
        let view = format!("CREATE VIEW {} AS SELECT * FROM '{file}'", table.name);
        if let Some(difference) = Answer::Done.difference(&client.ask(&view)?) {
            return Err(format!("{view}\n{difference}").into());
        }
    }
    failures(&client, &path, &records)
}

fn failures(client: &Client, path: &Path, records: &[Record]) -> Result<Vec<String>, Failed> {
    let file = path.strip_prefix(root())?.display();
    let mut failures = Vec::new();
    for record in records {
        let mut actual = client.ask(&record.sql)?;
        if let (true, Answer::Rows(table)) = (record.any_order, &mut actual) {
            table.rows.sort();
        }
        if let Some(difference) = record.expected.difference(&actual) {
            failures.push(format!(
                "{file}:{}: {}\n{difference}",
                record.line, record.sql
            ));
        }
    }
    Ok(failures)
}
