//! `/*+ ... */` after the first word of a query or a write.

use porpoise_types::{Code, Error, Result};

use super::Parser;
use super::name::lowercase;
use crate::ast::{Expr, ExprKind, Hints, Literal, Statement};
use crate::lexer::{Lexer, TokenKind};

/// These only steer MySQL's choice of plan.
const PLAN_HINTS: &[&str] = &[
    "BKA",
    "BNL",
    "DERIVED_CONDITION_PUSHDOWN",
    "GROUP_INDEX",
    "HASH_JOIN",
    "INDEX",
    "INDEX_MERGE",
    "JOIN_FIXED_ORDER",
    "JOIN_INDEX",
    "JOIN_ORDER",
    "JOIN_PREFIX",
    "JOIN_SUFFIX",
    "MERGE",
    "MRR",
    "NO_BKA",
    "NO_BNL",
    "NO_DERIVED_CONDITION_PUSHDOWN",
    "NO_GROUP_INDEX",
    "NO_HASH_JOIN",
    "NO_ICP",
    "NO_INDEX",
    "NO_INDEX_MERGE",
    "NO_JOIN_INDEX",
    "NO_MERGE",
    "NO_MRR",
    "NO_ORDER_INDEX",
    "NO_RANGE_OPTIMIZATION",
    "NO_SEMIJOIN",
    "NO_SKIP_SCAN",
    "ORDER_INDEX",
    "QB_NAME",
    "RESOURCE_GROUP",
    "SEMIJOIN",
    "SKIP_SCAN",
    "SUBQUERY",
];

const MISPLACED: Code = Code::new(3125, "HY000");

impl Parser<'_> {
    /// Notes the hints that follow the last token. `is_main` says that it is the SELECT with
    /// which a query of its own begins.
    pub(super) fn read_hints(&mut self, is_main: bool) {
        let after = self.source[self.span_from(0).end..].trim_ascii_start();
        let Some(comment) = after.strip_prefix(b"/*+") else {
            return;
        };
        let text = &comment[..memchr::memmem::find(comment, b"*/").unwrap_or(0)];
        let mut parser = Parser::new(Lexer::new(text, self.lexer.dialect));
        parser.next_statement();
        while !parser.at_end() {
            let start = parser.offset();
            if parser.hint(is_main, &mut self.hints).is_err() {
                let near = String::from_utf8_lossy(&text[start..]);
                let message = format!("Optimizer hint syntax error near '{near:.80}'");
                return self.hints.warnings.push(Error::new(Code::PARSE, message));
            }
        }
    }

    /// The statement with its hints. Those of a view's query or within a SET have no effect.
    pub(super) fn with_hints(&mut self, statement: Statement) -> Statement {
        use Statement::{AlterView, CreateView, Set};
        let hints = std::mem::take(&mut self.hints);
        if hints == Hints::default() || matches!(statement, CreateView(_) | AlterView(_) | Set(_)) {
            return statement;
        }
        Statement::Hinted(hints, Box::new(statement))
    }

    fn hint(&mut self, is_main: bool, hints: &mut Hints) -> Result<()> {
        if self.eat("MAX_EXECUTION_TIME") {
            let millis = self.parenthesized(Self::unsigned)?;
            if !is_main {
                let message = "MAX_EXECUTION_TIME hint is supported by top-level standalone \
                               SELECT statements only";
                hints.warnings.push(Error::new(MISPLACED, message));
            } else if hints.max_execution_time.is_some() {
                let hint = format!("MAX_EXECUTION_TIME({millis})");
                hints.warnings.push(Hints::repeated(&hint));
            } else {
                hints.max_execution_time = Some(millis);
            }
        } else if self.eat("SET_VAR (") {
            let name = lowercase(self.ident()?);
            self.expect("=")?;
            let value = self.hinted_value()?;
            self.expect(")")?;
            hints.variables.push((name, value));
        } else {
            self.one_of(PLAN_HINTS)?;
            self.expect("(")?;
            while !self.at_end() && !self.at(")") {
                self.advance();
            }
            self.expect(")")?;
        }
        Ok(())
    }

    /// A number without a sign, a size such as `16M`, or a word with or without quotes.
    fn hinted_value(&mut self) -> Result<Expr> {
        let token = self.peek();
        let (text, span) = (String::from_utf8_lossy(self.text(token)), token.span);
        let number = match token.kind {
            TokenKind::Number => Some(text.into_owned()),
            TokenKind::Word => size(&text).map(|bytes| bytes.to_string()),
            TokenKind::Name | TokenKind::Reserved => None,
            // MySQL takes no empty string here.
            TokenKind::String if text.len() > 2 => None,
            _ => return Err(self.expected("a value")),
        };
        let bytes = self.take_ident()?.name.into();
        let charset = None;
        let literal = number.map_or(Literal::String { bytes, charset }, Literal::Number);
        let kind = ExprKind::Literal(literal);
        Ok(Expr { kind, span })
    }
}

fn size(text: &str) -> Option<u64> {
    let units = [('K', 1 << 10), ('M', 1 << 20), ('G', 1 << 30)];
    units.into_iter().find_map(|(suffix, unit)| {
        let count: u64 = text.strip_suffix(suffix)?.parse().ok()?;
        count.checked_mul(unit)
    })
}
