//! The operators that follow an operand.

use porpoise_types::{Code, Error, Result};

use super::not;
use crate::ast::{BinaryOp, CompareOp, Expr, ExprKind, IsTest, Literal, Quantifier};
use crate::parser::Parser;
use crate::parser::name::lowercase;
use crate::precedence::Precedence;

#[derive(Clone, Copy, PartialEq)]
pub enum Infix {
    Or,
    And,
    Binary(BinaryOp),
    Compare(CompareOp),
    IsNull,
    IsTruth,
    Predicate,
    Concat,
    Collate,
}

const OPERATORS: &[(&str, Infix)] = &[
    ("=", Infix::Compare(CompareOp::Eq)),
    ("<>", Infix::Compare(CompareOp::NotEq)),
    ("!=", Infix::Compare(CompareOp::NotEq)),
    ("<", Infix::Compare(CompareOp::Lt)),
    ("<=", Infix::Compare(CompareOp::LtEq)),
    (">", Infix::Compare(CompareOp::Gt)),
    (">=", Infix::Compare(CompareOp::GtEq)),
    ("<=>", Infix::Compare(CompareOp::NullSafeEq)),
    ("AND", Infix::And),
    ("&&", Infix::And),
    ("OR", Infix::Or),
    ("||", Infix::Or),
    ("XOR", Infix::Binary(BinaryOp::Xor)),
    ("+", Infix::Binary(BinaryOp::Add)),
    ("-", Infix::Binary(BinaryOp::Subtract)),
    ("*", Infix::Binary(BinaryOp::Multiply)),
    ("/", Infix::Binary(BinaryOp::Divide)),
    ("DIV", Infix::Binary(BinaryOp::IntDivide)),
    ("%", Infix::Binary(BinaryOp::Modulo)),
    ("MOD", Infix::Binary(BinaryOp::Modulo)),
    ("&", Infix::Binary(BinaryOp::BitAnd)),
    ("|", Infix::Binary(BinaryOp::BitOr)),
    ("^", Infix::Binary(BinaryOp::BitXor)),
    ("<<", Infix::Binary(BinaryOp::ShiftLeft)),
    (">>", Infix::Binary(BinaryOp::ShiftRight)),
    ("IS NULL", Infix::IsNull),
    ("IS NOT NULL", Infix::IsNull),
    ("IS", Infix::IsTruth),
    ("NOT", Infix::Predicate),
    ("IN", Infix::Predicate),
    ("BETWEEN", Infix::Predicate),
    ("LIKE", Infix::Predicate),
    ("REGEXP", Infix::Predicate),
    ("RLIKE", Infix::Predicate),
    ("SOUNDS LIKE", Infix::Predicate),
    ("MEMBER OF", Infix::Predicate),
    ("MEMBER (", Infix::Predicate),
    ("COLLATE", Infix::Collate),
];

const IS_TESTS: &[(&str, IsTest)] = &[
    ("NULL", IsTest::Null),
    ("UNKNOWN", IsTest::Null),
    ("TRUE", IsTest::True),
    ("FALSE", IsTest::False),
];

const QUANTIFIERS: &[(&str, Quantifier)] = &[
    ("ANY (", Quantifier::Any),
    ("SOME (", Quantifier::Any),
    ("ALL (", Quantifier::All),
];

impl Infix {
    pub fn precedence(self) -> Precedence {
        match self {
            Infix::Or => Precedence::Or,
            Infix::And => Precedence::And,
            Infix::Binary(op) => Precedence::of(op),
            Infix::Compare(_) | Infix::IsNull => Precedence::Comparison,
            Infix::IsTruth => Precedence::Truth,
            Infix::Predicate => Precedence::Predicate,
            Infix::Concat => Precedence::Concat,
            Infix::Collate => Precedence::Collate,
        }
    }
}

impl Parser<'_> {
    pub(super) fn peek_infix(&self) -> Option<Infix> {
        // Spares each value of a long INSERT the search.
        if matches!(self.text(self.peek()), b"," | b")") {
            return None;
        }
        if self.lexer.dialect.pipes_as_concat && self.at("||") {
            return Some(Infix::Concat);
        }
        self.look_up(OPERATORS)
    }

    /// Parses the operator that is next, and whatever it takes to its right.
    pub(super) fn infix(&mut self, left: Expr, infix: Infix) -> Result<Expr> {
        let start = left.span.start;
        let kind = match infix {
            Infix::Or => ExprKind::Or(self.chain(left, infix)?),
            Infix::And => ExprKind::And(self.chain(left, infix)?),
            Infix::Binary(op) => self.binary(left, op)?,
            Infix::Compare(op) => self.comparison(Box::new(left), op)?,
            Infix::IsNull | Infix::IsTruth => self.is_test(Box::new(left))?,
            Infix::Predicate => self.predicate(Box::new(left))?,
            Infix::Concat => self.concat(left)?,
            Infix::Collate => self.collate(Box::new(left))?,
        };
        self.node(kind, start)
    }

    fn chain(&mut self, first: Expr, infix: Infix) -> Result<Vec<Expr>> {
        let mut terms = vec![first];
        while self.peek_infix() == Some(infix) {
            self.advance();
            terms.push(self.expr_at(infix.precedence().tighter())?);
        }
        Ok(terms)
    }

    fn concat(&mut self, left: Expr) -> Result<ExprKind> {
        self.advance();
        let (start, right) = (left.span.start, self.expr_at(Precedence::Unary)?);
        Ok(self.implied_call("concat", vec![left, right], start))
    }

    fn binary(&mut self, left: Expr, op: BinaryOp) -> Result<ExprKind> {
        self.advance();
        if matches!(op, BinaryOp::Add | BinaryOp::Subtract) && self.at_interval() {
            let interval = self.interval()?;
            return Ok(interval.applied_to(left, op == BinaryOp::Subtract));
        }
        let left = Box::new(left);
        let right = self.operand(Precedence::of(op).tighter())?;
        Ok(ExprKind::Binary { op, left, right })
    }

    fn comparison(&mut self, left: Box<Expr>, op: CompareOp) -> Result<ExprKind> {
        self.advance();
        let Some(quantifier) = self.look_up(QUANTIFIERS) else {
            let right = self.operand(Precedence::Predicate)?;
            return Ok(ExprKind::Compare { op, left, right });
        };
        if op == CompareOp::NullSafeEq {
            return Err(self.expected("a single value after '<=>'"));
        }
        self.advance();
        Ok(ExprKind::Quantified {
            operand: left,
            op,
            quantifier,
            query: self.subquery()?,
        })
    }

    fn is_test(&mut self, operand: Box<Expr>) -> Result<ExprKind> {
        self.expect("IS")?;
        let negated = self.eat("NOT");
        let test = self.choose(IS_TESTS);
        Ok(ExprKind::Is {
            operand,
            test: test.ok_or_else(|| self.expected("NULL, TRUE, FALSE or UNKNOWN"))?,
            negated,
        })
    }

    fn collate(&mut self, operand: Box<Expr>) -> Result<ExprKind> {
        self.expect("COLLATE")?;
        let collation = self.ident_or_string().map(lowercase)?;
        Ok(ExprKind::Collate { operand, collation })
    }

    fn predicate(&mut self, operand: Box<Expr>) -> Result<ExprKind> {
        if self.eat("MEMBER") {
            return self.member_of(*operand);
        }
        if self.eat("SOUNDS LIKE") {
            return self.sounds_like(*operand);
        }
        let negated = self.eat("NOT");
        if self.eat("IN") {
            self.membership(operand, negated)
        } else if self.eat("BETWEEN") {
            self.between(operand, negated)
        } else if self.eat("LIKE") {
            Ok(ExprKind::Like {
                operand,
                pattern: self.operand(Precedence::Concat)?,
                escape: self.like_escape()?,
                negated,
            })
        } else if self.eat_any(&["REGEXP", "RLIKE"]) {
            self.regexp(*operand, negated)
        } else {
            Err(self.expected("IN, BETWEEN, LIKE or REGEXP"))
        }
    }

    /// Under NO_BACKSLASH_ESCAPES, LIKE has no escape by default. The tree says so as `ESCAPE ''`.
    fn like_escape(&mut self) -> Result<Option<Box<Expr>>> {
        let written = self.after("ESCAPE", |parser| parser.operand(Precedence::Concat))?;
        if !self.lexer.dialect.no_backslash_escapes {
            return Ok(written);
        }
        let Some(escape) = written else {
            let (bytes, charset) = (Vec::new(), None);
            let kind = ExprKind::Literal(Literal::String { bytes, charset });
            return Ok(Some(Box::new(Expr {
                kind,
                span: self.peek().span,
            })));
        };
        if matches!(&escape.kind, ExprKind::Literal(Literal::String { bytes, .. }) if bytes.is_empty())
        {
            let error = Error::new(Code::WRONG_ARGUMENTS, "Incorrect arguments to ESCAPE");
            return Err(error.at(escape.span));
        }
        Ok(Some(escape))
    }

    fn membership(&mut self, operand: Box<Expr>, negated: bool) -> Result<ExprKind> {
        if self.at_subquery() {
            return Ok(ExprKind::InSubquery {
                operand,
                query: self.subquery()?,
                negated,
            });
        }
        Ok(ExprKind::InList {
            operand,
            list: self.tuple(Self::expr)?,
            negated,
        })
    }

    fn between(&mut self, operand: Box<Expr>, negated: bool) -> Result<ExprKind> {
        let low = self.operand(Precedence::BitOr)?;
        self.expect("AND")?;
        Ok(ExprKind::Between {
            operand,
            low,
            high: self.operand(Precedence::Predicate)?,
            negated,
        })
    }

    fn regexp(&mut self, operand: Expr, negated: bool) -> Result<ExprKind> {
        let start = operand.span.start;
        let pattern = self.expr_at(Precedence::BitOr)?;
        let call = self.implied_call("regexp_like", vec![operand, pattern], start);
        if negated {
            return self.node(call, start).map(not);
        }
        Ok(call)
    }

    fn sounds_like(&mut self, left: Expr) -> Result<ExprKind> {
        let right = self.expr_at(Precedence::BitOr)?;
        let [left, right] = [left, right].map(|side| {
            let span = side.span;
            let kind = self.implied_call("soundex", vec![side], span.start);
            Box::new(Expr { kind, span })
        });
        self.grow()?;
        let op = CompareOp::Eq;
        Ok(ExprKind::Compare { op, left, right })
    }
}
