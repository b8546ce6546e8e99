//! PREPARE, EXECUTE and DEALLOCATE, and the `?` of a prepared statement.

use porpoise_types::Result;

use crate::ast::{Expr, ExprKind, Ident, Marker, PreparedCommand};
use crate::lexer::TokenKind;
use crate::parser::Parser;

/// The markers of a statement that may have some.
pub struct Markers<'a> {
    pub found: Vec<Marker>,
    /// See [`parse_prepared`](crate::parse_prepared).
    pub counts: &'a [u64],
}

impl Parser<'_> {
    pub(super) fn prepared_command(&mut self) -> Result<Option<PreparedCommand>> {
        Ok(Some(if self.eat("PREPARE") {
            let name = self.ident()?;
            self.expect("FROM")?;
            let text = self.prepared_text()?;
            PreparedCommand::Prepare { name, text }
        } else if self.eat("EXECUTE") {
            let name = self.ident()?;
            let variables = self.after("USING", |parser| parser.list(Self::used_variable))?;
            let variables = variables.unwrap_or_default();
            PreparedCommand::Execute { name, variables }
        } else if self.eat_any(&["DEALLOCATE PREPARE", "DROP PREPARE"]) {
            PreparedCommand::Deallocate(self.ident()?)
        } else {
            return Ok(None);
        }))
    }

    fn prepared_text(&mut self) -> Result<Expr> {
        if self.peek().kind != TokenKind::UserVariable {
            return self.string_argument(Self::string);
        }
        let name = self.user_variable()?;
        Ok(Expr {
            span: name.span,
            kind: ExprKind::UserVariable(name),
        })
    }

    fn used_variable(&mut self) -> Result<Ident> {
        match self.peek().kind {
            TokenKind::UserVariable => self.user_variable(),
            _ => Err(self.expected("a user variable")),
        }
    }

    /// Moves past a marker if one is next and allowed, and gives its position among them.
    pub(in crate::parser) fn marker(&mut self, marker: Marker) -> Option<usize> {
        let next = self.token(self.position + 1);
        let begins_word = next.span.start == self.peek().span.end
            && matches!(next.kind, TokenKind::Word | TokenKind::Reserved);
        if !self.at("?") || begins_word {
            return None;
        }
        let found = &mut self.markers.as_mut()?.found;
        found.push(marker);
        self.position += 1;
        Some(found.len() - 1)
    }

    /// Notes that `expr`, if it is a marker, stands where only an integer may.
    pub(in crate::parser) fn require_integer(&mut self, expr: &Expr) {
        if let (ExprKind::Parameter(at), Some(markers)) = (&expr.kind, &mut self.markers) {
            markers.found[*at] = Marker::Integer;
        }
    }

    /// A number in a LIMIT clause.
    pub(in crate::parser) fn row_count(&mut self) -> Result<u64> {
        match (self.marker(Marker::RowCount), &self.markers) {
            (Some(at), Some(markers)) => Ok(markers.counts.get(at).copied().unwrap_or(0)),
            _ => self.unsigned(),
        }
    }
}
