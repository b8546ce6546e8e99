//! A recursive-descent parser that never backtracks. Each file adds one part of the grammar
//! to [`Parser`].

mod cursor;
mod depth;
mod error;
mod expr;
mod groups;
mod hint;
mod intake;
mod name;
mod query;
mod statement;
mod type_name;

use porpoise_types::{Result, Span};

pub use depth::MAX_DEPTH;
pub use statement::Markers;

use crate::ast::Hints;
use crate::lexer::{Lexer, Token};

/// The parser of one statement after another.
pub struct Parser<'a> {
    source: &'a [u8],
    /// The line of its script on which the source begins.
    pub first_line: usize,
    pub lexer: Lexer<'a>,
    /// The statement's tokens, or among the rows of an INSERT those of one value.
    tokens: Vec<Token>,
    /// What is seen on looking past the last token.
    end: Token,
    /// Whether the lexer has passed the statement's end.
    has_read_all: bool,
    position: usize,
    /// See [`Lexer::take_hidden`].
    hidden: Vec<Span>,
    depth: depth::Depth,
    /// The INTO clause of the query that is being parsed.
    destination: Option<query::Destination>,
    /// `None` outside a prepared statement.
    pub markers: Option<Markers<'a>>,
    hints: Hints,
    /// Whether the next SELECT is the first of a statement that is a query.
    awaits_main_select: bool,
}

impl<'a> Parser<'a> {
    pub fn new(lexer: Lexer<'a>) -> Parser<'a> {
        Parser {
            source: lexer.source(),
            first_line: 1,
            tokens: Vec::new(),
            end: intake::end_of(lexer.source()),
            has_read_all: true,
            position: 0,
            hidden: Vec::new(),
            depth: depth::Depth::default(),
            destination: None,
            markers: None,
            hints: Hints::default(),
            awaits_main_select: false,
            lexer,
        }
    }

    /// Parses all of the current statement as one `item`.
    pub fn whole<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.classify_groups()?;
        let item = item(self)?;
        if !self.at_end() {
            return Err(self.expected("the end of the statement"));
        }
        Ok(item)
    }
}
