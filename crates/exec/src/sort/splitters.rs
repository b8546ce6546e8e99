//! Choosing where key ranges start, from the indexes of the runs alone.

use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::{Chunk, Flat};

use super::SortBuffer;
use super::key::{SortColumn, compare_rows, key_columns};
use super::merge::edge;
use super::run::{LEAST_BLOCK_ROWS, Run};
use super::task::Task;
use crate::spill::{Content, pieces};

/// The first row of a range, which is a mark of one run. Among equal keys, earlier runs come
/// first, so a repeated key can span many ranges.
pub(super) struct Splitter {
    pub run: usize,
    /// For each run, how many of its marks come before this row.
    pub marks_before: Vec<u32>,
    /// About what the range weighs.
    pub weight: usize,
    /// Whether the range starts earlier, at the first row with the mark's group keys.
    pub starts_group: bool,
}

/// A splitter for each range in order, of about equal weight. `memory` grows to cover them.
/// Where it can, a range starts with a new value of the first `group_keys` keys.
pub(super) fn choose(
    runs: &[Run],
    group_keys: usize,
    task: &Task,
    memory: &mut Reservation,
) -> Result<Vec<Splitter>> {
    let wanted = range_weight(runs, task);
    let (mut splitters, mut marks_before) = (Vec::<Splitter>::new(), vec![0; runs.len()]);
    let mut marks = 0;
    let group_keys = &task.keys[..group_keys];
    visit_marks(runs, group_keys, task, &mut |run, weight, starts_group| {
        let wanted = match starts_group || group_keys.is_empty() {
            true => wanted,
            false => wanted + wanted / 4,
        };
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
                    starts_group,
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

/// Gives the run and weight of every mark in order, and whether it differs in `group_keys` from
/// the one before.
fn visit_marks(
    runs: &[Run],
    group_keys: &[SortColumn],
    task: &Task,
    visit: &mut dyn FnMut(usize, usize, bool) -> Result<()>,
) -> Result<()> {
    let (keys, mut latest) = (key_columns(group_keys), None::<Chunk>);
    sort_marks(runs, keys, task, &mut |marks| {
        for (row, (weight, run)) in numbers(marks, keys)
            .zip(numbers(marks, keys + 1))
            .enumerate()
        {
            let before = match row.checked_sub(1) {
                Some(row) => Some((marks, row)),
                None => latest.as_ref().map(|latest| (latest, 0)),
            };
            let differs = |before| compare_rows(group_keys, before, (marks, row)).is_ne();
            visit(run, weight, before.is_some_and(differs))?;
        }
        latest = Some(marks.slice(marks.rows() - 1, 1).compact());
        Ok(())
    })
}

/// Gives chunks of marks in order: their first `keys` columns, weight and run. The marks of several
/// runs go through a sort of their own, so they too can spill; that has fewer rows, and so it ends.
fn sort_marks(
    runs: &[Run],
    keys: usize,
    task: &Task,
    visit: &mut dyn FnMut(&Chunk) -> Result<()>,
) -> Result<()> {
    let weights = key_columns(&task.keys);
    let output: Vec<usize> = (0..keys).chain([weights, weights + 1]).collect();
    if runs.len() < 2 {
        return read_marks(runs, &mut |marks| visit(&marks.project(&output)));
    }
    let unlimited = Task {
        limit: usize::MAX,
        content: Content::Other,
        ..task.clone()
    };
    let buffer = SortBuffer::for_task(unlimited, output);
    read_marks(runs, &mut |marks| buffer.add_input(0, marks))?;
    let sorted = buffer.no_more_input()?;
    for range in 0..sorted.ranges() {
        for marks in pieces::replay(sorted.read(range)?) {
            visit(&marks?)?;
        }
    }
    Ok(())
}

/// Gives the runs' indexes, each with a further column for the number of its run.
fn read_marks(runs: &[Run], visit: &mut dyn FnMut(&Chunk) -> Result<()>) -> Result<()> {
    for (number, run) in (0_i32..).zip(runs) {
        for marks in pieces::replay(run.indexes().cloned().collect()) {
            let mut marks = marks?;
            marks.push(Flat::from(vec![number; marks.rows()]).into());
            visit(&marks)?;
        }
    }
    Ok(())
}

fn numbers(chunk: &Chunk, position: usize) -> impl Iterator<Item = usize> {
    let flat = chunk.columns()[position].to_flat();
    let numbers = flat.values().exact::<i64>().into_owned();
    numbers.into_iter().map(|number| number as usize)
}
