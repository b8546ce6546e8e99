//! Comparisons, in which rows are taken apart into their fields.

use porpoise_functions::Expr;
use porpoise_syntax::ast::{self, CompareOp};
use porpoise_types::Result;

use super::operand::{Operand, wrong_width};
use crate::bind::Binder;

type Pair = [Operand; 2];

impl<'a> Binder<'a> {
    pub(super) fn comparison(
        &mut self,
        op: CompareOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Result<Expr> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        self.compare(op, left, right)
    }

    pub(super) fn compare(&mut self, op: CompareOp, left: Operand, right: Operand) -> Result<Expr> {
        if left.width() == 1 {
            return self.call_on(name(op), vec![left, right]);
        }
        let mut pairs = Vec::new();
        pair_fields(left, right, &mut pairs)?;
        let connective = match op {
            CompareOp::Eq | CompareOp::NullSafeEq => Expr::and,
            CompareOp::NotEq => Expr::or,
            _ => return self.compare_in_order(op, pairs),
        };
        let comparisons = pairs
            .into_iter()
            .map(|pair| self.call_on(name(op), pair.into()));
        Ok(connective(comparisons.collect::<Result<_>>()?))
    }

    /// The first pair of fields that is not known to be equal decides.
    fn compare_in_order(&mut self, op: CompareOp, pairs: Vec<Pair>) -> Result<Expr> {
        let mut branches = Vec::new();
        for [left, right] in pairs {
            let copies = vec![self.repeat(&left)?, self.repeat(&right)?];
            let equal = self.call_on("=", copies)?;
            let decides = self.call("not", vec![self.call("istrue", vec![equal])?])?;
            branches.push((decides, self.call_on(name(op), vec![left, right])?));
        }
        let allows_equal = matches!(op, CompareOp::LtEq | CompareOp::GtEq);
        Ok(Expr::case(branches, Expr::boolean(allows_equal)))
    }

    pub(super) fn in_list(
        &mut self,
        operand: &'a ast::Expr,
        list: &'a [ast::Expr],
        negated: bool,
    ) -> Result<Expr> {
        let operand = self.operand(operand)?;
        let mut items = self.operands(list)?;
        let found = if operand.width() == 1 {
            items.insert(0, operand);
            self.call_on("in", items)?
        } else {
            let matches = items.into_iter().map(|item| self.equals(&operand, item));
            Expr::or(matches.collect::<Result<_>>()?)
        };
        self.negate_if(negated, found)
    }

    /// The condition of one WHEN in `CASE subject WHEN ...`.
    pub(super) fn case_matches(&mut self, subject: &Operand, when: &'a ast::Expr) -> Result<Expr> {
        if subject.width() > 1 {
            return Err(wrong_width(1));
        }
        let pair = vec![self.repeat(subject)?, self.operand(when)?];
        self.call_on("when", pair)
    }

    fn equals(&mut self, repeated: &Operand, other: Operand) -> Result<Expr> {
        let copy = self.repeat(repeated)?;
        self.compare(CompareOp::Eq, copy, other)
    }
}

/// Lines up two rows of the same shape, however nested.
fn pair_fields(left: Operand, right: Operand, pairs: &mut Vec<Pair>) -> Result<()> {
    if left.width() != right.width() {
        return Err(wrong_width(left.width()));
    }
    match (left, right) {
        (Operand::Row(left), Operand::Row(right)) => {
            for (left, right) in left.into_iter().zip(right) {
                pair_fields(left, right, pairs)?;
            }
        }
        (left, right) => pairs.push([left, right]),
    }
    Ok(())
}

fn name(op: CompareOp) -> &'static str {
    match op {
        CompareOp::Eq => "=",
        CompareOp::NotEq => "<>",
        CompareOp::Lt => "<",
        CompareOp::LtEq => "<=",
        CompareOp::Gt => ">",
        CompareOp::GtEq => ">=",
        CompareOp::NullSafeEq => "<=>",
    }
}
