//! Reading `.slt` files: statements, each with the answer that MySQL gave.

use crate::answer::{Answer, Table};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The line of the record's heading, from 1.
    pub line: usize,
    pub sql: String,
    /// Whether rows may come in any order. The expected ones are then sorted.
    pub any_order: bool,
    pub expected: Answer,
}

/// Reads the records of a script, which empty lines separate and comments may precede.
pub fn parse(script: &str) -> Result<Vec<Record>, String> {
    let lines: Vec<&str> = script.lines().collect();
    let mut records = Vec::new();
    let mut start = 1;
    for block in lines.split(|line| line.is_empty()) {
        let comments = block
            .iter()
            .take_while(|line| line.starts_with('#'))
            .count();
        if let [heading, body @ ..] = &block[comments..] {
            let line = start + comments;
            let malformed = || format!("line {line}: malformed or unrecorded `{heading}`");
            records.push(parse_record(line, heading, body).ok_or_else(malformed)?);
        }
        start += block.len() + 1;
    }
    Ok(records)
}

fn parse_record(line: usize, heading: &str, body: &[&str]) -> Option<Record> {
    let divider = body.iter().position(|&line| line == "----");
    let (sql, result) = body.split_at(divider.unwrap_or(body.len()));
    let words: Vec<&str> = heading.split(' ').collect();
    let expected = match (words.as_slice(), result) {
        (["statement", "ok"], []) => Answer::Done,
        (["statement" | "query", "error", number], []) => Answer::Error {
            number: number.parse().ok()?,
            message: String::new(),
        },
        (["query", types] | ["query", types, "rowsort"], [_, names, rows @ ..]) => {
            Answer::Rows(Table {
                types: types.to_string(),
                names: names.to_string(),
                rows: rows.iter().map(ToString::to_string).collect(),
            })
        }
        _ => return None,
    };
    Some(Record {
        line,
        sql: sql.join("\n"),
        any_order: words.contains(&"rowsort"),
        expected,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_know_their_lines() {
        let script =
            "# One\n\nstatement ok\nDO 1\n\n# Two\nquery I rowsort\nSELECT\n1\n----\n1\n1\n";
        let records = parse(script).unwrap();
        let found: Vec<_> = records
            .iter()
            .map(|r| (r.line, &*r.sql, r.any_order))
            .collect();
        assert_eq!(found, [(3, "DO 1", false), (7, "SELECT\n1", true)]);
    }

    #[test]
    fn a_record_without_its_answer_is_refused() {
        assert!(parse("query rowsort\nSELECT 1\n").is_err());
        assert!(parse("query error\nSELECT nothing\n").is_err());
    }
}
