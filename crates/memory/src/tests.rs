//! Tests of pools under one arbitrator.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use porpoise_types::{Code, Control, Error, Result};

use crate::{Growth, Pool, Reclaim, Reservation};

/// Holds reservations, and drops them when asked.
struct Holder {
    pool: Pool,
    held: Mutex<Vec<Reservation>>,
    given_up: AtomicUsize,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    Operator,
    Cache,
    DiskFull,
}

impl Holder {
    fn new(root: &Pool, kind: Kind, pieces: &[usize]) -> Arc<Holder> {
        let holder = Arc::new(Holder {
            pool: root.child("a sort"),
            held: Mutex::default(),
            given_up: AtomicUsize::new(0),
            kind,
        });
        holder
            .pool
            .register(Arc::downgrade(&holder) as Weak<dyn Reclaim>);
        pieces.iter().for_each(|&bytes| holder.add(bytes));
        holder
    }

    fn add(&self, bytes: usize) {
        let reservation = self.pool.reserve(bytes).unwrap();
        self.held.lock().push(reservation);
    }
}

impl Reclaim for Holder {
    fn reclaimable(&self) -> usize {
        self.held.lock().iter().map(Reservation::bytes).sum()
    }

    fn reclaim(&self, _bytes: usize) -> Result<()> {
        if self.kind == Kind::DiskFull {
            return Err(Error::new(Code::ERROR_ON_WRITE, "disk full"));
        }
        let piece = self.held.lock().pop();
        std::thread::yield_now();
        let bytes = piece.map_or(0, |piece| piece.bytes());
        self.given_up.fetch_add(bytes, Relaxed);
        Ok(())
    }

    fn is_cache(&self) -> bool {
        self.kind == Kind::Cache
    }

    fn pool(&self) -> &Pool {
        &self.pool
    }
}

#[test]
fn siblings_share_the_limit_of_their_root() {
    let root = Pool::root(100);
    let (sort, join) = (root.child("a sort"), root.child("a join"));
    let first = sort.reserve(70).unwrap();

    let refusal = join.reserve(31).unwrap_err();
    assert_eq!(refusal.code(), Code::OUT_OF_MEMORY);
    assert!(refusal.message().contains("a join needs 31 bytes more"));
    assert!(refusal.message().contains("--memory-limit"));
    assert_eq!((root.used(), join.used()), (70, 0));

    drop(first);
    let _second = join.reserve(31).unwrap();
    assert_eq!((root.used(), root.peak(), sort.peak()), (31, 70, 70));
}

#[test]
fn an_operator_reserves_ahead_until_its_input_ends() {
    let root = Pool::root_with(
        10_000,
        Growth {
            headroom_percent: 5,
            step_percent: 20,
        },
    );
    let sort = Holder::new(&root, Kind::Operator, &[1000]);
    assert_eq!(root.used(), 1200);
    sort.add(100);
    assert_eq!(root.used(), 1200);
    sort.add(100);
    assert_eq!(root.used(), 1440);
    assert_eq!((sort.pool.release_unused(), root.used()), (240, 1200));
    drop(sort);
    assert_eq!(root.used(), 0);
}

#[test]
fn caches_go_first_and_then_the_largest_operator() {
    let root = Pool::root(1000);
    let cache = Holder::new(&root, Kind::Cache, &[100]);
    let small = Holder::new(&root, Kind::Operator, &[300]);
    let large = Holder::new(&root, Kind::Operator, &[250, 250]);
    let held = || [&cache, &small, &large].map(|holder| holder.reclaimable());
    assert_eq!(root.obtainable(), 1000 - (root.used() - 900));

    let mut scan = root.child("a scan").reserve(100).unwrap();
    assert_eq!(held(), [100, 300, 500]);
    scan.grow(100).unwrap();
    assert_eq!(held(), [0, 300, 500]);
    scan.grow(100).unwrap();
    assert_eq!(held(), [0, 300, 250]);
}

#[test]
fn a_failed_spill_is_reported_and_changes_nothing() {
    let root = Pool::root(100);
    let _sort = Holder::new(&root, Kind::DiskFull, &[90]);
    let error = root.child("a scan").reserve(20).unwrap_err();
    assert_eq!(error.code(), Code::ERROR_ON_WRITE);
    assert_eq!(
        error.message(),
        "Memory is full, and a scan needs 20 bytes more. disk full"
    );
    assert_eq!(root.used(), 90);
}

#[test]
fn a_cancelled_query_has_nothing_spilled_for_it() {
    let (root, control) = (Pool::root(100), Arc::new(Control::default()));
    let sort = Holder::new(&root, Kind::Operator, &[90]);
    let scan = root
        .child_obeying("a query", control.clone())
        .child("a scan");
    control.cancel();
    assert_eq!(scan.reserve(20).unwrap_err().code(), Code::INTERRUPTED);
    assert_eq!(sort.reclaimable(), 90);
}

#[test]
fn queries_that_spill_each_other_all_finish() {
    let root = Pool::root(10_000);
    let sizes = || (0..2000).map(|round| 100 + round % 500);
    let holders = [(); 8].map(|()| Holder::new(&root, Kind::Operator, &[]));
    std::thread::scope(|scope| {
        for holder in &holders {
            scope.spawn(|| sizes().for_each(|bytes| holder.add(bytes)));
        }
    });

    // The holders' own counts, against which the pools' are checked.
    let held: usize = holders.iter().map(|holder| holder.reclaimable()).sum();
    for holder in &holders {
        let accounted = holder.reclaimable() + holder.given_up.load(Relaxed);
        assert_eq!(accounted, sizes().sum::<usize>());
        holder.pool.release_unused();
    }
    assert!(held <= 10_000);
    assert_eq!(root.used(), held);
    drop(holders);
    assert_eq!(root.used(), 0);
}
