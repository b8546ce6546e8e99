//! Evaluating once for each dictionary entry instead of once for each row.

use std::sync::Arc;

use porpoise_types::Result;
use porpoise_vector::{Chunk, Column, Dictionary, Flat, selection};

use super::TextMemory;
use super::node::{Input, Node};
use super::recurring::Recurring;

/// Several dictionaries are evaluated for every combination of entries, up to so many.
const MOST_COMBINATIONS: usize = 4096;

/// Wraps a stable subtree that reads few columns.
#[derive(Clone)]
pub struct DictionaryShortcut {
    positions: Vec<usize>,
    /// Reads those columns from a chunk of their own.
    body: Node,
    latest: Option<Memo>,
    recurring: Recurring,
}

#[derive(Clone)]
struct Memo {
    entries: Vec<Arc<Flat>>,
    rows_seen: usize,
    results: Results,
}

#[derive(Clone)]
enum Results {
    Untried,
    Known {
        results: Outcomes,
        _memory: TextMemory,
    },
    /// Some entry fails or warns. No row need have it, so only the rows can tell.
    Flawed,
}

#[derive(Clone)]
struct Outcomes {
    values: Arc<Flat>,
    /// Where the value of each combination is, unless they are all there in order.
    places: Option<Arc<[u32]>>,
}

impl DictionaryShortcut {
    pub fn new(positions: Vec<usize>, body: Node) -> DictionaryShortcut {
        DictionaryShortcut {
            positions,
            body,
            latest: None,
            recurring: Recurring::default(),
        }
    }

    pub fn evaluate(&mut self, input: Input<'_>) -> Result<Column> {
        let chunk = input.chunk.project(&self.positions);
        let coded = self.coded(&chunk, input);
        let input = input.over(coded.as_ref().unwrap_or(&chunk));
        let Some(results) = self.results(input) else {
            return self.body.evaluate(input.over(&chunk));
        };
        let columns: Vec<Column> = (0..self.positions.len())
            .map(|at| input.column(at))
            .collect();
        let mut dictionaries = columns.iter().filter_map(as_dictionary);
        let first = dictionaries.next().map(|first| first.codes.clone());
        let codes = dictionaries.fold(first.unwrap_or_default(), |codes, next| {
            let base = next.entries.len() as u32;
            let combined = codes.iter().zip(&next.codes).map(|(a, b)| a * base + b);
            combined.collect::<Vec<u32>>().into()
        });
        let codes = match results.places {
            Some(places) => selection::compose(&places, codes.to_vec()).into(),
            None => codes,
        };
        Ok(Column::dictionary(codes, results.values))
    }

    /// Work on text is dear enough to be worth numbering a column of integers first.
    fn coded(&mut self, chunk: &Chunk, input: Input<'_>) -> Option<Chunk> {
        // A row that a branch excludes may be dear to evaluate.
        let is_whole = input.rows() == chunk.rows();
        let pays = is_whole && !self.body.is_numeric && input.context.fast_paths;
        match chunk.columns() {
            [Column::Flat(only)] if pays => {
                Some(Chunk::new(vec![self.recurring.encode(only)?], chunk.rows()))
            }
            _ => None,
        }
    }

    /// The body's value for each combination of entries, if that is worth having.
    fn results(&mut self, input: Input<'_>) -> Option<Outcomes> {
        let entries_of = |column| Some(as_dictionary(column)?.entries.clone());
        let entries = input.chunk.columns().iter().map(entries_of);
        let entries: Vec<Arc<Flat>> = entries.collect::<Option<_>>()?;
        let count = entries
            .iter()
            .try_fold(1_usize, |n, it| n.checked_mul(it.len()))?;
        if entries.len() > 1 && count > MOST_COMBINATIONS {
            return None;
        }
        let is_same = |memo: &Memo| {
            memo.entries
                .iter()
                .zip(&entries)
                .all(|(a, b)| Arc::ptr_eq(a, b))
        };
        self.latest.take_if(|memo| !is_same(memo));
        let memo = self.latest.get_or_insert_with(|| Memo {
            entries,
            rows_seen: 0,
            results: Results::Untried,
        });
        // Waiting until as many rows as entries have come keeps a large dictionary with few
        // rows from costing more than twice what the rows alone would.
        memo.rows_seen += input.rows();
        if matches!(memo.results, Results::Untried) && memo.rows_seen >= count {
            let all = combinations(&memo.entries, count);
            memo.results = try_on(&mut self.body, &all, input);
        }
        match &memo.results {
            Results::Known { results, .. } => Some(results.clone()),
            _ => None,
        }
    }
}

fn as_dictionary(column: &Column) -> Option<&Dictionary> {
    match column {
        Column::Dictionary(dictionary) => Some(dictionary),
        _ => None,
    }
}

/// A row for each of the `count` combinations, in which the last column changes fastest.
fn combinations(entries: &[Arc<Flat>], count: usize) -> Chunk {
    if let [only] = entries {
        return Chunk::new(vec![Flat::clone(only).into()], count);
    }
    let mut stride = count;
    let columns = entries.iter().map(|entries| {
        stride /= entries.len();
        let picks = (0..count).map(|row| (row / stride % entries.len()) as u32);
        entries.take(&picks.collect::<Vec<_>>()).into()
    });
    Chunk::new(columns.collect(), count)
}

fn try_on(body: &mut Node, entries: &Chunk, input: Input<'_>) -> Results {
    let (context, memory) = (input.context.for_trial(), input.memory.clone());
    match body.evaluate(Input::whole(entries, &context, &memory)) {
        Ok(values) if context.warnings().1 == 0 => Results::Known {
            results: without_repeats(values.to_flat()),
            _memory: memory,
        },
        _ => Results::Flawed,
    }
}

fn without_repeats(all: Flat) -> Outcomes {
    let (values, places) = all.distinct_text().unzip();
    Outcomes {
        values: Arc::new(values.unwrap_or(all)),
        places: places.map(Arc::from),
    }
}
