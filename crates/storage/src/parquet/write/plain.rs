//! The plain encoding: values one after another, strings with their lengths before them.

use porpoise_types::i256;
use porpoise_vector::{Extent, Strings, Values};

use super::StoredType;
use crate::parquet::leaf::Layout;

/// Short strings are copied in blocks of this size, and the next overwrites the excess.
const COPY_BLOCK: usize = 64;
const LENGTH_BYTES: usize = 4;

/// Unsigned integers are stored as the signed ones with the same bits.
pub fn write(out: &mut Vec<u8>, values: &Values, stored: StoredType) {
    match (stored.leaf().layout, values) {
        (_, Values::Bytes(strings)) => write_strings(out, strings),
        (Layout::Word32, Values::Real(reals)) => {
            write_items(out, reals, |real| (real as f32).to_le_bytes());
        }
        (_, Values::Real(reals)) => write_items(out, reals, f64::to_le_bytes),
        (Layout::Word32, _) => write_items(out, &values.exact(), i32::to_le_bytes),
        (Layout::Word64, _) => write_items(out, &values.exact(), i64::to_le_bytes),
        (Layout::Fixed(16), _) => write_items(out, &values.exact(), i128::to_be_bytes),
        _ => write_items(out, &values.exact(), i256::to_be_bytes),
    }
}

impl StoredType {
    /// The bytes that values of this type take in the plain encoding.
    pub fn plain_size(self, values: &Values) -> usize {
        match values {
            Values::Bytes(strings) => LENGTH_BYTES * strings.len() + strings.text_bytes(),
            _ => values.len() * self.leaf().layout.width().unwrap_or(0),
        }
    }
}

fn write_items<T: Copy, const N: usize>(
    out: &mut Vec<u8>,
    items: &[T],
    bytes: impl Fn(T) -> [u8; N],
) {
    out.extend(items.iter().flat_map(|&item| bytes(item)));
}

fn write_strings(out: &mut Vec<u8>, strings: &Strings) {
    let (start, source) = (out.len(), strings.data().as_slice());
    let size = LENGTH_BYTES * strings.len() + strings.text_bytes();
    out.resize(start + size + COPY_BLOCK, 0);
    let (target, mut at) = (&mut out[start..], 0);
    for &extent in strings.extents().iter() {
        let (text, length) = (&source[Extent::start(extent)..], Extent::length(extent));
        let (prefix, rest) = target[at..].split_at_mut(LENGTH_BYTES);
        prefix.copy_from_slice(&(length as u32).to_le_bytes());
        match (text.first_chunk::<COPY_BLOCK>(), rest.first_chunk_mut()) {
            (Some(block), Some(room)) if length <= COPY_BLOCK => *room = *block,
            _ => rest[..length].copy_from_slice(&text[..length]),
        }
        at += LENGTH_BYTES + length;
    }
    out.truncate(start + size);
}
