//! Setting up a LIMIT.

use std::sync::Arc;

use porpoise_functions::ColumnId;
use porpoise_functions::declare::Stability;
use porpoise_types::Result;

use super::{Executor, positions};
use crate::keys::Changes;
use crate::operators::{Limit, RowLimit, replay};
use crate::pipeline::{ChunkStream, Feed};
use crate::plan::Node;
use crate::spill::pieces;

/// Whether rows that are computed beyond a limit on `node` would leave a trace.
pub fn assigns_variables(node: &Node) -> bool {
    node.any(&|node| node.stability() == Stability::Interleaved)
}

impl Executor<'_> {
    pub(super) fn start_limit(
        &mut self,
        node: &Node,
        range: (u64, u64),
        per: &[ColumnId],
    ) -> Result<Limit> {
        let input = &node.inputs[0];
        let feeds = if range.1 == 0 {
            Vec::new()
        } else {
            self.with_order(true, |this| this.feeds(input))?
        };
        let collations = per.iter().map(|&id| self.plan.columns.ty(id).collation());
        let keys = Changes::new(positions(per, &input.output)?.into_iter().zip(collations));
        Ok(Limit::new(
            ChunkStream::start(self.engine, feeds),
            range,
            keys,
        ))
    }

    pub(super) fn limit(
        &mut self,
        node: &Node,
        range: (u64, u64),
        per: &[ColumnId],
    ) -> Result<Vec<Feed>> {
        if per.is_empty() && assigns_variables(node) {
            return self.row_limit(node, range);
        }
        let mut limit = self.start_limit(node, range, per)?;
        let (stash, mut kept) = (self.meter(node).stash.clone(), Vec::new());
        while let Some(chunk) = limit.next_chunk()? {
            pieces::extend(&mut kept, vec![stash.keep(&chunk)?], 1, &stash)?;
        }
        let all = (0..node.output.len()).collect();
        Ok(vec![replay(kept, all, self.engine.sizes())])
    }

    fn row_limit(&mut self, node: &Node, (offset, count): (u64, u64)) -> Result<Vec<Feed>> {
        let seen = Arc::default();
        let limit = |feed: Feed| {
            let seen = Arc::clone(&seen);
            feed.then(move |child| {
                let (kept, seen) = (offset..offset.saturating_add(count), Arc::clone(&seen));
                Box::new(RowLimit { child, kept, seen })
            })
        };
        Ok(self
            .single_rows(&node.inputs[0])?
            .into_iter()
            .map(limit)
            .collect())
    }
}
