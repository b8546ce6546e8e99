//! The tree of budgets.

use std::sync::{Arc, Weak};

use porpoise_types::{Code, Control, Error, Result};

use crate::arbitrator::Arbitrator;
use crate::{Mutex, Reclaim, Reservation};

/// Room is made in steps of at most this, between which a query can be cancelled.
const RECLAIM_STEP: usize = 8 << 20;

/// A handle on one node of the tree.
#[derive(Clone, Debug)]
pub struct Pool(Arc<Node>);

/// How far an operator that can spill reserves ahead of its use, in percent of that use. Most of
/// its reservations then need not go to the process's pool, which all workers share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Growth {
    /// With less than this to spare, it asks for more.
    pub headroom_percent: u8,
    /// How much more.
    pub step_percent: u8,
}

impl Default for Growth {
    fn default() -> Growth {
        Growth {
            headroom_percent: 5,
            step_percent: 10,
        }
    }
}

#[derive(Debug)]
struct Node {
    name: String,
    parent: Option<Pool>,
    process: Arc<Process>,
    control: Arc<Control>,
    account: Mutex<Account>,
}

#[derive(Debug)]
struct Process {
    limit: usize,
    growth: Growth,
    arbitrator: Arbitrator,
    /// Held while a lasting reservation is weighed and made.
    admission: Mutex<()>,
}

#[derive(Debug, Default)]
struct Account {
    used: usize,
    /// Taken from the parent, but not used yet.
    spare: usize,
    peak: usize,
    reserves_ahead: bool,
}

impl Pool {
    /// The pool of a whole process.
    pub fn root(limit: usize) -> Pool {
        Pool::root_with(limit, Growth::default())
    }

    pub fn root_with(limit: usize, growth: Growth) -> Pool {
        let process = Process {
            limit,
            growth,
            arbitrator: Arbitrator::default(),
            admission: Mutex::default(),
        };
        Pool::new("the process", None, Arc::new(process), Arc::default())
    }

    /// A pool whose use counts against this one. An error names it as what needed the memory.
    pub fn child(&self, name: &str) -> Pool {
        self.child_obeying(name, self.0.control.clone())
    }

    /// A [`child`](Self::child) for a statement that `control` can cancel.
    pub fn child_obeying(&self, name: &str, control: Arc<Control>) -> Pool {
        Pool::new(name, Some(self.clone()), self.0.process.clone(), control)
    }

    fn new(name: &str, parent: Option<Pool>, process: Arc<Process>, control: Arc<Control>) -> Pool {
        Pool(Arc::new(Node {
            name: name.to_owned(),
            parent,
            process,
            control,
            account: Mutex::default(),
        }))
    }

    /// That of the statement it belongs to. Whatever works through much data checks it.
    pub fn control(&self) -> &Control {
        &self.0.control
    }

    /// An empty reservation, to be grown.
    pub fn reservation(&self) -> Reservation {
        Reservation::new(self.clone())
    }

    pub fn reserve(&self, bytes: usize) -> Result<Reservation> {
        let mut reservation = self.reservation();
        reservation.grow(bytes)?;
        Ok(reservation)
    }

    /// Reserves `bytes` that can never be spilled, but only if `margin` more stay obtainable.
    pub fn reserve_leaving(&self, bytes: usize, margin: usize) -> Result<Option<Reservation>> {
        let _alone = self.0.process.admission.lock();
        let ample = bytes.saturating_add(margin) <= self.obtainable();
        ample.then(|| self.reserve(bytes)).transpose()
    }

    /// Lets the arbitrator call on `holder`, which reserves from this pool, for as long as it lives.
    pub fn register(&self, holder: Weak<dyn Reclaim>) {
        self.0.account.lock().reserves_ahead = self.0.parent.is_some();
        self.0.process.arbitrator.register(holder);
    }

    pub fn used(&self) -> usize {
        self.0.account.lock().used
    }

    pub fn peak(&self) -> usize {
        self.0.account.lock().peak
    }

    /// The limit of the process.
    pub fn limit(&self) -> usize {
        self.0.process.limit
    }

    /// What could be reserved if everything that can were spilled.
    pub fn obtainable(&self) -> usize {
        match &self.0.parent {
            Some(parent) => parent.obtainable(),
            None => {
                let reclaimable = self.0.process.arbitrator.reclaimable();
                self.limit() - self.used().saturating_sub(reclaimable)
            }
        }
    }

    /// Gives back what was reserved ahead, as an operator does when its input ends.
    pub fn release_unused(&self) -> usize {
        let spare = std::mem::take(&mut self.0.account.lock().spare);
        if let Some(parent) = self.0.parent.as_ref().filter(|_| spare > 0) {
            parent.release(spare);
        }
        spare
    }

    pub(crate) fn acquire(&self, bytes: usize) -> Result<()> {
        while !self.try_acquire(bytes) {
            let hopeful = bytes <= self.limit() && self.make_room(bytes)?;
            if !hopeful {
                // The last spill may have ended since the first try.
                return if self.try_acquire(bytes) {
                    Ok(())
                } else {
                    Err(self.refusal(bytes))
                };
            }
        }
        Ok(())
    }

    fn make_room(&self, bytes: usize) -> Result<bool> {
        self.control().check()?;
        let made = self.0.process.arbitrator.make_room(bytes.min(RECLAIM_STEP));
        // What could not be written may be another query's, and this one may never spill itself.
        made.map_err(|cause| {
            let message = format!(
                "Memory is full, and {} needs {} more. {}",
                self.0.name,
                describe(bytes),
                cause.message()
            );
            Error::new(cause.code(), message)
        })
    }

    /// Locks are taken from child to parent, and never held while arbitrating.
    fn try_acquire(&self, bytes: usize) -> bool {
        let mut account = self.0.account.lock();
        let Some(used) = account
            .used
            .checked_add(bytes)
            .filter(|&used| used <= self.limit())
        else {
            return false;
        };
        if let Some(parent) = &self.0.parent {
            let missing = bytes.saturating_sub(account.spare);
            if missing > 0 && !parent.try_acquire(missing) {
                return false;
            }
            account.spare -= bytes - missing;
            let (headroom, step) = self.margins(&account, used);
            if account.spare < headroom && parent.try_acquire(step.max(headroom)) {
                account.spare += step.max(headroom);
            }
        }
        account.used = used;
        account.peak = account.peak.max(used);
        true
    }

    pub(crate) fn release(&self, bytes: usize) {
        let mut account = self.0.account.lock();
        account.used -= bytes;
        if let Some(parent) = &self.0.parent {
            let (headroom, step) = self.margins(&account, account.used);
            let spare = account.spare + bytes;
            account.spare = spare.min(headroom + step);
            if spare > account.spare {
                parent.release(spare - account.spare);
            }
        }
    }

    fn margins(&self, account: &Account, used: usize) -> (usize, usize) {
        let Growth {
            headroom_percent,
            step_percent,
        } = self.0.process.growth;
        let percent = if account.reserves_ahead {
            used / 100
        } else {
            0
        };
        (
            percent * usize::from(headroom_percent),
            percent * usize::from(step_percent),
        )
    }

    fn refusal(&self, bytes: usize) -> Error {
        let message = format!(
            "Out of memory: {} needs {} more, and nothing more of the {} for data can be \
             spilled to disk. Raise --memory-limit",
            self.0.name,
            describe(bytes),
            describe(self.limit()),
        );
        Error::new(Code::OUT_OF_MEMORY, message)
    }
}

fn describe(bytes: usize) -> String {
    match bytes {
        ..0x400 => format!("{bytes} bytes"),
        0x400..0x10_0000 => format!("{} KiB", bytes >> 10),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}
