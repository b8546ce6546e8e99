//! Running a subquery anew for each row, with what it reads of that row as constants.

use std::cell::LazyCell;
use std::sync::Arc;

use porpoise_exec::Engine;
use porpoise_functions::{ColumnTable, Context, Expr, Subquery};
use porpoise_types::{Result, Value};

use crate::Rules;
use crate::logical::{Plan, Query, RowSubquery};

#[derive(Debug)]
struct Rerun {
    subquery: RowSubquery,
    /// The columns and the shared plans of the statement.
    around: Arc<(ColumnTable, Vec<Plan>)>,
    context: Arc<Context>,
    engine: Engine,
    /// Keeps the subqueries within this one, which are among those before it.
    _earlier: Option<Arc<dyn Subquery>>,
}

/// Lets the query's calls of its subqueries be evaluated, for as long as the result lives.
pub fn prepare(query: &Query, context: &Arc<Context>, engine: &Engine) -> Vec<Arc<dyn Subquery>> {
    let around = LazyCell::new(|| Arc::new((query.columns.clone(), query.shared.clone())));
    let mut earlier = None;
    let prepare = |subquery: &RowSubquery| {
        let rerun: Arc<dyn Subquery> = Arc::new(Rerun {
            subquery: subquery.clone(),
            around: Arc::clone(&around),
            context: context.clone(),
            engine: engine.clone(),
            _earlier: earlier.take(),
        });
        context.add_subquery(subquery.occurrence, &rerun);
        earlier.insert(rerun).clone()
    };
    query.subqueries.iter().map(prepare).collect()
}

impl Subquery for Rerun {
    fn run(&self, args: Vec<Value>) -> Result<Value> {
        let (columns, shared) = &*self.around;
        let mut query = Query {
            root: self.subquery.plan.clone(),
            output: vec![self.subquery.result],
            shared: shared.clone(),
            subqueries: Vec::new(),
            columns: columns.clone(),
        };
        let constant = |id| {
            let position = self.subquery.parameters.iter().position(|&it| it == id)?;
            let ty = columns.ty(id).clone();
            Some(Expr::literal(args[position].clone(), ty))
        };
        query.root.walk_mut(&mut |node| {
            let exprs = node.exprs_mut().into_iter();
            exprs.for_each(|expr| expr.substitute(&constant));
        });
        let engine = self.engine.aside()?;
        let plan = crate::plan(query, &self.context, &engine, Rules::All)?;
        let mut rows = engine.execute(Arc::new(plan), self.context.clone())?;
        let mut value = Value::Null;
        while let Some(chunk) = rows.next_chunk()? {
            value = chunk.columns()[0].get(0).to_value();
        }
        Ok(value)
    }
}
