//! The second round of a sort: reading the same key range from every run, and sorting it.

use std::cmp::Ordering;
use std::ops::Range;

use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::batch::Batch;
use super::key::{SortColumn, compare_rows, key_columns};
use super::run::{BLOCKS_PER_UNIT, Piece, Run};
use super::slices::Slices;
use super::splitters::{self, Splitter};
use super::task::Task;
use crate::spill::{Held, Kept};

/// The result of a sort, as ranges that can be read in any order and at the same time.
pub struct SortedRanges {
    /// In scan order.
    runs: Vec<Run>,
    splitters: Vec<Splitter>,
    /// How many ranges start within the limit, and how many rows of the last are within it.
    wanted: (usize, usize),
    group_keys: usize,
    row_weight: usize,
    most_pile_bytes: usize,
    output: Vec<usize>,
    task: Task,
    _memory: Reservation,
}

/// Takes a range's rows, the keys by which they are yet to be sorted, and a limit.
type Finish<'a, R> = &'a dyn Fn(&Batch, &[SortColumn], usize) -> Result<Vec<R>>;

/// A splitter with its row at hand.
struct Bound<'a> {
    splitter: &'a Splitter,
    row: Chunk,
}

impl SortedRanges {
    pub(super) fn new(runs: Vec<Run>, output: Vec<usize>, task: Task) -> Result<SortedRanges> {
        SortedRanges::in_groups(runs, 0, output, task)
    }

    pub(super) fn in_groups(
        runs: Vec<Run>,
        group_keys: usize,
        output: Vec<usize>,
        task: Task,
    ) -> Result<SortedRanges> {
        let mut memory = task.pool().reservation();
        let splitters = splitters::choose(&runs, group_keys, &task, &mut memory)?;
        let mut sorted = SortedRanges {
            row_weight: splitters::row_weight(&runs),
            runs,
            wanted: (splitters.len(), usize::MAX),
            splitters,
            group_keys,
            most_pile_bytes: task.range_bytes() + task.range_bytes() / 2,
            output,
            task,
            _memory: memory,
        };
        if sorted.runs.iter().map(Run::rows).sum::<usize>() > sorted.task.limit {
            sorted.wanted = sorted.find_limit()?;
        }
        Ok(sorted)
    }

    pub fn ranges(&self) -> usize {
        self.wanted.0
    }

    /// The ranges, put together so that rows with the same group keys are not parted.
    pub fn whole_groups(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let lists = self.splitters[..self.ranges()].chunk_by(|_, next| !next.starts_group);
        let numbers = lists.map(|list| {
            end += list.len();
            end - list.len()..end
        });
        numbers.collect()
    }

    /// The rows of one range, which all follow those of the ranges before it, as chunks of
    /// bounded rows and bytes.
    pub fn read(&self, range: usize) -> Result<Vec<Kept>> {
        self.sort(range, &|batch, keys, limit| {
            batch.to_output(keys, &self.output, limit, &self.task)
        })
    }

    /// One range as pieces of a longer run.
    pub(super) fn read_pieces(&self, range: usize, blocks: usize) -> Result<Vec<Piece>> {
        self.sort(range, &|batch, keys, limit| {
            Ok(vec![batch.to_piece(keys, limit, blocks, &self.task)?])
        })
    }

    fn sort<R>(&self, range: usize, finish: Finish<'_, R>) -> Result<Vec<R>> {
        let limit = match self.wanted {
            (ranges, last_rows) if range + 1 == ranges => last_rows,
            _ => usize::MAX,
        };
        let (mut runs, last) = self.load(range, limit)?;
        if runs.is_empty() {
            let (batch, keys, _memory) = last.finish(&self.task.keys);
            return finish(&batch, keys, limit);
        }
        runs.push(self.set_aside(last, limit)?);
        let task = Task {
            limit,
            ..self.task.clone()
        };
        let mut inner = SortedRanges::new(runs, Vec::new(), task)?;
        inner.most_pile_bytes = usize::MAX;
        let mut results = Vec::new();
        for range in 0..inner.ranges() {
            results.extend(inner.sort(range, finish)?);
        }
        Ok(results)
    }

    /// The slices of a range end to end. The indexes give its weight only to within the runs'
    /// edge; if it is too heavy to hold, all but the last part of it come as sorted runs.
    fn load(&self, range: usize, limit: usize) -> Result<(Vec<Run>, Slices)> {
        let (low, high) = (self.bound(range)?, self.bound(range + 1)?);
        let doubts = |number| [&low, &high].map(|bound| self.doubt(number, bound));
        let doubts: Vec<[Range<usize>; 2]> = (0..self.runs.len()).map(doubts).collect();
        let bytes = self.splitters[range].weight;
        let rows = bytes / self.row_weight;
        let fresh = || Slices::with_room(rows + rows / 8, bytes, self.task.pool());

        let (mut runs, mut slices) = (Vec::new(), fresh()?);
        for (number, [start, end]) in doubts.into_iter().enumerate() {
            let mut at = start.start;
            for part in self.runs[number].load(start.start..end.end)? {
                let rows = part.chunk.rows();
                let cut = |doubt: &Range<usize>, bound: &Option<Bound<'_>>| {
                    let within = |row: usize| row.saturating_sub(at).min(rows);
                    let doubt = within(doubt.start)..within(doubt.end);
                    self.search(number, &part.chunk, doubt, bound)
                };
                let wanted = cut(&start, &low)..cut(&end, &high);
                at += rows;
                if wanted.is_empty() {
                    continue;
                }
                if slices.exceeds(self.most_pile_bytes) {
                    runs.push(self.set_aside(slices, limit)?);
                    slices = fresh()?;
                }
                slices.push(&part.slice(wanted).chunk)?;
            }
        }
        Ok((runs, slices))
    }

    fn set_aside(&self, slices: Slices, limit: usize) -> Result<Run> {
        let (batch, keys, _memory) = slices.finish(&self.task.keys);
        let piece = batch.to_piece(keys, limit, BLOCKS_PER_UNIT, &self.task)?;
        Ok(Run::from_iter([piece]))
    }

    /// Where a range starts. `None` is the end of all rows.
    fn bound(&self, range: usize) -> Result<Option<Bound<'_>>> {
        let Some(splitter) = self.splitters.get(range) else {
            return Ok(None);
        };
        let run = &self.runs[splitter.run];
        let row = run.row_of_mark(splitter.marks_before[splitter.run] as usize);
        let keys: Vec<usize> = (0..key_columns(&self.task.keys)).collect();
        let copy = |part: Held| part.chunk.project(&keys).take(&[0]).compact();
        let row = run.load(row..row + 1)?.pop().map(copy);
        Ok(row.map(|row| Bound { splitter, row }))
    }

    /// The rows of a run that may lie on either side of `bound`, for all that the index says.
    /// They are between two marks, and so in one block.
    fn doubt(&self, number: usize, bound: &Option<Bound<'_>>) -> Range<usize> {
        let run = &self.runs[number];
        let Some(Bound { splitter, .. }) = bound else {
            return run.rows()..run.rows();
        };
        let mark = splitter.marks_before[number] as usize;
        if mark == run.marks() {
            return run.rows()..run.rows();
        }
        let end = run.row_of_mark(mark);
        if mark == 0 || (number == splitter.run && !splitter.starts_group) {
            end..end
        } else {
            run.row_of_mark(mark - 1) + 1..end
        }
    }

    /// The first of `rows`, in a part of run `number`, that does not come before `bound`.
    fn search(
        &self,
        number: usize,
        part: &Chunk,
        rows: Range<usize>,
        bound: &Option<Bound<'_>>,
    ) -> usize {
        let Some(bound) = bound else {
            return rows.end;
        };
        let (keys, on_tie) = match bound.splitter.starts_group {
            true => (&self.task.keys[..self.group_keys], Ordering::Greater),
            false => (&self.task.keys[..], number.cmp(&bound.splitter.run)),
        };
        let (mut low, mut high) = (rows.start, rows.end);
        while low < high {
            let middle = low.midpoint(high);
            let order = compare_rows(keys, (part, middle), (&bound.row, 0));
            if order.then(on_tie).is_lt() {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// Searches for the range that the limit falls in, since each probe reads blocks.
    fn find_limit(&self) -> Result<(usize, usize)> {
        let (mut low, mut high, mut rows_before) = (0, self.splitters.len(), 0);
        while low + 1 < high {
            let middle = low.midpoint(high);
            match self.rows_before(middle)? {
                rows if rows < self.task.limit => (low, rows_before) = (middle, rows),
                _ => high = middle,
            }
        }
        Ok((high, self.task.limit - rows_before))
    }

    fn rows_before(&self, range: usize) -> Result<usize> {
        let (bound, mut total) = (self.bound(range)?, 0);
        for (number, run) in self.runs.iter().enumerate() {
            let doubt = self.doubt(number, &bound);
            total += doubt.start;
            for part in run.load(doubt)? {
                total += self.search(number, &part.chunk, 0..part.chunk.rows(), &bound);
            }
        }
        Ok(total)
    }
}
