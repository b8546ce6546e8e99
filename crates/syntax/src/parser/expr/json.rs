//! JSON_VALUE and MEMBER OF.

use porpoise_types::Result;

use crate::ast::{Expr, ExprKind, JsonResponse, JsonValue, Literal};
use crate::lexer::TokenKind;
use crate::parser::Parser;
use crate::precedence::Precedence;

impl Parser<'_> {
    /// What follows `value MEMBER`.
    pub(super) fn member_of(&mut self, value: Expr) -> Result<ExprKind> {
        self.eat("OF");
        let start = value.span.start;
        let array = self.parenthesized(|parser| parser.expr_at(Precedence::Unary))?;
        Ok(self.implied_call("member of", vec![value, array], start))
    }

    /// What stands between the parentheses of JSON_VALUE.
    pub(super) fn json_value(&mut self) -> Result<ExprKind> {
        let document = self.expr()?;
        self.expect(",")?;
        let path = self.literal_that(|it| matches!(it, Literal::String { .. }), "a path")?;
        let returning = self.after("RETURNING", Self::cast_type)?;
        let [on_empty, on_error] = self.json_responses()?;
        Ok(ExprKind::JsonValue(Box::new(JsonValue {
            document,
            path,
            returning,
            on_empty,
            on_error,
        })))
    }

    /// `[response ON EMPTY] [response ON ERROR]`
    pub(in crate::parser) fn json_responses(&mut self) -> Result<[JsonResponse; 2]> {
        let (mut on_empty, mut on_error) = (None, self.json_response()?);
        if on_error.is_some() && self.eat("ON EMPTY") {
            on_empty = std::mem::replace(&mut on_error, self.json_response()?);
        }
        if on_error.is_some() {
            self.expect("ON ERROR")?;
        }
        Ok([on_empty, on_error].map(|response| response.unwrap_or(JsonResponse::Null)))
    }

    fn json_response(&mut self) -> Result<Option<JsonResponse>> {
        Ok(if self.eat("NULL") {
            Some(JsonResponse::Null)
        } else if self.eat("ERROR") {
            Some(JsonResponse::Error)
        } else {
            self.after("DEFAULT", Self::json_default)?
                .map(JsonResponse::Default)
        })
    }

    fn json_default(&mut self) -> Result<Expr> {
        let is_number = matches!(self.kind_ahead(1), TokenKind::Number | TokenKind::Float);
        if self.at_any(&["-", "+"]) && is_number {
            return self.expr_at(Precedence::Atom);
        }
        self.literal_that(|it| *it != Literal::Null, "a literal other than NULL")
    }

    fn literal_that(&mut self, is_fit: fn(&Literal) -> bool, what: &str) -> Result<Expr> {
        let (start, position) = (self.offset(), self.position);
        let Some(literal) = self.literal()?.filter(is_fit) else {
            self.position = position;
            return Err(self.expected(what));
        };
        let (kind, span) = (ExprKind::Literal(literal), self.span_from(start));
        Ok(Expr { kind, span })
    }
}
