//! Merging runs until they are few enough to be read side by side.
//!
//! Where a key range ends, it reads a block of each run that it only partly needs. The sum of the
//! runs' block sizes is their *edge*. A range has to be larger than that, and to fit in memory.

use porpoise_memory::Reclaim;
use porpoise_types::Result;
use rayon::prelude::*;

use super::ranges::SortedRanges;
use super::run::{Piece, Run};
use super::task::Task;

/// Merged runs are few, so their blocks can be larger and their indexes smaller.
const BLOCKS_PER_PIECE: usize = 64;
/// A group's edge is this many times less than is allowed, so that little is read twice.
const GROUP_MARGIN: usize = 4;
/// Runs in memory need no merging. Should they be spilled later, that frees far more than their
/// edge takes, if that is at most one part in this many.
const RESIDENT_SHARE: usize = 128;

pub(super) fn edge(runs: &[Run]) -> usize {
    runs.iter().map(Run::heaviest_block).sum()
}

pub(super) fn allowed_edge(task: &Task) -> usize {
    task.sizes.work_bytes + task.stash.reclaimable() / RESIDENT_SHARE
}

/// Merges in as many passes as it takes. Only neighbours are merged, which keeps the sort stable.
pub(super) fn reduce(mut runs: Vec<Run>, task: &Task) -> Result<Vec<Run>> {
    while runs.len() > 2 && edge(&runs) > allowed_edge(task) {
        let groups = group(runs, task.sizes.work_bytes / GROUP_MARGIN);
        let merged = groups.into_par_iter().map(|group| merge(group, task));
        runs = merged.collect::<Result<_>>()?;
    }
    Ok(runs)
}

fn group(runs: Vec<Run>, most_edge: usize) -> Vec<Vec<Run>> {
    let mut groups: Vec<Vec<Run>> = Vec::new();
    for run in runs {
        match groups.last_mut() {
            Some(group) if group.len() < 2 || edge(group) + run.heaviest_block() <= most_edge => {
                group.push(run);
            }
            _ => groups.push(vec![run]),
        }
    }
    groups
}

fn merge(mut group: Vec<Run>, task: &Task) -> Result<Run> {
    if group.len() == 1 {
        return Ok(group.remove(0));
    }
    let sorted = SortedRanges::new(group, Vec::new(), task.clone())?;
    let ranges = (0..sorted.ranges()).into_par_iter();
    let pieces = ranges.map(|range| sorted.read_piece(range, BLOCKS_PER_PIECE));
    Ok(Run::from_iter(pieces.collect::<Result<Vec<Piece>>>()?))
}
