//! From a syntax tree to an executable plan.

mod bind;
mod catalog;
pub mod logical;

pub use bind::{
    BoundQuery, Origin, ResultColumn, bind_assigned, bind_constant, bind_encoding, bind_query,
    bind_type,
};
pub use catalog::{Catalog, Relation, Variable, View};
