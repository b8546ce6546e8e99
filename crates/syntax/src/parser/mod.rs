//! A recursive-descent parser that never backtracks. Each file adds one part of the grammar
//! to [`Parser`].

mod cursor;
mod depth;
mod error;
mod expr;
mod groups;
mod name;
mod query;
mod statement;
mod type_name;

use porpoise_types::{Result, Span};

pub use depth::MAX_DEPTH;

use crate::ast::Statement;
use crate::lexer::{Lexer, Token, TokenKind};

/// The parser of one statement.
pub struct Parser<'a> {
    source: &'a [u8],
    tokens: Vec<Token>,
    /// What is seen on looking past the last token.
    end: Token,
    position: usize,
    /// See [`Lexer::take_hidden`].
    hidden: Vec<Span>,
    depth: depth::Depth,
    /// The INTO clause of the query that is being parsed.
    outfile: Option<query::Outfile>,
}

impl<'a> Parser<'a> {
    /// Takes the tokens of the next statement from the lexer.
    pub fn new(lexer: &mut Lexer<'a>) -> Parser<'a> {
        let mut tokens = Vec::new();
        let end = loop {
            let token = lexer.next_token();
            if token.kind == TokenKind::End {
                break token;
            }
            tokens.push(token);
        };
        Parser {
            source: lexer.source(),
            tokens,
            end,
            position: 0,
            hidden: lexer.take_hidden(),
            depth: depth::Depth::default(),
            outfile: None,
        }
    }

    pub fn parse(mut self) -> Result<Statement> {
        self.classify_groups()?;
        let statement = self.statement()?;
        if !self.at_end() {
            return Err(self.expected("the end of the statement"));
        }
        Ok(statement)
    }
}
