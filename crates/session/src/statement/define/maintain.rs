//! ANALYZE, OPTIMIZE and CHECK TABLE.
//!
//! Statistics and compaction need no asking, so the first two only report.

use porpoise_storage::catalog::{Entry, Name};
use porpoise_syntax::ast::{Maintenance, TableName};
use porpoise_types::{Code, Result, Value};

use crate::statement::{name, query, show};
use crate::{Outcome, Session};

/// A message's type and its text.
type Message = (&'static str, String);

pub(super) fn run(
    session: &Session,
    operation: Maintenance,
    tables: &[TableName],
) -> Result<Outcome> {
    let (verb, mut rows) = (format!("{operation:?}").to_lowercase(), Vec::new());
    for table in tables {
        let name = session.qualify(table)?;
        for (kind, text) in messages(session, operation, &name)? {
            rows.push(
                [&name.to_string(), &verb, kind, &text]
                    .map(Value::bytes)
                    .to_vec(),
            );
        }
    }
    let fields = [
        ("Table", 128),
        ("Op", 10),
        ("Msg_type", 10),
        ("Msg_text", 512),
    ];
    let fields = fields.map(|(title, length)| show::text_field(title, length));
    Ok(show::rows(session, fields.to_vec(), &rows))
}

fn messages(session: &Session, operation: Maintenance, name: &Name) -> Result<Vec<Message>> {
    const FAILED: (&str, &str) = ("status", "Operation failed");
    const CORRUPT: (&str, &str) = ("error", "Corrupt");
    let control = &session.diagnostics.context.control;
    let (outcome, (kind, verdict)) = match (session.entry(name), operation) {
        (Err(missing), _) => (Err(missing), FAILED),
        (Ok(Entry::Table(table)), Maintenance::Check) => (table.verify(control), CORRUPT),
        (Ok(Entry::View(_)), Maintenance::Check) => (
            query::bind(session, &query::all_of(name)).map(drop),
            CORRUPT,
        ),
        (Ok(Entry::View(_)), _) => (Err(name::not_a_table(name)), FAILED),
        (Ok(Entry::Table(_)), _) => (Ok(()), FAILED),
    };
    match outcome {
        Ok(()) => Ok(vec![("status", "OK".to_owned())]),
        // These say nothing about the table.
        Err(error) if [Code::INTERRUPTED, Code::OUT_OF_MEMORY].contains(&error.code()) => {
            Err(error)
        }
        Err(error) => Ok(vec![
            ("Error", error.message().to_owned()),
            (kind, verdict.to_owned()),
        ]),
    }
}
