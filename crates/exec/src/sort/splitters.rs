//! Choosing where key ranges start, from the indexes of the runs alone.

use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::{Chunk, Flat};

use super::SortBuffer;
use super::key::key_columns;
use super::merge::edge;
use super::run::{LEAST_BLOCK_ROWS, Run};
use super::task::Task;
use crate::spill::Content;

/// The first row of a range, which is a mark of one run. Among equal keys, earlier runs come
/// first, so a repeated key can span many ranges.
pub(super) struct Splitter {
    pub run: usize,
    /// For each run, how many of its marks come before this row.
    pub marks_before: Vec<u32>,
    /// About what the range weighs.
    pub weight: usize,
}

/// A splitter for each range in order, of about equal weight. `memory` grows to cover them.
pub(super) fn choose(runs: &[Run], task: &Task, memory: &mut Reservation) -> Result<Vec<Splitter>> {
    let wanted = range_weight(runs, task);
    let (mut splitters, mut marks_before) = (Vec::<Splitter>::new(), vec![0; runs.len()]);
    let mut marks = 0;
    visit_marks(runs, task, &mut |run, weight| {
        match splitters.last_mut() {
            // A range may become a piece of a merged run, which must have more rows than marks.
            Some(last) if last.weight < wanted || marks < LEAST_BLOCK_ROWS => last.weight += weight,
            _ => {
                memory.grow(size_of::<Splitter>() + size_of_val(&marks_before[..]))?;
                let marks_before = marks_before.clone();
                splitters.push(Splitter {
                    run,
                    marks_before,
                    weight,
                });
                marks = 0;
            }
        }
        marks_before[run] += 1;
        marks += 1;
        Ok(())
    })?;
    Ok(splitters)
}

pub(super) fn row_weight(runs: &[Run]) -> usize {
    let rows: usize = runs.iter().map(Run::rows).sum();
    (runs.iter().map(Run::weight).sum::<usize>() / rows.max(1)).max(1)
}

/// Ranges fit the cache until there are so many runs that their edges would outweigh them.
fn range_weight(runs: &[Run], task: &Task) -> usize {
    let cached = (row_weight(runs) * task.sizes.morsel_rows).min(task.sizes.work_bytes) / 2;
    cached.max((3 * edge(runs)).min(task.range_bytes()))
}

/// Gives the run and weight of every mark in order. The marks of several runs go through a sort
/// of their own, so they too can spill; that has fewer rows than this one, and so it ends.
fn visit_marks(
    runs: &[Run],
    task: &Task,
    visit: &mut dyn FnMut(usize, usize) -> Result<()>,
) -> Result<()> {
    if runs.is_empty() {
        return Ok(());
    }
    let weights = key_columns(&task.keys);
    if let [run] = runs {
        for index in run.indexes() {
            for part in index.load()? {
                numbers(&part.chunk, weights).try_for_each(|weight| visit(0, weight))?;
            }
        }
        return Ok(());
    }

    let unlimited = Task {
        limit: usize::MAX,
        content: Content::Other,
        ..task.clone()
    };
    let marks = SortBuffer::for_task(unlimited, vec![weights + 1, weights]);
    for (number, run) in (0_i32..).zip(runs) {
        for index in run.indexes() {
            for mut part in index.load()? {
                let rows = part.chunk.rows();
                part.chunk.push(Flat::from(vec![number; rows]).into());
                marks.add_input(0, &part.chunk)?;
            }
        }
    }
    let sorted = marks.no_more_input()?;
    for range in 0..sorted.ranges() {
        for kept in sorted.read(range)? {
            for part in kept.load()? {
                let mut marks = numbers(&part.chunk, 0).zip(numbers(&part.chunk, 1));
                marks.try_for_each(|(run, weight)| visit(run, weight))?;
            }
        }
    }
    Ok(())
}

fn numbers(chunk: &Chunk, position: usize) -> impl Iterator<Item = usize> {
    let flat = chunk.columns()[position].to_flat();
    let numbers = flat.values().exact::<i64>().into_owned();
    numbers.into_iter().map(|number| number as usize)
}
