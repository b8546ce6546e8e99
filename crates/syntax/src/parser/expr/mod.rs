//! Expressions, by precedence climbing.

mod call;
mod infix;
mod json;
mod literal;
mod primary;
mod special_call;
mod window;

use porpoise_types::Result;

use super::Parser;
use super::name::implied;
use crate::ast::{Call, CastType, Expr, ExprKind, UnaryOp};
use crate::precedence::Precedence;

const PREFIX_OPERATORS: &[(&str, UnaryOp)] = &[
    ("-", UnaryOp::Negate),
    ("~", UnaryOp::BitNot),
    ("!", UnaryOp::Not),
    // MySQL reads two adjacent marks as one: `!!2` is 0, while `! !2` is 1.
    ("!!", UnaryOp::Not),
];

impl Parser<'_> {
    pub fn expr(&mut self) -> Result<Expr> {
        self.expr_at(Precedence::Or)
    }

    /// An expression with no operator looser than `floor` outside parentheses.
    pub(super) fn expr_at(&mut self, floor: Precedence) -> Result<Expr> {
        self.subtree(|parser| {
            let (mut left, mut left_level) = parser.prefixed(floor)?;
            while let Some(infix) = parser.peek_infix() {
                let level = infix.precedence();
                if level < floor || left_level < level.left_operand() {
                    break;
                }
                left = parser.infix(left, infix)?;
                left_level = match left.kind {
                    // The unit closes `d + INTERVAL 1 DAY`, so any arithmetic may follow it.
                    ExprKind::DateAdd { .. } => Precedence::BitXor,
                    _ => level,
                };
            }
            Ok(left)
        })
    }

    fn operand(&mut self, floor: Precedence) -> Result<Box<Expr>> {
        self.expr_at(floor).map(Box::new)
    }

    /// A primary expression or a prefix operator with its operand, and the level of the result.
    fn prefixed(&mut self, floor: Precedence) -> Result<(Expr, Precedence)> {
        let start = self.offset();
        let not_level = match self.lexer.dialect.high_not_precedence {
            true => Precedence::Unary,
            false => Precedence::Not,
        };
        if floor <= not_level && self.eat("NOT") {
            let operand = self.expr_at(not_level)?;
            return Ok((self.node(not(operand), start)?, not_level));
        }
        let kind = if let Some(op) = self.choose(PREFIX_OPERATORS) {
            let operand = self.operand(Precedence::Unary)?;
            ExprKind::Unary { op, operand }
        } else if self.eat("+") {
            self.expr_at(Precedence::Unary)?.kind
        } else if self.eat("BINARY") {
            ExprKind::Cast {
                operand: self.operand(Precedence::Unary)?,
                to: Box::new(CastType::Binary(None)),
            }
        } else {
            return Ok((self.primary()?, Precedence::Atom));
        };
        Ok((self.node(kind, start)?, Precedence::Unary))
    }

    /// Makes the node that reaches from `start` to the last token taken.
    fn node(&mut self, kind: ExprKind, start: usize) -> Result<Expr> {
        self.grow()?;
        let span = self.span_from(start);
        Ok(Expr { kind, span })
    }

    /// The call that the syntax from `start` on stands for.
    fn implied_call(&self, name: &str, args: Vec<Expr>, start: usize) -> ExprKind {
        let name = implied(name, self.span_from(start));
        ExprKind::Call(Box::new(Call::new(name, args)))
    }
}

fn not(operand: Expr) -> ExprKind {
    ExprKind::Unary {
        op: UnaryOp::Not,
        operand: Box::new(operand),
    }
}
