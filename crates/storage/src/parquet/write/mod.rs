//! Encoding columns as Parquet.
//!
//! A column first becomes a [`Content`]: which rows are NULL, and the values of the others, as a
//! dictionary if that pays. [`natural`] turns those values into Parquet's, and the [`Encoder`]
//! cuts them into pages, and ends the file with its page indexes and its footer.

mod content;
mod deltas;
mod distinct;
mod encoder;
mod footer;
mod natural;
mod page_index;
mod plain;
mod runs;
mod statistics;
mod stored_type;

pub use content::Content;
pub use encoder::{Codec, Encoder, Integers, WrittenChunk};
pub use footer::SchemaColumn;
pub use natural::natural;
pub use stored_type::StoredType;
