//! What a statement gives, in the text that the recorded files use.
//!
//! `tools/record_answers.py` writes the same text from MySQL's results.

use std::fmt;

/// How many differing rows a report shows from each side.
const ROWS_SHOWN: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Done,
    /// Only the number is compared.
    Error {
        number: u16,
        message: String,
    },
    Rows(Table),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// A letter for each column's family of types.
    pub types: String,
    /// The column names, separated by tabs.
    pub names: String,
    /// Each row's [`cell`]s, separated by tabs.
    pub rows: Vec<String>,
}

impl Answer {
    /// Says how `actual` departs from this answer, if it does.
    pub fn difference(&self, actual: &Answer) -> Option<String> {
        match (self, actual) {
            (Answer::Done, Answer::Done) => None,
            (Answer::Error { number: a, .. }, Answer::Error { number: b, .. }) if a == b => None,
            (Answer::Rows(expected), Answer::Rows(actual)) => expected.difference(actual),
            _ => Some(format!("expected {self}, got {actual}")),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Answer::Done => write!(f, "success"),
            Answer::Error { number, message } if message.is_empty() => write!(f, "error {number}"),
            Answer::Error { number, message } => write!(f, "error {number} ({message})"),
            Answer::Rows(table) => write!(f, "{} rows", table.rows.len()),
        }
    }
}

impl Table {
    fn difference(&self, actual: &Table) -> Option<String> {
        let mut report = Vec::new();
        if self.names != actual.names {
            report.push(format!(
                "expected the columns {:?}, got {:?}",
                self.names, actual.names
            ));
        }
        if self.types != actual.types {
            report.push(format!(
                "expected the types {}, got {}",
                self.types, actual.types
            ));
        }
        if self.rows != actual.rows {
            report.extend(row_differences(&self.rows, &actual.rows));
        }
        (!report.is_empty()).then(|| report.join("\n"))
    }
}

fn row_differences(expected: &[String], actual: &[String]) -> Vec<String> {
    let (mut missing, mut extra) = (without(expected, actual), without(actual, expected));
    let mut title = format!(
        "expected {} rows (-), got {} (+)",
        expected.len(),
        actual.len()
    );
    if missing.is_empty() && extra.is_empty() {
        let alike = expected
            .iter()
            .zip(actual)
            .take_while(|(a, b)| a == b)
            .count();
        title = format!(
            "expected another order from row {} on (-), got (+)",
            alike + 1
        );
        (missing, extra) = (expected[alike..].to_vec(), actual[alike..].to_vec());
    }
    let mut report = vec![title];
    for (sign, rows) in [('-', missing), ('+', extra)] {
        report.extend(
            rows.iter()
                .take(ROWS_SHOWN)
                .map(|row| format!("{sign} {row}")),
        );
        if rows.len() > ROWS_SHOWN {
            report.push(format!("{sign} and {} more", rows.len() - ROWS_SHOWN));
        }
    }
    report
}

/// The rows that are left when each of `others` has cancelled one equal to it.
fn without(rows: &[String], others: &[String]) -> Vec<String> {
    let mut left = rows.to_vec();
    for other in others {
        if let Some(position) = left.iter().position(|row| row == other) {
            left.remove(position);
        }
    }
    left
}

/// The text of a value or a column name. No two values share one, and none ends in white space.
pub fn cell(value: Option<&[u8]>) -> String {
    match value {
        None => "NULL".into(),
        Some(b"") => "(empty)".into(),
        Some([rest @ .., b' ']) => escape(rest) + &hex(b' '),
        Some(word @ (b"NULL" | b"(empty)")) => hex(word[0]) + &escape(&word[1..]),
        Some(bytes) => escape(bytes),
    }
}

fn escape(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_ascii_control() || character == '\\' {
                text += &hex(character as u8);
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().iter().copied().map(hex));
    }
    text
}

fn hex(byte: u8) -> String {
    format!("\\x{byte:02x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(rows: &[&str]) -> Answer {
        Answer::Rows(Table {
            types: "T".into(),
            names: "s".into(),
            rows: rows.iter().map(ToString::to_string).collect(),
        })
    }

    #[test]
    fn cells_keep_awkward_values_apart() {
        assert_eq!(cell(None), "NULL");
        assert_eq!(cell(Some(b"NULL")), r"\x4eULL");
        assert_eq!(cell(Some(b"")), "(empty)");
        assert_eq!(cell(Some(b" a  ")), r" a \x20");
        assert_eq!(cell(Some(b"\t\\\xc3\xa9\xff")), r"\x09\x5cé\xff");
    }

    #[test]
    fn a_lost_duplicate_is_a_difference() {
        let difference = rows(&["a", "a", "b"]).difference(&rows(&["a", "b", "c"]));
        assert_eq!(
            difference.unwrap(),
            "expected 3 rows (-), got 3 (+)\n- a\n+ c"
        );
    }

    #[test]
    fn order_is_a_difference() {
        assert_eq!(rows(&["a", "b"]).difference(&rows(&["a", "b"])), None);
        let difference = rows(&["a", "b", "c"]).difference(&rows(&["a", "c", "b"]));
        assert!(difference.unwrap().contains("from row 2"));
    }
}
