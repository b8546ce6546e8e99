//! Encoding columns as Parquet.
//!
//! A column first becomes a [`Content`]: which rows are NULL, and the values of the others, as a
//! dictionary if that pays. [`natural`] turns those values into Parquet's, the [`Encoder`] cuts
//! them into pages, and [`write_footer`] describes the chunks that it made.

mod content;
mod distinct;
mod encoder;
mod footer;
mod natural;
mod plain;
mod runs;
mod statistics;
mod stored_type;

pub use content::Content;
pub use encoder::{Codec, Encoder, WrittenChunk};
pub use footer::{SchemaColumn, write_footer};
pub use natural::natural;
pub use stored_type::StoredType;
