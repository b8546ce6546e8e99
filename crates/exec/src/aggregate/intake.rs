//! The sink that runs the partial phase.

use std::sync::Arc;

use porpoise_types::Result;
use porpoise_vector::{Chunk, Column, Flat, selection};

use super::HashAggregation;
use super::groups::Groups;
use super::tray::Tray;
use crate::pipeline::{Sink, SinkInput, row_positions};

/// Which columns of a chunk go where in an aggregation.
pub struct Route {
    pub aggregation: Arc<HashAggregation>,
    pub keys: Vec<usize>,
    /// For each aggregate its arguments, or `None` if another route feeds it.
    pub args: Vec<Option<Vec<usize>>>,
}

/// The sink that sends each chunk along several routes.
pub struct Intake {
    /// The keys of the first are the leading keys of all.
    pub routes: Vec<Route>,
    /// Whether chunks get a last column, with each row's position in the input.
    pub is_numbered: bool,
}

impl Route {
    fn feed(&self, groups: &mut Groups, chunk: &Chunk) -> Result<Vec<u32>> {
        let flatten = |positions: &Vec<usize>| {
            let columns = positions.iter().map(|&at| &chunk.columns()[at]);
            columns.map(Column::to_flat).collect()
        };
        let args = self.args.iter().map(|args| args.as_ref().map(flatten));
        groups.update(&chunk.project(&self.keys), &Vec::from_iter(args))
    }
}

/// The rows that begin a group, given how many groups were `known` before them.
fn first_rows(groups: &[u32], known: usize) -> Vec<u32> {
    let mut next = known as u32;
    selection::matching(groups.iter().map(|&group| {
        let is_first = group == next;
        next += u32::from(is_first);
        is_first
    }))
}

impl Sink for Intake {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        // One route's groups have a bearing on which rows another gets.
        let may_carry = self.routes.iter().all(|it| it.aggregation.is_symmetric());
        // Groups in hand cannot be spilled, so all routes together get one unit of memory.
        let keyed = self.routes.iter().filter(|it| !it.keys.is_empty()).count();
        let tray = |Route { aggregation, .. }: &Route| {
            Tray::new(
                aggregation,
                aggregation.sizes.work_bytes / keyed.max(1),
                may_carry,
            )
        };
        Ok(Box::new(Input {
            trays: self.routes.iter().map(tray).collect(),
            rows: 0,
            intake: self,
        }))
    }
}

struct Input {
    intake: Arc<Intake>,
    /// One for each route.
    trays: Vec<Tray>,
    /// The morsel's rows so far.
    rows: usize,
}

impl SinkInput for Input {
    fn add_input(&mut self, morsel: usize, mut chunk: Chunk) -> Result<()> {
        for tray in &mut self.trays {
            tray.begin_morsel(morsel)?;
        }
        if self.intake.is_numbered {
            let positions = row_positions(morsel, self.rows, chunk.rows());
            chunk.push(Flat::from(Vec::from_iter(positions)).into());
        }
        self.rows += chunk.rows();
        let routes = &self.intake.routes;
        let only_notes_keys = routes[0].args.iter().all(Option::is_none);
        // Which rows are skipped depends on timing, as what is carried does.
        let first = &routes[0].aggregation;
        let may_skip = only_notes_keys && first.is_symmetric() && first.has_many_groups();
        for (number, (route, tray)) in routes.iter().zip(&mut self.trays).enumerate().rev() {
            let known = tray.groups.len();
            let assigned = route.feed(&mut tray.groups, &chunk)?;
            // A row that repeats the keys of the second route has nothing new for the first.
            if number == 1 && may_skip {
                chunk = chunk.select(&first_rows(&assigned, known));
            }
        }
        self.trays.iter_mut().try_for_each(Tray::make_room)
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        let (rows, mut trays) = (std::mem::take(&mut self.rows), self.trays.iter_mut());
        trays.try_for_each(|tray| tray.end_morsel(morsel, rows))
    }

    fn finish(&mut self) -> Result<()> {
        self.trays.iter_mut().try_for_each(Tray::flush)
    }
}
