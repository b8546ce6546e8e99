//! Evaluating once for each dictionary entry instead of once for each row.

use std::sync::Arc;

use porpoise_types::Result;
use porpoise_vector::{Chunk, Column, Dictionary, Flat};

use super::node::{Input, Node};

/// Wraps a total subtree that reads one column.
#[derive(Clone)]
pub struct DictionaryShortcut {
    position: usize,
    /// Reads its column as the first of a chunk of its own.
    body: Node,
    latest: Option<Memo>,
}

#[derive(Clone)]
struct Memo {
    entries: Arc<Flat>,
    rows_seen: usize,
    results: Option<Arc<Flat>>,
}

impl DictionaryShortcut {
    pub fn new(position: usize, body: Node) -> DictionaryShortcut {
        DictionaryShortcut {
            position,
            body,
            latest: None,
        }
    }

    pub fn evaluate(&mut self, input: Input<'_>) -> Result<Column> {
        let mut run = |column: Column| {
            let rows = column.len();
            self.body.evaluate(Input::whole(
                &Chunk::new(vec![column], rows),
                input.context,
                input.memory,
            ))
        };
        let column = input.column(self.position);
        let Column::Dictionary(Dictionary { codes, entries }) = &column else {
            return run(column);
        };

        self.latest
            .take_if(|memo| !Arc::ptr_eq(&memo.entries, entries));
        let fresh = || Memo {
            entries: entries.clone(),
            rows_seen: 0,
            results: None,
        };
        let memo = self.latest.get_or_insert_with(fresh);
        // Waiting until as many rows as entries have come keeps a large dictionary with few
        // rows from costing more than twice what the rows alone would.
        memo.rows_seen += codes.len();
        if memo.results.is_none() && memo.rows_seen >= entries.len() {
            memo.results = Some(Arc::new(run(Flat::clone(entries).into())?.to_flat()));
        }
        match &memo.results {
            Some(results) => Ok(Column::dictionary(codes.clone(), results.clone())),
            None => run(column),
        }
    }
}
