//! `Display` for expressions and queries: SQL that parses back to an equal tree.
//!
//! Identifiers are always quoted, and parentheses appear only where they are needed. The one
//! exception to equality is a plain string that is not UTF-8, which `Display` cannot write: it
//! comes back as a binary string of the same bytes.

mod expr;
mod json_table;
mod literal;
mod partition;
mod query;
mod window;

use std::fmt::{Display, Formatter, Result, from_fn};

pub use literal::quoted;

use crate::Dialect;
use crate::ast::{ColumnName, Ident, TableName};
use crate::lexer::{Lexer, unquote};

/// Printed SQL with its names in double quotes instead of backticks.
pub fn with_ansi_quotes(sql: &str) -> String {
    let mut lexer = Lexer::new(sql.as_bytes(), Dialect::default());
    let (mut text, mut copied) = (String::new(), 0);
    while !lexer.is_finished() {
        let span = lexer.next_token().span;
        let token = &sql.as_bytes()[span.start..span.end];
        let start = match token {
            [b'`', ..] => span.start,
            [b'@', b'`', ..] => span.start + 1,
            _ => continue,
        };
        let name = unquote(&sql.as_bytes()[start..span.end], Dialect::default());
        let name = String::from_utf8_lossy(&name).replace('"', "\"\"");
        text += &format!("{}\"{name}\"", &sql[copied..start]);
        copied = span.end;
    }
    text + &sql[copied..]
}

impl Display for Ident {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        backticked(&self.name).fmt(f)
    }
}

impl Display for TableName {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}{}", between("", &self.database, "."), self.name)
    }
}

impl Display for ColumnName {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}{}", between("", &self.table, "."), self.name)
    }
}

fn backticked(name: &str) -> impl Display {
    from_fn(move |f| write!(f, "`{}`", name.replace('`', "``")))
}

fn separated(items: impl IntoIterator<Item: Display> + Clone, separator: &str) -> impl Display {
    from_fn(move |f| {
        for (index, item) in items.clone().into_iter().enumerate() {
            write!(f, "{}{item}", word_if(index > 0, separator))?;
        }
        Ok(())
    })
}

fn commas(items: &[impl Display]) -> impl Display {
    separated(items, ", ")
}

/// The item between two texts, or nothing at all if there is no item.
fn between(before: &str, item: &Option<impl Display>, after: &str) -> impl Display {
    from_fn(move |f| match item {
        Some(item) => write!(f, "{before}{item}{after}"),
        None => Ok(()),
    })
}

/// The items between two texts, or nothing at all if there are no items.
fn list_between(before: &str, items: &[impl Display], after: &str) -> impl Display {
    from_fn(move |f| match items {
        [] => Ok(()),
        _ => write!(f, "{before}{}{after}", commas(items)),
    })
}

fn parenthesized_if(needed: bool, item: impl Display) -> impl Display {
    from_fn(move |f| write!(f, "{}{item}{}", word_if(needed, "("), word_if(needed, ")")))
}

fn word_if(condition: bool, word: &str) -> &str {
    if condition { word } else { "" }
}
