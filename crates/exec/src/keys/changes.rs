//! Finding where the key changes in sorted rows.

use porpoise_types::Collation;
use porpoise_vector::{Chunk, Column, selection};

use super::find_differences;

/// Takes the rows a chunk at a time.
pub struct Changes {
    positions: Vec<usize>,
    collations: Vec<Collation>,
    /// The key of the last row.
    latest: Chunk,
}

impl Changes {
    pub fn new(keys: impl Iterator<Item = (usize, Collation)>) -> Changes {
        let (positions, collations) = keys.unzip();
        Changes {
            positions,
            collations,
            latest: Chunk::default(),
        }
    }

    pub fn has_keys(&self) -> bool {
        !self.positions.is_empty()
    }

    /// For each row, of which there is at least one, whether its key differs from the one before.
    pub fn next(&mut self, chunk: &Chunk) -> Vec<bool> {
        let (keys, last) = (chunk.project(&self.positions), chunk.rows() - 1);
        let earlier = std::mem::replace(&mut self.latest, keys.take(&[last as u32]).compact());
        let mut changes = vec![false; keys.rows()];
        let (first, rest) = changes.split_at_mut(1);
        for (position, &collation) in self.collations.iter().enumerate() {
            let column = &keys.columns()[position];
            if let Some(earlier) = earlier.columns().get(position) {
                let own = column.slice(0, 1).to_flat();
                find_differences(&earlier.to_flat(), &own, collation, first);
            }
            find_changes(column, collation, rest);
        }
        changes
    }
}

/// Sets `changes` at the rows that differ from the next.
fn find_changes(column: &Column, collation: Collation, changes: &mut [bool]) {
    let [own, next] = [0, 1].map(|start| column.slice(start, changes.len()));
    let Column::Dictionary(dictionary) = column else {
        return find_differences(&own.to_flat(), &next.to_flat(), collation, changes);
    };
    // Two entries may yet be equal.
    let doubts = selection::matching(dictionary.codes.windows(2).map(|it| it[0] != it[1]));
    let [own, next] = [own, next].map(|it| it.take(&doubts).to_flat());
    let mut different = vec![false; doubts.len()];
    find_differences(&own, &next, collation, &mut different);
    for (row, differs) in doubts.into_iter().zip(different) {
        changes[row as usize] |= differs;
    }
}
