//! Running a physical plan.
//!
//! The calling thread walks the plan. At a node that needs all of an input first, such as the
//! build side of a join, it runs that input's pipeline on the workers and waits. What comes back
//! from each node is [`Feed`]s: the pipeline so far, for the parent to extend or to run.

mod aggregate;
mod exchange;
mod join;
mod limit;
mod profile;
mod progress;
mod query;
mod recursive;
mod sort;
mod window;

use std::collections::HashMap;
use std::sync::Arc;

use porpoise_functions::declare::Stability;
use porpoise_functions::json_table::JsonTable;
use porpoise_functions::{ColumnId, Context, Evaluator, Expr, evaluate_constant};
use porpoise_memory::Pool;
use porpoise_types::{Error, Result};
use porpoise_vector::{Chunk, FlatBuilder};
use profile::Meter;
pub use profile::{NodeProfile, Profile};
use progress::Progress;
pub use query::QueryStream;

use crate::join::JoinFilter;
use crate::operators::{
    Collect, Fetch, Projection, Projector, RowByRow, Selection, Unnest, replay,
};
use crate::pipeline::{Feed, Run, Sink};
use crate::plan::{JoinFilterId, Node, Op, PhysicalPlan, Scan};
use crate::remote::RemoteSource;
use crate::scan::TableScan;
use crate::sort::Threshold;
use crate::spill::Kept;
use crate::{Engine, parallel};

struct Executor<'a> {
    engine: &'a Engine,
    plan: &'a PhysicalPlan,
    context: &'a Arc<Context>,
    pool: Pool,
    /// By node, from when it starts.
    meters: Vec<Option<Arc<Meter>>>,
    join_filters: HashMap<JoinFilterId, Arc<JoinFilter>>,
    /// By top-N node.
    thresholds: HashMap<usize, Arc<Threshold>>,
    shared: HashMap<usize, Vec<Kept>>,
    recursions: HashMap<ColumnId, recursive::Rounds>,
    progress: Progress,
    /// Whether the answer can depend on the order of the rows of the node in hand.
    ordered: bool,
    is_profiled: bool,
}

impl Executor<'_> {
    fn feeds(&mut self, node: &Node) -> Result<Vec<Feed>> {
        let feeds = match &node.op {
            Op::Scan(scan) => vec![self.scan(node, scan)?],
            Op::Fetch {
                source, columns, ..
            } => vec![self.fetch(node, source, columns)],
            Op::Values(rows) => vec![self.values(node, rows)?],
            Op::Shared { body, columns } => vec![self.shared(node, *body, columns)?],
            Op::Selection(condition) => self.selection(node, condition)?,
            Op::Projection(exprs) => self.project(&node.inputs[0], exprs)?,
            Op::HashJoin(join) => self.join(node, join)?,
            Op::HashAggregate {
                keys,
                aggregates,
                is_early,
            } => vec![match is_early {
                true => self.aggregate_early(node, keys, aggregates)?,
                false => self.aggregate(node, keys, aggregates)?,
            }],
            Op::Sort { keys, limit } => {
                vec![self.with_order(true, |it| it.sort(node, keys, *limit))?]
            }
            Op::Limit { offset, count, per } => self.limit(node, (*offset, *count), per)?,
            Op::Window(window) => vec![self.with_order(true, |it| it.window(node, window))?],
            Op::Shortlist(shortlist) => self.shortlist(node, shortlist)?,
            Op::Unnest(document, table) => self.unnest(node, document, table)?,
            Op::Recursive(recursion, sources) => vec![self.recursive(node, *recursion, sources)?],
            Op::Recurrence(recurrence) => vec![self.recurrence(node, *recurrence)?],
            Op::Union(columns) => self.union(node, columns)?,
            Op::Receive(receive) => vec![self.receive(receive)?],
            Op::KeyFilter(filter) => self.key_filter(node, filter)?,
            Op::Quantiles(parts) => vec![self.quantiles(node, *parts)?],
        };
        let meter = self.meter(node);
        let feeds = self.progress.track(node, feeds);
        Ok(feeds
            .into_iter()
            .map(|feed| meter.measure_feed(feed))
            .collect())
    }

    fn with_order<R>(&mut self, ordered: bool, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.ordered, ordered);
        let result = work(self);
        self.ordered = outer;
        result
    }

    fn meter(&mut self, node: &Node) -> Arc<Meter> {
        let start = || {
            Meter::new(
                self.engine.stash(self.pool.child(purpose(&node.op))),
                self.is_profiled,
            )
        };
        self.meters[node.id].get_or_insert_with(start).clone()
    }

    /// Runs `feeds` to their end, into a sink that belongs to `node`.
    fn run(&mut self, node: &Node, feeds: Vec<Feed>, sink: Arc<dyn Sink>) -> Result<()> {
        let meter = self.meter(node);
        Run::start(self.engine, feeds, meter.measure_sink(sink)).wait()?;
        meter.pool().release_unused();
        Ok(())
    }

    /// Runs a step of `node` that may share its work among the workers.
    fn between_pipelines<R: Send>(&mut self, node: &Node, step: impl FnOnce() -> R + Send) -> R {
        let meter = self.meter(node);
        self.engine
            .install(|| parallel::alone_if(true, || meter.time(step)))
    }

    fn collect(&mut self, node: &Node, feeds: Vec<Feed>) -> Result<Vec<Kept>> {
        let sink = Arc::new(Collect::new(self.meter(node).stash.clone()));
        self.run(node, feeds, sink.clone())?;
        Ok(sink.no_more_input())
    }

    fn scan(&mut self, node: &Node, scan: &Scan) -> Result<Feed> {
        let (pool, sizes) = (self.meter(node).pool().clone(), self.engine.sizes());
        let mut table = TableScan::new(
            &scan.source,
            &scan.columns,
            &scan.filters,
            self.context,
            pool,
            sizes,
        )?;
        for (column, id) in &scan.join_filters {
            if let Some(filter) = self.join_filters.get(id) {
                table.add_join_filter(*column, filter.clone());
            }
        }
        if let Some((column, top)) = scan.threshold
            && let Some(threshold) = self.thresholds.get(&top)
        {
            table.add_threshold(column, threshold.clone());
        }
        Ok(table.into_feed(&node.output))
    }

    fn fetch(&mut self, node: &Node, source: &RemoteSource, columns: &[usize]) -> Feed {
        let fetch = Fetch {
            request: source.request.clone(),
            columns: columns.to_vec(),
            context: self.context.clone(),
            memory: self.meter(node).pool().clone(),
            sizes: self.engine.sizes(),
        };
        fetch.into_feed()
    }

    fn values(&self, node: &Node, rows: &[Vec<Expr>]) -> Result<Feed> {
        let mut columns = Vec::new();
        for (position, &id) in node.output.iter().enumerate() {
            let mut column = FlatBuilder::new(self.plan.columns.ty(id).lane());
            for row in rows {
                column.push(evaluate_constant(&row[position], self.context)?.as_ref());
            }
            columns.push(column.finish().into());
        }
        let chunk = Chunk::new(columns, rows.len());
        Ok(Feed::literal(chunk, self.engine.sizes().chunk_rows))
    }

    fn shared(&mut self, node: &Node, index: usize, columns: &[ColumnId]) -> Result<Feed> {
        let body = self.plan.shared[index].as_ref();
        let body = body.ok_or_else(|| Error::internal("a shared plan is missing"))?;
        if !self.shared.contains_key(&index) {
            let feeds = self.with_order(true, |this| this.feeds(body))?;
            let rows = self.collect(node, feeds)?;
            self.shared.insert(index, rows);
        }
        let positions = positions(columns, &body.output)?;
        Ok(replay(
            self.shared[&index].clone(),
            positions,
            self.engine.sizes(),
        ))
    }

    fn selection(&mut self, node: &Node, condition: &Expr) -> Result<Vec<Feed>> {
        let input = &node.inputs[0];
        let feeds = self.feeds_for(input, std::slice::from_ref(condition))?;
        let condition = Evaluator::new(condition, &input.output, self.context)?;
        let output = positions(&node.output, &input.output)?;
        let chunk_rows = match node.stability() {
            Stability::Interleaved => 1,
            _ => self.engine.sizes().chunk_rows,
        };
        let select = move |child| -> Box<dyn crate::pipeline::Operator> {
            Box::new(Selection::new(
                child,
                condition.clone(),
                output.clone(),
                chunk_rows,
            ))
        };
        Ok(feeds
            .into_iter()
            .map(|feed| feed.then(select.clone()))
            .collect())
    }

    /// The rows of `input`, in the way in which `exprs` must see them.
    fn feeds_for(&mut self, input: &Node, exprs: &[Expr]) -> Result<Vec<Feed>> {
        match Stability::of(exprs) {
            Stability::Stable | Stability::Volatile => self.feeds(input),
            Stability::Sequential => self.serial_feeds(input),
            Stability::Interleaved => self.single_rows(input),
        }
    }

    fn serial_feeds(&mut self, input: &Node) -> Result<Vec<Feed>> {
        let feeds = self.with_order(true, |this| this.feeds(input))?;
        Ok(feeds.into_iter().map(Feed::serial).collect())
    }

    fn single_rows(&mut self, input: &Node) -> Result<Vec<Feed>> {
        let split = |feed: Feed| {
            feed.then(|child| {
                Box::new(RowByRow {
                    child,
                    rest: Chunk::default(),
                })
            })
        };
        Ok(self.serial_feeds(input)?.into_iter().map(split).collect())
    }

    /// The rows of `input`, as the values of `exprs`.
    fn project(&mut self, input: &Node, exprs: &[Expr]) -> Result<Vec<Feed>> {
        let projector = Projector::new(exprs, &input.output, self.context)?;
        let extend = |feed: Feed| {
            let projector = projector.clone();
            feed.then(move |child| {
                Box::new(Projection {
                    child,
                    projector: projector.clone(),
                })
            })
        };
        Ok(self
            .feeds_for(input, exprs)?
            .into_iter()
            .map(extend)
            .collect())
    }

    fn unnest(
        &mut self,
        node: &Node,
        document: &Expr,
        table: &Arc<JsonTable>,
    ) -> Result<Vec<Feed>> {
        let mut exprs = self.references(&node.output[..node.output.len() - table.types.len()]);
        exprs.insert(0, document.clone());
        let (table, context) = (table.clone(), self.context.clone());
        let (pool, chunk_rows) = (
            self.meter(node).pool().clone(),
            self.engine.sizes().chunk_rows,
        );
        let unnest = move |child| -> Box<dyn crate::pipeline::Operator> {
            Box::new(Unnest {
                child,
                table: table.clone(),
                context: context.clone(),
                chunk_rows,
                memory: pool.reservation(),
                unread: Chunk::default(),
                results: Chunk::default(),
            })
        };
        let feeds = self.project(&node.inputs[0], &exprs)?;
        Ok(feeds
            .into_iter()
            .map(|feed| feed.then(unnest.clone()))
            .collect())
    }

    fn union(&mut self, node: &Node, columns: &[Vec<ColumnId>]) -> Result<Vec<Feed>> {
        let mut feeds = Vec::new();
        for (input, columns) in node.inputs.iter().zip(columns) {
            feeds.extend(self.project(input, &self.references(columns))?);
        }
        Ok(feeds)
    }

    fn references(&self, columns: &[ColumnId]) -> Vec<Expr> {
        columns
            .iter()
            .map(|&id| self.plan.columns.expr(id))
            .collect()
    }
}

/// Where each of `columns` is in `layout`.
fn positions(columns: &[ColumnId], layout: &[ColumnId]) -> Result<Vec<usize>> {
    let position = |id| layout.iter().position(|other| other == id);
    let positions: Option<Vec<usize>> = columns.iter().map(position).collect();
    positions.ok_or_else(|| Error::internal("an operator's input lacks a column"))
}

/// What an out-of-memory error calls a node.
fn purpose(op: &Op) -> &'static str {
    match op {
        Op::Scan(_) | Op::Fetch { .. } => "a scan",
        Op::HashJoin(_) => "a join",
        Op::HashAggregate { .. } => "an aggregation",
        Op::Sort { .. } => "a sort",
        Op::Window(_) | Op::Shortlist(_) => "a window",
        _ => "an intermediate result",
    }
}
