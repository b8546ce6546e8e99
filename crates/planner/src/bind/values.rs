//! `VALUES ROW(...), ...` as a query.

use porpoise_functions::{ColumnId, Expr};
use porpoise_syntax::ast;
use porpoise_types::{Code, Error, Result};

use super::block::{Term, attach};
use super::budget::check_column_count;
use super::rows::{Output, Rows};
use super::{Binder, Origin};
use crate::logical::Plan;

impl<'a> Binder<'a> {
    pub(super) fn values(&mut self, rows: &'a [Vec<ast::Expr>]) -> Result<Rows> {
        let width = check_widths(rows)?;
        let mut rows = self.in_new_block(|binder| {
            let bind_row = |row: &'a Vec<_>| row.iter().map(|value| binder.term(value)).collect();
            rows.iter().map(bind_row).collect::<Result<Vec<Vec<_>>>>()
        })?;
        let outputs = (0..width).map(|position| self.listed_column(&mut rows, position));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        let columns: Vec<ColumnId> = outputs.iter().map(|column| column.id).collect();
        let plan = if rows.iter().flatten().all(|term| term.expr.is_constant()) {
            let exprs = |row: Vec<Term>| row.into_iter().map(|term| term.expr).collect();
            let rows = rows.into_iter().map(exprs).collect();
            Plan::Values { columns, rows }
        } else {
            let inputs = rows.into_iter().map(|row| self.computed_row(row, &columns));
            let inputs = inputs.collect();
            Plan::Union { inputs, columns }
        };
        Ok(Rows::new(plan, outputs))
    }

    /// Converts the values at `position` to their common type.
    fn listed_column(&mut self, rows: &mut [Vec<Term>], position: usize) -> Result<Output> {
        let ty = self.stored_common_type(rows.iter().map(|row| &row[position].expr.ty))?;
        let mut nullable = false;
        for value in rows.iter_mut().map(|row| &mut row[position].expr) {
            nullable |= value.nullable;
            *value = value.clone().cast(&ty)?;
        }
        let name = format!("column_{position}");
        Ok(Output {
            id: self.new_column(&name, ty),
            name,
            nullable,
            origin: Origin::default(),
        })
    }

    /// One row as a select list without tables would give it.
    fn computed_row(&mut self, row: Vec<Term>, like: &[ColumnId]) -> (Plan, Vec<ColumnId>) {
        let table = &mut self.statement.columns;
        let own: Vec<ColumnId> = like.iter().map(|&id| table.add_like(id)).collect();
        let parts = row.into_iter().map(|term| (term.expr, term.subqueries));
        let (values, subqueries): (Vec<Expr>, Vec<_>) = parts.unzip();
        let plan = attach(Plan::unit(), subqueries.into_iter().flatten());
        (plan.map(own.iter().copied().zip(values).collect()), own)
    }
}

/// The number of values that every row has.
fn check_widths(rows: &[Vec<ast::Expr>]) -> Result<usize> {
    if rows.iter().any(Vec::is_empty) {
        let message = "Each row of a VALUES clause must have at least one column, unless when \
                       used as source in an INSERT statement.";
        return Err(Error::new(Code::EMPTY_VALUES_ROW, message));
    }
    let width = rows.first().map_or(0, Vec::len);
    if let Some(index) = rows.iter().position(|row| row.len() != width) {
        let message = format!(
            "Column count doesn't match value count at row {}",
            index + 1
        );
        return Err(Error::new(Code::WRONG_VALUE_COUNT_ON_ROW, message).at(rows[index][0].span));
    }
    check_column_count(width)?;
    Ok(width)
}
