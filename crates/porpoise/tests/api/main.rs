//! The library and its statements, used from outside. Answers are MySQL 8.4's, but for error 1235.

mod arrow;
mod definitions;
mod early_groups;
mod export;
mod functions;
mod library;
mod partitions;
mod schema;
mod shortlists;
mod sort;
mod sources;
mod top_n;
mod transactions;
mod variables;
mod writes;

use porpoise::{Connection, Database, Error};

fn connect() -> Connection {
    Database::in_memory().unwrap().connect()
}

/// Rows as `a b; c d`, or the number of the error.
fn answer(connection: &mut Connection, sql: &str) -> String {
    let result = match connection.query(sql) {
        Ok(result) => result,
        Err(error) => return format!("error {}", error.number()),
    };
    let line = |row: &porpoise::Row| {
        let texts = (0..result.columns().len()).map(|at| row.text(at).unwrap_or("NULL".into()));
        texts.collect::<Vec<_>>().join(" ")
    };
    let lines: Vec<String> = result.rows().iter().map(line).collect();
    lines.join("; ")
}

/// Runs a statement from each line. After `=>` comes its answer, unless that is empty.
fn check(script: &str) {
    let mut connection = connect();
    for line in script
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        let (sql, expected) = line.split_once(" => ").unwrap_or((line, ""));
        assert_eq!(answer(&mut connection, sql), expected, "{sql}");
    }
}

fn message<T>(result: Result<T, Error>) -> String {
    result.err().unwrap().message().to_owned()
}
