//! The second round of a sort: reading the same key range from every run, and sorting it.

use std::ops::Range;

use porpoise_memory::Reservation;
use porpoise_types::Result;
use porpoise_vector::Chunk;

use super::batch::Batch;
use super::columns::weight;
use super::key::{SortColumn, compare_rows, key_columns};
use super::pile::Pile;
use super::run::{Piece, Run};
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
    output: Vec<usize>,
    task: Task,
    _memory: Reservation,
}

/// A splitter with its row at hand.
struct Bound<'a> {
    splitter: &'a Splitter,
    row: Chunk,
}

impl SortedRanges {
    pub(super) fn new(runs: Vec<Run>, output: Vec<usize>, task: Task) -> Result<SortedRanges> {
        let mut memory = task.pool().reservation();
        let splitters = splitters::choose(&runs, &task, &mut memory)?;
        let mut sorted = SortedRanges {
            runs,
            wanted: (splitters.len(), usize::MAX),
            splitters,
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

    /// The rows of one range, which all follow those of the ranges before it, as chunks of
    /// bounded rows and bytes.
    pub fn read(&self, range: usize) -> Result<Vec<Kept>> {
        self.sort(range, |batch, keys, limit| {
            batch.to_output(keys, &self.output, limit, &self.task)
        })
    }

    /// One range as a piece of a longer run.
    pub(super) fn read_piece(&self, range: usize, blocks: usize) -> Result<Piece> {
        self.sort(range, |batch, keys, limit| {
            batch.to_piece(keys, limit, blocks, &self.task)
        })
    }

    /// Gives `finish` a range's rows, the keys by which they are yet to be sorted, and a limit.
    fn sort<R>(
        &self,
        range: usize,
        finish: impl FnOnce(&Batch, &[SortColumn], usize) -> Result<R>,
    ) -> Result<R> {
        let mut memory = self.task.pool().reservation();
        let (rows, seams) = self.load(range, &mut memory)?;
        let keys = &self.task.keys[..];
        // With presorted input or a repeated key, the slices are in order as they stand.
        let follows = |&seam: &usize| compare_rows(keys, (&rows, seam - 1), (&rows, seam)).is_le();
        let in_order = seams.iter().all(follows);
        let batch = Batch::from_iter([rows]);
        let (ranges, last_rows) = self.wanted;
        let limit = if range + 1 == ranges {
            last_rows
        } else {
            usize::MAX
        };
        finish(&batch, if in_order { &[] } else { keys }, limit)
    }

    /// The slices of a range end to end, and the rows at which all but the first start.
    fn load(&self, range: usize, memory: &mut Reservation) -> Result<(Chunk, Vec<usize>)> {
        let (low, high) = (self.bound(range)?, self.bound(range + 1)?);
        let doubts = |number| [&low, &high].map(|bound| self.doubt(number, bound));
        let doubts: Vec<[Range<usize>; 2]> = (0..self.runs.len()).map(doubts).collect();
        // The rows in doubt at the start are about as many as those at the end that stay out.
        let likely = doubts.iter().map(|[start, end]| end.end - start.end);
        let rows = likely.sum::<usize>();
        let bytes = self.splitters[range].weight;
        memory.grow(bytes)?;

        let mut pile = Pile::with_room(rows + rows / 8, bytes);
        let (mut seams, mut filled) = (Vec::new(), 0);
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
                if !wanted.is_empty() {
                    let slice = part.slice(wanted);
                    filled += weight(&slice.chunk);
                    memory.resize(filled.max(bytes))?;
                    seams.extend(Some(pile.rows()).filter(|&rows| rows > 0));
                    pile.push(&slice.chunk);
                }
            }
        }
        Ok((pile.finish(), seams))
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
        if mark == 0 || number == splitter.run {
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
        let (mut low, mut high) = (rows.start, rows.end);
        while low < high {
            let middle = low.midpoint(high);
            let order = compare_rows(&self.task.keys, (part, middle), (&bound.row, 0));
            if order.then(number.cmp(&bound.splitter.run)).is_lt() {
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
