//! What a statement's expressions share while they run.

use std::collections::HashMap;
use std::fmt::Debug;
use std::fs::File;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use porpoise_memory::Pool;
use porpoise_types::{Control, Error, Settings};

use crate::Expr;
use crate::scalar::volatile::{Generator, Subquery};

/// MySQL's default `max_error_count`: later warnings are counted but not kept.
const KEPT_WARNINGS: usize = 1024;

#[derive(Debug)]
pub struct Context {
    pub settings: Settings,
    pub control: Arc<Control>,
    /// What expressions reserve their strings from.
    pub memory: Pool,
    /// What compiled regular expressions are reserved from.
    pub(crate) pattern_memory: Pool,
    /// Without it, `LOAD_FILE` reaches nothing.
    pub files: Option<Arc<dyn FileOpener>>,
    /// Off in tests, which compare the special cases of evaluation with the general ones.
    pub fast_paths: bool,
    pub effects: Mutex<Effects>,
    warnings: Mutex<(Vec<Error>, u64)>,
}

/// The files that a statement may read.
pub trait FileOpener: Debug + Send + Sync {
    /// `None` for anything but a regular file within reach.
    fn open(&self, path: &str) -> Option<File>;
}

/// What [sequential](crate::declare::Stability::Sequential) calls carry from row to row.
#[derive(Debug, Default)]
pub struct Effects {
    /// The latest argument of `LAST_INSERT_ID(expr)`.
    pub last_insert_id: Option<u64>,
    /// The user variables that have been assigned, as literals by lower-case name.
    pub variables: HashMap<String, Expr>,
    /// The generator of each `RAND(seed)`, by its occurrence.
    pub(crate) generators: HashMap<u64, Generator>,
    /// What each call of `subquery` runs, by its occurrence.
    subqueries: HashMap<u64, Weak<dyn Subquery>>,
}

impl Default for Context {
    fn default() -> Context {
        Context::new(Settings::default())
    }
}

impl Context {
    /// A context with no limit on memory.
    pub fn new(settings: Settings) -> Context {
        Context::with_memory(settings, &Pool::root(usize::MAX))
    }

    pub fn with_memory(settings: Settings, memory: &Pool) -> Context {
        Context {
            settings,
            control: Arc::default(),
            memory: memory.child("a string expression"),
            pattern_memory: memory.child("a regular expression"),
            files: None,
            fast_paths: true,
            effects: Mutex::default(),
            warnings: Mutex::default(),
        }
    }

    /// The same settings and memory with no warnings so far, for work that may be thrown away.
    pub(crate) fn for_trial(&self) -> Context {
        Context {
            settings: self.settings.clone(),
            control: self.control.clone(),
            memory: self.memory.clone(),
            pattern_memory: self.pattern_memory.clone(),
            files: self.files.clone(),
            fast_paths: self.fast_paths,
            effects: Mutex::default(),
            warnings: Mutex::default(),
        }
    }

    /// The caller must keep `subquery` until the evaluators have been made.
    pub fn add_subquery(&self, occurrence: u64, subquery: &Arc<dyn Subquery>) {
        let subqueries = &mut self.effects.lock().subqueries;
        subqueries.insert(occurrence, Arc::downgrade(subquery));
    }

    pub(crate) fn subquery(&self, call: &Expr) -> Option<Arc<dyn Subquery>> {
        self.effects
            .lock()
            .subqueries
            .get(&call.occurrence)?
            .upgrade()
    }

    pub fn warn(&self, warning: Error) {
        let (kept, count) = &mut *self.warnings.lock();
        *count += 1;
        if kept.len() < KEPT_WARNINGS {
            kept.push(warning);
        }
    }

    /// The first warnings so far, and how many there were in all.
    pub fn warnings(&self) -> (Vec<Error>, u64) {
        self.warnings.lock().clone()
    }
}
