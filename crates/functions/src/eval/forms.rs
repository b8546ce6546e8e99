//! AND, OR, CASE and COALESCE, which spare an argument the rows that are already decided.

use std::sync::Arc;

use porpoise_types::{Lane, Result};
use porpoise_vector::{Chunk, Column, Flat, NullBuffer, Strings, selection};

use super::TextMemory;
use super::node::{Input, Node};

/// The most arguments of a CASE or a COALESCE that are all evaluated for all rows.
const MOST_BLENDED: usize = 15;

/// OR, which `decisive = true` decides, or AND, which `false` does.
pub fn connective(decisive: bool, args: &mut [Node], input: Input<'_>) -> Result<Column> {
    let mut decided = vec![false; input.rows()];
    let mut known = None;
    for arg in args {
        // While most rows are open, picking them out costs more than it saves.
        if arg.total && 4 * count(&decided) < 3 * decided.len() {
            let value = arg.evaluate(input)?.to_flat();
            for (decided, decides) in decided.iter_mut().zip(decisions(decisive, &value)) {
                *decided |= decides;
            }
            known = NullBuffer::union(known.as_ref(), value.nulls());
            continue;
        }
        let open = selection::matching(decided.iter().map(|decided| !decided));
        let value = input.within(&open, |input| arg.evaluate(input))?.to_flat();
        for (&row, decides) in open.iter().zip(decisions(decisive, &value)) {
            decided[row as usize] = decides;
        }
        if let Some(nulls) = value.nulls() {
            let mut valid = vec![true; decided.len()];
            (!nulls.inner())
                .set_indices()
                .for_each(|at| valid[open[at] as usize] = false);
            known = NullBuffer::union(known.as_ref(), Some(&valid.into()));
        }
    }
    let nulls = known.map(|known| NullBuffer::new(known.inner() | &decided[..].into()));
    let values = decided.iter().map(|&decided| i8::from(decided == decisive));
    Ok(Flat::new(values.collect::<Vec<_>>(), nulls).into())
}

fn decisions(decisive: bool, value: &Flat) -> Vec<bool> {
    let truth = selection::truth(value);
    let mut decisions: Vec<bool> = truth.iter().map(|&it| (it != 0) == decisive).collect();
    selection::fill_nulls(&mut decisions, value.nulls(), false);
    decisions
}

/// Sums that stay within a byte vectorize best.
fn count(flags: &[bool]) -> usize {
    let sum = |flags: &[bool]| flags.iter().map(|&flag| u8::from(flag)).sum::<u8>();
    flags.chunks(128).map(sum).map(usize::from).sum()
}

pub fn case(lane: Lane, args: &mut [Node], input: Input<'_>) -> Result<Column> {
    if is_worth_blending(args, input)
        && let [branches @ .., otherwise] = args
    {
        let mut results = otherwise.evaluate(input)?.to_flat();
        for [condition, result] in branches.as_chunks_mut().0.iter_mut().rev() {
            let mask = selection::true_bits(&condition.evaluate(input)?.to_flat());
            results = results.blend(&mask, &result.evaluate(input)?.to_flat());
        }
        return Ok(results.into());
    }
    let mut results = Patchwork::new(input.rows());
    let mut open = selection::all(input.rows());
    for branch in args.chunks_mut(2) {
        let (rows, result) = match branch {
            [condition, result] => {
                let chosen = input.within(&open, |input| condition.select(input))?;
                (extract(&mut open, chosen), result)
            }
            otherwise => (std::mem::take(&mut open), &mut otherwise[0]),
        };
        results.add(&rows, input.within(&rows, |input| result.evaluate(input))?);
    }
    results.finish(lane, input.memory)
}

pub fn coalesce(lane: Lane, args: &mut [Node], input: Input<'_>) -> Result<Column> {
    if is_worth_blending(args, input)
        && let [first, rest @ ..] = args
    {
        let mut results = first.evaluate(input)?.to_flat();
        for arg in rest {
            let Some(nulls) = results.nulls() else { break };
            results = arg
                .evaluate(input)?
                .to_flat()
                .blend(nulls.inner(), &results);
        }
        return Ok(results.into());
    }
    let mut results = Patchwork::new(input.rows());
    let mut open = selection::all(input.rows());
    for arg in args {
        let value = input.within(&open, |input| arg.evaluate(input))?;
        results.add(&open, value.clone());
        let value = value.to_flat();
        let Some(nulls) = value.nulls() else { break };
        open = selection::compose(&open, selection::matching(nulls.iter().map(|valid| !valid)));
    }
    results.finish(lane, input.memory)
}

/// Whether evaluating every argument for every row is harmless, and quicker than parting the rows.
fn is_worth_blending(args: &[Node], input: Input<'_>) -> bool {
    input.context.fast_paths
        && args.len() <= MOST_BLENDED
        && args.iter().all(|arg| arg.total && arg.is_numeric)
}

pub fn with(position: usize, args: &mut [Node], input: Input<'_>) -> Result<Column> {
    let mut columns: Vec<_> = (0..position).map(|at| input.column(at)).collect();
    columns.push(args[0].evaluate(input)?);
    let chunk = Chunk::new(columns, input.rows());
    args[1].evaluate(Input::whole(&chunk, input.context, input.memory))
}

/// Removes from `rows` those at the ascending positions `chosen`, and returns them.
fn extract(rows: &mut Vec<u32>, chosen: Vec<u32>) -> Vec<u32> {
    let mut stays = vec![true; rows.len()];
    chosen
        .iter()
        .for_each(|&position| stays[position as usize] = false);
    let extracted = selection::compose(rows, chosen);
    *rows = selection::compose(rows, selection::matching(stays.into_iter()));
    extracted
}

/// A column put together from pieces that each cover some rows. A later piece wins.
struct Patchwork {
    pieces: Vec<Flat>,
    /// For each row, its position among the pieces laid end to end.
    origins: Vec<u32>,
    length: u32,
}

impl Patchwork {
    fn new(rows: usize) -> Patchwork {
        Patchwork {
            pieces: Vec::new(),
            origins: vec![0; rows],
            length: 0,
        }
    }

    fn add(&mut self, rows: &[u32], values: Column) {
        let places = (0..).zip(rows.iter().map(|&row| row as usize));
        let (origins, first) = (&mut self.origins, self.length);
        let piece = match values {
            Column::Constant { value, .. } => {
                places.for_each(|(_, row)| origins[row] = first);
                Flat::clone(&value)
            }
            Column::Dictionary(it) if it.entries.len() < rows.len() => {
                places.for_each(|(at, row)| origins[row] = first + it.codes[at as usize]);
                Flat::clone(&it.entries)
            }
            values => {
                places.for_each(|(at, row)| origins[row] = first + at);
                values.to_flat()
            }
        };
        self.length += piece.len() as u32;
        self.pieces.push(piece);
    }

    fn finish(self, lane: Lane, memory: &TextMemory) -> Result<Column> {
        let all = match &self.pieces[..] {
            [only] => only.clone(),
            pieces => {
                if lane == Lane::Bytes {
                    let texts = pieces.iter().map(|piece| piece.values().strings());
                    memory.reserve(texts.map(Strings::text_bytes).sum())?;
                }
                Flat::concat(lane, pieces)
            }
        };
        // Labels are mostly constants or coded, and are then grouped and sorted by their codes.
        Ok(
            match lane == Lane::Bytes && 2 * all.len() <= self.origins.len() {
                true => Column::dictionary(self.origins, Arc::new(all)),
                false => all.take(&self.origins).into(),
            },
        )
    }
}
