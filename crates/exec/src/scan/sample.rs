//! Estimating how many rows a scan's filters pass, by trying them.

use porpoise_types::Result;
use porpoise_vector::Chunk;
use rayon::prelude::*;

use super::TableScan;
use super::operator::Morsel;
use crate::Engine;
use crate::pipeline::Next;

/// Reading from a block costs at least a page, so the sample is a run of rows from a few.
const SAMPLED_BLOCKS: usize = 2;
const ROWS_PER_BLOCK: usize = 4096;
/// The share of rows that a filter is taken to pass if trying it could fail or warn.
const UNTRIED_SELECTIVITY: f64 = 0.3;

/// The share of the source's `rows` that pass. Zones account for the blocks that they rule out,
/// and the sample for the others.
pub fn estimate_selectivity(mut scan: TableScan, rows: usize, engine: &Engine) -> Result<f64> {
    let live = scan.morsels();
    let live_rows: usize = live.iter().map(|morsel| morsel.rows.len()).sum();
    let untried = scan
        .filters
        .extract_if(.., |filter| !filter.is_movable())
        .count();

    let count = live.len().min(SAMPLED_BLOCKS);
    let sample: Vec<Morsel> = (0..count)
        .map(|index| {
            let Morsel { block, rows } = &live[(2 * index + 1) * live.len() / (2 * count)];
            Morsel {
                block: *block,
                rows: rows.start..rows.end.min(rows.start + ROWS_PER_BLOCK),
            }
        })
        .collect();
    let tried: usize = sample.iter().map(|morsel| morsel.rows.len()).sum();
    let passed: Result<usize> = engine.install(|| {
        sample
            .into_par_iter()
            .map(|morsel| count_rows(&scan, morsel))
            .sum()
    });

    // None in the sample does not mean none at all.
    let sampled = (passed? as f64).max(0.5) / tried.max(1) as f64;
    let live_share = live_rows as f64 / rows.max(1) as f64;
    Ok(live_share * sampled * UNTRIED_SELECTIVITY.powi(untried.min(3) as i32))
}

fn count_rows(scan: &TableScan, morsel: Morsel) -> Result<usize> {
    let mut operator = scan.operator([morsel].into());
    let (mut chunk, mut rows) = (Chunk::default(), 0);
    operator.open(0)?;
    while operator.next(&mut chunk)? == Next::Ready {
        rows += chunk.rows();
    }
    Ok(rows)
}
