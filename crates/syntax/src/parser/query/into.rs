//! INTO, which may stand in several places of a query but belongs to the statement.

use porpoise_types::{Code, Error, Result, Span};

use crate::ast::{Ident, Query};
use crate::lexer::TokenKind;
use crate::parser::Parser;

const TEXT_OPTIONS: &[&str] = &[
    "CHARACTER SET",
    "CHAR SET",
    "CHARSET",
    "FIELDS",
    "COLUMNS",
    "LINES",
];

pub struct Destination {
    pub target: Target,
    pub span: Span,
}

pub enum Target {
    File(String),
    Variables(Vec<Ident>),
}

impl Parser<'_> {
    /// A query, and its INTO if it has one.
    pub(in crate::parser) fn query_and_destination(
        &mut self,
    ) -> Result<(Query, Option<Destination>)> {
        let enclosing = self.destination.take();
        let query = self.query_expression()?;
        Ok((query, std::mem::replace(&mut self.destination, enclosing)))
    }

    /// A query whose rows go to something other than the client, so that INTO is a mistake.
    pub(in crate::parser) fn query(&mut self) -> Result<Query> {
        let awaited = std::mem::take(&mut self.awaits_main_select);
        let (query, destination) = self.query_and_destination()?;
        self.awaits_main_select = awaited;
        refuse_misplaced(destination.as_ref())?;
        Ok(query)
    }

    /// `[INTO OUTFILE 'path' | INTO @name, ...]`
    pub(super) fn optional_into(&mut self) -> Result<()> {
        let start = self.offset();
        self.refuse("SELECT ...", &["INTO DUMPFILE"])?;
        let target = if self.eat("INTO OUTFILE") {
            let path = self.text_string()?;
            self.refuse("INTO OUTFILE ...", TEXT_OPTIONS)?;
            Target::File(path)
        } else if self.eat("INTO") {
            Target::Variables(self.list(Self::fetched_variable)?)
        } else {
            return Ok(());
        };
        let span = self.span_from(start);
        if self
            .destination
            .replace(Destination { target, span })
            .is_some()
        {
            let message = "Multiple INTO clauses in one query block.";
            return Err(Error::new(Code::MULTIPLE_INTO, message).at(span));
        }
        Ok(())
    }

    fn fetched_variable(&mut self) -> Result<Ident> {
        if self.peek().kind == TokenKind::UserVariable {
            return self.user_variable();
        }
        let name = self.ident()?;
        let message = format!("Undeclared variable: {}", name.name);
        Err(Error::new(Code::new(1327, "42000"), message).at(name.span))
    }
}

pub(super) fn refuse_misplaced(destination: Option<&Destination>) -> Result<()> {
    let message = "Misplaced INTO clause, INTO is not allowed inside subqueries, and must be \
                   placed at end of UNION clauses.";
    match destination {
        Some(destination) => Err(Error::new(Code::MISPLACED_INTO, message).at(destination.span)),
        None => Ok(()),
    }
}
