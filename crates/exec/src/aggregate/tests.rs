//! Tests of both phases together, with the schedule and the sizes chosen by hand.

use std::ops::Range;
use std::sync::Arc;

use porpoise_functions::Expr;
use porpoise_functions::aggregate;
use porpoise_memory::Pool;
use porpoise_types::DataType;
use porpoise_vector::{Chunk, Flat};

use super::{HashAggregation, Intake, Route};
use crate::Sizes;
use crate::pipeline::{Next, Sink, SinkInput};
use crate::testing::{chunk, engine, numbers, stash};

const SIZES: Sizes = Sizes {
    chunk_rows: 50,
    morsel_rows: 2000,
    work_bytes: 16 << 10,
};

/// A grouping by one integer, which keeps its pieces on disk if `eager`.
fn grouping(root: &Pool, sizes: Sizes, eager: bool) -> Arc<HashAggregation> {
    grouping_with("count", root, sizes, eager)
}

/// The same, with an aggregate of doubles that gets no rows.
fn grouping_with(name: &str, root: &Pool, sizes: Sizes, eager: bool) -> Arc<HashAggregation> {
    let (function, args) = (aggregate::find(name), vec![Expr::null(DataType::DOUBLE)]);
    let call = function.unwrap().bind(args, false, &Default::default());
    let (keys, calls) = (vec![DataType::BIGINT], vec![call.unwrap()]);
    HashAggregation::new(
        keys,
        calls,
        stash(root, eager),
        Arc::default(),
        engine(2),
        sizes,
    )
}

fn worker(aggregations: &[Arc<HashAggregation>]) -> Box<dyn SinkInput> {
    let route = |aggregation: &Arc<HashAggregation>| Route {
        aggregation: aggregation.clone(),
        keys: vec![0],
        args: vec![None],
    };
    let intake = Intake {
        routes: aggregations.iter().map(route).collect(),
        is_numbered: false,
    };
    Arc::new(intake).input().unwrap()
}

fn feed(worker: &mut dyn SinkInput, morsel: usize, keys: Range<i64>) {
    for keys in Vec::from_iter(keys).chunks(SIZES.chunk_rows) {
        worker.add_input(morsel, chunk(keys.to_vec())).unwrap();
    }
    worker.end_morsel(morsel).unwrap();
}

fn keys_of(aggregation: Arc<HashAggregation>) -> Vec<i64> {
    let feed = aggregation.no_more_input(true).unwrap();
    let (mut reader, mut chunk, mut keys) = (feed.chain().unwrap(), Chunk::default(), Vec::new());
    for morsel in 0..feed.morsels() {
        reader.open(morsel).unwrap();
        loop {
            match reader.next(&mut chunk).unwrap() {
                Next::Ready => keys.extend(numbers(&chunk, 0)),
                Next::Pending => {}
                Next::Done => break,
            }
        }
    }
    keys
}

#[test]
fn what_is_summed_apart_does_not_depend_on_the_schedule() {
    let keys = |morsel: usize| 0..[1000, 30, 700][morsel % 3];
    // Every piece is written at once, so the statistics tell which pieces were made.
    let pieces_made = |morsels: Vec<usize>, one_worker: bool| {
        let aggregation = grouping_with("sum", &Pool::root(usize::MAX), SIZES, true);
        let mut input = worker(std::slice::from_ref(&aggregation));
        for morsel in morsels {
            feed(&mut *input, morsel, keys(morsel));
            if !one_worker {
                input = worker(std::slice::from_ref(&aggregation));
            }
        }
        (keys_of(aggregation.clone()), aggregation.stash.stats())
    };
    let expected = pieces_made((0..130).collect(), true);
    assert!(pieces_made((0..130).collect(), false) == expected);
    assert!(pieces_made((0..130).rev().collect(), false) == expected);
}

#[test]
fn carried_groups_are_flushed_seldom_and_keep_their_order() {
    let mut random = fastrand::Rng::with_seed(4);
    let sizes = Sizes {
        work_bytes: 1 << 20,
        ..SIZES
    };
    let morsel = |number: i64| (0..300).map(|_| random.i64(0..90 + 2 * number)).collect();
    let morsels: Vec<Vec<i64>> = (0..80).map(morsel).collect();
    let run = |name, schedule: &[(usize, usize)]| {
        let aggregation = grouping_with(name, &Pool::root(usize::MAX), sizes, true);
        let mut workers = [0; 3].map(|_| worker(std::slice::from_ref(&aggregation)));
        for &(morsel, worker) in schedule {
            let keys = chunk(morsels[morsel].clone());
            workers[worker].add_input(morsel, keys).unwrap();
            workers[worker].end_morsel(morsel).unwrap();
        }
        workers.iter_mut().for_each(|it| it.finish().unwrap());
        let flushed = aggregation.stash.stats().rows;
        (keys_of(aggregation), flushed)
    };
    let mut schedule: Vec<_> = (0..80).map(|it| (it, random.usize(..3))).collect();
    let (expected, uncarried) = run("sum", &schedule);
    let (keys, flushed) = run("count", &schedule);
    assert_eq!(keys, expected);
    assert!(flushed < uncarried / 4, "{flushed} {uncarried}");
    random.shuffle(&mut schedule);
    assert_eq!(run("count", &schedule).0, expected);
}

#[test]
fn a_carried_distinct_route_does_not_change_the_order_of_few_groups() {
    let sizes = Sizes {
        work_bytes: 1 << 20,
        ..SIZES
    };
    let groups = |count: i64, worker_of: fn(usize) -> usize| {
        let root = Pool::root(usize::MAX);
        let (main, types) = (grouping(&root, sizes, false), vec![DataType::BIGINT; 2]);
        let (stash, context) = (stash(&root, false), Arc::default());
        let distinct = HashAggregation::new(types, Vec::new(), stash, context, engine(2), sizes);
        let route = |aggregation, keys| Route {
            aggregation,
            keys,
            args: vec![None],
        };
        let intake = Arc::new(Intake {
            routes: vec![route(main.clone(), vec![0]), route(distinct, vec![0, 1])],
            is_numbered: false,
        });
        let mut workers = [0; 6].map(|_| intake.clone().input().unwrap());
        for morsel in 0..6 {
            let mut rows = chunk((0..1000).map(|row| row % count).collect());
            rows.push(Flat::from(Vec::from_iter((0..1000).map(|row| row / count % 5))).into());
            workers[worker_of(morsel)].add_input(morsel, rows).unwrap();
            workers[worker_of(morsel)].end_morsel(morsel).unwrap();
        }
        workers.iter_mut().for_each(|it| it.finish().unwrap());
        keys_of(main)
    };
    for count in 25..60 {
        assert_eq!(groups(count, |_| 0), groups(count, |it| it), "{count}");
    }
}

#[test]
fn cutting_partitions_further_keeps_the_order_of_groups() {
    let groups = |work_bytes| {
        let sizes = Sizes {
            work_bytes,
            ..SIZES
        };
        let aggregation = grouping(&Pool::root(usize::MAX), sizes, false);
        let mut input = worker(std::slice::from_ref(&aggregation));
        feed(&mut *input, 0, 3000..9000);
        feed(&mut *input, 1, 0..6000);
        input.finish().unwrap();
        keys_of(aggregation)
    };
    let expected = groups(1 << 30);
    assert_eq!(expected.len(), 9000);
    assert!(groups(1 << 10) == expected);
}

#[test]
fn many_routes_share_one_unit_of_memory() {
    let sizes = Sizes {
        work_bytes: 64 << 10,
        ..SIZES
    };
    let root = Pool::root(8 * sizes.work_bytes);
    let aggregations: Vec<_> = (0..20).map(|_| grouping(&root, sizes, false)).collect();
    let mut input = worker(&aggregations);
    feed(&mut *input, 0, 0..3000);
    input.finish().unwrap();
    for aggregation in aggregations {
        assert_eq!(keys_of(aggregation).len(), 3000);
    }
}
