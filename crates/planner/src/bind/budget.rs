//! Limits on what a statement may expand to.
//!
//! The parser bounds one syntax tree. Views, common table expressions and aliases put one tree
//! inside another, and some forms repeat their operands, so the result needs bounds of its own.

use porpoise_functions::Expr;
use porpoise_syntax::MAX_DEPTH;
use porpoise_types::{Code, Error, Result};

use super::Binder;
use crate::logical::Plan;

/// The most columns and nodes of expressions in a statement.
const MAX_SIZE: usize = 2_000_000;
/// The size that a query counts for, besides its columns and expressions.
pub const QUERY_SIZE: usize = 50;
/// The levels of nesting that a query counts for, where a node of an expression counts for one.
pub const QUERY_LEVELS: usize = 8;
/// Leaves room for the highest expression that the parser accepts, within a few queries.
const MAX_LEVELS: usize = MAX_DEPTH + 4 * QUERY_LEVELS;
/// The most operators on top of one another.
const MAX_PLAN_HEIGHT: usize = 1000;
const MAX_COLUMNS: usize = 4096;

#[derive(Default)]
pub struct Budget {
    size: usize,
    levels: usize,
    /// The height of each shared plan.
    shared_heights: Vec<usize>,
}

impl Binder<'_> {
    pub(super) fn spend(&mut self, size: usize) -> Result<()> {
        self.statement.budget.size += size;
        if self.statement.budget.size > MAX_SIZE {
            let message = format!("The statement expands to over {MAX_SIZE} terms");
            return Err(Error::new(Code::CAPACITY_EXCEEDED, message));
        }
        Ok(())
    }

    pub(super) fn nested<T>(
        &mut self,
        levels: usize,
        bind: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.check_levels(levels)?;
        self.statement.budget.levels += levels;
        let result = bind(self);
        self.statement.budget.levels -= levels;
        result
    }

    /// Accounts for a second copy of `expr` at the present place.
    pub(super) fn spend_on_copy(&mut self, expr: &Expr) -> Result<()> {
        self.spend(expr.size())?;
        // Conversions can make a bound expression twice as high as it was written.
        self.check_levels(expr_height(expr) / 2)
    }

    fn check_levels(&self, more: usize) -> Result<()> {
        if self.statement.budget.levels + more > MAX_LEVELS {
            let message = "Too high level of nesting for select";
            return Err(Error::new(Code::NESTING_TOO_DEEP, message));
        }
        Ok(())
    }

    /// Adds a body for [`Plan::Shared`] to refer to.
    pub(super) fn share(&mut self, plan: Plan) -> usize {
        let height = self.plan_height(&plan);
        self.statement.budget.shared_heights.push(height);
        self.statement.shared.push(plan);
        self.statement.shared.len() - 1
    }

    pub(super) fn plan_height(&self, plan: &Plan) -> usize {
        if let Plan::Shared { body, .. } = plan {
            return 1 + self.statement.budget.shared_heights[*body];
        }
        let inputs = plan.inputs().into_iter();
        1 + inputs
            .map(|input| self.plan_height(input))
            .max()
            .unwrap_or(0)
    }
}

fn expr_height(expr: &Expr) -> usize {
    1 + expr.args().iter().map(expr_height).max().unwrap_or(0)
}

pub fn check_plan_height(height: usize) -> Result<()> {
    if height > MAX_PLAN_HEIGHT {
        let message = format!(
            "Too many joins, subqueries and set operations: the limit is {MAX_PLAN_HEIGHT} steps"
        );
        return Err(Error::new(Code::NESTING_TOO_DEEP, message));
    }
    Ok(())
}

pub fn check_column_count(count: usize) -> Result<()> {
    if count > MAX_COLUMNS {
        return Err(Error::new(Code::TOO_MANY_FIELDS, "Too many columns"));
    }
    Ok(())
}
