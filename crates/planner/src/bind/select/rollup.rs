//! WITH ROLLUP and GROUPING.
//!
//! Each row is paired with every *level*, a number of leading keys to keep. The other keys become
//! NULL, and the level is one more key. So every aggregate works as it does without ROLLUP.

use porpoise_functions::{ColumnId, Expr};
use porpoise_syntax::ast;
use porpoise_types::{Code, DataType, Error, Result, Value};

use crate::bind::Binder;
use crate::bind::block::Use;
use crate::bind::expr::misplaced;
use crate::logical::{JoinKind, Plan, SortKey};

const MAX_GROUPING_ARGUMENTS: usize = 63;

pub struct Rollup {
    levels: Plan,
    /// The level after aggregation, and before it.
    pub key: (ColumnId, Expr),
    /// What is computed from the level afterwards.
    columns: Vec<(ColumnId, Expr)>,
    order: Vec<SortKey>,
}

impl Rollup {
    /// The groups, and the order that puts each total after its parts.
    pub fn around(self, rows: Plan, aggregate: impl FnOnce(Plan) -> Plan) -> (Plan, Vec<SortKey>) {
        let groups = aggregate(rows.join(JoinKind::Inner, self.levels, Vec::new()));
        (groups.map(self.columns), self.order)
    }
}

impl<'a> Binder<'a> {
    /// The column for a call of GROUPING, which [`rollup`](Self::rollup) defines.
    pub(in crate::bind) fn grouping(&mut self, args: &'a [ast::Expr]) -> Result<Expr> {
        let block = self.block();
        if block.groupings.is_none()
            || !block.clause.allows_aggregates()
            || block.open_aggregates > 0
        {
            return Err(misplaced());
        }
        if args.len() > MAX_GROUPING_ARGUMENTS {
            return Err(Error::unsupported("GROUPING of over 63 keys"));
        }
        let mark = block.uses.len();
        let args: Vec<Expr> = args
            .iter()
            .map(|arg| self.expr(arg))
            .collect::<Result<_>>()?;
        let id = self.new_column("grouping", DataType::BIGINT);
        let block = self.block();
        block.uses.truncate(mark);
        block.uses.push(Use::Aggregate);
        block.own.insert(id);
        block.groupings.get_or_insert_default().push((id, args));
        Ok(Expr::column(id, DataType::BIGINT, false))
    }

    pub(super) fn rollup(&mut self, keys: &[Expr]) -> Result<Option<Rollup>> {
        let Some(groupings) = self.block().groupings.take() else {
            return Ok(None);
        };
        let [before, after] = ["level"; 2].map(|name| self.new_column(name, DataType::BIGINT));
        let mut columns = Vec::new();
        for (id, args) in groupings {
            columns.push((id, self.grouping_bits(after, keys, &args)?));
        }
        Ok(Some(Rollup {
            levels: Plan::Values {
                columns: vec![before],
                rows: (0..=keys.len()).map(|level| vec![number(level)]).collect(),
            },
            key: (after, level_column(before)),
            columns,
            order: Vec::new(),
        }))
    }

    /// The key at `position`, or NULL at the levels that leave it out.
    pub(super) fn rolled_up(&self, rollup: &Rollup, position: usize, key: Expr) -> Result<Expr> {
        let is_left_out = self.leaves_out(rollup.key.1.clone(), position)?;
        Ok(Expr::case(
            vec![(is_left_out, Expr::null(key.ty.clone()))],
            key,
        ))
    }

    pub(super) fn add_to_order(
        &mut self,
        rollup: &mut Rollup,
        position: usize,
        key: ColumnId,
    ) -> Result<()> {
        let is_total = self.new_column("total", DataType::BOOL);
        rollup.columns.push((
            is_total,
            self.leaves_out(level_column(rollup.key.0), position)?,
        ));
        rollup.order.extend([is_total, key].map(|column| SortKey {
            column,
            descending: false,
            collation: None,
        }));
        Ok(())
    }

    fn leaves_out(&self, level: Expr, position: usize) -> Result<Expr> {
        self.call("<=", vec![level, number(position)])
    }

    fn grouping_bits(&self, level: ColumnId, keys: &[Expr], args: &[Expr]) -> Result<Expr> {
        let mut bits = number(0);
        for (arg, ordinal) in args.iter().zip(1..) {
            let position = keys.iter().position(|key| key == arg).ok_or_else(|| {
                let message =
                    format!("Argument #{ordinal} of GROUPING function is not in GROUP BY");
                Error::new(Code::new(3602, "HY000"), message)
            })?;
            let shifted = self.call("*", vec![bits, number(2)])?;
            bits = self.call(
                "+",
                vec![shifted, self.leaves_out(level_column(level), position)?],
            )?;
        }
        bits.cast(&DataType::BIGINT)
    }
}

fn level_column(id: ColumnId) -> Expr {
    Expr::column(id, DataType::BIGINT, false)
}

fn number(value: usize) -> Expr {
    Expr::literal(Value::int(value as u64), DataType::BIGINT)
}
