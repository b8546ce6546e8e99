//! What a window computes, and where it finds its arguments.

use std::sync::Arc;

use porpoise_functions::window::{Edge, WindowCall};
use porpoise_functions::{Context, Expr};

use super::frames::{Finder, Search};
use super::tape::{Reader, Tape};
use crate::sort::SortColumn;
use crate::spill::Stash;

pub struct WindowSpec {
    /// What the columns of the sorted rows hold. Every expression of `calls` is among them.
    pub columns: Vec<Expr>,
    /// The columns to pass on, before the results.
    pub output: Vec<usize>,
    pub partition: Vec<SortColumn>,
    pub order: Vec<SortColumn>,
    pub calls: Vec<WindowCall>,
    pub stash: Arc<Stash>,
    pub context: Arc<Context>,
}

impl WindowSpec {
    pub(super) fn reader(&self, exprs: &[Expr], tape: &Arc<Tape>) -> Reader {
        Reader::new(tape, exprs.iter().map(|it| self.position(it)).collect())
    }

    pub(super) fn finders(&self, call: &WindowCall, tape: &Arc<Tape>) -> [Finder; 2] {
        call.frame.each_ref().map(|edge| self.finder(edge, tape))
    }

    fn position(&self, expr: &Expr) -> usize {
        self.columns.iter().take_while(|it| *it != expr).count()
    }

    fn finder(&self, edge: &Edge, tape: &Arc<Tape>) -> Finder {
        match edge {
            Edge::Unbounded => Finder::Unbounded,
            Edge::Peers => Finder::Peers,
            Edge::Rows(rows) => Finder::Rows(*rows),
            Edge::Value {
                key,
                limit,
                precedes,
            } => {
                let descends = self.order.iter().any(|key| key.descending);
                Finder::Value(Box::new(Search {
                    key: SortColumn::new(self.position(key), key.ty.clone(), descends),
                    keys: self.reader(std::slice::from_ref(key), tape),
                    limits: self.position(limit),
                    precedes: *precedes,
                    row: None,
                }))
            }
        }
    }
}
