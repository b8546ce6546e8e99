//! Tests of the stash and of partitioning.

use std::sync::Arc;

use porpoise_memory::Pool;
use porpoise_types::{Code, Control};
use porpoise_vector::{Chunk, Flat};

use super::stash::{FREE_RECORDS, RECORD_BYTES};
use super::*;
use crate::testing::{chunk, random_chunk, rows_of, stash};

fn loaded(parts: Vec<Held>) -> Chunk {
    Chunk::concat(&parts.into_iter().map(|part| part.chunk).collect::<Vec<_>>())
}

#[test]
fn any_rows_come_back_from_disk_as_they_were() {
    let mut random = fastrand::Rng::with_seed(3);
    let stash = stash(&Pool::root(usize::MAX), true);
    for _ in 0..60 {
        let rows = random.usize(1..1500);
        let original = random_chunk(&mut random, rows);
        let memory = stash.pool().reservation();
        let kept = stash
            .adopt(original.clone(), memory, random.usize(1..2000))
            .unwrap();
        assert_eq!(stash.pool().used(), 0);

        let start = random.usize(..rows);
        let end = random.usize(start + 1..=rows);
        let read = loaded(kept.load_rows(start..end).unwrap());
        assert_eq!(rows_of(&read), rows_of(&original.slice(start, end - start)));
    }
    assert_eq!(stash.stats().runs, 60);
}

#[test]
fn pieces_are_spilled_only_when_memory_runs_short() {
    let root = Pool::root(50_000);
    let stash = stash(&root, false);
    let keep = |value| stash.keep(&chunk(vec![value; 1000])).unwrap();
    let mut pieces: Vec<Kept> = (0..5).map(keep).collect();
    assert_eq!(stash.stats(), SpillStats::default());

    pieces.extend((5..20).map(keep));
    assert_eq!(stash.stats().rows, 14_000);
    for (value, piece) in (0..).zip(pieces) {
        assert_eq!(
            rows_of(&loaded(piece.load().unwrap())),
            rows_of(&chunk(vec![value; 1000]))
        );
    }
    assert!(root.peak() <= 50_000);
    assert_eq!(root.used(), 0);
}

#[test]
fn a_piece_that_cannot_be_written_stays_readable() {
    let root = Pool::root(10_000);
    let folder = tempfile::tempdir().unwrap().path().join("gone");
    let stash = Stash::new(
        root.child("a sort"),
        SpillOptions {
            folder,
            eager: false,
            piece_bytes: 1000,
        },
    );
    let kept = stash.keep(&chunk(vec![1; 1000])).unwrap();
    assert!(
        root.reserve(5000)
            .unwrap_err()
            .message()
            .contains("--temp-dir")
    );
    assert_eq!(loaded(kept.load().unwrap()).rows(), 1000);
}

#[test]
fn refining_a_partition_uses_further_bits_and_keeps_order() {
    let stash: Arc<Stash> = stash(&Pool::root(usize::MAX), true);
    let mut rows = Chunk::new(
        vec![Flat::from(vec![3_i64 << 62, 0, 1 << 62, 1, 5 << 60]).into()],
        5,
    );
    rows.push(Flat::from(vec![0_i8, 1, 2, 3, 4]).into());
    let numbers = |pieces: &Vec<Kept>| -> Vec<i64> {
        let parts = pieces.iter().flat_map(|piece| piece.load().unwrap());
        parts
            .flat_map(|part| crate::testing::numbers(&part.chunk, 1))
            .collect()
    };

    let first = Partitioner::first(1);
    let halves = first.split(&rows, &stash).unwrap().0;
    assert_eq!(
        halves.iter().map(numbers).collect::<Vec<_>>(),
        [vec![1, 2, 3, 4], vec![0]]
    );
    let quarters = first
        .refine(2)
        .unwrap()
        .split_all(halves[0].clone(), &stash, 1)
        .unwrap()
        .0;
    assert_eq!(
        quarters.iter().map(numbers).collect::<Vec<_>>(),
        [[1, 3], [2, 4]]
    );
}

#[test]
fn spilled_pieces_and_their_columns_are_charged() {
    let stash = stash(&Pool::root(usize::MAX), false);
    let wide = stash.keep(&chunk(vec![1]).project(&[0; 50])).unwrap();
    assert!(stash.pool().used() > 50 * size_of::<porpoise_vector::Column>());
    drop(wide);

    let keep = |_| stash.keep(&chunk(vec![1])).unwrap();
    let pieces: Vec<Kept> = (0..FREE_RECORDS + 10).map(keep).collect();
    porpoise_memory::Reclaim::reclaim(&*stash, usize::MAX).unwrap();
    assert_eq!(stash.pool().used(), 10 * RECORD_BYTES);
    drop(pieces);
    assert_eq!(stash.pool().used(), 0);
}

#[test]
fn more_pieces_than_the_limit_has_records_for_are_joined_in_order() {
    const PIECES: i64 = 20_000;
    let stash = stash(&Pool::root(1 << 20), false);
    assert!((PIECES as usize - FREE_RECORDS) * RECORD_BYTES > stash.pool().limit());
    let mut list = Vec::new();
    for number in 0..PIECES {
        let piece = stash.keep(&chunk(vec![number; 10])).unwrap();
        pieces::extend(&mut list, vec![piece], 1, &stash).unwrap();
    }
    let read = pieces::replay(list).flat_map(|it| crate::testing::numbers(&it.unwrap(), 0));
    assert!(read.eq((0..PIECES).flat_map(|number| [number; 10])));
}

#[test]
fn work_on_pieces_stops_when_the_query_is_cancelled() {
    let control = Arc::new(Control::default());
    let query = Pool::root(usize::MAX).child_obeying("a query", control.clone());
    let stash = stash(&query, false);
    let pieces = vec![stash.keep(&chunk(vec![1, 2])).unwrap()];
    control.cancel();
    let split = Partitioner::first(1).split_all(pieces.clone(), &stash, 1);
    assert_eq!(split.unwrap_err().code(), Code::INTERRUPTED);
    let replayed = pieces::replay(pieces).next().unwrap();
    assert_eq!(replayed.unwrap_err().code(), Code::INTERRUPTED);
}
