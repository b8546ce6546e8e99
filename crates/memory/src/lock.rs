//! A mutex that can tell how much it is used, since work under one does not spread over cores.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

thread_local! {
    static IS_MEASURED: Cell<bool> = const { Cell::new(false) };
    static SO_FAR: Cell<LockUse> = const { Cell::new(LockUse { count: 0, time: Duration::ZERO }) };
}

/// For whatever all the workers of a query change.
#[derive(Debug, Default)]
pub struct Mutex<T>(parking_lot::Mutex<T>);

pub struct Guard<'a, T> {
    inner: parking_lot::MutexGuard<'a, T>,
    taken: Option<Instant>,
}

/// How often locks were taken, and how long they were held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LockUse {
    pub count: u64,
    pub time: Duration,
}

impl LockUse {
    /// That of this thread during `work`, without what an inner call has measured.
    pub fn during<R>(work: impl FnOnce() -> R) -> (R, LockUse) {
        let (was_measured, outer) = (IS_MEASURED.replace(true), SO_FAR.take());
        let result = work();
        IS_MEASURED.set(was_measured);
        (result, SO_FAR.replace(outer))
    }
}

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Mutex<T> {
        Mutex(parking_lot::Mutex::new(value))
    }

    pub fn lock(&self) -> Guard<'_, T> {
        Guard {
            inner: self.0.lock(),
            taken: IS_MEASURED.get().then(Instant::now),
        }
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }

    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.inner
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        if let Some(taken) = self.taken {
            let LockUse { count, time } = SO_FAR.get();
            SO_FAR.set(LockUse {
                count: count + 1,
                time: time + taken.elapsed(),
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_use_counts_for_the_innermost_measure() {
        let mutex = Mutex::new(0);
        let add = |times| (0..times).for_each(|_| *mutex.lock() += 1);
        add(1);
        let (inner, outer) = LockUse::during(|| {
            add(2);
            let inner = LockUse::during(|| add(4)).1;
            add(8);
            inner
        });
        assert_eq!((inner.count, outer.count, *mutex.lock()), (4, 10, 15));
        assert_eq!(SO_FAR.get(), LockUse::default());
    }
}
