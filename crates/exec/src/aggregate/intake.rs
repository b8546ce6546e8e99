//! The sink that runs the partial phase.

use std::sync::Arc;

use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::HashAggregation;
use super::groups::Groups;
use super::phases::Partial;
use crate::pipeline::{Sink, SinkInput};

/// Which columns of a chunk go where in an aggregation.
pub struct Route {
    pub aggregation: Arc<HashAggregation>,
    pub keys: Vec<usize>,
    /// For each aggregate its arguments, or `None` if another route feeds it.
    pub args: Vec<Option<Vec<usize>>>,
}

/// The sink that sends each chunk along several routes.
pub struct Intake(pub Vec<Route>);

impl Sink for Intake {
    fn input(self: Arc<Self>) -> Result<Box<dyn SinkInput>> {
        let start = |route: &Route| (route.aggregation.groups(), Vec::new());
        Ok(Box::new(Input {
            states: self.0.iter().map(start).collect(),
            intake: self,
        }))
    }
}

struct Input {
    intake: Arc<Intake>,
    /// For each route, the groups being filled and the morsel's finished ones.
    states: Vec<(Groups, Vec<Partial>)>,
}

impl SinkInput for Input {
    fn add_input(&mut self, _morsel: usize, chunk: Chunk) -> Result<()> {
        let flatten = |positions: &Vec<usize>| {
            positions
                .iter()
                .map(|&position| chunk.columns()[position].to_flat())
                .collect()
        };
        for (route, (groups, partials)) in self.intake.0.iter().zip(&mut self.states) {
            let args: Vec<_> = route
                .args
                .iter()
                .map(|args| args.as_ref().map(flatten))
                .collect();
            groups.update(&chunk.project(&route.keys), &args)?;
            if route.aggregation.is_full(groups) {
                partials.extend(route.aggregation.flush(groups)?);
            }
        }
        Ok(())
    }

    fn end_morsel(&mut self, morsel: usize) -> Result<()> {
        for (route, (groups, partials)) in self.intake.0.iter().zip(&mut self.states) {
            partials.extend(route.aggregation.flush(groups)?);
            route
                .aggregation
                .deposit(morsel, std::mem::take(partials))?;
        }
        Ok(())
    }
}
