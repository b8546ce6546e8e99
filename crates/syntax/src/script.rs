//! The entry points: one statement, or a script of them.

use porpoise_types::{Code, Error, Result};

use crate::ast::Statement;
use crate::lexer::{Lexer, is_space};
use crate::parser::Parser;

/// Parses exactly one statement, which semicolons may follow.
pub fn parse(sql: &[u8]) -> Result<Statement> {
    let mut statements = Statements::new(sql);
    let statement = statements
        .next()
        .unwrap_or_else(|| without_statement(sql))?;
    match statements.next_parser() {
        Some(parser) => Err(parser.expected("only one statement")),
        None => Ok(statement),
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
    lexer: Lexer<'a>,
}

impl<'a> Statements<'a> {
    pub fn new(sql: &'a [u8]) -> Statements<'a> {
        Statements {
            lexer: Lexer::new(sql),
        }
    }

    fn next_parser(&mut self) -> Option<Parser<'a>> {
        while !self.lexer.is_finished() {
            let parser = Parser::new(&mut self.lexer);
            if !parser.at_end() {
                return Some(parser);
            }
        }
        None
    }
}

impl Iterator for Statements<'_> {
    type Item = Result<Statement>;

    fn next(&mut self) -> Option<Result<Statement>> {
        self.next_parser().map(Parser::parse)
    }
}
