//! The hash table of a join.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use porpoise_memory::{Pool, Reservation};
use porpoise_types::{Collation, Control, Error, Result};
use porpoise_vector::{Chunk, selection};

use super::keys::{BLOCK_ROWS, KeyCodec, Keys, NO_MATCH, cut_into_blocks};
use super::owners::Owners;
use crate::keys::{KeyMemo, mix};
use crate::parallel;

/// Ends a chain. Links are row numbers plus one, so that zeroed memory is an empty table.
const END: u32 = 0;
/// Keys are their own slots if they span at most this many, or this many for each row.
const DIRECT_SLOTS: u64 = 1 << 18;
const DIRECT_SLOTS_PER_ROW: u64 = 8;
/// Shares of the slots differ in their rows, and several for each worker even that out.
const TASKS_PER_WORKER: usize = 4;

/// Finds the build rows that have a given key. Rows of one slot form a chain, in row order.
pub struct JoinTable {
    codec: KeyCodec,
    keys: Keys,
    slots: Slots,
    heads: Vec<u32>,
    /// Atomic only so that tasks that own different slots can link their rows at once.
    next: Vec<AtomicU32>,
    /// Whether no key occurs twice.
    unique: bool,
}

/// How words map to slots. The last slot takes [`NO_MATCH`], and stays empty.
#[derive(Clone, Copy)]
struct Slots {
    count: usize,
    direct: bool,
}

impl Slots {
    #[inline]
    fn of(self, word: u64) -> usize {
        match word {
            NO_MATCH => self.count,
            _ if self.direct => word as usize,
            _ => mix(word) as usize & (self.count - 1),
        }
    }
}

/// A probe chunk's progress through its matches.
#[derive(Default)]
pub struct Cursor {
    /// For each probe row, the link to its next match.
    links: Vec<u32>,
    /// All probe rows before this one have met all their matches.
    pub row: usize,
    /// When matching in rounds, how many there have been and which rows took part in the last.
    rounds: u32,
    waiting: Option<Vec<u32>>,
}

impl Cursor {
    pub fn is_done(&self) -> bool {
        self.row == self.links.len()
    }
}

/// Matches, as a probe row and a build row each.
#[derive(Default)]
pub struct Pairs {
    pub probe: Vec<u32>,
    pub build: Vec<u32>,
}

impl Pairs {
    pub fn select(self, selection: Vec<u32>) -> Pairs {
        let probe = selection::compose(&self.probe, selection.clone());
        Pairs {
            probe,
            build: selection::compose(&self.build, selection),
        }
    }
}

impl JoinTable {
    /// Takes the keys as flat columns in [blocks](super::keys::blocks). If that is `shared`, all
    /// workers build it.
    pub fn build(
        blocks: Vec<Chunk>,
        (collations, null_safe): (Vec<Collation>, Vec<bool>),
        memory: &mut Reservation,
        shared: bool,
    ) -> Result<JoinTable> {
        let rows: usize = blocks.iter().map(Chunk::rows).sum();
        if rows >= u32::MAX as usize {
            return Err(Error::unsupported(
                "a join whose smaller side has over 4 billion rows",
            ));
        }
        let codec = KeyCodec::new(&blocks, collations, null_safe, shared)?;
        let direct_limit = DIRECT_SLOTS.max(DIRECT_SLOTS_PER_ROW * rows as u64);
        let slots = match codec.bound() {
            Some(bound) if bound <= direct_limit => Slots {
                count: bound as usize,
                direct: true,
            },
            _ => Slots {
                count: (rows * 2).next_power_of_two(),
                direct: false,
            },
        };
        memory.grow(4 * slots.count + 12 * rows)?;
        let mut table = JoinTable {
            keys: codec.encode(blocks, shared, memory.pool().control())?,
            codec,
            slots,
            heads: Vec::new(),
            next: parallel::zeros(shared, rows)
                .into_iter()
                .map(AtomicU32::new)
                .collect(),
            unique: true,
        };
        let tasks = if shared {
            TASKS_PER_WORKER * rayon::current_num_threads()
        } else {
            1
        };
        let share = slots.count.div_ceil((rows / BLOCK_ROWS).clamp(1, tasks));
        table.link(share.next_power_of_two(), memory.pool())?;
        Ok(table)
    }

    /// Each task links the rows whose slots lie in its `share` of them.
    fn link(&mut self, share: usize, pool: &Pool) -> Result<()> {
        let mut heads = parallel::zeros(share < self.slots.count, self.slots.count + 1);
        let shares = Vec::from_iter(heads[..self.slots.count].chunks_mut(share).enumerate());
        let _memory = pool.reserve(self.rows() * size_of::<u16>())?;
        let owner = |word| self.slots.of(word) >> share.ilog2();
        let blocks = self.keys.words.chunks(BLOCK_ROWS);
        let sorted = parallel::map_if(shares.len() > 1, blocks, |words| {
            Ok(Owners::sort(
                words.iter().map(|&word| owner(word)),
                shares.len() + 1,
            ))
        })?;
        let unique = parallel::map(shares, |(task, heads)| {
            let mut unique = true;
            // Going backwards leaves chains in row order.
            for (block, owners) in sorted.iter().enumerate().rev() {
                pool.control().check()?;
                let rows = owners.rows_of(task).iter().rev();
                let rows = rows.map(|&offset| block * BLOCK_ROWS + usize::from(offset));
                unique = self.link_rows(rows, task * share, heads, unique);
            }
            Ok(unique)
        })?;
        (self.heads, self.unique) = (heads, !unique.contains(&false));
        Ok(())
    }

    /// `heads` start at slot `first`. Tells whether the keys are still `unique`.
    fn link_rows(
        &self,
        rows: impl Iterator<Item = usize>,
        first: usize,
        heads: &mut [u32],
        mut unique: bool,
    ) -> bool {
        for row in rows {
            let Some(head) = heads.get_mut(self.slots.of(self.keys.words[row]) - first) else {
                continue;
            };
            unique = unique && self.find(*head, &self.keys, row) == END;
            self.next[row].store(*head, Relaxed);
            *head = row as u32 + 1;
        }
        unique
    }

    pub fn rows(&self) -> usize {
        self.next.len()
    }

    /// `memo` must serve this table alone.
    pub fn start(&self, keys: &Chunk, memo: &mut KeyMemo, control: &Control) -> Result<Cursor> {
        let links = match self.codec {
            KeyCodec::Packed(_) => self.look_up(keys, control)?,
            KeyCodec::Hashed { .. } => memo.answers(keys, |new| self.look_up(new, control))?,
        };
        Ok(Cursor {
            links,
            ..Cursor::default()
        })
    }

    /// The link to each row's first match.
    fn look_up(&self, keys: &Chunk, control: &Control) -> Result<Vec<u32>> {
        let flat = keys.columns().iter().map(|key| key.to_flat().into());
        let flat = Chunk::new(flat.collect(), keys.rows());
        let keys = self.codec.encode(cut_into_blocks(&flat), false, control)?;
        // A pass of its own lets the processor overlap the cache misses.
        let head = |&word: &u64| self.heads[self.slots.of(word)];
        let mut links: Vec<u32> = keys.words.iter().map(head).collect();
        if !self.slots.direct {
            for (row, link) in links.iter_mut().enumerate() {
                *link = self.find(*link, &keys, row);
            }
        }
        Ok(links)
    }

    /// The first match of every probe row that has one.
    pub fn first_matches(&self, cursor: &mut Cursor) -> Pairs {
        cursor.row = cursor.links.len();
        let probe = selection::matching(cursor.links.iter().map(|&link| link != END));
        let build = probe
            .iter()
            .map(|&row| cursor.links[row as usize] - 1)
            .collect();
        Pairs { probe, build }
    }

    /// A few more matches for each probe row that is still `open`, twice as many in each round.
    /// A row that needs only one match to pass a condition is so spared most of the others.
    pub fn next_round(
        &self,
        cursor: &mut Cursor,
        open: impl Fn(usize) -> bool,
        limit: usize,
    ) -> Pairs {
        let waiting = cursor
            .waiting
            .get_or_insert_with(|| selection::all(cursor.links.len()));
        waiting.retain(|&row| cursor.links[row as usize] != END && open(row as usize));
        let (share, mut pairs) = (limit.div_ceil(waiting.len().max(1)), Pairs::default());
        cursor.rounds += 1;
        for &row in waiting.iter() {
            let link = &mut cursor.links[row as usize];
            for _ in 0..share.min(1 << cursor.rounds.min(20)) {
                if *link == END {
                    break;
                }
                pairs.probe.push(row);
                pairs.build.push(*link - 1);
                *link = self.next_match(*link);
            }
        }
        if waiting.is_empty() {
            cursor.row = cursor.links.len();
        }
        pairs
    }

    /// Further matches in probe order: at most `limit`, or one for each probe row.
    pub fn next_matches(&self, cursor: &mut Cursor, limit: usize) -> Pairs {
        if self.unique {
            return self.first_matches(cursor);
        }
        let mut pairs = Pairs {
            probe: Vec::with_capacity(limit),
            build: Vec::with_capacity(limit),
        };
        while let Some(mut link) = cursor.links.get(cursor.row).copied() {
            while link != END {
                if pairs.probe.len() == limit {
                    cursor.links[cursor.row] = link;
                    return pairs;
                }
                pairs.probe.push(cursor.row as u32);
                pairs.build.push(link - 1);
                link = self.next_match(link);
            }
            cursor.row += 1;
        }
        pairs
    }

    /// `row` and the later build rows with its key.
    pub fn duplicates(&self, row: u32) -> impl Iterator<Item = u32> {
        let following = |&link: &u32| Some(self.next_match(link)).filter(|&link| link != END);
        let links = std::iter::successors(Some(row + 1), following);
        links.map(|link| link - 1)
    }

    /// The next row with the same key.
    #[inline]
    fn next_match(&self, link: u32) -> u32 {
        match self.unique {
            true => END,
            false => self.find(self.after(link), &self.keys, link as usize - 1),
        }
    }

    /// Follows a chain from `link` to the first row whose key is that of `row` in `keys`.
    #[inline(always)]
    fn find(&self, mut link: u32, keys: &Keys, row: usize) -> u32 {
        while !self.slots.direct
            && link != END
            && !self
                .codec
                .equal((&self.keys, link as usize - 1), (keys, row))
        {
            link = self.after(link);
        }
        link
    }

    #[inline]
    fn after(&self, link: u32) -> u32 {
        self.next[link as usize - 1].load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use porpoise_vector::Flat;

    use super::*;

    fn keys(values: &[i128]) -> Chunk {
        Chunk::new(vec![Flat::from(values.to_vec()).into()], values.len())
    }

    fn matches(build: &[i128], probe: &[i128], limit: usize) -> Vec<(u32, u32)> {
        let mut memory = Pool::root(usize::MAX).reservation();
        let options = (vec![Collation::Binary], vec![false]);
        let table = JoinTable::build(cut_into_blocks(&keys(build)), options, &mut memory, true);
        let table = table.unwrap();
        let mut cursor = table
            .start(
                &keys(probe),
                &mut KeyMemo::new(memory.pool()),
                &Control::default(),
            )
            .unwrap();
        let mut all = Vec::new();
        while !cursor.is_done() {
            let pairs = table.next_matches(&mut cursor, limit);
            all.extend(pairs.probe.into_iter().zip(pairs.build));
        }
        all
    }

    #[test]
    fn every_layout_agrees_with_nested_loops() {
        let mut random = fastrand::Rng::with_seed(11);
        // The strides make keys direct, hashed and too wide to pack.
        for stride in [1, 1 << 40, 1 << 64] {
            for (rows, range) in [(0, 5), (3, 900), (300, 20), (70_000, 40_000)] {
                let mut keys = |rows| -> Vec<i128> {
                    (0..rows)
                        .map(|_| random.i128(-range..range) * stride)
                        .collect()
                };
                let (build, probe) = (keys(rows), keys(40));
                let expected: Vec<(u32, u32)> = (0..)
                    .zip(&probe)
                    .flat_map(|(p, key)| {
                        (0..)
                            .zip(&build)
                            .filter(move |(_, b)| *b == key)
                            .map(move |(b, _)| (p, b))
                    })
                    .collect();
                assert_eq!(matches(&build, &probe, 7), expected);
            }
        }
    }

    #[test]
    fn a_cancelled_query_builds_no_table() {
        let query = Pool::root(usize::MAX);
        query.control().cancel();
        let options = (vec![Collation::Binary], vec![false]);
        let table = JoinTable::build(vec![keys(&[1])], options, &mut query.reservation(), true);
        assert_eq!(
            table.err().unwrap().code(),
            porpoise_types::Code::INTERRUPTED
        );
    }

    #[test]
    fn a_wide_probe_key_does_not_match_its_low_bits() {
        assert_eq!(matches(&[-1, 1], &[u64::MAX.into(), 1], 7), [(1, 1)]);
    }
}
