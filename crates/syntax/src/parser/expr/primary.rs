//! Expressions that need no operator: names, parentheses, CASE and intervals.

use porpoise_types::Result;

use crate::ast::{Case, Expr, ExprKind, Literal, Marker, TimeUnit, When};
use crate::lexer::{Group, TokenKind};
use crate::parser::Parser;
use crate::precedence::Precedence;

/// `INTERVAL amount unit`, which is not a value and so not in the tree by itself.
pub struct Interval {
    pub amount: Expr,
    pub unit: TimeUnit,
}

impl Interval {
    pub fn applied_to(self, date: Expr, subtract: bool) -> ExprKind {
        ExprKind::DateAdd {
            date: Box::new(date),
            amount: Box::new(self.amount),
            unit: self.unit,
            subtract,
        }
    }
}

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<Expr> {
        let start = self.offset();
        if self.peek().kind == TokenKind::Open(Group::Other) {
            let kind = self.parenthesized(Self::expr)?.kind;
            let span = self.span_from(start);
            return Ok(Expr { kind, span });
        }
        let kind = self.primary_kind()?;
        self.node(kind, start)
    }

    /// What follows the brace of `{d '2024-02-29'}` or `{fn NOW()}`.
    fn odbc_escape(&mut self) -> Result<ExprKind> {
        let word = self.ident()?.name.to_ascii_lowercase();
        let inner = self.expr()?.kind;
        self.expect("}")?;
        let ExprKind::Literal(Literal::String { bytes, .. }) = &inner else {
            return Ok(inner);
        };
        let text = String::from_utf8_lossy(bytes).into_owned();
        Ok(match word.as_str() {
            "d" => ExprKind::Literal(Literal::Date(text)),
            "t" => ExprKind::Literal(Literal::Time(text)),
            "ts" => ExprKind::Literal(Literal::Timestamp(text)),
            _ => inner,
        })
    }

    fn primary_kind(&mut self) -> Result<ExprKind> {
        if let Some(literal) = self.literal()? {
            return Ok(ExprKind::Literal(literal));
        }
        match self.peek().kind {
            TokenKind::Open(Group::Query) => self.subquery().map(ExprKind::Subquery),
            TokenKind::Open(_) => self.row(),
            TokenKind::Word | TokenKind::Name if self.is_at(self.position + 1, "(") => self.call(),
            TokenKind::Word | TokenKind::Name => self.column(),
            TokenKind::Reserved => self.keyword_primary(),
            TokenKind::UserVariable => {
                let name = self.user_variable()?;
                Ok(match self.after(":=", Self::expr)?.map(Box::new) {
                    Some(value) => ExprKind::Assign { name, value },
                    None => ExprKind::UserVariable(name),
                })
            }
            _ if self.eat("@@") => self.system_variable().map(ExprKind::SystemVariable),
            _ if self.eat("{") => self.odbc_escape(),
            _ => match self.marker(Marker::Value) {
                Some(position) => Ok(ExprKind::Parameter(position)),
                None => Err(self.expected("an expression")),
            },
        }
    }

    fn keyword_primary(&mut self) -> Result<ExprKind> {
        if self.eat("CASE") {
            self.case()
        } else if self.eat("EXISTS") {
            self.subquery().map(ExprKind::Exists)
        } else if self.eat("ROW") {
            self.row()
        } else if self.at_interval() {
            let interval = self.interval()?;
            self.expect("+")?;
            // MySQL takes all up to the next AND, XOR or OR as the date, comparisons included.
            Ok(interval.applied_to(self.expr_at(Precedence::Not)?, false))
        } else {
            self.reserved_call()
        }
    }

    fn column(&mut self) -> Result<ExprKind> {
        let start = self.offset();
        let column = ExprKind::Column(Box::new(self.column_name()?));
        self.refuse_features(&[("(", "stored functions")])?;
        if !self.at_any(&["->", "->>"]) {
            return Ok(column);
        }
        let column = self.node(column, start)?;
        let unquotes = self.at("->>");
        self.advance();
        let path = self.string_argument(Self::string)?;
        let extracted = self.implied_call("json_extract", vec![column, path], start);
        if !unquotes {
            return Ok(extracted);
        }
        let extracted = self.node(extracted, start)?;
        Ok(self.implied_call("json_unquote", vec![extracted], start))
    }

    /// Makes a string literal of what `parse` takes.
    pub(in crate::parser) fn string_argument(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Vec<u8>>,
    ) -> Result<Expr> {
        let start = self.offset();
        let literal = Literal::String {
            bytes: parse(self)?,
            charset: None,
        };
        Ok(Expr {
            kind: ExprKind::Literal(literal),
            span: self.span_from(start),
        })
    }

    fn row(&mut self) -> Result<ExprKind> {
        self.parenthesized(|parser| {
            let mut fields = vec![parser.expr()?];
            parser.expect(",")?;
            fields.extend(parser.list(Self::expr)?);
            Ok(ExprKind::Row(fields))
        })
    }

    fn case(&mut self) -> Result<ExprKind> {
        let operand = (!self.at("WHEN")).then(|| self.expr()).transpose()?;
        let mut branches = Vec::new();
        while branches.is_empty() || self.at("WHEN") {
            self.expect("WHEN")?;
            let condition = self.expr()?;
            self.expect("THEN")?;
            let result = self.expr()?;
            branches.push(When { condition, result });
        }
        let otherwise = self.after("ELSE", Self::expr)?;
        self.expect("END")?;
        Ok(ExprKind::Case(Box::new(Case {
            operand,
            branches,
            otherwise,
        })))
    }

    /// Whether an interval is next, as opposed to a call of the function `INTERVAL(n, a, ...)`.
    pub(super) fn at_interval(&self) -> bool {
        self.at("INTERVAL") && self.kind_ahead(1) != TokenKind::Open(Group::List)
    }

    pub(super) fn interval(&mut self) -> Result<Interval> {
        self.expect("INTERVAL")?;
        Ok(Interval {
            amount: self.expr()?,
            unit: self.time_unit()?,
        })
    }

    pub(super) fn time_unit(&mut self) -> Result<TimeUnit> {
        let word = self.text(self.peek()).to_ascii_uppercase();
        let name = word.strip_prefix(b"SQL_TSI_").unwrap_or(&word);
        let mut units = TimeUnit::ALL.into_iter();
        let unit = units.find(|unit| unit.name().as_bytes() == name);
        let unit = unit.ok_or_else(|| self.expected("a unit of time"))?;
        self.advance();
        Ok(unit)
    }
}
