//! Subqueries that use variables which change from row to row. No join can stand for one, so it
//! becomes a call that runs it.

use std::mem::take;

use porpoise_functions::{ColumnId, Expr};
use porpoise_types::{Error, Result};

use super::operand::Operand;
use crate::bind::Binder;
use crate::bind::block::attach;
use crate::logical::{ColumnSet, Plan, RowSubquery};

/// What the subquery that a block is binding has done with such variables.
#[derive(Default)]
pub struct VariableUses {
    direct: bool,
    /// MySQL's plan decides how often a derived table is evaluated.
    in_derived_table: bool,
    /// The aliases of variables that it reads, which have one value throughout a run.
    aliases: Vec<(ColumnId, Expr)>,
}

impl Binder<'_> {
    /// Binds a subquery, or a test on one.
    pub(super) fn around_subquery(
        &mut self,
        bind: impl FnOnce(&mut Self) -> Result<Operand>,
    ) -> Result<Operand> {
        let block = self.block();
        let (earlier, mut outer) = (block.pending.len(), take(&mut block.variable_uses));
        let bound = bind(self)?;
        outer.in_derived_table |= self.block().variable_uses.in_derived_table;
        let uses = std::mem::replace(&mut self.block().variable_uses, outer);
        if !uses.direct && uses.aliases.is_empty() {
            return Ok(bound);
        }
        match bound {
            Operand::Scalar(value) if !uses.in_derived_table => {
                let subqueries = self.block().pending.split_off(earlier);
                let plan = attach(Plan::unit(), subqueries);
                self.rerun(plan, value, uses.aliases).map(Operand::Scalar)
            }
            _ => Err(Error::unsupported(
                "changing variables in a subquery of several columns, or in one and its tables",
            )),
        }
    }

    /// Keeps the test that is being bound in its place, since its operand uses such variables.
    pub(super) fn rerun_for_each_row(&mut self) {
        self.block().variable_uses.direct = true;
    }

    pub(in crate::bind) fn note_variable_use(&mut self) {
        let Some((own, outer)) = self.blocks.split_last_mut() else {
            return;
        };
        if !own.is_in_expression {
            let uses = outer.iter_mut().map(|block| &mut block.variable_uses);
            uses.for_each(|it| it.in_derived_table = true);
        } else if let Some(around) = outer.last_mut()
            && (!around.tables.is_empty() || around.is_in_expression || !around.items.is_empty())
        {
            around.variable_uses.direct = true;
        }
    }

    /// A subquery's view of `item`, which reads variables in the select list of block `level`.
    pub(in crate::bind) fn alias_of_variable(&mut self, level: usize, item: Expr) -> Result<Expr> {
        if changes_variables(&item) {
            return Err(Error::unsupported("an assignment's alias in a subquery"));
        }
        let id = self.new_column(&self.label(&item), item.ty.clone());
        self.blocks[level].variable_uses.aliases.push((id, item));
        Ok(self.statement.columns.expr(id))
    }

    fn rerun(
        &mut self,
        plan: Plan,
        value: Expr,
        mut aliases: Vec<(ColumnId, Expr)>,
    ) -> Result<Expr> {
        self.note_variable_use();
        let result = self.new_column("subquery", value.ty.clone());
        let mut args = vec![Expr::null(value.ty.clone())];
        let mut plan = plan.map(vec![(result, value)]);
        if !plan.any(&|node| node.exprs().into_iter().any(changes_variables)) {
            plan.walk_mut(&mut |node| {
                let exprs = node.exprs_mut().into_iter();
                exprs.for_each(|expr| self.hoist_variables(expr, &mut aliases));
            });
        }
        let mut own = ColumnSet::new();
        plan.walk(&mut |node| own.extend(node.output()));
        let parameters = Vec::from_iter(&plan.reads() - &own);
        for &id in &parameters {
            let alias = aliases.iter().find(|alias| alias.0 == id);
            args.push(alias.map_or_else(|| self.statement.columns.expr(id), |it| it.1.clone()));
        }
        let call = self.call("subquery", args)?;
        self.statement.subqueries.push(RowSubquery {
            occurrence: call.occurrence,
            parameters,
            plan,
            result,
        });
        Ok(call)
    }

    /// Makes each variable an argument, so that the subquery is planned with its value.
    fn hoist_variables(&mut self, expr: &mut Expr, arguments: &mut Vec<(ColumnId, Expr)>) {
        if let Some(("variable", _)) = expr.as_call() {
            let id = self.new_column(&self.label(expr), expr.ty.clone());
            arguments.push((id, std::mem::replace(expr, self.statement.columns.expr(id))));
        }
        let args = expr.args_mut().iter_mut();
        args.for_each(|arg| self.hoist_variables(arg, arguments));
    }
}

fn changes_variables(expr: &Expr) -> bool {
    matches!(expr.as_call(), Some((":=" | "subquery", _)))
        || expr.args().iter().any(changes_variables)
}
