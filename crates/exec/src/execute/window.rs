//! Setting up a window's pipelines.

use std::sync::Arc;

use porpoise_functions::Expr;
use porpoise_functions::window::Window;
use porpoise_types::Result;

use super::Executor;
use crate::operators::Projector;
use crate::pipeline::{Feed, Operator};
use crate::plan::{Node, Shortlist};
use crate::sort::{OrderBy, SortColumn};
use crate::window::{Shortlisting, WindowSpec, feed};

impl Executor<'_> {
    pub(super) fn window(&mut self, node: &Node, window: &Window) -> Result<Feed> {
        let mut columns: Vec<Expr> = Vec::new();
        let mut place = |expr: &Expr| {
            columns.iter().position(|it| it == expr).unwrap_or_else(|| {
                columns.push(expr.clone());
                columns.len() - 1
            })
        };
        let mut key =
            |expr: &Expr, descends| SortColumn::new(place(expr), expr.ty.clone(), descends);
        let partition: Vec<_> = window.partition.iter().map(|it| key(it, false)).collect();
        let order: Vec<_> = window.order.iter().map(|it| key(&it.0, it.1)).collect();
        let passed = self.references(&node.output[..node.output.len() - window.calls.len()]);
        let output = passed.iter().map(&mut place).collect();
        for expr in window.exprs() {
            place(expr);
        }

        let (meter, sizes) = (self.meter(node), self.engine.sizes());
        let (keys, all) = (
            [&partition[..], &order].concat(),
            (0..columns.len()).collect(),
        );
        let sort = Arc::new(OrderBy::new(keys, all, None, meter.stash.clone(), sizes));
        let feeds = self.project(&node.inputs[0], &columns)?;
        self.run(node, feeds, sort.clone())?;
        let spec = WindowSpec {
            columns,
            output,
            partition,
            order,
            calls: window.calls.iter().map(|(_, call)| call.clone()).collect(),
            stash: meter.stash.clone(),
            context: self.context.clone(),
        };
        let start = || {
            let sorted = sort.sorted(spec.partition.len())?;
            feed(spec, sorted, sizes.chunk_rows)
        };
        self.between_pipelines(node, start)
    }

    pub(super) fn shortlist(&mut self, node: &Node, plan: &Shortlist) -> Result<Vec<Feed>> {
        let (input, plan) = (&node.inputs[0], plan.clone());
        let exprs = Vec::from_iter(node.exprs().into_iter().cloned());
        let keys = Projector::new(&exprs, &input.output, self.context)?;
        let (pool, sizes) = (self.meter(node).pool().clone(), self.engine.sizes());
        let extend = move |child| -> Box<dyn Operator> {
            Box::new(Shortlisting::new(child, &plan, keys.clone(), &pool, sizes))
        };
        let feeds = self.feeds(input)?.into_iter();
        Ok(feeds.map(|feed| feed.then(extend.clone())).collect())
    }
}
