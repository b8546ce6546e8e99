//! The result of the partial phase.

use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::{Chunk, Flat};

const PARTITION_BITS: u32 = 6;
pub const PARTITIONS: usize = 1 << PARTITION_BITS;

/// Groups as plain columns.
#[derive(Clone)]
pub struct Piece {
    pub keys: Chunk,
    /// The state columns of each aggregate.
    pub states: Vec<Vec<Flat>>,
}

impl Piece {
    fn with(&self, keys: Chunk, change: impl Fn(&Flat) -> Flat) -> Piece {
        let states = self
            .states
            .iter()
            .map(|columns| columns.iter().map(&change).collect());
        Piece {
            keys,
            states: states.collect(),
        }
    }
}

pub struct Partial {
    piece: Piece,
    layout: Layout,
    _memory: Reservation,
}

enum Layout {
    /// In order of first appearance. Holds the partition of each group.
    Whole(Vec<u8>),
    /// Sorted by partition. Holds where each partition starts, and the end.
    Split(Vec<usize>),
}

impl Partial {
    pub fn new(
        piece: Piece,
        hashes: impl Iterator<Item = u64>,
        mut memory: Reservation,
    ) -> Result<Partial> {
        let states: usize = piece.states.iter().flatten().map(Flat::bytes).sum();
        memory.resize(piece.keys.bytes() + states + piece.keys.rows())?;
        let partitions = hashes
            .map(|hash| (hash >> (64 - PARTITION_BITS)) as u8)
            .collect();
        Ok(Partial {
            piece,
            layout: Layout::Whole(partitions),
            _memory: memory,
        })
    }

    pub fn groups(&self) -> usize {
        self.piece.keys.rows()
    }

    pub fn is_split(&self) -> bool {
        matches!(self.layout, Layout::Split(_))
    }

    /// Sorts the groups by partition, keeping their order within each.
    pub fn split(&mut self) {
        let Layout::Whole(partitions) = &self.layout else {
            return;
        };
        let mut starts = vec![0; PARTITIONS + 1];
        partitions
            .iter()
            .for_each(|&partition| starts[partition as usize + 1] += 1);
        (0..PARTITIONS).for_each(|partition| starts[partition + 1] += starts[partition]);

        let mut ends = starts.clone();
        let mut order = vec![0; partitions.len()];
        for (group, &partition) in (0..).zip(partitions) {
            order[ends[partition as usize]] = group;
            ends[partition as usize] += 1;
        }
        self.piece = self
            .piece
            .with(self.piece.keys.take(&order), |state| state.take(&order));
        self.layout = Layout::Split(starts);
    }

    /// The groups of one partition. Before `split`, all count as the first's.
    pub fn partition(&self, partition: usize) -> Option<Piece> {
        let (start, rows) = match &self.layout {
            Layout::Whole(_) => return (partition == 0).then(|| self.piece.clone()),
            Layout::Split(starts) => (starts[partition], starts[partition + 1] - starts[partition]),
        };
        let slice = |state: &Flat| state.slice(start, rows);
        (rows > 0).then(|| self.piece.with(self.piece.keys.slice(start, rows), slice))
    }
}
