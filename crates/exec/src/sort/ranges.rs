//! The second round of a sort: cutting runs into key ranges, and sorting each range.

use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::Chunk;
use rayon::prelude::*;

use super::batch::{Batch, Run};
use super::key::{Layout, SortColumn, compare_rows, key_columns};
use crate::Sizes;

/// What a range of wide rows aims at.
const RANGE_BYTES: usize = 8 << 20;
/// A slice of a run this large repays the search for its ends, however few its rows.
const SLICE_BYTES: usize = 32 << 10;
const SAMPLES_PER_RANGE: usize = 32;

/// The result of a sort, as ranges that can be read in any order and at the same time.
pub struct SortedRanges {
    /// In scan order.
    runs: Vec<Run>,
    /// For each run, the row at which each range starts, and then its length.
    cuts: Vec<Vec<u32>>,
    /// The row of the result at which each wanted range starts.
    starts: Vec<usize>,
    layout: Layout,
    limit: usize,
    memory: Pool,
    _cuts_memory: Reservation,
}

/// The first row of a range. Its place breaks ties, so equal keys can span many ranges.
#[derive(Clone, Copy)]
struct Splitter {
    run: usize,
    row: usize,
}

impl SortedRanges {
    pub(super) fn new(
        mut runs: Vec<Run>,
        layout: Layout,
        limit: usize,
        memory: Pool,
        sizes: Sizes,
    ) -> Result<SortedRanges> {
        runs.retain(|run| !run.chunk().is_empty());
        let splitters = choose_splitters(&runs, &layout.keys, sizes, &memory)?;
        let mut cuts_memory = memory.reservation();
        cuts_memory.grow(runs.len() * (splitters.len() + 2) * size_of::<u32>())?;
        let cuts: Vec<Vec<u32>> = (0..runs.len())
            .into_par_iter()
            .map(|run| cut(&runs, run, &splitters, &layout.keys))
            .collect();

        let ranges = if runs.is_empty() {
            0
        } else {
            splitters.len() + 1
        };
        let starts = (0..ranges)
            .map(|range| cuts.iter().map(|cuts| cuts[range] as usize).sum())
            .take_while(|&start| start < limit)
            .collect();
        Ok(SortedRanges {
            runs,
            cuts,
            starts,
            layout,
            limit,
            memory,
            _cuts_memory: cuts_memory,
        })
    }

    pub fn ranges(&self) -> usize {
        self.starts.len()
    }

    /// The rows of one range, which all follow those of the ranges before it.
    pub fn read(&self, range: usize) -> Result<Run> {
        let slices = self.runs.iter().zip(&self.cuts).filter_map(|(run, cuts)| {
            let (start, end) = (cuts[range] as usize, cuts[range + 1] as usize);
            (start < end).then(|| run.chunk().slice(start, end - start))
        });
        let batch: Batch = slices.collect();
        let Layout { keys, output, .. } = &self.layout;
        let keys = if follow_each_other(batch.chunks(), keys) {
            &[]
        } else {
            &keys[..]
        };
        batch.to_output(keys, output, self.limit - self.starts[range], &self.memory)
    }
}

/// Whether sorted slices are in order as they stand, as with presorted input or a repeated key.
fn follow_each_other(slices: &[Chunk], keys: &[SortColumn]) -> bool {
    slices.is_sorted_by(|a, b| compare_rows(keys, (a, a.rows() - 1), (b, 0)).is_le())
}

/// Ranges fit the cache until there are so many runs that their slices would be tiny.
fn rows_per_range(runs: &[Run], sizes: Sizes) -> usize {
    let rows: usize = runs.iter().map(|run| run.chunk().rows()).sum();
    let row_bytes = (runs.iter().map(Run::bytes).sum::<usize>() / rows).max(1);
    let slice_rows = (sizes.chunk_rows / 16).min(SLICE_BYTES / row_bytes).max(1);
    let range_rows = (sizes.morsel_rows / 2).min(RANGE_BYTES / row_bytes);
    range_rows.max(slice_rows * runs.len())
}

/// Sorts evenly spaced rows of every run, and picks evenly spaced ones of those.
fn choose_splitters(
    runs: &[Run],
    keys: &[SortColumn],
    sizes: Sizes,
    memory: &Pool,
) -> Result<Vec<Splitter>> {
    if runs.len() < 2 {
        return Ok(Vec::new());
    }
    let range_rows = rows_per_range(runs, sizes);
    let stride = range_rows.div_ceil(SAMPLES_PER_RANGE);
    let key_positions: Vec<usize> = (0..key_columns(keys)).collect();
    let (mut places, mut sample) = (Vec::new(), Batch::default());
    for (run, chunk) in runs.iter().map(Run::chunk).enumerate() {
        // Runs of like data would otherwise all offer the same quantiles.
        let first = run * stride / runs.len();
        let rows: Vec<u32> = (first as u32..chunk.rows() as u32)
            .step_by(stride)
            .collect();
        places.extend(rows.iter().map(|&row| Splitter {
            run,
            row: row as usize,
        }));
        sample.push(chunk.project(&key_positions).take(&rows));
    }
    // The first run offers its first row, so the sample is never empty.
    let (order, _) = sample.order(keys, memory)?;
    let picked = order.iter().step_by(range_rows.div_ceil(stride)).skip(1);
    Ok(picked.map(|&index| places[index as usize]).collect())
}

/// Where the ranges start and end in one run.
fn cut(runs: &[Run], run: usize, splitters: &[Splitter], keys: &[SortColumn]) -> Vec<u32> {
    let chunk = runs[run].chunk();
    let step = chunk.rows() / (splitters.len() + 1) + 1;
    let mut cuts = vec![0];
    let mut start = 0;
    for splitter in splitters {
        let bound = (runs[splitter.run].chunk(), splitter.row);
        start = gallop(start, chunk.rows(), step, |row| {
            let place = (run, row).cmp(&(splitter.run, splitter.row));
            compare_rows(keys, (chunk, row), bound).then(place).is_lt()
        });
        cuts.push(start as u32);
    }
    cuts.push(chunk.rows() as u32);
    cuts
}

/// The first of `low..high` that is not `before`, which is likely about `step` past `low`.
fn gallop(
    mut low: usize,
    mut high: usize,
    mut step: usize,
    before: impl Fn(usize) -> bool,
) -> usize {
    while low < high {
        let probe = low + step.min((high - low) / 2);
        if before(probe) {
            low = probe + 1;
            step = high.min(step * 2);
        } else {
            high = probe;
        }
    }
    low
}
