//! Setting up an aggregation's pipelines.

use std::sync::Arc;

use porpoise_functions::Expr;
use porpoise_functions::aggregate::AggregateCall;
use porpoise_types::{Lane, Result};

use super::Executor;
use crate::aggregate::{HashAggregation, Intake, Route};
use crate::pipeline::Feed;
use crate::plan::Node;

impl Executor<'_> {
    /// DISTINCT takes two levels. The input is also grouped by the keys and the arguments, for
    /// each different list of arguments; those groups are then the aggregates' input.
    pub(super) fn aggregate(
        &mut self,
        node: &Node,
        keys: &[Expr],
        aggregates: &[AggregateCall],
    ) -> Result<Feed> {
        let mut exprs = keys.to_vec();
        let mut place = |args: &[Expr]| -> Vec<usize> {
            exprs.extend_from_slice(args);
            (exprs.len() - args.len()..exprs.len()).collect()
        };
        let key_positions: Vec<usize> = (0..keys.len()).collect();
        let main = self.aggregation(node, keys, aggregates);
        let args = aggregates
            .iter()
            .map(|call| (!call.distinct).then(|| place(&call.args)));
        let (aggregation, args) = (main.clone(), args.collect());
        let mut routes = vec![Route {
            aggregation,
            keys: key_positions.clone(),
            args,
        }];

        let mut distinct: Vec<(&[Expr], Arc<HashAggregation>)> = Vec::new();
        for call in aggregates.iter().filter(|call| call.distinct) {
            if distinct.iter().all(|(args, _)| **args != call.args) {
                let aggregation = self.aggregation(node, &[keys, &call.args].concat(), &[]);
                distinct.push((&call.args, aggregation.clone()));
                let keys = [key_positions.clone(), place(&call.args)].concat();
                routes.push(Route {
                    aggregation,
                    keys,
                    args: Vec::new(),
                });
            }
        }
        let ordered = depends_on_order(keys, aggregates) || (self.ordered && !keys.is_empty());
        let feeds = self.with_order(ordered, |this| this.project(&node.inputs[0], &exprs))?;
        self.run(node, feeds, Arc::new(Intake(routes)))?;

        for (args, groups) in distinct {
            let positions: Vec<usize> = (keys.len()..keys.len() + args.len()).collect();
            let takes = |call: &AggregateCall| call.distinct && call.args == args;
            let columns = aggregates
                .iter()
                .map(|call| takes(call).then(|| positions.clone()));
            let route = Route {
                aggregation: main.clone(),
                keys: key_positions.clone(),
                args: columns.collect(),
            };
            main.next_pipeline();
            let ordered = aggregates.iter().any(|it| takes(it) && !is_symmetric(it));
            self.run(
                node,
                vec![self.finish(groups, ordered)?],
                Arc::new(Intake(vec![route])),
            )?;
        }
        self.finish(main, self.ordered)
    }

    fn aggregation(
        &mut self,
        node: &Node,
        keys: &[Expr],
        aggregates: &[AggregateCall],
    ) -> Arc<HashAggregation> {
        let key_types = keys.iter().map(|key| key.ty.clone()).collect();
        let (stash, context) = (self.meter(node).stash.clone(), self.context.clone());
        HashAggregation::new(
            key_types,
            aggregates.to_vec(),
            stash,
            context,
            self.engine.sizes(),
        )
    }

    fn finish(&self, aggregation: Arc<HashAggregation>, ordered: bool) -> Result<Feed> {
        self.engine.install(|| aggregation.no_more_input(ordered))
    }
}

/// Whether the groups' values could change with the order of the input: which of several equal
/// values is shown, or how a floating-point sum rounds.
fn depends_on_order(keys: &[Expr], aggregates: &[AggregateCall]) -> bool {
    !(keys.iter().all(has_one_form) && aggregates.iter().all(is_symmetric))
}

fn has_one_form(expr: &Expr) -> bool {
    match expr.ty.lane() {
        Lane::Exact => true,
        Lane::Real => false,
        Lane::Bytes => expr.ty.collation().is_bytewise(),
    }
}

fn is_symmetric(call: &AggregateCall) -> bool {
    match call.function.name {
        "count" => true,
        "sum" | "avg" | "min" | "max" => call.args.iter().all(has_one_form),
        _ => false,
    }
}
