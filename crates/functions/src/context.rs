//! What a statement's expressions share while they run.

use std::collections::HashMap;
use std::fmt::Debug;
use std::fs::File;
use std::sync::{Arc, Weak};

use porpoise_memory::{Mutex, Pool};
use porpoise_types::{Code, Control, Error, Result, Settings};

use crate::Expr;
use crate::scalar::volatile::{Generator, Subquery};

/// MySQL's default `max_error_count`: later warnings are counted but not kept.
const KEPT_WARNINGS: usize = 1024;

/// The warnings that stay warnings in strict mode. A cast that changes a sign has no number of its own.
const HARMLESS: [Code; 3] = [Code::NOT_SUPPORTED, Code::UNKNOWN_LOCALE, Code::INTERNAL];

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
    /// The first warning that strict mode makes an error.
    flaw: Mutex<Option<Error>>,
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
            flaw: Mutex::default(),
        }
    }

    /// The same settings and memory with no warnings so far, for work that may be thrown away.
    pub fn for_trial(&self) -> Context {
        Context {
            settings: self.settings.clone(),
            control: self.control.clone(),
            memory: self.memory.clone(),
            pattern_memory: self.pattern_memory.clone(),
            files: self.files.clone(),
            fast_paths: self.fast_paths,
            effects: Mutex::default(),
            warnings: Mutex::default(),
            flaw: Mutex::default(),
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
        let code = warning.code();
        if self.settings.sql_mode.strict && !code.is_deprecation() && !HARMLESS.contains(&code) {
            self.flaw.lock().get_or_insert_with(|| warning.clone());
        }
        self.note(warning);
    }

    /// A warning that strict mode lets pass.
    pub(crate) fn note(&self, warning: Error) {
        let (kept, count) = &mut *self.warnings.lock();
        *count += 1;
        if kept.len() < KEPT_WARNINGS {
            kept.push(warning);
        }
    }

    /// Adds the [warnings](Context::warnings) of another process, and its first flaw.
    pub fn absorb(&self, (more, more_count): (Vec<Error>, u64), flaw: Option<Error>) {
        let (kept, count) = &mut *self.warnings.lock();
        kept.extend(more.into_iter().take(KEPT_WARNINGS - kept.len()));
        *count += more_count;
        let mut first = self.flaw.lock();
        *first = first.take().or(flaw);
    }

    /// In strict mode, fails if any warning so far found fault with a value.
    pub fn check_strict(&self) -> Result<()> {
        self.flaw.lock().clone().map_or(Ok(()), Err)
    }

    /// Runs a part of a statement that is [strict](Context::check_strict), whether or not the rest is.
    pub fn strictly<T>(&self, run: impl FnOnce() -> Result<T>) -> Result<T> {
        let earlier = self.flaw.lock().take();
        let result = run();
        let own = std::mem::replace(&mut *self.flaw.lock(), earlier);
        result.and_then(|value| own.map_or(Ok(value), Err))
    }

    /// The first warnings so far, and how many there were in all.
    pub fn warnings(&self) -> (Vec<Error>, u64) {
        self.warnings.lock().clone()
    }
}
