//! How tightly operators bind, which the parser and the printer must agree on.

use crate::ast::BinaryOp;

/// The levels of MySQL's grammar, from the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Or,
    Xor,
    And,
    Not,
    /// `IS TRUE`, `IS FALSE` and `IS UNKNOWN`, which do not chain.
    Truth,
    /// The comparisons and `IS NULL`.
    Comparison,
    /// IN, BETWEEN, LIKE and REGEXP, which do not chain.
    Predicate,
    BitOr,
    BitAnd,
    Shift,
    Sum,
    Product,
    BitXor,
    /// `||` under PIPES_AS_CONCAT.
    Concat,
    /// `-`, `+`, `~`, `!` and BINARY.
    Unary,
    Collate,
    Atom,
}

impl Precedence {
    pub fn of(op: BinaryOp) -> Precedence {
        match op {
            BinaryOp::Xor => Precedence::Xor,
            BinaryOp::BitOr => Precedence::BitOr,
            BinaryOp::BitAnd => Precedence::BitAnd,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => Precedence::Shift,
            BinaryOp::Add | BinaryOp::Subtract => Precedence::Sum,
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::IntDivide | BinaryOp::Modulo => {
                Precedence::Product
            }
            BinaryOp::BitXor => Precedence::BitXor,
        }
    }

    /// The loosest operand that may stand to the left of an operator of this level.
    pub fn left_operand(self) -> Precedence {
        match self {
            Precedence::Truth | Precedence::Predicate => self.tighter(),
            _ => self,
        }
    }

    /// The next level, which is the loosest that may stand to the right of a binary operator.
    pub fn tighter(self) -> Precedence {
        match self {
            Precedence::Or => Precedence::Xor,
            Precedence::Xor => Precedence::And,
            Precedence::And => Precedence::Not,
            Precedence::Not => Precedence::Truth,
            Precedence::Truth => Precedence::Comparison,
            Precedence::Comparison => Precedence::Predicate,
            Precedence::Predicate => Precedence::BitOr,
            Precedence::BitOr => Precedence::BitAnd,
            Precedence::BitAnd => Precedence::Shift,
            Precedence::Shift => Precedence::Sum,
            Precedence::Sum => Precedence::Product,
            Precedence::Product => Precedence::BitXor,
            Precedence::BitXor => Precedence::Concat,
            Precedence::Concat => Precedence::Unary,
            Precedence::Unary => Precedence::Collate,
            Precedence::Collate | Precedence::Atom => Precedence::Atom,
        }
    }
}
