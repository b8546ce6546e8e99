//! The thread that merges segments in the background.
//!
//! It takes no table's lock. A writer that began from the segments before a merge catches up
//! with it when it commits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use porpoise_exec::STACK_BYTES;
use porpoise_types::{Error, Result};

use super::{Versions, Workshop};
use crate::catalog::{Entry, Name};
use crate::table::{Table, Urgency};

/// A table that has had no commit for this long is tidied up more thoroughly.
const IDLE: Duration = Duration::from_secs(2);

pub(super) struct Compactor {
    shared: Arc<Shared>,
    /// Started by the first write that leaves something to merge.
    thread: Mutex<Option<JoinHandle<()>>>,
}

struct Shared {
    versions: Arc<Versions>,
    workshop: Arc<Workshop>,
    agenda: Mutex<Agenda>,
    changed: Condvar,
}

#[derive(Default)]
struct Agenda {
    /// When each table is to be looked at, and how.
    tables: BTreeMap<Name, (Instant, Urgency)>,
    is_closing: bool,
}

impl Compactor {
    pub fn new(versions: Arc<Versions>, workshop: Arc<Workshop>) -> Compactor {
        Compactor {
            shared: Arc::new(Shared {
                versions,
                workshop,
                agenda: Mutex::default(),
                changed: Condvar::new(),
            }),
            thread: Mutex::default(),
        }
    }

    pub fn workshop(&self) -> &Arc<Workshop> {
        &self.shared.workshop
    }

    pub fn note_write(&self, name: Name, table: &Table) {
        if !self.shared.workshop.blobs.is_crowded() {
            return self.plan(name, table);
        }
        for (database, schema) in self.shared.versions.latest().schemas() {
            for (name, entry) in &schema.entries {
                if let Entry::Table(table) = entry {
                    self.plan(Name::new(database, name), table);
                }
            }
        }
    }

    fn plan(&self, name: Name, table: &Table) {
        let visit = match table.next_merge(Urgency::Due) {
            Some(_) => (Instant::now(), Urgency::Due),
            None if table.next_merge(Urgency::Idle).is_none() => return,
            None => (Instant::now() + IDLE, Urgency::Idle),
        };
        let earlier = self.shared.agenda.lock().tables.insert(name, visit);
        if earlier.is_none_or(|earlier| earlier.0 > visit.0) {
            self.shared.changed.notify_one();
        }
        let mut thread = self.thread.lock();
        if thread.is_none() {
            let shared = self.shared.clone();
            // It may be the last to let go of a catalog, whose views are deep trees.
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            *thread = builder
                .name("compactor".into())
                .spawn(move || shared.run())
                .ok();
        }
    }
}

impl Shared {
    fn run(&self) {
        while let Some((name, urgency)) = self.next_visit() {
            // After a failure, such as a full disk, the table waits for its next write.
            let next = match self.merge_once(&name, urgency) {
                Ok(true) => (Instant::now(), urgency),
                Ok(false) if urgency == Urgency::Due => (Instant::now() + IDLE, Urgency::Idle),
                _ => continue,
            };
            let mut agenda = self.agenda.lock();
            let planned = agenda.tables.entry(name).or_insert(next);
            if next.1 == Urgency::Due && next.0 < planned.0 {
                *planned = next;
            }
        }
    }

    fn next_visit(&self) -> Option<(Name, Urgency)> {
        let mut agenda = self.agenda.lock();
        loop {
            if agenda.is_closing {
                agenda.tables.retain(|_, visit| visit.1 == Urgency::Due);
            }
            let first = agenda.tables.iter().min_by_key(|(_, visit)| visit.0);
            match first.map(|(name, &visit)| (name.clone(), visit)) {
                Some((name, (time, urgency))) if time <= Instant::now() => {
                    agenda.tables.remove(&name);
                    return Some((name, urgency));
                }
                Some((_, (time, _))) => drop(self.changed.wait_until(&mut agenda, time)),
                None if agenda.is_closing => return None,
                None => self.changed.wait(&mut agenda),
            }
        }
    }

    /// Says whether there was anything to merge.
    fn merge_once(&self, name: &Name, urgency: Urgency) -> Result<bool> {
        let table = self.versions.latest().table(name)?;
        let Some(parts) = table.next_merge(urgency) else {
            return Ok(false);
        };
        let (merge, segment) = table.merge(parts)?;
        self.versions.commit(|catalog| {
            let merged = catalog.table(name)?.with_merge(merge, segment);
            let merged = merged.ok_or_else(|| Error::internal("a write overtook a merge"))?;
            catalog.put(name, Some(Entry::Table(Arc::new(merged))))
        })?;
        Ok(true)
    }
}

impl Drop for Compactor {
    fn drop(&mut self) {
        self.shared.agenda.lock().is_closing = true;
        self.shared.changed.notify_one();
        if let Some(thread) = self.thread.get_mut().take() {
            let _ = thread.join();
        }
    }
}
