//! Character sets and collations.

mod collation;

pub use collation::{Coercibility, Collation};
