//! A build side in memory, and the assembly of output rows from it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use porpoise_memory::Reservation;
use porpoise_types::{Lane, Result};
use porpoise_vector::{Chunk, Column, Dictionary, Flat, NullBuffer, Values, selection};

use super::keys::blocks;
use super::spec::{FALSE, TRUE, UNKNOWN};
use super::table::{JoinTable, Pairs};
use super::{JoinSpec, Origin};
use crate::parallel;
use crate::pipeline::Feed;
use crate::plan::JoinKind;
use crate::rows::RowContainer;
use crate::spill::{Kept, pieces};

/// About what the hash table adds to a row.
const TABLE_BYTES_PER_ROW: usize = 28;

pub struct Built {
    pub spec: Arc<JoinSpec>,
    pub(super) table: JoinTable,
    /// When an outer join pads with the build side, an extra row of NULLs follows the others.
    rows: RowContainer,
    /// For each column that is stored as codes, its entries.
    dictionaries: Vec<Option<Arc<Flat>>>,
    /// Empty unless the spec marks the build side. They start as zero, which is [`FALSE`].
    pub(super) marks: Vec<AtomicU8>,
    pub(super) memory: Reservation,
}

impl Built {
    /// About what `pieces` take once built.
    pub fn cost_of(pieces: &[Kept]) -> usize {
        pieces::flat_bytes(pieces) + pieces::count_rows(pieces) * TABLE_BYTES_PER_ROW
    }

    /// Settles `memory` at what it takes. If that is `shared`, all workers build it.
    pub fn new(
        spec: Arc<JoinSpec>,
        pieces: Vec<Kept>,
        mut memory: Reservation,
        shared: bool,
    ) -> Result<Built> {
        let count = pieces::count_rows(&pieces);
        let loaded = parallel::map_if(shared, &pieces, Kept::load)?;
        drop(pieces);
        let mut chunks: Vec<Chunk> = loaded
            .iter()
            .flatten()
            .map(|held| last_columns(&held.chunk, spec.build_lanes.len()))
            .collect();
        if spec.kind == JoinKind::Left && spec.marks_probe() {
            chunks.push(null_row(&spec));
        }

        let mut lanes = spec.build_lanes.clone();
        let mut dictionaries = vec![None; lanes.len()];
        for position in
            (spec.key_count()..lanes.len()).filter(|&at| spec.build_lanes[at] == Lane::Bytes)
        {
            dictionaries[position] =
                replace_with_codes(&mut chunks, position, spec.sizes.chunk_rows, shared)?;
            lanes[position] = if dictionaries[position].is_some() {
                Lane::Exact
            } else {
                Lane::Bytes
            };
        }
        let mut rows = RowContainer::new(&lanes);
        rows.store(&chunks, &mut memory, shared)?;
        drop((chunks, loaded));

        let entries = dictionaries.iter().flatten().map(|entries| entries.bytes());
        let stored = rows.bytes() + entries.sum::<usize>() + count;
        let keys = parallel::map_if(shared, blocks(count), |block| {
            memory.pool().control().check()?;
            let block = Vec::from_iter(block.start as u32..block.end as u32);
            let keys = (0..spec.key_count()).map(|key| rows.extract(key, &block).into());
            Ok(Chunk::new(keys.collect(), block.len()))
        })?;
        let options = (spec.collations.clone(), spec.null_safe.clone());
        memory.resize(stored)?;
        let table = JoinTable::build(keys, options, &mut memory, shared)?;
        let marks = parallel::zeros(shared, if spec.marks_build() { count } else { 0 });
        Ok(Built {
            marks: marks.into_iter().map(AtomicU8::new).collect(),
            spec,
            table,
            rows,
            dictionaries,
            memory,
        })
    }

    /// One key of all the rows, in blocks.
    pub fn key(&self, key: usize) -> Result<Vec<Flat>> {
        parallel::map(blocks(self.table.rows()), |block| {
            let block = Vec::from_iter(block.start as u32..block.end as u32);
            Ok(self.rows.extract(key, &block))
        })
    }

    fn column(&self, position: usize, rows: &[u32]) -> Column {
        let entries = self.dictionaries[position].as_ref();
        self.rows.extract_coded(position, rows, entries)
    }

    /// The chosen columns of matching rows.
    pub(super) fn gather(&self, columns: &[Origin], probe: &Chunk, pairs: &Pairs) -> Chunk {
        let rows = pairs.probe.len();
        let each_once = rows == probe.rows() && pairs.probe.iter().copied().eq(0..rows as u32);
        let column = |origin: &Origin| match *origin {
            Origin::Probe(at, _) if each_once => probe.columns()[at].clone(),
            Origin::Probe(at, _) => probe.columns()[at].take(&pairs.probe),
            Origin::Build(at) => self.column(at, &pairs.build),
            Origin::Mark => unreachable!("a join that yields pairs has no mark"),
        };
        Chunk::new(columns.iter().map(column).collect(), rows)
    }

    /// The output for left rows whose marks are final. `left` gives a column of the left side,
    /// at some of those rows.
    pub(super) fn marked_rows(
        &self,
        marks: &[u8],
        left: impl Fn(Origin, &[u32]) -> Column,
    ) -> Chunk {
        let rows = match self.spec.kind {
            JoinKind::Mark(_) => selection::all(marks.len()),
            JoinKind::Semi => selection::matching(marks.iter().map(|&mark| mark == TRUE)),
            _ => selection::matching(marks.iter().map(|&mark| mark == FALSE)),
        };
        let column = |origin: &Origin| match origin {
            Origin::Mark => mark_column(marks),
            _ => left(*origin, &rows),
        };
        Chunk::new(self.spec.output.iter().map(column).collect(), rows.len())
    }

    /// The output that is due for some of the build rows once the whole probe side has passed.
    pub(super) fn tail(self: Arc<Self>, rows: Range<usize>) -> impl Iterator<Item = Result<Chunk>> {
        let (step, end) = (self.spec.sizes.chunk_rows, rows.end.min(self.marks.len()));
        (rows.start..end).step_by(step).map(move |start| {
            let marks = &self.marks[start..end.min(start + step)];
            let marks: Vec<u8> = marks.iter().map(|mark| mark.load(Relaxed)).collect();
            Ok(self.marked_rows(&marks, |origin, rows| match origin {
                Origin::Build(at) => self.column(
                    at,
                    &rows
                        .iter()
                        .map(|row| row + start as u32)
                        .collect::<Vec<_>>(),
                ),
                Origin::Probe(_, lane) => Flat::all_null(lane, rows.len()).into(),
                Origin::Mark => unreachable!("the mark is not a column of either side"),
            }))
        })
    }

    /// The whole tail, which has no morsels unless the build side is marked.
    pub fn tail_feed(self: Arc<Self>) -> Feed {
        let (chunk_rows, morsel_rows) =
            (self.spec.sizes.chunk_rows, self.spec.sizes.morsel_rows / 4);
        Feed::generated(
            self.marks.len().div_ceil(morsel_rows),
            chunk_rows,
            move |morsel| {
                self.clone()
                    .tail(morsel * morsel_rows..(morsel + 1) * morsel_rows)
            },
        )
    }
}

/// Leaves out what comes before the keys: the hash, in a partition's pieces.
pub(super) fn last_columns(chunk: &Chunk, count: usize) -> Chunk {
    Chunk::new(
        chunk.columns()[chunk.columns().len() - count..].to_vec(),
        chunk.rows(),
    )
}

/// Its keys are never read, and are not NULL so that those of the other rows need no null bit.
fn null_row(spec: &JoinSpec) -> Chunk {
    let column = |(position, &lane): (usize, &Lane)| match position < spec.key_count() {
        true => Flat::from(Values::zeros(lane, 1)).into(),
        false => Column::Constant {
            value: Arc::new(Flat::all_null(lane, 1)),
            rows: 1,
        },
    };
    Chunk::new(spec.build_lanes.iter().enumerate().map(column).collect(), 1)
}

/// Text that is coded already, or has `few` rows, is stored as codes. Later operators then do
/// their work once for each entry, not for each match.
fn replace_with_codes(
    chunks: &mut [Chunk],
    position: usize,
    few: usize,
    shared: bool,
) -> Result<Option<Arc<Flat>>> {
    let column = |chunk: &Chunk| chunk.columns()[position].clone();
    let mut parts: Vec<Column> = chunks.iter().map(column).collect();
    let mut common = Dictionary::common_entries(Lane::Bytes, &parts);
    if common.is_none() && chunks.iter().map(Chunk::rows).sum::<usize>() <= few {
        let numbered = |part: &Column| {
            Column::dictionary(selection::all(part.len()), Arc::new(part.to_flat()))
        };
        parts = parts.iter().map(numbered).collect();
        common = Dictionary::common_entries(Lane::Bytes, &parts);
    }
    let Some((entries, offsets)) = common else {
        return Ok(None);
    };
    // Each block of a table has its own dictionary, and they mostly hold the same strings.
    let (distinct, places) = entries.distinct_text().unzip();
    let recode = |((chunk, part), offset): ((&mut Chunk, Column), u32)| {
        let mut codes = match &part {
            Column::Dictionary(part) => part.codes.iter().map(|code| code + offset).collect(),
            _ => vec![offset; part.len()],
        };
        if let Some(places) = &places {
            codes = selection::compose(places, codes);
        }
        let mut columns = std::mem::take(chunk).into_columns();
        columns[position] = RowContainer::code_column(&codes);
        *chunk = Chunk::new(columns, part.len());
        Ok(())
    };
    parallel::map_if(shared, chunks.iter_mut().zip(parts).zip(offsets), recode)?;
    Ok(Some(distinct.map_or(entries, Arc::new)))
}

fn mark_column(marks: &[u8]) -> Column {
    let values: Vec<i8> = marks.iter().map(|&mark| i8::from(mark == TRUE)).collect();
    let known: NullBuffer = marks.iter().map(|&mark| mark != UNKNOWN).collect();
    Flat::new(values, Some(known)).into()
}
