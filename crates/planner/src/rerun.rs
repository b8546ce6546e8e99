//! Running a subquery anew for each row, with what it reads of that row as constants.

use std::sync::{Arc, OnceLock};

use porpoise_exec::Engine;
use porpoise_functions::{ColumnId, Context, Expr, Subquery};
use porpoise_types::{Result, Value};

use crate::Rules;
use crate::logical::{Query, RowSubquery};

#[derive(Debug)]
struct Rerun {
    query: Query,
    parameters: Vec<ColumnId>,
    context: Arc<Context>,
    engine: Engine,
    /// The worker that asks for a value waits for it, and may be the only one.
    aside: OnceLock<Result<Engine>>,
    /// Keeps the subqueries within this one, which are among those before it.
    _earlier: Option<Arc<dyn Subquery>>,
}

/// Lets the query's calls of its subqueries be evaluated, for as long as the result lives.
pub fn prepare(query: &Query, context: &Arc<Context>, engine: &Engine) -> Vec<Arc<dyn Subquery>> {
    let mut earlier = None;
    let prepare = |subquery: &RowSubquery| {
        let rerun: Arc<dyn Subquery> = Arc::new(Rerun {
            query: Query {
                root: subquery.plan.clone(),
                output: vec![subquery.result],
                shared: query.shared.clone(),
                subqueries: Vec::new(),
                columns: query.columns.clone(),
            },
            parameters: subquery.parameters.clone(),
            context: context.clone(),
            engine: engine.clone(),
            aside: OnceLock::new(),
            _earlier: earlier.take(),
        });
        context.add_subquery(subquery.occurrence, &rerun);
        earlier.insert(rerun).clone()
    };
    query.subqueries.iter().map(prepare).collect()
}

impl Subquery for Rerun {
    fn run(&self, args: Vec<Value>) -> Result<Value> {
        let mut query = self.query.clone();
        let constant = |id| {
            let position = self.parameters.iter().position(|&it| it == id)?;
            let ty = self.query.columns.ty(id).clone();
            Some(Expr::literal(args[position].clone(), ty))
        };
        query.root.walk_mut(&mut |node| {
            let exprs = node.exprs_mut().into_iter();
            exprs.for_each(|expr| expr.substitute(&constant));
        });
        let engine = self.aside.get_or_init(|| self.engine.aside()).clone()?;
        let plan = crate::plan(query, &self.context, &engine, Rules::All)?;
        let mut rows = engine.execute(Arc::new(plan), self.context.clone())?;
        let mut value = Value::Null;
        while let Some(chunk) = rows.next_chunk()? {
            value = chunk.columns()[0].get(0).to_value();
        }
        Ok(value)
    }
}
