//! Estimating how far a query has come.

use std::sync::Arc;

use porpoise_types::{Control, Result};
use porpoise_vector::Chunk;

use crate::pipeline::{Feed, Next, Operator};
use crate::plan::{Node, Op, PhysicalPlan};

/// Each node that starts a pipeline counts by its rows, and each of its morsels for an equal part.
pub struct Progress {
    control: Arc<Control>,
    total: f64,
}

impl Progress {
    pub fn new(plan: &PhysicalPlan, control: Arc<Control>) -> Progress {
        let total: f64 = plan
            .shared
            .iter()
            .flatten()
            .chain([&plan.root])
            .map(total_weight)
            .sum();
        Progress {
            control,
            total: total.max(1.0),
        }
    }

    pub fn track(&self, node: &Node, feeds: Vec<Feed>) -> Vec<Feed> {
        if weight(node) == 0.0 {
            return feeds;
        }
        let morsels: usize = feeds.iter().map(Feed::morsels).sum();
        let share = weight(node) / self.total / morsels.max(1) as f64;
        let track = |feed: Feed| {
            let control = self.control.clone();
            feed.then(move |child| {
                Box::new(Tracked {
                    child,
                    control: control.clone(),
                    share,
                })
            })
        };
        feeds.into_iter().map(track).collect()
    }
}

fn weight(node: &Node) -> f64 {
    match &node.op {
        Op::Scan(scan) => scan.source.rows() as f64,
        Op::Sort { .. } | Op::Window(_) | Op::HashAggregate { .. } => node.estimated_rows,
        _ => 0.0,
    }
}

fn total_weight(node: &Node) -> f64 {
    weight(node) + node.inputs.iter().map(total_weight).sum::<f64>()
}

struct Tracked {
    child: Box<dyn Operator>,
    control: Arc<Control>,
    share: f64,
}

impl Operator for Tracked {
    fn open(&mut self, morsel: usize) -> Result<()> {
        self.control.advance(self.share);
        self.child.open(morsel)
    }

    fn next(&mut self, chunk: &mut Chunk) -> Result<Next> {
        self.child.next(chunk)
    }

    fn close(&mut self) {
        self.child.close();
    }
}
