//! Printing conditions.

use porpoise_syntax::ast::{BinaryOp, CompareOp, Expr, ExprKind, IsTest, UnaryOp};

use super::{Canonical, joined};

impl Canonical<'_> {
    /// An expression where its truth is wanted, or with `negate` the opposite.
    pub(super) fn condition(&self, expr: &Expr, negate: bool) -> String {
        let not = |negated: &bool| if *negated != negate { "not " } else { "" };
        let wrap = |negate, text| {
            if negate {
                format!("(not({text}))")
            } else {
                text
            }
        };
        match &expr.kind {
            ExprKind::Unary {
                op: UnaryOp::Not,
                operand,
            } => self.condition(operand, !negate),
            ExprKind::And(_) | ExprKind::Or(_) => format!("({})", self.terms(expr, negate)),
            ExprKind::Binary {
                op: BinaryOp::Xor,
                left,
                right,
            } => {
                format!(
                    "({} xor {})",
                    self.condition(left, negate),
                    self.condition(right, false)
                )
            }
            ExprKind::Compare { op, left, right } => match opposite(*op).filter(|_| negate) {
                Some(op) => self.compare(left, op, right),
                None => wrap(negate, self.compare(left, *op, right)),
            },
            ExprKind::Is {
                operand,
                test: IsTest::Null,
                negated,
            } => {
                format!("({} is {}null)", self.expr(operand), not(negated))
            }
            ExprKind::Is {
                operand,
                test,
                negated,
            } => {
                format!(
                    "({} is {}{})",
                    self.condition(operand, false),
                    not(negated),
                    *test == IsTest::True
                )
            }
            ExprKind::Between {
                operand,
                low,
                high,
                negated,
            } => {
                let [operand, low, high] = [operand, low, high].map(|it| self.expr(it));
                format!("({operand} {}between {low} and {high})", not(negated))
            }
            ExprKind::Like {
                operand,
                pattern,
                escape,
                negated,
            } => {
                let escape = self.after(" escape ", escape.as_deref());
                wrap(
                    *negated != negate,
                    format!(
                        "({} like {}{escape})",
                        self.expr(operand),
                        self.expr(pattern)
                    ),
                )
            }
            ExprKind::InList {
                operand,
                list,
                negated,
            } => match &list[..] {
                [only] if *negated != negate => self.compare(operand, CompareOp::NotEq, only),
                [only] => self.compare(operand, CompareOp::Eq, only),
                _ => format!(
                    "({} {}in ({}))",
                    self.expr(operand),
                    not(negated),
                    self.list(list)
                ),
            },
            ExprKind::InSubquery {
                operand,
                query,
                negated,
            } => wrap(
                *negated != negate,
                format!("{} in ({})", self.expr(operand), self.subquery(query)),
            ),
            ExprKind::Quantified {
                operand,
                op,
                quantifier,
                query,
            } => {
                let quantifier = quantifier.to_string().to_lowercase();
                wrap(
                    negate,
                    format!(
                        "({} {op} {quantifier} ({}))",
                        self.expr(operand),
                        self.subquery(query)
                    ),
                )
            }
            ExprKind::Exists(query) => wrap(negate, format!("exists({})", self.subquery(query))),
            _ if expr.is_condition() => wrap(negate, self.expr(expr)),
            _ => format!(
                "(0 {} {})",
                if negate { "=" } else { "<>" },
                self.expr(expr)
            ),
        }
    }

    fn compare(&self, left: &Expr, op: CompareOp, right: &Expr) -> String {
        format!("({} {op} {})", self.expr(left), self.expr(right))
    }

    /// The terms of an AND or an OR, with those of any of the same kind among them.
    fn terms(&self, expr: &Expr, negate: bool) -> String {
        let (terms, is_and) = match &expr.kind {
            ExprKind::And(terms) => (terms, true),
            ExprKind::Or(terms) => (terms, false),
            _ => return self.condition(expr, negate),
        };
        let word = if is_and != negate { " and " } else { " or " };
        joined(terms, word, |term| match (&term.kind, is_and) {
            (ExprKind::And(_), true) | (ExprKind::Or(_), false) => self.terms(term, negate),
            _ => self.condition(term, negate),
        })
    }
}

fn opposite(op: CompareOp) -> Option<CompareOp> {
    Some(match op {
        CompareOp::Eq => CompareOp::NotEq,
        CompareOp::NotEq => CompareOp::Eq,
        CompareOp::Lt => CompareOp::GtEq,
        CompareOp::LtEq => CompareOp::Gt,
        CompareOp::Gt => CompareOp::LtEq,
        CompareOp::GtEq => CompareOp::Lt,
        CompareOp::NullSafeEq => return None,
    })
}
