//! The entry points: one statement, or a script of them.

use porpoise_types::{Code, Error, Result};

use crate::Dialect;
use crate::ast::{Expr, Marker, Statement, TypeName};
use crate::lexer::{Lexer, is_space};
use crate::parser::{Markers, Parser};

/// Parses exactly one statement, which semicolons may follow.
pub fn parse(sql: &[u8]) -> Result<Statement> {
    parse_in(Dialect::default(), sql)
}

pub fn parse_in(dialect: Dialect, sql: &[u8]) -> Result<Statement> {
    one_statement(&mut Parser::new(Lexer::new(sql, dialect)), sql)
}

/// Parses a statement that may have `?` markers, and also gives those in order. The tree holds a
/// LIMIT as numbers, so a [`Marker::RowCount`] reads as what `counts` has at its position, or 0.
pub fn parse_prepared(
    dialect: Dialect,
    sql: &[u8],
    counts: &[u64],
) -> Result<(Statement, Vec<Marker>)> {
    let mut parser = Parser::new(Lexer::new(sql, dialect));
    let found = Vec::new();
    parser.markers = Some(Markers { found, counts });
    let statement = one_statement(&mut parser, sql)?;
    let markers = parser.markers.map(|markers| markers.found);
    Ok((statement, markers.unwrap_or_default()))
}

fn one_statement(parser: &mut Parser<'_>, sql: &[u8]) -> Result<Statement> {
    match parser.next_statement() {
        true => only(parser, Parser::statement),
        false => without_statement(sql),
    }
}

pub fn parse_expr(sql: &[u8]) -> Result<Expr> {
    let mut parser = Parser::new(Lexer::new(sql, Dialect::default()));
    parser.next_statement();
    only(&mut parser, Parser::expr)
}

/// Parses a column's type, with its character set and collation.
pub fn parse_type(sql: &[u8]) -> Result<TypeName> {
    let mut parser = Parser::new(Lexer::new(sql, Dialect::default()));
    parser.next_statement();
    only(&mut parser, Parser::collated_type)
}

fn only<'a, T>(parser: &mut Parser<'a>, item: fn(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    let item = parser.whole(item)?;
    match parser.next_statement() {
        true => Err(parser.expected("only one statement")),
        false => Ok(item),
    }
}

/// A blank query is an error, but a mere comment is not.
fn without_statement(sql: &[u8]) -> Result<Statement> {
    match sql.iter().all(|&byte| is_space(byte) || byte == b';') {
        true => Err(Error::new(Code::EMPTY_QUERY, "Query was empty")),
        false => Ok(Statement::Empty),
    }
}

/// The statements of a script, each parsed only when asked for, so that those before a mistake
/// can run. Empty statements are skipped. Spans and line numbers count from the script's start.
pub struct Statements<'a> {
    parser: Parser<'a>,
}

impl<'a> Statements<'a> {
    pub fn new(sql: &'a [u8]) -> Statements<'a> {
        Statements::from_line(sql, 1)
    }

    pub(crate) fn from_line(sql: &'a [u8], line: usize) -> Statements<'a> {
        let mut parser = Parser::new(Lexer::new(sql, Dialect::default()));
        parser.first_line = line;
        Statements { parser }
    }

    /// The next statement, in the dialect that those before it have left.
    pub fn next_in(&mut self, dialect: Dialect) -> Option<Result<Statement>> {
        self.parser.lexer.dialect = dialect;
        self.next()
    }

    /// Whether there is another statement. It is not to be asked after an error.
    pub fn has_more(&self) -> bool {
        self.parser.lexer.has_statement()
    }
}

impl Iterator for Statements<'_> {
    type Item = Result<Statement>;

    fn next(&mut self) -> Option<Result<Statement>> {
        let found = self.parser.next_statement();
        found.then(|| self.parser.whole(Parser::statement))
    }
}
