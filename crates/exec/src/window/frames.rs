//! Finding the rows of each row's frame.

use std::ops::Range;

use porpoise_functions::window::Place;
use porpoise_types::{Result, ValueRef};
use porpoise_vector::Chunk;

use super::tape::Reader;
use crate::sort::SortColumn;

/// An [`Edge`](porpoise_functions::window::Edge) on a tape.
pub enum Finder {
    Unbounded,
    Peers,
    Rows(i64),
    Value(Box<Search>),
}

/// Follows the row at which the key passes the current row's limit. That moves forward, except
/// where adding months brings two days together.
pub struct Search {
    pub key: SortColumn,
    pub keys: Reader,
    /// The position of the limits among the columns.
    pub limits: usize,
    pub precedes: bool,
    pub row: Option<u64>,
}

pub fn frames(
    [start, end]: &mut [Finder; 2],
    chunk: &Chunk,
    places: &[Place],
) -> Result<Vec<Range<u64>>> {
    let (starts, ends) = (
        start.edges(false, chunk, places)?,
        end.edges(true, chunk, places)?,
    );
    let frames = starts
        .into_iter()
        .zip(ends)
        .map(|(start, end)| start..end.max(start));
    Ok(frames.collect())
}

impl Finder {
    /// For each place, its frame's first row, or the one after the last.
    fn edges(&mut self, is_end: bool, chunk: &Chunk, places: &[Place]) -> Result<Vec<u64>> {
        let side = |rows: &Range<u64>| if is_end { rows.end } else { rows.start };
        let moved = |place: &Place, rows| {
            let row = (place.row + u64::from(is_end)).saturating_add_signed(rows);
            row.clamp(place.partition.start, place.partition.end)
        };
        match self {
            Finder::Unbounded => Ok(places.iter().map(|it| side(&it.partition)).collect()),
            Finder::Peers => Ok(places.iter().map(|it| side(&it.peers)).collect()),
            Finder::Rows(rows) => Ok(places.iter().map(|it| moved(it, *rows)).collect()),
            Finder::Value(search) => {
                let columns = chunk.columns();
                let (keys, limits) = (&columns[search.key.position], &columns[search.limits]);
                let edge = |(at, place): (usize, &Place)| match (keys.get(at), limits.get(at)) {
                    (ValueRef::Null, _) => Ok(side(&place.peers)),
                    // The limit lies outside the calendar.
                    (_, ValueRef::Null) if search.precedes => Ok(place.partition.start),
                    (_, ValueRef::Null) => Ok(place.partition.end),
                    (_, limit) => search.move_to(limit, is_end, &place.partition),
                };
                places.iter().enumerate().map(edge).collect()
            }
        }
    }
}

impl Search {
    fn move_to(
        &mut self,
        limit: ValueRef<'_>,
        is_end: bool,
        partition: &Range<u64>,
    ) -> Result<u64> {
        let mut is_before = |row| -> Result<bool> {
            let order = self.key.compare(self.keys.get(row)?, limit);
            Ok(order.is_lt() || (is_end && order.is_eq()))
        };
        let mut row = match self.row {
            Some(row) => row.max(partition.start),
            None => bisect(partition.clone(), &mut is_before)?,
        };
        while row > partition.start && !is_before(row - 1)? {
            row -= 1;
        }
        while row < partition.end && is_before(row)? {
            row += 1;
        }
        self.row = Some(row);
        Ok(row)
    }
}

/// The first of `rows` that is not before, or their end.
fn bisect(mut rows: Range<u64>, is_before: &mut dyn FnMut(u64) -> Result<bool>) -> Result<u64> {
    while !rows.is_empty() {
        let middle = rows.start.midpoint(rows.end);
        match is_before(middle)? {
            true => rows.start = middle + 1,
            false => rows.end = middle,
        }
    }
    Ok(rows.start)
}
