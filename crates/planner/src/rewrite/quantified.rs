//! Comparing with the least or greatest value of a subquery instead of with each.
//!
//! `x < ANY (q)` holds exactly when `x < MAX(q)`. Two counts tell the other outcomes apart: it is
//! false if `q` is empty, and NULL instead of false if `q` has a NULL. ALL is bound as a negated
//! ANY, so it is covered too.

use porpoise_functions::aggregate::{self, AggregateCall};
use porpoise_functions::{ColumnId, ColumnTable, Expr};
use porpoise_types::{DataType, Error, Result, Settings};

use crate::logical::{Join, JoinKind, Plan, reads_any, reads_only};

pub fn compare_with_extremes(
    plan: &mut Plan,
    columns: &mut ColumnTable,
    settings: &Settings,
) -> Result<()> {
    for input in plan.inputs_mut() {
        compare_with_extremes(input, columns, settings)?;
    }
    if let Plan::Join(join) = plan
        && let JoinKind::Mark(mark) = join.kind
        && let Some((test, extremes)) = deciding_extremes(join)
    {
        let mut summary = Summary {
            columns,
            settings,
            aggregates: Vec::new(),
        };
        let outcome = summary.outcome(test, extremes)?;
        let right = join.right.take().aggregate(Vec::new(), summary.aggregates);
        let joined = join.left.take().join(JoinKind::Left, right, Vec::new());
        *plan = joined.map(vec![(mark, outcome)]);
    }
    Ok(())
}

/// The join's test, and the aggregates of which one passes it if any value does.
fn deciding_extremes(join: &Join) -> Option<(&Expr, &'static [&'static str])> {
    let test = join.test.as_ref().filter(|_| join.conditions.is_empty())?;
    let (name, [subject, value]) = test.as_call()? else {
        return None;
    };
    let extremes: &[&str] = match name {
        "<" | "<=" => &["max"],
        ">" | ">=" => &["min"],
        "<>" => &["min", "max"],
        _ => return None,
    };
    let own = join.right.output();
    // MIN and MAX turn an ENUM into text, which the test does not expect.
    let keeps_type = !matches!(value.ty, DataType::Enum(_));
    (keeps_type && reads_only(value, &own) && !reads_any(subject, &own)).then_some((test, extremes))
}

/// Gathers the aggregates that stand in for a subquery's rows.
struct Summary<'a> {
    columns: &'a mut ColumnTable,
    settings: &'a Settings,
    aggregates: Vec<(ColumnId, AggregateCall)>,
}

impl Summary<'_> {
    /// The OR of `test` over all rows. Its operands already have the comparison's type and
    /// collation, so the extremes are found in those.
    fn outcome(&mut self, test: &Expr, extremes: &[&str]) -> Result<Expr> {
        let value = &test.args()[1];
        let mut outcomes = Vec::new();
        for name in extremes {
            let mut comparison = test.clone();
            comparison.args_mut()[1] = self.aggregate(name, Some(value))?;
            outcomes.push(comparison);
        }
        let rows = self.aggregate("count", None)?;
        let values = self.aggregate("count", Some(value))?;
        let has_null = Expr::call("<", vec![values, rows.clone()], self.settings)?;
        outcomes.push(Expr::and(vec![has_null, Expr::null(DataType::BOOL)]));
        Ok(Expr::and(vec![rows, Expr::or(outcomes)]))
    }

    fn aggregate(&mut self, name: &str, arg: Option<&Expr>) -> Result<Expr> {
        let call = aggregate::find(name)
            .ok_or_else(|| Error::internal(format!("there is no aggregate '{name}'")))?
            .bind(Vec::from_iter(arg.cloned()), false, self.settings)?;
        let describe = |arg: &Expr| arg.describe(&|id| self.columns.name(id).to_owned());
        let label = format!("{name}({})", arg.map_or("*".to_owned(), describe));
        let id = self.columns.add(label, call.ty.clone());
        self.aggregates.push((id, call));
        Ok(self.columns.expr(id))
    }
}
