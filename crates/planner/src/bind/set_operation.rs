//! UNION, INTERSECT, EXCEPT and VALUES: queries whose columns take a type common to all parts.

use porpoise_functions::Expr;
use porpoise_functions::unify::common_type;
use porpoise_functions::window::{Edge, Ranking, Window, WindowCall, WindowFunction};
use porpoise_syntax::ast::{self, SetOperator};
use porpoise_types::text::illegal_mix;
use porpoise_types::{Code, Coercibility, DataType, Error, Result};

use super::budget::{check_column_count, check_plan_height};
use super::query::Purpose;
use super::rows::{Output, Rows};
use super::{Binder, Origin};
use crate::logical::{JoinKind, Plan};

/// Operands whose union has not been built yet, so that a run of them makes one node.
struct Run {
    first: Rows,
    rest: Vec<Rows>,
    distinct: bool,
}

impl Run {
    fn of(first: Rows) -> Run {
        Run {
            first,
            rest: Vec::new(),
            distinct: false,
        }
    }
}

impl<'a> Binder<'a> {
    pub(super) fn set_operation(
        &mut self,
        first: &'a ast::QueryBody,
        operands: &'a [ast::SetOperand],
    ) -> Result<Rows> {
        let first = self.body(first, &[], Purpose::Values)?;
        let rest = operands
            .iter()
            .map(|operand| self.body(&operand.body, &[], Purpose::Values));
        let rest = rest.collect::<Result<Vec<_>>>()?;
        let types = self.common_types(&first, &rest)?;
        let common = |position: usize, _: &DataType| types[position].clone();

        let mut run = Run::of(self.convert_columns(first, common)?);
        let mut steps = 0;
        for (operand, rows) in operands.iter().zip(rest) {
            let rows = self.convert_columns(rows, common)?;
            let is_union = operand.op == SetOperator::Union;
            if !is_union || (operand.all && run.distinct) {
                steps += 1;
                check_plan_height(steps)?;
                run = Run::of(self.unite(run)?);
            }
            if is_union {
                run.rest.push(rows);
            } else {
                run.first = self.compare_sets(run.first, operand.op, operand.all, rows)?;
            }
            run.distinct = !operand.all;
        }
        let rows = self.unite(run)?;
        let columns = rows.columns.into_iter().map(|column| Output {
            origin: Origin::default(),
            ..column
        });
        Ok(Rows::new(rows.plan, columns.collect()))
    }

    fn common_types(&self, first: &Rows, rest: &[Rows]) -> Result<Vec<DataType>> {
        let width = first.columns.len();
        if rest.iter().any(|rows| rows.columns.len() != width) {
            return Err(different_widths());
        }
        let common = |position: usize| {
            let ids = [first]
                .into_iter()
                .chain(rest)
                .map(|rows| rows.columns[position].id);
            self.stored_common_type(ids.map(|id| self.statement.columns.ty(id)))
        };
        (0..width).map(common).collect()
    }

    fn stored_common_type<'t>(
        &self,
        types: impl Iterator<Item = &'t DataType>,
    ) -> Result<DataType> {
        match common_type(&types.collect::<Vec<_>>(), "UNION", self.settings)? {
            DataType::Text(text) if text.coercibility == Coercibility::None => {
                Err(illegal_mix(&[], "UNION"))
            }
            ty => Ok(ty.stored()),
        }
    }

    /// UNION ALL of rows whose columns have the same types.
    pub(super) fn unite_all(&mut self, first: Rows, rest: Vec<Rows>) -> Result<Rows> {
        self.unite(Run {
            rest,
            ..Run::of(first)
        })
    }

    fn unite(&mut self, run: Run) -> Result<Rows> {
        let mut rows = Rows::new(run.first.plan, run.first.columns);
        if !run.rest.is_empty() {
            let ids = rows.ids();
            let mut inputs = vec![(rows.plan, ids)];
            for (position, column) in rows.columns.iter_mut().enumerate() {
                let ty = self.statement.columns.ty(column.id).clone();
                column.id = self.new_column(&column.name, ty);
                column.nullable |= run.rest.iter().any(|rows| rows.columns[position].nullable);
            }
            for operand in run.rest {
                let ids = operand.ids();
                inputs.push((operand.plan, ids));
            }
            let columns = rows.columns.iter().map(|column| column.id).collect();
            rows.plan = Plan::Union { inputs, columns };
        }
        if run.distinct {
            self.distinct(rows)
        } else {
            Ok(rows)
        }
    }

    /// The rows of `left` that are in `right`, or for EXCEPT those that are not. With `all`, the
    /// n-th copy of a row matches only the n-th copy on the other side.
    pub(super) fn compare_sets(
        &mut self,
        mut left: Rows,
        op: SetOperator,
        all: bool,
        mut right: Rows,
    ) -> Result<Rows> {
        let kind = match op {
            SetOperator::Intersect => JoinKind::Semi,
            _ => JoinKind::Anti,
        };
        let mut conditions = Vec::new();
        for (ours, theirs) in left.columns.iter_mut().zip(&right.columns) {
            conditions.push(self.call("<=>", vec![self.read(ours), self.read(theirs)])?);
            ours.nullable &= theirs.nullable || kind == JoinKind::Anti;
        }
        if all {
            let copies = vec![
                self.number_copies(&mut left)?,
                self.number_copies(&mut right)?,
            ];
            conditions.push(self.call("=", copies)?);
        }
        left.plan = left.plan.join(kind, right.plan, conditions);
        Ok(left)
    }

    fn number_copies(&mut self, rows: &mut Rows) -> Result<Expr> {
        let ty = Ranking::RowNumber.result_type();
        let id = self.new_column("copy", ty.clone());
        let call = WindowCall {
            function: WindowFunction::Ranking(Ranking::RowNumber),
            frame: [Edge::Unbounded, Edge::Unbounded],
        };
        let keys = rows
            .columns
            .iter()
            .map(|it| self.read(it).into_group_key(self.settings));
        rows.plan = rows.plan.take().window(Window {
            partition: keys.collect::<Result<_>>()?,
            order: Vec::new(),
            calls: vec![(id, call)],
        });
        Ok(Expr::column(id, ty, false))
    }

    pub(super) fn values(&mut self, rows: &'a [Vec<ast::Expr>]) -> Result<Rows> {
        let width = check_widths(rows)?;
        let mut rows = self.in_new_block(|binder| {
            let bind_row = |row: &'a Vec<_>| row.iter().map(|v| binder.listed_value(v)).collect();
            rows.iter().map(bind_row).collect::<Result<Vec<Vec<_>>>>()
        })?;
        let mut outputs = Vec::new();
        for position in 0..width {
            let ty = self.stored_common_type(rows.iter().map(|row| &row[position].ty))?;
            let nullable = rows.iter().any(|row| row[position].nullable);
            for row in &mut rows {
                row[position] = row[position].clone().cast(&ty)?;
            }
            let name = format!("column_{position}");
            outputs.push(Output {
                id: self.new_column(&name, ty),
                name,
                nullable,
                origin: Origin::default(),
            });
        }
        let columns = outputs.iter().map(|column| column.id).collect();
        Ok(Rows::new(Plan::Values { columns, rows }, outputs))
    }

    fn listed_value(&mut self, value: &'a ast::Expr) -> Result<Expr> {
        let expr = self.expr(value)?;
        if !expr.is_constant() {
            return Err(Error::unsupported("a column or a subquery in VALUES").at(value.span));
        }
        Ok(expr)
    }
}

pub fn different_widths() -> Error {
    let message = "The used SELECT statements have a different number of columns";
    Error::new(Code::WRONG_NUMBER_OF_COLUMNS, message)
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
