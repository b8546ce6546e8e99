//! An aggregate's states over spans of a tape's rows.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use porpoise_functions::aggregate::{Accumulator, AggregateCall};
use porpoise_memory::{Pool, Reservation};
use porpoise_types::Result;
use porpoise_vector::Flat;

use super::tape::{Page, Reader};

/// A span of this many whole chunks is put together from their totals.
const LONG_SPAN: usize = 4;
/// Rows go to the accumulator in batches of about this many.
const BATCH_ROWS: usize = 8192;

/// Rows to add to a group.
pub struct Span {
    pub rows: Range<u64>,
    pub group: u32,
}

/// An accumulator whose memory is reserved.
pub struct Groups {
    pub accumulator: Box<dyn Accumulator>,
    memory: Reservation,
}

/// Columns of states, with a row for each group.
pub struct States {
    pub columns: Vec<Flat>,
    _memory: Reservation,
}

impl Groups {
    pub fn settle(&mut self) -> Result<()> {
        self.memory.resize(self.accumulator.bytes())
    }

    pub fn merge(&mut self, groups: &[u32], states: &States, rows: &[u32]) -> Result<()> {
        let picked: Vec<Flat> = states.columns.iter().map(|it| it.take(rows)).collect();
        self.accumulator.merge(groups, &picked)?;
        self.settle()
    }

    pub fn into_states(self) -> States {
        States {
            columns: self.accumulator.into_states(),
            _memory: self.memory,
        }
    }
}

pub struct Spans {
    pub call: AggregateCall,
    args: Reader,
    pool: Pool,
    pub memo: Memo,
}

/// The states that have been worked out. Its copies share them.
#[derive(Clone, Default)]
pub struct Memo {
    /// That of each chunk, once a long span has needed them.
    totals: Arc<OnceLock<Result<States>>>,
    /// Rows whose state is the one with this number. A span that begins with them need not read
    /// them again.
    pub known: Option<(Range<u64>, Arc<States>, u32)>,
}

/// Rows of one page, on their way to their groups.
#[derive(Default)]
struct Pending {
    page: Option<Arc<Page>>,
    rows: Vec<u32>,
    groups: Vec<u32>,
}

impl Spans {
    pub fn new(call: AggregateCall, args: Reader, pool: Pool, memo: Memo) -> Spans {
        Spans {
            call,
            args,
            pool,
            memo,
        }
    }

    pub fn groups(&self, count: usize) -> Groups {
        let mut accumulator = self.call.accumulator();
        accumulator.grow(count);
        Groups {
            accumulator,
            memory: self.pool.reservation(),
        }
    }

    /// Adds each span's rows in order, so that doubles round as they do in MySQL.
    pub fn add_in_order(
        &mut self,
        groups: &mut Groups,
        spans: impl Iterator<Item = Span>,
    ) -> Result<()> {
        let mut pending = Pending::default();
        for Span { mut rows, group } in spans {
            if let Some((known, states, at)) = &self.memo.known
                && known.start == rows.start
                && known.end <= rows.end
            {
                groups.merge(&[group], states, &[*at])?;
                rows.start = known.end;
            }
            while !rows.is_empty() {
                rows.start = pending.add(self.args.page(rows.start)?, &rows, group, groups)?;
            }
        }
        pending.flush(groups)
    }

    /// Adds each span's rows in time that hardly grows with its length.
    pub fn add_quickly(&mut self, groups: &mut Groups, spans: Vec<Span>) -> Result<()> {
        let (tape, mut short) = (self.args.tape.clone(), Vec::new());
        for Span { rows, group } in spans {
            let is_long = rows.end - rows.start >= LONG_SPAN as u64 * tape.rows_of(0).end;
            let whole = is_long.then(|| tape.chunks_within(&rows));
            let Some(whole) = whole.filter(|whole| whole.len() >= LONG_SPAN) else {
                short.push(Span { rows, group });
                continue;
            };
            let chunks: Vec<u32> = whole.clone().map(|chunk| chunk as u32).collect();
            let totals = self.memo.totals.clone();
            let totals = totals.get_or_init(|| self.totals()).as_ref();
            groups.merge(
                &vec![group; chunks.len()],
                totals.map_err(Clone::clone)?,
                &chunks,
            )?;
            let ends = [
                rows.start..tape.rows_of(whole.start).start,
                tape.rows_of(whole.end - 1).end..rows.end,
            ];
            short.extend(ends.map(|rows| Span { rows, group }));
        }
        self.add_in_order(groups, short.into_iter())
    }

    fn totals(&mut self) -> Result<States> {
        let tape = self.args.tape.clone();
        let mut groups = self.groups(tape.chunks());
        let spans = (0..tape.chunks()).map(|chunk| Span {
            rows: tape.rows_of(chunk),
            group: chunk as u32,
        });
        // What is known depends on which worker asks first, and could change how a sum rounds.
        let known = self.memo.known.take();
        self.add_in_order(&mut groups, spans)?;
        self.memo.known = known;
        Ok(groups.into_states())
    }
}

impl Pending {
    /// Takes those of `rows` that are on `page`, and gives the row after them.
    #[inline]
    fn add(
        &mut self,
        page: &Arc<Page>,
        rows: &Range<u64>,
        group: u32,
        groups: &mut Groups,
    ) -> Result<u64> {
        if self.rows.len() >= BATCH_ROWS
            || !self.page.as_ref().is_some_and(|it| Arc::ptr_eq(it, page))
        {
            self.flush(groups)?;
            self.page = Some(page.clone());
        }
        let (first, end) = (page.rows.start, rows.end.min(page.rows.end));
        self.rows
            .extend((rows.start - first) as u32..(end - first) as u32);
        self.groups.resize(self.rows.len(), group);
        Ok(end)
    }

    fn flush(&mut self, groups: &mut Groups) -> Result<()> {
        let Some(page) = &self.page else {
            return Ok(());
        };
        groups.memory.pool().control().check()?;
        let args: Vec<Flat> = page.columns.iter().map(|it| it.take(&self.rows)).collect();
        groups.accumulator.update(&self.groups, &args)?;
        self.rows.clear();
        self.groups.clear();
        groups.settle()
    }
}
