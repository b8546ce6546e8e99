//! A table's segment: a Parquet file of one row group, from which every value comes back exactly
//! as it was held. The format is kept for good.
//!
//! A column has its usual type if that holds all the values that it has in this segment, and
//! otherwise its fallback. So two segments of one table may differ in their schemas.
//!
//! | MySQL | Usually | Fallback | For |
//! |---|---|---|---|
//! | Integers | INT of that size and sign; MEDIUMINT has 32 bits | | |
//! | BIT, YEAR | Unsigned INT of 64 bits, INT of 16 | | |
//! | DECIMAL | DECIMAL in 4, 8, 16 or 32 bytes | | |
//! | FLOAT, DOUBLE | The same | DOUBLE | A FLOAT beyond single precision |
//! | DATE | DATE | STRING | Zero, partial and invalid dates |
//! | DATETIME | TIMESTAMP in microseconds, not adjusted to UTC | STRING | The same |
//! | TIMESTAMP | TIMESTAMP in microseconds, adjusted to UTC | STRING, in UTC | The zero timestamp |
//! | TIME | TIME in microseconds | STRING | Negative times, and 24 hours or more |
//! | Text, JSON | STRING | BYTE_ARRAY, as held | Bytes that would not mean the same in UTF-8 |
//! | Binary strings, geometry | BYTE_ARRAY | | |
//! | ENUM | Its name, as text is stored | Its position, as unsigned INT of 16 bits | Position 0, and a name that an earlier member has |
//! | SET | Its names, as text is stored | Its bits, as unsigned INT of 64 bits | Names that would read as other bits, or exceed 16 MiB in all |
//!
//! A date or time in a STRING is MySQL's text, with six digits of fraction unless they are zero.
//!
//! Pages are of version 1 and have up to 4,096 rows. If a chunk has a dictionary, its entries are
//! distinct and all its pages are codes. Otherwise a page is DELTA_BINARY_PACKED if it has integers
//! that are close enough together, or else PLAIN. A chunk is compressed with Snappy, unless its
//! values or its dictionary are small.

mod decoder;
mod members;
mod store;
mod temporal;
#[cfg(test)]
mod tests;

use std::ops::Range;

use porpoise_types::{Error, Field, Result};
use porpoise_vector::Chunk;
use serde::{Deserialize, Serialize};

pub use decoder::ColumnDecoder;

use super::write::{Codec, Content, Encoder, Integers, SchemaColumn, StoredType, WrittenChunk};

/// Codes hardly compress, so a chunk gains only from compressing at least this much else.
const MIN_COMPRESSED_BYTES: usize = 1024;
/// About what a column adds to a file beside its values.
const COLUMN_OVERHEAD: usize = 160;
const USUAL_VALUE_BYTES: usize = 2;

pub struct Encoded {
    pub bytes: Vec<u8>,
    pub columns: Vec<ColumnPlace>,
}

/// Where a column lies in its file, and all else that decoding would need the footer for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnPlace {
    #[serde(rename = "bytes")]
    pub bytes: Range<u64>,
    /// The size of its pages once they are decompressed.
    #[serde(rename = "plain")]
    pub plain_bytes: u64,
    /// How many rows are NULL. `None` if the pages have no definition levels.
    #[serde(rename = "nulls", default, skip_serializing_if = "Option::is_none")]
    nulls: Option<usize>,
    #[serde(rename = "type")]
    stored: StoredType,
    #[serde(rename = "codec")]
    codec: Codec,
}

/// Makes a file of the rows of `chunk`. The caller reserves the memory, which is that of the file
/// and of about three times its largest column in flat form.
pub fn encode(fields: &[Field], chunk: &Chunk) -> Result<Encoded> {
    if fields.len() != chunk.columns().len() {
        return Err(Error::internal("a segment's rows do not match its fields"));
    }
    let capacity = (COLUMN_OVERHEAD + USUAL_VALUE_BYTES * chunk.rows()) * fields.len();
    let mut encoder = Encoder::new(Integers::Deltas, capacity);
    let mut schema = Vec::with_capacity(fields.len());
    let mut chunks = Vec::with_capacity(fields.len());
    for (field, column) in fields.iter().zip(chunk.columns()) {
        let mut content = Content::of(column);
        let stored;
        (stored, content.values) = store::store(&content.values, field)?;
        let column = SchemaColumn {
            name: field.name.as_str().into(),
            stored,
            optional: field.nullable || content.nulls() > 0,
        };
        let codec = match stored.plain_size(&content.values) {
            ..MIN_COMPRESSED_BYTES => Codec::None,
            _ => Codec::Snappy,
        };
        chunks.push(encoder.write_chunk(&content, &column, codec)?);
        schema.push(column);
    }
    let columns = schema.iter().zip(&chunks).map(place).collect();
    let bytes = encoder.finish(&schema, &mut [chunks]);
    Ok(Encoded { bytes, columns })
}

fn place((column, chunk): (&SchemaColumn<'_>, &WrittenChunk)) -> ColumnPlace {
    ColumnPlace {
        bytes: chunk.bytes.clone(),
        plain_bytes: chunk.plain_bytes,
        nulls: column.optional.then_some(chunk.nulls),
        stored: column.stored,
        codec: chunk.codec,
    }
}
