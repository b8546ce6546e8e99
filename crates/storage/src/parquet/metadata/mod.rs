//! What a file says of itself: its footer, its columns and their statistics.

mod cache;
mod footer;
mod schema;
mod tree;
mod zones;

pub use cache::FooterCache;
pub use footer::Footer;
pub use schema::Shape;
pub use tree::{Form, Node, Tree};
#[cfg(test)]
pub use zones::Summaries;
