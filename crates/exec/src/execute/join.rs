//! Building a join's table, and adding its probe to the other input's pipeline.

use std::sync::Arc;

use porpoise_functions::{ColumnId, Evaluator, Expr};
use porpoise_memory::Reservation;
use porpoise_types::{Lane, Result};
use porpoise_vector::{Chunk, Column, Flat, selection};
use rayon::prelude::*;

use super::Executor;
use crate::join::{Join, JoinFilter, JoinTable, Origin, PairCondition, Probe};
use crate::operators::{Collected, Projector};
use crate::pipeline::Feed;
use crate::plan::{HashJoin, JoinFilterId, JoinKind, Node, Side, Test};

/// The build side, with each column in one piece.
struct Built {
    keys: Vec<Flat>,
    payload: Vec<Column>,
    rows: usize,
    memory: Reservation,
}

impl Executor<'_> {
    pub(super) fn join(&mut self, node: &Node, plan: &HashJoin) -> Result<Vec<Feed>> {
        let (build, probe) = (plan.build, plan.build.other());
        let (build_input, probe_input) = (&node.inputs[build.index()], &node.inputs[probe.index()]);
        let test = match &plan.test {
            Test::Pairs(test) => Some(test),
            _ => None,
        };
        let mut used = node.output.clone();
        used.extend(plan.residual.iter().chain(test).flat_map(Expr::columns));
        let mut payload = build_input.output.clone();
        payload.retain(|id| used.contains(id));

        let built = self.build_side(node, plan, &payload)?;
        let needs_matches = matches!(plan.kind, JoinKind::Inner | JoinKind::Semi);
        if built.rows == 0 && (needs_matches || build == Side::Left) {
            return Ok(Vec::new());
        }

        let columns = &self.plan.columns;
        let origin = |id: ColumnId| {
            let among = |layout: &[ColumnId]| layout.iter().position(|&other| other == id);
            let probed =
                among(&probe_input.output).map(|at| Origin::Probe(at, columns.ty(id).lane()));
            probed
                .or(among(&payload).map(Origin::Build))
                .unwrap_or(Origin::Mark)
        };
        let condition = |expr: &Expr| -> Result<PairCondition> {
            let layout = Vec::from_iter(expr.columns());
            let evaluator = Evaluator::new(expr, &layout, self.context)?;
            Ok(PairCondition {
                columns: layout.into_iter().map(origin).collect(),
                evaluator,
            })
        };
        let conditions = [
            plan.residual.as_ref().map(condition).transpose()?,
            test.map(condition).transpose()?,
        ];
        let output = node.output.iter().copied().map(origin).collect();
        let keys = Projector::new(&key_exprs(plan, probe), &probe_input.output, self.context)?;

        let join = Arc::new(self.index(node, plan, built, output)?);
        let extend = |feed: Feed| {
            let (join, keys, conditions) = (join.clone(), keys.clone(), conditions.clone());
            feed.then(move |child| {
                Box::new(Probe::new(
                    child,
                    join.clone(),
                    keys.clone(),
                    conditions.clone(),
                ))
            })
        };
        let mut feeds: Vec<Feed> = self.feeds(probe_input)?.into_iter().map(extend).collect();
        feeds.extend(join.build_side_output());
        Ok(feeds)
    }

    fn build_side(&mut self, node: &Node, plan: &HashJoin, payload: &[ColumnId]) -> Result<Built> {
        let exprs = [key_exprs(plan, plan.build), self.references(payload)].concat();
        let feeds = self.project(&node.inputs[plan.build.index()], &exprs)?;
        let Collected { chunks, mut memory } = self.collect(node, feeds)?;
        let collected_bytes = memory.bytes();
        memory.grow(collected_bytes)?;

        let padded = plan.kind == JoinKind::Left && plan.build == Side::Right;
        let whole = |(position, expr): (usize, &Expr)| match position < plan.keys.len() {
            true => whole_column(&chunks, position, expr.ty.lane(), false),
            false => addressable(whole_column(&chunks, position, expr.ty.lane(), padded)),
        };
        let concatenate = || exprs.par_iter().enumerate().map(whole).collect();
        let mut keys: Vec<Column> = self.meter(node).time(|| self.engine.install(concatenate));
        let payload = keys.split_off(plan.keys.len());
        let keys = keys.iter().map(Column::to_flat).collect();
        let rows = chunks.into_iter().map(|chunk| chunk.rows()).sum();
        memory.resize(collected_bytes)?;
        Ok(Built {
            keys,
            payload,
            rows,
            memory,
        })
    }

    /// Builds the hash table and, beside it, the filters that scans of the probe side expect.
    fn index(
        &mut self,
        node: &Node,
        plan: &HashJoin,
        Built {
            keys,
            payload,
            rows,
            mut memory,
        }: Built,
        output: Vec<Origin>,
    ) -> Result<Join> {
        let meter = self.meter(node);
        let options = plan
            .keys
            .iter()
            .map(|key| (key.sides[0].ty.collation(), key.null_safe));
        let table = || JoinTable::build(&keys, rows, options.unzip(), &mut memory);
        let filter = |&key: &usize| JoinFilter::new(&keys[key], meter.pool());
        let filters = || {
            plan.filtered_keys
                .par_iter()
                .map(filter)
                .collect::<Result<Vec<_>>>()
        };
        let (table, filters) = meter.time(|| self.engine.install(|| rayon::join(table, filters)));
        for (&key, filter) in plan.filtered_keys.iter().zip(filters?) {
            let id = JoinFilterId { join: node.id, key };
            self.join_filters
                .extend(filter.map(|filter| (id, Arc::new(filter))));
        }

        let marks_build = plan.build == Side::Left && plan.kind != JoinKind::Inner;
        memory.grow(if marks_build { rows } else { 0 })?;
        Ok(Join {
            kind: plan.kind,
            table: table?,
            build: payload,
            build_marks: marks_build.then(|| (0..rows).map(|_| Default::default()).collect()),
            null_aware: matches!(plan.test, Test::NullAwareKey).then(|| keys[0].nulls().is_some()),
            output,
            sizes: self.engine.sizes(),
            _memory: memory,
        })
    }
}

fn key_exprs(plan: &HashJoin, side: Side) -> Vec<Expr> {
    plan.keys
        .iter()
        .map(|key| key.sides[side.index()].clone())
        .collect()
}

/// One column of all the chunks, followed by a NULL if `padded`.
fn whole_column(chunks: &[Chunk], position: usize, lane: Lane, padded: bool) -> Column {
    let pieces = chunks.iter().map(|chunk| chunk.columns()[position].clone());
    let null = padded.then(|| Column::constant(lane, porpoise_types::ValueRef::Null, 1));
    Column::concat(lane, &pieces.chain(null).collect::<Vec<_>>())
}

/// Makes text a dictionary of its own rows, so that later operators see which rows repeat.
fn addressable(column: Column) -> Column {
    match column {
        Column::Flat(flat) if flat.values().lane() == Lane::Bytes => {
            Column::dictionary(selection::all(flat.len()), Arc::new(flat))
        }
        _ => column,
    }
}
