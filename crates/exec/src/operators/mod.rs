//! The small operators and sinks.

mod collect;
mod limit;
mod projection;
mod refill;
mod selection;

pub use collect::{Collect, replay};
pub use limit::Limit;
pub use projection::{Projection, Projector};
pub use refill::Refill;
pub use selection::Selection;
