//! Finding where the partitions and the sets of peers on a tape begin and end.

use std::sync::Arc;

use porpoise_functions::window::Place;
use porpoise_types::Result;
use porpoise_vector::{Chunk, Flat};

use super::tape::Tape;
use crate::keys::Changes;
use crate::sort::SortColumn;
use crate::spill::{Kept, Stash};

/// What a row begins. One that begins a partition begins a set of peers too.
const PEERS: i8 = 1;
const PARTITION: i8 = 2;

/// Gives the place of every row, a chunk after another.
pub struct Places {
    chunks: std::vec::IntoIter<Breaks>,
    latest: Place,
}

struct Breaks {
    /// What each row of a chunk begins.
    rows: Kept,
    first_row: u64,
    /// Where the first set of peers and the first partition begin after this chunk.
    following: [u64; 2],
}

impl Places {
    pub fn survey(
        tape: &Tape,
        partition: &[SortColumn],
        order: &[SortColumn],
        stash: &Arc<Stash>,
    ) -> Result<Places> {
        let mut changes = [partition, order]
            .map(|keys| Changes::new(keys.iter().map(|key| (key.position, key.ty.collation()))));
        let (mut chunks, mut firsts) = (Vec::new(), Vec::new());
        for index in 0..tape.chunks() {
            let (held, first_row) = (tape.load(index)?, tape.rows_of(index).start);
            let [partitions, peers] = changes.each_mut().map(|it| it.next(&held.chunk));
            let level = |(partition, peers)| {
                if partition {
                    PARTITION
                } else {
                    i8::from(peers)
                }
            };
            let mut levels: Vec<i8> = partitions.into_iter().zip(peers).map(level).collect();
            if index == 0 {
                levels[0] = PARTITION;
            }
            let first = |least| levels.iter().position(|&level| level >= least);
            firsts.push([PEERS, PARTITION].map(|least| Some(first_row + first(least)? as u64)));
            let rows = Chunk::new(vec![Flat::from(levels).into()], held.chunk.rows());
            chunks.push(Breaks {
                rows: stash.keep_aside(&rows)?,
                first_row,
                following: [0; 2],
            });
        }
        let mut following = [tape.rows(); 2];
        for (chunk, firsts) in chunks.iter_mut().zip(firsts).rev() {
            chunk.following = following;
            following = [0, 1].map(|kind| firsts[kind].unwrap_or(following[kind]));
        }
        Ok(Places {
            chunks: chunks.into_iter(),
            latest: Place::default(),
        })
    }

    pub fn next_chunk(&mut self) -> Result<Option<Vec<Place>>> {
        let Some(breaks) = self.chunks.next() else {
            return Ok(None);
        };
        let levels = breaks.rows.load()?[0].chunk.columns()[0].to_flat();
        let levels = levels.values().exact::<i8>();
        let begin = |(row, &level)| self.begin(row, level);
        let mut places: Vec<Place> = (breaks.first_row..).zip(&*levels).map(begin).collect();
        let [mut peers_end, mut partition_end] = breaks.following;
        for (place, &level) in places.iter_mut().zip(&*levels).rev() {
            (place.peers.end, place.partition.end) = (peers_end, partition_end);
            peers_end = if level >= PEERS { place.row } else { peers_end };
            partition_end = if level == PARTITION {
                place.row
            } else {
                partition_end
            };
        }
        Ok(Some(places))
    }

    /// The next row's place, but for the ends.
    fn begin(&mut self, row: u64, level: i8) -> Place {
        let place = &mut self.latest;
        place.row = row;
        if level >= PEERS {
            (place.peers.start, place.sets_before) = (row, place.sets_before + 1);
        }
        if level == PARTITION {
            (place.partition.start, place.sets_before) = (row, 0);
        }
        place.clone()
    }
}
