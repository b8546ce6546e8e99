//! INTO, which may stand in several places of a query but belongs to the statement.

use porpoise_types::{Code, Error, Result, Span};

use crate::ast::Query;
use crate::parser::Parser;

const TEXT_OPTIONS: &[&str] = &[
    "CHARACTER SET",
    "CHAR SET",
    "CHARSET",
    "FIELDS",
    "COLUMNS",
    "LINES",
];

pub struct Outfile {
    pub path: String,
    pub span: Span,
}

impl Parser<'_> {
    /// A query, and its `INTO OUTFILE` if it has one.
    pub(in crate::parser) fn query_and_outfile(&mut self) -> Result<(Query, Option<Outfile>)> {
        let enclosing = self.outfile.take();
        let query = self.query_expression()?;
        Ok((query, std::mem::replace(&mut self.outfile, enclosing)))
    }

    /// A query whose rows go to something other than the client, so that INTO is a mistake.
    pub(in crate::parser) fn query(&mut self) -> Result<Query> {
        let (query, outfile) = self.query_and_outfile()?;
        refuse_misplaced(outfile.as_ref())?;
        Ok(query)
    }

    /// `[INTO OUTFILE 'path']`
    pub(super) fn optional_into(&mut self) -> Result<()> {
        let start = self.offset();
        if !self.eat("INTO OUTFILE") {
            return self.refuse("SELECT ...", &["INTO DUMPFILE", "INTO"]);
        }
        let path = self.text_string()?;
        self.refuse("INTO OUTFILE ...", TEXT_OPTIONS)?;
        let span = self.span_from(start);
        if self.outfile.replace(Outfile { path, span }).is_some() {
            let message = "Multiple INTO clauses in one query block.";
            return Err(Error::new(Code::MULTIPLE_INTO, message).at(span));
        }
        Ok(())
    }
}

pub(super) fn refuse_misplaced(outfile: Option<&Outfile>) -> Result<()> {
    let message = "Misplaced INTO clause, INTO is not allowed inside subqueries, and must be \
                   placed at end of UNION clauses.";
    match outfile {
        Some(outfile) => Err(Error::new(Code::MISPLACED_INTO, message).at(outfile.span)),
        None => Ok(()),
    }
}
