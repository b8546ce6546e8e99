//! The conditions of WHERE, ON and HAVING.

use porpoise_functions::{ColumnId, Expr};
use porpoise_syntax::ast::{self, CompareOp, ExprKind, IsTest};
use porpoise_types::{DataType, Result, Value};

use super::Binder;
use super::block::{Clause, Subquery, Term, attach};
use super::dependence::Dependencies;
use crate::logical::Plan;

#[derive(Default)]
pub struct Conditions {
    /// The conjuncts without a subquery.
    pub plain: Vec<Expr>,
    pub subqueries: Vec<Subquery>,
    /// The conjuncts that read the results of `subqueries`.
    pub dependent: Vec<Expr>,
    pub facts: Facts,
}

/// What the conditions say about the rows that pass them.
#[derive(Default)]
pub struct Facts {
    /// Each column that equals another, or else a constant.
    pub equalities: Vec<(ColumnId, Option<ColumnId>)>,
    pub not_null: Vec<ColumnId>,
    /// Every column of the block that they read.
    pub read: Vec<ColumnId>,
}

impl Conditions {
    /// Filters `plan`, so that subqueries see only the rows that pass the other conjuncts.
    pub fn filter(self, plan: Plan) -> Plan {
        attach(plan.filter(self.plain), self.subqueries).filter(self.dependent)
    }
}

impl Facts {
    pub fn add_equality(&mut self, a: ColumnId, b: ColumnId) {
        self.equalities.extend([(a, Some(b)), (b, Some(a))]);
        self.not_null.extend([a, b]);
    }

    /// Records what holds when rows that fail are dropped.
    pub fn apply_to_all(&self, dependencies: &mut Dependencies) {
        for &(column, other) in &self.equalities {
            dependencies.add(Vec::from_iter(other), vec![column], other.is_some());
        }
        for &column in &self.not_null {
            dependencies.add_not_null(column);
        }
    }

    /// Records what holds after an outer join. Whether a row is padded depends on all that the
    /// conditions read of the other side.
    pub fn apply_to_padded(
        &self,
        is_padded: impl Fn(ColumnId) -> bool,
        dependencies: &mut Dependencies,
    ) {
        let kept = self.read.iter().copied().filter(|&id| !is_padded(id));
        let determined = self.equalities.iter().filter_map(|&(column, other)| {
            (is_padded(column) && !other.is_some_and(&is_padded)).then_some(column)
        });
        dependencies.add(kept.collect(), determined.collect(), false);
        for &column in self.not_null.iter().filter(|&&id| is_padded(id)) {
            dependencies.add_not_null(column);
        }
    }
}

impl<'a> Binder<'a> {
    pub(super) fn conditions(&mut self, condition: Option<&'a ast::Expr>) -> Result<Conditions> {
        let mut conditions = Conditions::default();
        let mut unbound = Vec::from_iter(condition);
        while let Some(conjunct) = unbound.pop() {
            if let ExprKind::And(terms) = &conjunct.kind {
                unbound.extend(terms.iter().rev());
                continue;
            }
            let expr = self.condition(conjunct)?;
            let expr = self.also_matching_zero_date(expr)?;
            let term = self.block().finish_term(expr);
            self.note_facts(conjunct, &term, &mut conditions.facts);
            if term.subqueries.is_empty() {
                conditions.plain.push(term.expr);
            } else {
                conditions.subqueries.extend(term.subqueries);
                conditions.dependent.push(term.expr);
            }
        }
        Ok(conditions)
    }

    /// As a conjunct of WHERE, IS NULL also finds the zero dates of a NOT NULL column.
    fn also_matching_zero_date(&self, conjunct: Expr) -> Result<Expr> {
        let Some(("isnull", [date])) = conjunct.as_call() else {
            return Ok(conjunct);
        };
        let mut inputs = self.blocks.iter().flat_map(|block| &block.inputs);
        let applies = self.blocks[self.level()].clause == Clause::Where
            && matches!(date.ty, DataType::Date | DataType::DateTime(_))
            && inputs
                .any(|input| input.is_stored_not_null && date.as_column() == Some(input.column.id));
        if !applies {
            return Ok(conjunct);
        }
        let zero = Expr::literal(Value::int(0), date.ty.clone());
        let is_zero = self.call("=", vec![date.clone(), zero])?;
        Ok(Expr::or(vec![conjunct, is_zero]))
    }

    /// Goes by what was written, because once bound, `DATE(x) = y` looks like `x = y`.
    fn note_facts(&mut self, conjunct: &ast::Expr, term: &Term, facts: &mut Facts) {
        let block = &*self.block();
        let column = |side: &ast::Expr| {
            let (input, _) = term.inputs().find(|&(_, span)| span == side.span)?;
            Some(block.id(input))
        };
        facts
            .read
            .extend(term.inputs().map(|(input, _)| block.id(input)));
        match &conjunct.kind {
            ExprKind::Compare { op, left, right } if *op != CompareOp::NullSafeEq => {
                let columns: Vec<_> = column(left).into_iter().chain(column(right)).collect();
                match (op, &columns[..]) {
                    (CompareOp::Eq, &[a, b]) => facts.add_equality(a, b),
                    (CompareOp::Eq, &[only]) if term.uses.len() == 1 => {
                        facts.equalities.push((only, None));
                    }
                    _ => {}
                }
                facts.not_null.extend(columns);
            }
            ExprKind::Is {
                operand,
                test: IsTest::Null,
                negated: true,
            }
            | ExprKind::Between { operand, .. }
            | ExprKind::Like { operand, .. }
            | ExprKind::InList { operand, .. } => facts.not_null.extend(column(operand)),
            _ => {}
        }
    }
}
