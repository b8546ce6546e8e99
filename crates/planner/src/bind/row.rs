//! Expressions over a row that is being written: defaults, generated columns, CHECK constraints
//! and ON DUPLICATE KEY UPDATE.

use porpoise_functions::{Context, Expr};
use porpoise_syntax::ast::{self, ExprKind};
use porpoise_types::{DataType, Error, Result};

use super::block::{Scope, attach};
use super::names::{fold, unknown_column};
use super::rows::{Output, Rows};
use super::{Binder, Origin, ResultColumn, bind_statement};
use crate::Catalog;
use crate::logical::{Plan, Query};

/// The alias of the columns that only `VALUES(column)` reaches.
pub const INSERTED: &str = "\0inserted";

/// It reads the row's columns as `ColumnId`s that count from 0.
pub struct RowExpr {
    pub expr: Expr,
    /// If it has subqueries, a query for its value, which starts from no rows of those columns.
    query: Option<Query>,
}

/// Neighbours among `columns` that have the same alias form a table. `target` is as for
/// [`bind_assigned`](super::bind_assigned).
pub fn bind_row(
    expr: &ast::Expr,
    target: &DataType,
    columns: &[ResultColumn],
    catalog: &dyn Catalog,
    context: &Context,
) -> Result<RowExpr> {
    let (mut statement, (ids, term)) = bind_statement(|statement| {
        let mut binder = Binder::new(catalog, &context.settings, statement);
        let ids = binder.add_row(columns)?;
        let bound = binder.operand(expr)?.into_scalar_for(target);
        let bound = bound.map_err(|error| error.at(expr.span))?;
        Ok((ids, binder.block().finish_term(bound)))
    })?;
    let query = (!term.subqueries.is_empty() || !statement.subqueries.is_empty()).then(|| {
        let id = statement.columns.add("value", term.expr.ty.clone());
        let row = Plan::Values {
            columns: ids,
            rows: Vec::new(),
        };
        Query {
            root: attach(row, term.subqueries).map(vec![(id, term.expr.clone())]),
            output: vec![id],
            shared: statement.shared,
            subqueries: statement.subqueries,
            columns: statement.columns,
        }
    });
    let expr = term.expr;
    Ok(RowExpr { expr, query })
}

impl RowExpr {
    pub fn has_subquery(&self) -> bool {
        self.query.is_some()
    }

    /// If it has a subquery, the query for its value on a row of literals.
    pub fn query_for(&self, row: Vec<Expr>) -> Option<Query> {
        let mut query = self.query.clone()?;
        let mut plan = &mut query.root;
        loop {
            plan = match plan {
                Plan::Map { input, .. } => input,
                Plan::Join(join) => &mut join.left,
                Plan::Values { rows, .. } => break rows.push(row),
                _ => return None,
            };
        }
        Some(query)
    }
}

impl<'a> Binder<'a> {
    fn add_row(&mut self, columns: &[ResultColumn]) -> Result<Vec<porpoise_functions::ColumnId>> {
        let (mut ids, mut scope) = (Vec::new(), Scope::default());
        for table in columns.chunk_by(|a, b| a.origin.alias == b.origin.alias) {
            let outputs = table.iter().map(|ResultColumn { field, origin }| Output {
                id: self.new_column(&field.name, field.ty.clone()),
                name: field.name.clone(),
                nullable: true,
                origin: origin.clone(),
            });
            let rows = Rows::new(Plan::unit(), outputs.collect());
            ids.extend(rows.ids());
            let Origin {
                database, alias, ..
            } = &table[0].origin;
            let added = self.add_table(database, alias, rows)?;
            if alias != INSERTED {
                scope = scope.with(&added.scope);
            }
        }
        self.block().scope = scope;
        Ok(ids)
    }

    /// `VALUES(column)`, which outside ON DUPLICATE KEY UPDATE is NULL.
    pub(super) fn inserted_value(&mut self, column: &'a ast::Expr) -> Result<Expr> {
        let block = &self.blocks[0];
        let inserted = block.tables.iter().find(|table| table.alias == INSERTED);
        let (Some(inserted), ExprKind::Column(name)) = (inserted, &column.kind) else {
            return Ok(Expr::null(self.expr(column)?.ty));
        };
        let folded = fold(&name.name.name);
        let mut inputs = inserted.inputs.clone();
        match inputs.find(|&input| block.inputs[input].folded_name == folded) {
            Some(input) => Ok(self.use_input(0, input, column.span)),
            None => Err(unknown_column(&name.name.name, block.clause)),
        }
    }

    /// `DEFAULT(column)`
    pub(super) fn default_value(&mut self, column: &'a ast::Expr) -> Result<Expr> {
        let id = self.expr(column)?.as_column();
        let mut inputs = self.blocks.iter().rev().flat_map(|block| &block.inputs);
        match inputs.find(|input| Some(input.column.id) == id) {
            Some(input) => self.catalog.column_default(&input.column.origin),
            None => Err(Error::unsupported("DEFAULT() of an expression")),
        }
    }
}
