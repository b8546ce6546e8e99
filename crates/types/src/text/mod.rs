//! Character sets and collations.

mod case;
mod charset;
mod coercibility;
mod collation;
pub mod like;
mod padded;
#[cfg(test)]
mod samples;
mod unicode;
mod utf8;
mod weights;

pub use case::Case;
pub use charset::Charset;
pub use coercibility::{Coercibility, common_collation, result_collation};
pub use collation::Collation;

/// The character set and the rest of the name of each of MySQL's collations for text.
fn known_collations() -> impl Iterator<Item = (&'static str, &'static str)> {
    let names = include_str!("data/collations.txt").lines();
    let listed = names.filter_map(|name| name.split_once('_'));
    let aliased = listed.clone().filter(|&(charset, _)| charset == "utf8mb3");
    listed.chain(aliased.map(|(_, rule)| ("utf8", rule)))
}
