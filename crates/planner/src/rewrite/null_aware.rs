//! Giving hash keys to an IN whose NULL outcome matters.
//!
//! A join can hash such a test only if it is a lone equality. Any other becomes two joins. The
//! first finds equal rows by their keys. The second finds the pairs for which the test is NULL,
//! and looks only at those in which one row has a NULL.

use std::collections::HashMap;

use porpoise_functions::{ColumnId, ColumnTable, Expr, Form};
use porpoise_types::{DataType, Result, Settings};

use crate::logical::{ColumnSet, Join, JoinKind, Plan, Query, reads_only};

/// Needs the subqueries to be free of correlation, since it shares them.
pub fn split_tests(query: &mut Query, settings: &Settings) -> Result<()> {
    let mut root = query.root.take();
    visit(&mut root, query, settings)?;
    query.root = root;
    for body in 0..query.shared.len() {
        let mut plan = query.shared[body].take();
        visit(&mut plan, query, settings)?;
        query.shared[body] = plan;
    }
    Ok(())
}

fn visit(plan: &mut Plan, query: &mut Query, settings: &Settings) -> Result<()> {
    for input in plan.inputs_mut() {
        visit(input, query, settings)?;
    }
    if let Plan::Join(join) = plan
        && let Some(equalities) = equalities(join)
        && equalities.len() + join.conditions.len() > 1
    {
        *plan = split(join, equalities, query, settings)?;
    }
    Ok(())
}

/// The parts of the test, if each equates something of the left with something of the right.
fn equalities(join: &Join) -> Option<Vec<Expr>> {
    let parts = join.test.clone()?.split(Form::And);
    let (left, right) = (join.left.output(), join.right.output());
    let is_key = |part: &Expr| match part.as_call() {
        Some(("=", [first, second])) => reads_only(first, &left) && reads_only(second, &right),
        _ => false,
    };
    parts.iter().all(is_key).then_some(parts)
}

fn split(
    join: &mut Join,
    equalities: Vec<Expr>,
    query: &mut Query,
    settings: &Settings,
) -> Result<Plan> {
    let exprs = join.conditions.iter().chain(&equalities);
    let read: ColumnSet = exprs.flat_map(Expr::columns).collect();
    let mut subquery = Subquery {
        body: query.shared.len(),
        read: Vec::from_iter(&read & &join.right.output()),
        columns: &mut query.columns,
        settings,
    };
    query.shared.push(join.right.take());

    let (rows, own) = subquery.instance();
    let equal = subquery.renamed([&join.conditions[..], &equalities].concat(), &own);
    let (candidates, unknown) = subquery.unknown_pairs(&join.conditions, &equalities)?;
    let left = join.left.take();
    let JoinKind::Mark(mark) = join.kind else {
        let unequal = left.join(JoinKind::Anti, rows, equal);
        return Ok(unequal.join(JoinKind::Anti, candidates, unknown));
    };

    let columns = &mut query.columns;
    let [is_equal, is_unknown] = ["equal", "unknown"].map(|name| columns.add(name, DataType::BOOL));
    let null = Expr::and(vec![columns.expr(is_unknown), Expr::null(DataType::BOOL)]);
    Ok(left
        .join(JoinKind::Mark(is_equal), rows, equal)
        .join(JoinKind::Mark(is_unknown), candidates, unknown)
        .map(vec![(mark, Expr::or(vec![columns.expr(is_equal), null]))]))
}

/// The join's right input, as a shared plan.
struct Subquery<'a> {
    body: usize,
    /// Its columns that the join reads.
    read: Vec<ColumnId>,
    columns: &'a mut ColumnTable,
    settings: &'a Settings,
}

impl Subquery<'_> {
    /// Rows and join conditions that match where the test is NULL.
    ///
    /// A left row with a NULL has to meet all right rows, and any other only those with a NULL.
    /// Both sets are offered, each with a tag that serves as a hash key.
    fn unknown_pairs(
        &mut self,
        conditions: &[Expr],
        equalities: &[Expr],
    ) -> Result<(Plan, Vec<Expr>)> {
        let all = self.tagged(true, Vec::new());
        let with_null = self.tagged(false, vec![self.has_null(equalities, 1)?]);
        let mut columns = self.fresh_columns();
        let tag = self.columns.add("for_null", DataType::BOOL);

        let mut conditions = conditions.to_vec();
        let sides = vec![self.has_null(equalities, 0)?, self.columns.expr(tag)];
        conditions.push(Expr::call("=", sides, self.settings)?);
        // With one field, a NULL settles it. With more, the others must not differ.
        if equalities.len() > 1 {
            let test = Expr::and(equalities.to_vec());
            let differs = Expr::call("isfalse", vec![test], self.settings)?;
            conditions.push(Expr::call("not", vec![differs], self.settings)?);
        }
        let conditions = self.renamed(conditions, &columns);
        columns.push(tag);
        let inputs = vec![all, with_null];
        Ok((Plan::Union { inputs, columns }, conditions))
    }

    fn tagged(&mut self, tag: bool, conditions: Vec<Expr>) -> (Plan, Vec<ColumnId>) {
        let (rows, mut own) = self.instance();
        let rows = rows.filter(self.renamed(conditions, &own));
        let id = self.columns.add("for_null", DataType::BOOL);
        own.push(id);
        (rows.map(vec![(id, Expr::boolean(tag))]), own)
    }

    fn has_null(&self, equalities: &[Expr], side: usize) -> Result<Expr> {
        let fields = equalities.iter().map(|it| it.args()[side].clone());
        let tests = fields.map(|field| Expr::call("isnull", vec![field], self.settings));
        Ok(Expr::or(tests.collect::<Result<_>>()?))
    }

    /// A use of the plan, with columns of its own.
    fn instance(&mut self) -> (Plan, Vec<ColumnId>) {
        let own = self.fresh_columns();
        let columns = own.iter().copied().zip(self.read.clone()).collect();
        let body = self.body;
        (Plan::Shared { body, columns }, own)
    }

    fn fresh_columns(&mut self) -> Vec<ColumnId> {
        let read = self.read.iter();
        read.map(|&id| self.columns.add_like(id)).collect()
    }

    /// Makes `exprs` read the columns of one use.
    fn renamed(&self, mut exprs: Vec<Expr>, own: &[ColumnId]) -> Vec<Expr> {
        let renamed: HashMap<_, _> = self.read.iter().zip(own).collect();
        for expr in &mut exprs {
            expr.rename(&|id| renamed.get(&id).map_or(id, |&&own| own));
        }
        exprs
    }
}
