//! Joining columns end to end, and cutting them loose from large shared buffers.

use std::sync::Arc;

use arrow_buffer::NullBufferBuilder;
use foldhash::HashMap;
use porpoise_types::Lane;

use crate::{Column, Dictionary, Flat, StringsBuilder, Values, Width, with_width};

/// A dictionary this small is kept however few rows use it, since its users gain more from
/// the codes than the entries cost.
const SMALL_DICTIONARY: usize = 256;
const MOST_COMPARED: usize = 1 << 14;

impl Flat {
    /// The rows of `parts`, one after another, in buffers of their own.
    pub fn concat(lane: Lane, parts: &[Flat]) -> Flat {
        let rows = parts.iter().map(Flat::len).sum();
        let mut nulls = NullBufferBuilder::new(rows);
        for part in parts {
            match part.nulls() {
                Some(mask) => nulls.append_buffer(mask),
                None => nulls.append_n_non_nulls(part.len()),
            }
        }
        Flat::new(concat_values(lane, parts, rows), nulls.finish())
    }

    /// Its strings once each, and where among those each row is. `None` for other values, and for
    /// more than it pays to compare. Few codes make later work quick.
    pub fn distinct_text(&self) -> Option<(Flat, Vec<u32>)> {
        if self.values().lane() != Lane::Bytes || self.len() > MOST_COMPARED {
            return None;
        }
        let (mut known, mut firsts) = (HashMap::default(), Vec::new());
        let place = |(row, text)| {
            let key = (!self.is_null(row)).then_some(text);
            *known.entry(key).or_insert_with(|| {
                firsts.push(row as u32);
                firsts.len() as u32 - 1
            })
        };
        let places = self.values().strings().iter().enumerate().map(place);
        let places = places.collect();
        Some((self.take(&firsts), places))
    }
}

fn concat_values(lane: Lane, parts: &[Flat], rows: usize) -> Values {
    let parts = parts.iter().map(Flat::values);
    match lane {
        Lane::Exact => {
            let width = parts.clone().map(Values::width).max().unwrap_or(Width::I8);
            with_width!(width, T => {
                let mut items = Vec::with_capacity(rows);
                parts.for_each(|part| items.extend_from_slice(&part.exact::<T>()));
                items.into()
            })
        }
        Lane::Real => parts.map(Values::reals).collect::<Vec<_>>().concat().into(),
        Lane::Bytes => {
            let bytes = parts.clone().map(|part| part.strings().text_bytes()).sum();
            let mut builder = StringsBuilder::with_capacity(rows, bytes);
            parts.for_each(|part| builder.extend(part.strings()));
            builder.finish().into()
        }
    }
}

impl Column {
    /// The rows of `parts`, one after another. Dictionaries stay dictionaries while they are
    /// smaller than the rows they stand for.
    pub fn concat(lane: Lane, parts: &[Column]) -> Column {
        Dictionary::concat(lane, parts)
            .map(Column::Dictionary)
            .unwrap_or_else(|| {
                let parts: Vec<Flat> = parts.iter().map(Column::to_flat).collect();
                Flat::concat(lane, &parts).into()
            })
    }

    /// The same rows, fit to be kept: no longer pinning a buffer much larger than themselves.
    pub fn compact(&self) -> Column {
        match self.base().values() {
            Values::Bytes(_) => Column::concat(Lane::Bytes, std::slice::from_ref(self)),
            _ => self.to_flat().into(),
        }
    }
}

impl Dictionary {
    /// The rows of `parts` as one dictionary, if they are all coded and it would be small enough.
    pub fn concat(lane: Lane, parts: &[Column]) -> Option<Dictionary> {
        let (entries, offsets) = Dictionary::common_entries(lane, parts)?;
        let mut codes = Vec::with_capacity(parts.iter().map(Column::len).sum());
        for (part, offset) in parts.iter().zip(offsets) {
            match part {
                Column::Dictionary(part) => {
                    codes.extend(part.codes.iter().map(|code| code + offset))
                }
                _ => codes.resize(codes.len() + part.len(), offset),
            }
        }
        Some(Dictionary {
            codes: codes.into(),
            entries,
        })
    }

    /// The entries of that dictionary, and where among them those of each part begin.
    pub fn common_entries(lane: Lane, parts: &[Column]) -> Option<(Arc<Flat>, Vec<u32>)> {
        let (mut known, mut offsets) = (HashMap::default(), Vec::new());
        let mut distinct: Vec<&Arc<Flat>> = Vec::new();
        let mut total = 0;
        for part in parts {
            let entries = shared_entries(part)?;
            offsets.push(*known.entry(Arc::as_ptr(entries)).or_insert_with(|| {
                distinct.push(entries);
                total += entries.len();
                (total - entries.len()) as u32
            }));
        }
        let rows: usize = parts.iter().map(Column::len).sum();
        if parts.is_empty() || total > rows.max(SMALL_DICTIONARY) {
            return None;
        }
        let entries = match distinct[..] {
            [only] => only.clone(),
            _ => {
                let lists: Vec<Flat> = distinct.into_iter().map(|list| Flat::clone(list)).collect();
                Arc::new(Flat::concat(lane, &lists))
            }
        };
        Some((entries, offsets))
    }
}

fn shared_entries(column: &Column) -> Option<&Arc<Flat>> {
    match column {
        Column::Constant { value, .. } => Some(value),
        Column::Dictionary(dictionary) => Some(&dictionary.entries),
        Column::Flat(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use porpoise_types::Value;

    use super::*;
    use crate::Strings;

    fn values(column: &Column) -> Vec<Value> {
        (0..column.len())
            .map(|row| column.get(row).to_value())
            .collect()
    }

    #[test]
    fn widths_and_nulls_are_merged() {
        let parts = [
            Flat::from(vec![-1_i8]).into(),
            Flat::all_null(Lane::Exact, 1).into(),
            Flat::from(vec![i128::from(u64::MAX)]).into(),
        ];
        let whole = Column::concat(Lane::Exact, &parts);
        assert_eq!(
            values(&whole),
            [Value::int(-1), Value::Null, Value::int(u64::MAX)]
        );
    }

    #[test]
    fn different_dictionaries_are_joined() {
        let first = Arc::new(Flat::from(Strings::from_iter(["a", "b"])));
        let second = Arc::new(Flat::from(Strings::from_iter(["c"])));
        let parts = [
            Column::dictionary(vec![1, 0], first.clone()),
            Column::dictionary(vec![0], second),
            Column::dictionary(vec![1], first),
        ];
        let whole = Column::concat(Lane::Bytes, &parts);
        assert_eq!(values(&whole), ["b", "a", "c", "b"].map(Value::bytes));
        assert_eq!(whole.base().len(), 3);
    }

    #[test]
    fn compacting_lets_go_of_unused_text() {
        let column = Column::from(Flat::from(Strings::from_iter(["long text", "x"])));
        let kept = column.take(&[1]).compact();
        assert_eq!(kept.base().values().strings().data().as_slice(), b"x");
    }
}
