//! Locks on the names of tables, granted in order of arrival.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use porpoise_types::{Code, Control, Error, Result};

use crate::catalog::Name;

/// How soon a waiting statement notices that it was cancelled.
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LockMode {
    Shared,
    Exclusive,
}

/// How long a statement waits for a lock.
#[derive(Clone, Copy)]
pub struct Patience<'a> {
    pub timeout: Duration,
    pub control: &'a Control,
}

pub(super) type Owner = u64;

#[derive(Default)]
pub(super) struct Locks {
    state: Mutex<State>,
    released: Condvar,
    owners: AtomicU64,
}

#[derive(Default)]
struct State {
    /// A request is granted once none before it conflicts with it.
    queues: HashMap<Name, Vec<(Owner, LockMode)>>,
    waiting: HashMap<Owner, Name>,
}

impl Locks {
    pub fn new_owner(&self) -> Owner {
        self.owners.fetch_add(1, Relaxed)
    }

    /// The owner must not have the name in this mode or a stronger one already.
    pub fn acquire(
        &self,
        owner: Owner,
        name: &Name,
        mode: LockMode,
        patience: Patience<'_>,
    ) -> Result<()> {
        let started = Instant::now();
        let mut state = self.state.lock();
        let queue = state.queues.entry(name.clone()).or_default();
        queue.push((owner, mode));
        state.waiting.insert(owner, name.clone());
        let mut outcome = state.check_for_deadlock(owner);
        while outcome.is_ok() && !state.blockers(owner).is_empty() {
            outcome = match patience.timeout.checked_sub(started.elapsed()) {
                Some(left) => {
                    self.released.wait_for(&mut state, left.min(POLL));
                    patience.control.check()
                }
                None => Err(timed_out()),
            };
        }
        state.waiting.remove(&owner);
        outcome.inspect_err(|_| {
            state.remove(name, |request| *request == (owner, mode));
            self.released.notify_all();
        })
    }

    pub fn release<'a>(&self, owner: Owner, names: impl Iterator<Item = &'a Name>) {
        let mut state = self.state.lock();
        names.for_each(|name| state.remove(name, |request| request.0 == owner));
        self.released.notify_all();
    }
}

impl State {
    /// Those whom `owner` waits for.
    fn blockers(&self, owner: Owner) -> Vec<Owner> {
        let queue = self.waiting.get(&owner).map(|name| &self.queues[name][..]);
        let queue = queue.unwrap_or_default();
        let Some(place) = queue.iter().rposition(|request| request.0 == owner) else {
            return Vec::new();
        };
        let conflicts = |&&(other, mode): &&(Owner, LockMode)| {
            other != owner && mode.max(queue[place].1) == LockMode::Exclusive
        };
        let earlier = queue[..place].iter();
        earlier.filter(conflicts).map(|request| request.0).collect()
    }

    /// Only a new request can close a cycle, since nobody gains blockers while waiting.
    fn check_for_deadlock(&self, owner: Owner) -> Result<()> {
        let (mut unvisited, mut visited) = (self.blockers(owner), HashSet::new());
        while let Some(other) = unvisited.pop() {
            if other == owner {
                let message = "Deadlock found when trying to get lock; try restarting transaction";
                return Err(Error::new(Code::DEADLOCK, message));
            }
            if visited.insert(other) {
                unvisited.extend(self.blockers(other));
            }
        }
        Ok(())
    }

    fn remove(&mut self, name: &Name, is_chosen: impl Fn(&(Owner, LockMode)) -> bool) {
        if let Some(queue) = self.queues.get_mut(name) {
            queue.retain(|request| !is_chosen(request));
            if queue.is_empty() {
                self.queues.remove(name);
            }
        }
    }
}

fn timed_out() -> Error {
    let message = "Lock wait timeout exceeded; try restarting transaction";
    Error::new(Code::LOCK_WAIT_TIMEOUT, message)
}
