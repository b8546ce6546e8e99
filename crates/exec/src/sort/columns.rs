//! Measuring, joining and copying the columns that a sort moves.

use arrow_buffer::{Buffer, NullBufferBuilder};
use porpoise_types::Lane;
use porpoise_vector::{Chunk, Column, Extent, Flat, Strings, Values, with_width};

/// What a column takes once it is flat, as it may become when joined to others.
pub(super) fn flat_bytes(column: &Column) -> usize {
    let Column::Dictionary(dictionary) = column else {
        return match column {
            Column::Constant { value, rows } => value.bytes() * rows,
            _ => column.bytes(),
        };
    };
    let values = dictionary.entries.values();
    let fixed = with_width!(values.width(), T => size_of::<T>()) * column.len();
    let Values::Bytes(strings) = values else {
        return fixed;
    };
    let extents = &strings.extents()[..];
    let length = |&code: &u32| Extent::length(extents[code as usize]);
    fixed + dictionary.codes.iter().map(length).sum::<usize>()
}

/// What a compact chunk keeps alive, its dictionaries included.
pub(super) fn held_bytes(chunk: &Chunk) -> usize {
    let entries = chunk.columns().iter().map(|column| match column {
        Column::Dictionary(dictionary) => dictionary.entries.bytes(),
        _ => 0,
    });
    chunk.bytes() + entries.sum::<usize>()
}

/// Like [`Column::compact`], and quicker for text that has just been shuffled.
pub(super) fn line_up(column: Column) -> Column {
    match &column {
        Column::Flat(flat) if column.lane() == Lane::Bytes => {
            let strings = flat.values().strings();
            let bytes = strings.text_bytes();
            let strings = if bytes <= 20 * strings.len() {
                copy_text::<32>(strings, bytes)
            } else {
                copy_text::<64>(strings, bytes)
            };
            Flat::new(strings, flat.nulls().cloned()).into()
        }
        _ => column.compact(),
    }
}

/// Copies `BLOCK` bytes for any string that fits them, and lets the next overwrite the excess.
/// With no branch on the length, many cache misses overlap.
fn copy_text<const BLOCK: usize>(strings: &Strings, bytes: usize) -> Strings {
    let source = strings.data().as_slice();
    let mut data = Vec::with_capacity(bytes + BLOCK);
    let extents = strings.extents().iter().map(|&extent| {
        let (text, length) = (&source[Extent::start(extent)..], Extent::length(extent));
        let start = data.len();
        match text.first_chunk::<BLOCK>() {
            Some(block) if length <= BLOCK => data.extend_from_slice(block),
            _ => data.extend_from_slice(&text[..length]),
        }
        data.truncate(start + length);
        Extent::pack(start, length)
    });
    let extents: Vec<u64> = extents.collect();
    Strings::new(extents, Buffer::from_vec(data))
}

/// The column at `position` of all `chunks`, of which there is at least one, end to end.
pub(super) fn join(chunks: &[Chunk], position: usize) -> Column {
    let parts = chunks.iter().map(|chunk| chunk.columns()[position].clone());
    let parts: Vec<Column> = parts.collect();
    match &parts[..] {
        [only] => only.clone(),
        _ => join_dense_text(&parts).unwrap_or_else(|| Column::concat(parts[0].lane(), &parts)),
    }
}

/// Copies each part's text in one piece, if it lies close together, as in a run or a file page.
fn join_dense_text(parts: &[Column]) -> Option<Column> {
    let pieces: Vec<_> = parts.iter().map(dense_text).collect::<Option<_>>()?;
    let rows = parts.iter().map(Column::len).sum();
    let mut extents = Vec::with_capacity(rows);
    let mut data = Vec::with_capacity(pieces.iter().map(|(_, text)| text.len()).sum());
    let mut nulls = NullBufferBuilder::new(rows);
    for (part, (start, text)) in parts.iter().zip(pieces) {
        let (from, to) = (Extent::pack(start, 0), Extent::pack(data.len(), 0));
        let old = part.base().values().strings().extents();
        extents.extend(old.iter().map(|extent| extent - from + to));
        data.extend_from_slice(text);
        match part.base().nulls() {
            Some(mask) => nulls.append_buffer(mask),
            None => nulls.append_n_non_nulls(part.len()),
        }
    }
    let strings = Strings::new(extents, Buffer::from_vec(data));
    Some(Flat::new(strings, nulls.finish()).into())
}

/// Where the text of a flat column starts and all of it, unless gaps pass eight bytes a row.
fn dense_text(column: &Column) -> Option<(usize, &[u8])> {
    let Column::Flat(flat) = column else {
        return None;
    };
    let strings = (column.lane() == Lane::Bytes).then(|| flat.values().strings())?;
    let (mut start, mut end, mut used) = (usize::MAX, 0, 0);
    for &extent in strings.extents() {
        start = start.min(Extent::start(extent));
        end = end.max(Extent::start(extent) + Extent::length(extent));
        used += Extent::length(extent);
    }
    let text = strings.data().get(start..end)?;
    (text.len() <= used + 8 * strings.len()).then_some((start, text))
}
