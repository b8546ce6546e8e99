//! Decides what each pair of parentheses holds, in one pass before parsing.
//!
//! `((SELECT 1) + 1)` and `((SELECT 1) UNION SELECT 2)` begin alike for any distance. Trying one
//! reading and then the other would take exponential time.

use porpoise_types::Result;

use super::Parser;
use super::depth::{MAX_DEPTH, too_deep};
use crate::lexer::{Group, TokenKind};

const QUERY_STARTS: &[&str] = &["SELECT", "WITH", "TABLE", "VALUES ROW"];

/// What shows that a parenthesized query is part of a larger query, not of an expression.
const QUERY_CONTINUATIONS: &[&str] = &[")", "UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT"];

const QUERY: TokenKind = TokenKind::Open(Group::Query);

impl Parser<'_> {
    pub(super) fn classify_groups(&mut self) -> Result<()> {
        let mut unclosed = Vec::new();
        for index in 0..self.tokens.len() {
            let token = self.tokens[index];
            match self.text(token) {
                b"(" if unclosed.len() == MAX_DEPTH => return Err(too_deep(token.span)),
                b"(" => {
                    unclosed.push(index);
                    if self.is_followed_by(index, QUERY_STARTS) {
                        self.mark(index, Group::Query);
                    }
                }
                b"," => {
                    if let Some(&open) = unclosed.last() {
                        self.mark(open, Group::List);
                    }
                }
                b")" => {
                    if let (Some(inner), Some(&outer)) = (unclosed.pop(), unclosed.last())
                        && inner == outer + 1
                        && self.tokens[inner].kind == QUERY
                        && self.is_followed_by(index, QUERY_CONTINUATIONS)
                    {
                        self.mark(outer, Group::Query);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether a query in parentheses is next.
    pub(super) fn at_subquery(&self) -> bool {
        self.peek().kind == QUERY
    }

    pub(super) fn at_query(&self) -> bool {
        self.at_subquery() || self.at_any(QUERY_STARTS)
    }

    fn is_followed_by(&self, index: usize, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.is_at(index + 1, phrase))
    }

    fn mark(&mut self, open: usize, group: Group) {
        if self.tokens[open].kind != QUERY {
            self.tokens[open].kind = TokenKind::Open(group);
        }
    }
}
